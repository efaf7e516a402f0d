"""`vecrun explain`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import click
from msgspec import structs

from ...adapters.blanking import public_text
from ...adapters.connection import Connection, Exchange
from ...adapters.kinds.interface import Replay
from ...adapters.model import Answers, Request
from ...adapters.pool import Pool
from ...adapters.process.record import describe_exit
from ...base.command_lines import IS_POSIX_SHELL
from ...base.errors import VecrunError, listing, suggest
from ...base.jsontext import builtins, dumps, show
from ...base.paths import portable_name
from ...base.secrets import SECRETS
from ...base.text import cut, one_line
from ...base.writing import FileKind, starts_with
from ...reconstruct.suite import Suite
from ...reporter.gaps.book import GapBook
from ...reporter.grouping import cause_of
from ...reporter.pairs import Pair
from ...reporter.render.excerpts import FULL, printed_lines, text_of_hex, value_lines
from ...reporter.render.explanation import answer_lines, beside
from ...reporter.results import Result
from ...reporter.selection import forms_of, names_tag
from ...vectors.model import Case
from ..console import complain, say
from ..guard.folder import write_into
from ..project.opening import Project
from ..running.plan import Plan
from . import flags as shared
from .parsing import OutputPlace, guarded_outputs
from .printing import say_notes

_WIDEST = 4096
_LONGEST_CHAIN = 20
_SAVED = FileKind("saved request", starts_with(r'\{"id":1,"suite":".*\n?\Z'))
Field = tuple[str, list[str]]


@click.command()
@click.argument("vector", metavar="ID")
@shared.suite_flags
@shared.implementation_flags
@shared.gaps_flag
@click.option(
    "--save",
    type=OutputPlace(),
    metavar="DIR",
    help="Save the request in this folder, for a debugger.",
)
def explain(vector: str, save: Path | None, **flags: Any) -> int:
    """Run one vector, and show all that was sent, answered and decided.

    ID can also be a tag that only one vector has, or the number in such a tag as example-42.
    It ends with a shell command that repeats the request without vecrun. Exits 0 whatever the
    vector's status is, and 1 if it could not be tried.

    \b
    Example:
      vecrun explain toml/invalid/control/bare-cr
    """
    plan = Plan(Project(flags["config"]), shared.options_from(flags))
    outputs = guarded_outputs()
    outputs.clear(plan.suites)
    suite, case = _find(plan, vector)
    public = public_text(case)
    say(_layout(f"vector {one_line(case.id)}", _vector_fields(suite, case)), public=public)
    say_notes(plan.notes)
    pools = [pool for pool in plan.pools if pool.spec.takes(suite.name)]
    heard = {pool.name: list[Exchange]() for pool in pools}
    for pool in pools:
        pool.listener = heard[pool.name].append
    with plan.run(pools) as run:
        run.roster.require_roles(suite, [case])
        asked = [
            c for c in run.roster.judged_on(suite) if any(run.roster.taken_by(suite, c, [[case]]))
        ]
        if not asked:
            raise VecrunError(f'vector "{case.id}" is for none of the chosen implementations')
        results = [run.judge_one(suite, each, case, last=True) for each in asked]
        run.finish()
    for connection, result in zip(asked, results, strict=True):
        steps = [*_steps(connection, pools, heard)]
        name = one_line(
            " -> ".join(" ".join(filter(None, [s.pool.name, s.pool.version])) for s in steps)
        )
        fields = [field for step in steps for field in _exchange_fields(step, result)]
        fields += [*_why_fields(result), *_gap_fields(run.lane(suite, connection).gaps, result)]
        say(_layout(f"\nimplementation {name}: {result.status}", fields), public=public)
        for role, pool, exchange in steps:
            # Each request of a pair has a folder of its own, as all of them have the same name.
            own = [portable_name(connection.name), role] if role else []
            for request in exchange.requests:
                if role and _holds_a_secret(request, exchange):
                    continue
                folder = save and save.joinpath(*own)
                replay = pool.spec.replay(pool.launcher, request, folder)
                if replay.files:
                    place = folder or next(iter(replay.files)).parent
                    write_into(place, replay.files, "--save", _SAVED, outputs)
                say(_replay_text(replay, f"the {role}" if role else "it"), public=public)
    errors = [error for pool in pools for error in pool.errors()]
    for error in errors:
        complain(str(error))
    return 1 if errors else 0


class _Step(NamedTuple):
    role: str
    """It is empty outside a pair."""
    pool: Pool
    exchange: Exchange


def _steps(
    connection: Connection, pools: list[Pool], heard: dict[str, list[Exchange]]
) -> Iterator[_Step]:
    parts = [("", connection, None)]
    if isinstance(connection, Pair):
        producer, consumer = connection.producer, connection.consumer
        parts = [("producer", producer, None), ("consumer", consumer, producer.name)]
    for role, part, after in parts:
        own = (
            e for e in heard[part.name] if e.questions[0].case and e.questions[0].producer == after
        )
        [pool] = (pool for pool in pools if pool is part)
        yield _Step(role, pool, next(own, Exchange([], [], Answers())))


def _holds_a_secret(request: Request, exchange: Exchange) -> bool:
    """A consumer gets the producer's output as it came."""
    sent = request.value if isinstance(request.value, bytes) else dumps(request.value)
    case = exchange.questions[0].case
    return SECRETS.blank(sent, public_text(case) if case else b"") != sent


