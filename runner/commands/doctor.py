"""`vecrun doctor`."""

import bisect
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import click
from msgspec import UNSET

from ...adapters.connection import Connection
from ...adapters.kinds.interface import Probe
from ...adapters.model import Question, Request
from ...adapters.pool import Pool
from ...base.errors import VecrunError, counted, listing
from ...base.text import cut, one_line, tail
from ...reconstruct.suite import Suite
from ...reporter.pairs import Pair
from ...reporter.render.explanation import beside, details_of
from ...reporter.results import Result
from ...reporter.run import Run
from ...vectors.model import VALID, Case
from ..console import say
from ..project.opening import Project
from ..running.plan import Plan
from . import flags as shared

_MOST_TRIES = 50
_NOT_FLUSHED = (
    "its {} comes only once its input has ended: it does not flush standard output after each "
    "line, or it reads all of its input before it writes"
)


class _Finding(NamedTuple):
    state: str
    lines: list[str]


@click.command()
@shared.suite_flags
@shared.implementation_flags
@shared.gaps_flag
@shared.strict_flag
def doctor(**flags: Any) -> int:
    """Start each implementation, try one vector of each operation, and say what is wrong.

    Exits 0 when nothing is wrong, and otherwise 1.

    \b
    Example:
      vecrun doctor --implementation mine
    """
    plan = Plan(Project(flags["config"]), shared.options_from(flags))
    candidates: dict[str, list[Case]] = {}
    for suite in plan.suites:
        suite.preload()
        candidates[suite.name] = _easiest(suite)
        say(f"suite {one_line(suite.name)}: loads")
    for note in plan.notes:
        say(f"note: {note}")
    faulty = absent = 0
    for pool in plan.pools:
        say(f"\nimplementation {one_line(pool.name)} ({pool.spec.kind})")
        suites = [suite for suite in plan.suites if pool.spec.takes(suite.name)]
        tries = [(suite, case) for suite in suites for case in candidates[suite.name]]
        pool, findings = _examine(plan, pool, tries)
        faulty += _say_findings(findings)
        absent += pool.presence == "absent"
    if absent == len(plan.pools):
        raise VecrunError("no implementation is installed")
    if paired := [suite for suite in plan.suites if suite.handover and not faulty]:
        faulty += _examine_pairs(plan, paired, candidates)
    say(f"\nproblems in {counted(faulty, 'implementation')}" if faulty else "\nno problem found")
    return 1 if faulty else 0


def _say_findings(findings: list[_Finding]) -> bool:
    """Gives whether one of them is a problem."""
    for state, lines in findings:
        say("\n".join(beside(f"  {state:9}", lines)))
    return any(finding.state == "PROBLEM" for finding in findings)


def _examine_pairs(plan: Plan, suites: Sequence[Suite], candidates: dict[str, list[Case]]) -> int:
    """Who is asked what in a suite with `then` depends on all the implementations."""
    faulty: set[str] = set()
    with plan.run() as run:
        for suite in suites:
            if not plan.options.selection.implementations:
                run.roster.require_roles(suite)
            for connection in run.roster.judged_on(suite):
                if connection.presence == "absent":
                    continue
                say(f"\nsuite {one_line(suite.name)} under {one_line(connection.name)}")
                [cases] = run.roster.taken_by(suite, connection, [candidates[suite.name]])
                by_operation = _by_operation([(suite, case) for case in cases])
                if _say_findings([*_answers(run, connection, by_operation, Probe())]):
                    faulty.add(connection.name)
        run.finish()
    for pool in plan.pools:
        if _say_findings([_Finding("PROBLEM", [cut(str(e), 600)]) for e in pool.errors()]):
            faulty.add(pool.name)
    return len(faulty)


def _by_operation(tries: Sequence[tuple[Suite, Case]]) -> list[list[tuple[Suite, Case]]]:
    found: dict[object, list[tuple[Suite, Case]]] = {}
    for suite, case in tries:
        found.setdefault(case.operation, []).append((suite, case))
    return list(found.values())


def _easiest(suite: Suite) -> list[Case]:
    """For each operation, the few cases that are most worth trying, the best first."""
    kept: dict[object, list[Case]] = {}
    for case in (c for c in suite.cases() if not c.skip and c.expected is not UNSET):
        cases = kept.setdefault(case.operation, [])
        bisect.insort(cases, case, key=_difficulty)
        del cases[_MOST_TRIES:]
    return [case for cases in kept.values() for case in cases]


