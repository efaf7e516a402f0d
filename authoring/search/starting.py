"""What a search learns from the suite's own vectors before it varies any."""

import time
from collections.abc import Iterator, Sequence

from ...adapters.connection import Connection
from ...adapters.model import Unsupported
from ...base.errors import Doubt, VecrunError
from ...reconstruct.suite import Suite
from ...reporter.conclusion import unaccepting
from ...reporter.judge.judging import Skip
from ...reporter.lane import Lane
from ...reporter.run import Run
from ...vectors.model import Case
from .panel import Asked, Panel, is_costly
from .trials import Seed, Trials

_LEAST_HASTY, _LEAST_PATIENT = 0.25, 2.0


class Ground:
    """The vectors of one suite that the same implementations take, with their answers."""

    def __init__(self, trials: Trials, lanes: Sequence[Lane], seeds: list[Seed]) -> None:
        self.trials, self.lanes, self.seeds, self.suite = trials, lanes, seeds, lanes[0].suite
        panel = Panel(lanes, [lane.connection for lane in lanes])
        (head, first), (tail, rest) = self._timed(panel, seeds[:1]), self._timed(panel, seeds[1:])
        self.asked = head + tail
        calm = [trial.seed for trial, seen in self.asked if not any(map(is_costly, seen))]
        if len(calm) < len(seeds):  # Hangs and restarts say nothing of the usual answer.
            again, rest = self._timed(panel, calm[:1])[1], self._timed(panel, calm[1:])[1]
            first = first if seeds[0] in calm else again
        # A process that was started anew after a hang has to warm up again.
        self.hasty = round(max(_LEAST_HASTY, 4 * first, 30 * rest / len(seeds)), 2)
        """The time-out while it searches, in seconds."""
        self.patient = round(max(_LEAST_PATIENT, 4 * self.hasty, 2 * rest), 1)
        """The time-out that confirms a hang. No vector of the suite took half as long."""
        for lane, seen in zip(lanes, zip(*(s for _, s in self.asked), strict=True), strict=True):
            lane.watch_for_accepts([seed.case for seed in seeds], seen)

    def _timed(self, panel: Panel, seeds: list[Seed]) -> tuple[list[Asked], float]:
        began = time.monotonic()
        return [*panel.answers(map(self.trials.unvaried, seeds))], time.monotonic() - began


def grounds_of(run: Run) -> tuple[list[Ground], list[Doubt]]:
    """Ask the run's vectors, and finish it. An error of that run leaves nothing to search on."""
    for name in (suite.name for suite in run.suites if suite.handover):
        why = f'suite "{name}" has `then`, and no search can judge the answers of a pair'
        if run.settings.selection.suites or all(suite.handover for suite in run.suites):
            raise VecrunError(why, "choose another with --suite")
        run.report.notes.append(f"{why}, so it is left out")
    grounds = [ground for s in run.suites if not s.handover for ground in _grounds_in(run, s)]
    report = run.finish()
    if report.run_errors:
        raise VecrunError(str(report.run_errors[0]))
    if not grounds:
        raise VecrunError("there is no vector to start from, as each is skipped or left out")
    _require_answers(grounds)
    return grounds, [*report.doubts, *unaccepting(report)]


def _require_answers(grounds: Sequence[Ground]) -> None:
    """An implementation that only says `unsupported` would never disagree with another."""
    has_answered: dict[str, bool] = {}
    for ground in grounds:
        for number, name in enumerate(lane.connection.name for lane in ground.lanes):
            answers = (not isinstance(seen[number], Unsupported) for _, seen in ground.asked)
            has_answered[name] = has_answered.get(name) or any(answers)
    for name in (name for name in has_answered if not has_answered[name]):
        message = f'implementation "{name}" supports none of these vectors, so it shows nothing'
        raise VecrunError(message, "choose the others with --implementation")


def _grounds_in(run: Run, suite: Suite) -> Iterator[Ground]:
    cases = [case for batch in run.choice.batches(suite) for case in batch]
    lanes = [run.lane(suite, _started(connection)) for connection in run.roster.judged_on(suite)]
    trials, skips = Trials(suite, cases), [lane.skipping.skips(cases) for lane in lanes]
    for lane, reasons in zip(lanes, skips, strict=True):
        if run.settings.strict and len(reasons) == len(cases):
            _require_declared(lane, cases, reasons)
    by_takers: dict[tuple[Lane, ...], list[Seed]] = {}
    for seed in trials.seeds:
        takers = (lane for lane, ids in zip(lanes, skips, strict=True) if seed.case.id not in ids)
        by_takers.setdefault(tuple(takers), []).append(seed)
    return (Ground(trials, takers, seeds) for takers, seeds in by_takers.items() if takers)


def _require_declared(lane: Lane, cases: list[Case], reasons: dict[str, Skip]) -> None:
    """An implementation that is asked nothing would leave the others to agree among themselves."""
    results = lane.results(cases, [reasons[case.id] for case in cases])
    for result in (result for result in results if result and result.unannounced):
        raise VecrunError(
            f'implementation "{result.implementation}" skips all of suite "{result.suite}": '
            f"{result.reason}",
            "if that is intended, `vecrun run` shows the line that declares it",
        )


def _started(connection: Connection) -> Connection:
    connection.start()
    if connection.presence == "broken":
        raise VecrunError(str(connection.errors()[0]))
    return connection