def _find(plan: Plan, vector: str) -> tuple[Suite, Case]:
    """Find a vector by its whole id, or else by a shorter name that no other vector has."""
    for suite in (suite for suite in plan.suites if vector.startswith(f"{suite.name}/")):
        suite.preload()
        if case := next((case for case in suite.cases() if _is_called(case, vector)), None):
            return suite, case
    found = [(s, c) for s in plan.suites for c in s.cases() if c.id == f"{s.name}/{vector}"]
    found = found or [(s, c) for s in plan.suites for c in _tagged(s, vector)]
    if len(found) == 1:
        return found[0]
    if found:
        hint = f"name one of them: {listing(case.id for _, case in found)}"
        raise VecrunError(f'several vectors are called "{vector}"', hint)
    raise VecrunError(f'there is no vector "{vector}"', _hint(plan, vector))


def _tagged(suite: Suite, name: str) -> Iterator[Case]:
    name = name.removeprefix(f"{suite.name}/")
    return (case for case in suite.cases() if any(names_tag(name, tag) for tag in case.tags))


def _is_called(case: Case, vector: str) -> bool:
    return vector in forms_of(case.id, [vector])


def _hint(plan: Plan, vector: str) -> str:
    ids = [case.id for suite in plan.suites for case in suite.cases()]
    if holding := [f'"{cut(name)}"' for name in ids if vector in name]:
        return f"it is part of {listing(holding, 5)}"
    return suggest(vector, ids)


def _layout(title: str, fields: Iterable[Field]) -> str:
    lines = (line for name, values in fields for line in beside(f"  {name + ': ':10}", values))
    return "\n".join([title, *lines])


def _vector_fields(suite: Suite, case: Case) -> Iterator[Field]:
    yield "about", [one_line(line) for line in case.description.strip().splitlines()]
    yield "file", [one_line(case.place)]
    yield "operation", [case.operation] if case.operation else []
    yield "then", [show(builtins(case.then), _WIDEST)] if case.then else []
    yield "based_on", _chain(suite, case)
    for name, words in (("tags", case.tags), ("requires", case.requires)):
        yield name, [one_line(", ".join(words))] if words else []
    yield "as text", _input_as_text(case)
    yield "expected", [show(case.expected, _WIDEST)]


def _input_as_text(case: Case) -> list[str]:
    """A request holds bytes as base64, which nobody can read."""
    text = text_of_hex(case.input.hex()) if isinstance(case.input, bytes) else None
    return value_lines(text, FULL) if text else []