def _difficulty(case: Case) -> tuple[bool, bool, bool]:
    """Sorts first the valid inputs with a known output, as even a broken program can reject."""
    assert case.expected is not UNSET
    plain = not (case.requires or case.given)
    return not plain, case.expected.verdicts != (VALID,), not case.expected.outputs


def _examine(
    plan: Plan, pool: Pool, tries: Sequence[tuple[Suite, Case]]
) -> tuple[Pool, list[_Finding]]:
    """Try each operation until a case is not skipped. Also returns the pool that was used."""
    if not tries:
        return pool, [_Finding("PROBLEM", ["its suites have no vector with an expectation to try"])]
    firsts = (some[0] for some in _by_operation(tries))
    requests = Request.for_each(
        Question(s.name, c.operation or None, c.input, c.given) for s, c in firsts
    )
    pool, probe = pool.probed(requests)
    alone = _by_operation([(suite, case) for suite, case in tries if not suite.handover])
    with plan.run([pool]) as run:
        pool.start()
        try:
            answers = list(_answers(run, pool, alone, probe))
        except VecrunError as error:
            answers = [_Finding("PROBLEM", [cut(error.message, 600)])]
        run.finish()
    return pool, list(_findings(pool, probe, answers))


def _answers(
    run: Run, pool: Connection, by_operation: Iterable[list[tuple[Suite, Case]]], probe: Probe
) -> Iterator[_Finding]:
    """A finding for each operation that it declares, and one for all the others."""
    lacking: list[str] = []
    tried_any = breaks_strict = False
    for tries in by_operation:
        results: list[Result] = []
        for suite, case in tries:
            results.append(run.judge_one(suite, pool, case))
            if results[-1].status != "skip":
                break
        suite, case = tries[0]
        if (
            case.operation
            and not isinstance(pool, Pair)
            and run.lane(suite, pool).skipping.for_operation(case)
        ):
            lacking.append(case.operation)
            breaks_strict |= run.report.strict and any(r.unannounced for r in results)
        else:
            tried_any = True
            yield _answer(results, probe)
    if lacking:
        text = f"it does not declare these operations, so their vectors skip: {listing(lacking)}"
        lines = [text, "its `operations` in the config must leave them out"][: 1 + breaks_strict]
        yield _Finding("note" if tried_any and not breaks_strict else "PROBLEM", lines)


def _findings(pool: Pool, probe: Probe, answers: list[_Finding]) -> Iterator[_Finding]:
    if pool.presence == "absent":
        why = cut(pool.processes[0].start_fault or "", 600)
        yield _Finding("note", [f"it is optional and not installed, so its vectors skip: {why}"])
        return
    if pool.presence == "broken":
        record = pool.processes[0]
        why = f"it cannot start: {cut(record.start_fault or '', 600)}"
        if record.timed_out and probe.greeted:
            why = _NOT_FLUSHED.format("greeting")
        elif record.timed_out and probe.lacks_greeting:
            why = 'no greeting: before it reads, it must print the line {"vecrun": 1} and flush'
        hints = [f"hint: {hint}"] if (hint := pool.spec.start_hint(record)) else []
        yield _Finding("PROBLEM", [why, *_stderr(record.stderr), *hints])
        return
    version = f", as version {cut(pool.version)}" if pool.version else ""
    yield _Finding(
        "ok", [f"{'it starts' if pool.spec.keeps_running else 'its program is there'}{version}"]
    )
    yield from answers
    for error in pool.errors():
        yield _Finding("PROBLEM", [cut(str(error), 600), *_stderr(error.stderr)])


def _answer(results: list[Result], probe: Probe) -> _Finding:
    result = results[-1]
    fault = (result.observed or {}).get("error")
    vector = cut(result.id)
    if result.status == "pass":
        return _Finding("ok", [f"it passes {vector}"])
    if result.status == "skip":
        tried = counted(len(results), "vector")
        return _Finding(
            "PROBLEM", [f"it skipped all of the {tried} tried: {cut(result.reason or '')}"]
        )
    if fault == "timeout" and probe.answered:
        return _Finding("PROBLEM", [_NOT_FLUSHED.format("reply")])
    if result.gap:
        return _Finding(
            "ok", [f'it diverges on {vector} as the known gap "{cut(result.gap)}" says']
        )
    how = "it gives no proper answer to" if fault else "it answers, but fails"
    return _Finding("PROBLEM", [f"{how} {vector}", *details_of(result)])


def _stderr(text: str) -> list[str]:
    return [f"stderr: {line}" for line in tail(text, 20)]
