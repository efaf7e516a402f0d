"""`vecrun doctor`."""

import heapq
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import click
from msgspec import UNSET, structs

from ...adapters.model import Fault, Request
from ...adapters.pool import Pool
from ...adapters.replies import decode_greeting, decode_reply
from ...base.errors import VecrunError, counted
from ...base.jsontext import dumps
from ...base.text import cut, one_line, tail
from ...reconstruct.suite import Suite
from ...reporter.feed import takes
from ...reporter.render.grouping import details_of
from ...vectors.model import VALID, Case
from ..console import say
from ..plan import Plan
from ..project import Project
from ..trial import Trial
from . import flags as shared

_MOST_TRIES = 50
_SLACK_SECONDS = 3
_HELD_BACK = (
    "its {} comes only once its input has ended: it does not flush standard output after each "
    "line, or it reads all of its input before it writes"
)


class _Finding(NamedTuple):
    state: str
    lines: list[str]


class _Probe(NamedTuple):
    """What a stream says to one request when its input then ends, which empties any buffer."""

    seconds: float | None = None
    greeted: bool = False
    answered: bool = False
    lacks_greeting: bool = False


@click.command()
@shared.suite_flags
@shared.implementation_flags
@shared.gaps_flag
def doctor(**flags: Any) -> int:
    """Start each implementation, try one vector, and say what is wrong.

    Exits 0 when nothing is, and otherwise 1.

    \b
    Example:
      vecrun doctor --implementation mine
    """
    plan = Plan(Project(flags["config"]), shared.options_from(flags))
    candidates: dict[str, list[Case]] = {}
    for suite in plan.suites:
        suite.preload()
        askable = (c for c in suite.cases() if not c.skip and c.expected is not UNSET)
        candidates[suite.name] = heapq.nsmallest(_MOST_TRIES, askable, key=_difficulty)
        say(f"suite {one_line(suite.name)}: loads")
    for note in plan.notes:
        say(f"note: {note}")
    ailing = 0
    for subject in plan.subjects:
        say(f"\nimplementation {one_line(subject.name)} ({subject.spec.kind})")
        suites = [suite for suite in plan.suites if takes(subject, suite.name)]
        tries = [(suite, case) for suite in suites for case in candidates[suite.name]]
        findings = _examine(plan, subject, tries)
        for state, lines in findings:
            say("\n".join(f"  {'' if n else state:9}{line}" for n, line in enumerate(lines)))
        ailing += any(finding.state == "PROBLEM" for finding in findings)
    if all(subject.presence == "absent" for subject in plan.subjects):
        raise VecrunError("no implementation is installed")
    say(f"\nproblems in {counted(ailing, 'implementation')}" if ailing else "\nno problem found")
    return 1 if ailing else 0


def _difficulty(case: Case) -> tuple[bool, bool, bool]:
    """A valid input with a known output tells the most: a broken program can reject too."""
    assert case.expected is not UNSET
    plain = not (case.requires or case.given)
    return not plain, case.expected.verdicts != (VALID,), not case.expected.outputs


def _examine(plan: Plan, subject: Pool, tries: Sequence[tuple[Suite, Case]]) -> list[_Finding]:
    if not tries:
        return [_Finding("PROBLEM", ["its suites have no vector with an expectation to try"])]
    probe = _Probe()
    trials: list[Trial] = []
    live = subject
    try:
        if subject.spec.stream:
            probe = _probe(subject, *tries[0])
            live = _as_patient_as_needed(subject, probe)
        for suite, case in tries:
            trials.append(Trial(plan.settings, suite, live, case, last=False))
            if trials[-1].result.status != "skip":
                break
        live.close()
    finally:
        subject.stop()
        live.stop()
    subject.processes = live.processes
    return list(_findings(live, probe, trials))


def _probe(subject: Pool, suite: Suite, case: Case) -> _Probe:
    spec, limits, began = subject.spec, subject.limits, time.monotonic()
    _, child = subject.launcher.start()
    if child is None:
        return _Probe()
    member = "input_base64" if isinstance(case.input, bytes) else "input"
    child.send(dumps(Request(1, suite.name, given=case.given, **{member: case.input})) + b"\n")
    child.end_input()
    printed = child.read(began + spec.seconds_to_start)
    if printed:
        rest = child.read_to_end(limits.reply_bytes, work_done=False)
        printed += b"" if child.record.timed_out else rest
    else:
        child.finish()
    lines = [line for line in (printed or b"").split(b"\n") if line.strip()][:2]
    replies = [decode_reply(line, limits)[0] == 1 for line in lines]
    try:
        decode_greeting(b"".join(lines[:1]).decode(errors="surrogateescape"), limits)
    except VecrunError:
        return _Probe(time.monotonic() - began, lacks_greeting=replies[:1] in ([], [True]))
    return _Probe(time.monotonic() - began, True, any(replies))


def _as_patient_as_needed(subject: Pool, probe: _Probe) -> Pool:
    """It has shown how long it takes, so a silence need not be waited out in full."""
    spec = subject.spec
    if probe.seconds is not None:
        enough = round(2 * probe.seconds + _SLACK_SECONDS)
        spec = structs.replace(
            spec,
            start_timeout=min(spec.seconds_to_start, enough),
            timeout=min(spec.timeout, enough) if probe.answered else spec.timeout,
        )
    return Pool(subject.name, spec, subject.launcher.project, subject.limits, jobs=1)


def _findings(subject: Pool, probe: _Probe, trials: list[Trial]) -> Iterator[_Finding]:
    if subject.presence == "absent":
        why = cut(subject.processes[0].start_fault or "", 600)
        yield _Finding("note", [f"it is optional and not installed, so its vectors skip: {why}"])
        return
    if subject.presence == "broken":
        record = subject.processes[0]
        why = f"it cannot start: {cut(record.start_fault or '', 600)}"
        if record.timed_out and probe.greeted:
            why = _HELD_BACK.format("greeting")
        elif record.timed_out and probe.lacks_greeting:
            why = 'no greeting: before it reads, it must print the line {"vecrun": 1} and flush'
        yield _Finding("PROBLEM", [why, *_stderr(record.stderr)])
        return
    version = f", as version {cut(subject.version)}" if subject.version else ""
    yield _Finding(
        "ok", [f"{'its program is there' if subject.spec.exec else 'it starts'}{version}"]
    )
    yield _answer(trials, probe)
    for error, stderr in subject.errors().items():
        yield _Finding("PROBLEM", [cut(error, 600), *_stderr(stderr)])


def _answer(trials: list[Trial], probe: _Probe) -> _Finding:
    result, seen = trials[-1].result, trials[-1].seen
    vector = cut(result.id)
    if result.status == "pass":
        return _Finding("ok", [f"it passes {vector}"])
    if result.status == "skip":
        tried = counted(len(trials), "vector")
        return _Finding(
            "PROBLEM", [f"it skipped all of the {tried} tried: {cut(result.reason or '')}"]
        )
    if isinstance(seen, Fault) and seen.kind == "timeout" and probe.answered:
        return _Finding("PROBLEM", [_HELD_BACK.format("reply")])
    if result.gap:
        return _Finding(
            "ok", [f'it diverges on {vector} as the known gap "{cut(result.gap)}" says']
        )
    how = "it gives no proper answer to" if isinstance(seen, Fault) else "it answers, but fails"
    return _Finding("PROBLEM", [f"{how} {vector}", *details_of(result)])


def _stderr(text: str) -> list[str]:
    return [f"stderr: {line}" for line in tail(text, 20)]