def _chain(suite: Suite, case: Case) -> list[str]:
    """A line for each vector that this one is based on, the nearest first."""
    if not case.based_on:
        return []
    bases = {c.id: (c.based_on, c.origin, c.anchor) for c in suite.cases()}
    chain: list[str] = []
    base = case.based_on
    while base:
        chain.append(base)
        base = bases[base][0]

    def shown(names: list[str]) -> list[str]:
        return [one_line(f"{name} ({bases[name][1].place(bases[name][2])})") for name in names]

    if len(chain) <= _LONGEST_CHAIN:
        return shown(chain)
    half = _LONGEST_CHAIN // 2
    return [*shown(chain[:half]), f"... {len(chain) - 2 * half} more ...", *shown(chain[-half:])]


def _text(data: bytes) -> str:
    shown = one_line(data[:_WIDEST].decode(errors="backslashreplace"))
    return f"{shown}... ({len(data)} bytes)" if len(data) > _WIDEST else shown or "(empty)"


def _exchange_fields(step: _Step, result: Result) -> Iterator[Field]:
    role, connection, exchange = step
    attempts = exchange.answers.attempts
    if role:
        yield role, [one_line(connection.name) + " (not asked)" * (not exchange.requests)]
        if not exchange.requests:
            return
    for request in exchange.requests:
        if role and _holds_a_secret(request, exchange):
            yield "request", ["it holds a secret"]
        else:
            yield from ((n, [_text(sent)]) for n, sent in connection.spec.sent(request).items())
    for attempt in attempts:
        if attempt.reply is not None:
            yield "reply", [_text(attempt.reply)]
        if attempt.exit_status is not None:
            yield "exit", [f"it {describe_exit(attempt.exit_status)}"]
    if exchange.requests and all(attempt.reply is None for attempt in attempts):
        yield "reply", ["none"]
    number = attempts[-1].process if role and attempts else len(connection.processes)
    printed = connection.processes[number - 1].stderr if number else ""
    is_at_fault = (role == "producer") == ((result.observed or {}).get("error") == "producer")
    traceback = result.stderr if is_at_fault and result.stderr and result.stderr != printed else ""
    yield "stderr", printed_lines(printed + traceback, 200)


def _why_fields(result: Result) -> Iterator[Field]:
    if result.status in ("pass", "skip"):
        yield "why", [cut(result.reason, _WIDEST)] if result.reason else []
    else:
        answer = answer_lines(structs.replace(result, stderr=None, printed=None), FULL)
        yield "why", [cut(cause_of(result), 1000), *answer]


def _gap_fields(book: GapBook, result: Result) -> Iterator[Field]:
    listed = book.listing(result.id)
    for gap in listed:
        state = "applies" if gap.id == result.gap else "lists it, but does not apply"
        if result.status == "pass":
            state = (
                "is flaky, so the vector may pass"
                if gap.flaky
                else "is stale, since the vector passes"
            )
        lines = [f"{gap.id} {state}: {gap.reason}", f"it excuses {show(gap.observed, _WIDEST)}"]
        lines += [f"it pins {gap.pins[result.id]}"] if result.id in gap.pins else []
        lines += [
            f"{name}: {getattr(gap, name)}" for name in ("link", "expires") if getattr(gap, name)
        ]
        yield "gap", [one_line(line) for line in lines]
    if result.pin:
        yield "gap", [] if listed else ["none lists it"]
        yield "pin", [result.pin]


def _replay_text(replay: Replay, whom: str) -> str:
    shell = "" if IS_POSIX_SHELL else ", in a POSIX shell such as Git Bash"
    lines = ["", f"replay {whom} without vecrun{shell}:", f"  {replay.command}"]
    if replay.in_debugger:
        lines += ["step through it:", f"  {replay.in_debugger}"]
    elif not replay.files:
        lines.append(
            "for a debugger that needs standard input, --save DIR puts the request in a file"
        )
    return "\n".join(lines + [f"saved {one_line(str(file))}" for file in replay.files])
