"""What `gaps accept` and `gaps prune` share: a run, and changing the gaps file after it."""

import itertools
from collections.abc import Sequence
from pathlib import Path

import click
from msgspec import structs

from ...authoring.replacement import Journal, Replacement
from ...base.errors import VecrunError
from ...base.paths import label_of
from ...base.patterns import SuiteNames, matches
from ...base.writing import FileKind, locked
from ...reporter.conclusion import conclude, unaccepting
from ...reporter.gaps.book import GapIndex, StaleGap
from ...reporter.gaps.editing import rewrite
from ...reporter.gaps.file import Gap
from ...reporter.gaps.ratchet import Ratchet
from ...reporter.gaps.remarks import answer_of
from ...reporter.render.outcome import error_lines
from ...reporter.report import Report
from ...reporter.results import Result, members_of, pair_name
from ..console import complain, say
from ..guard.destination import Destination
from ..guard.inputs import is_among
from ..project.opening import Project
from ..running.plan import Plan
from ..running.progress import RunProgress
from . import flags as shared
from .printing import say_doubts, say_lines


class GapEdit:
    """A run, and the gaps file that is to be changed after it.

    The file is locked from before it is read until the command ends, so two edits take turns.
    """

    def __init__(self, flags: shared.Flags, may_create: bool) -> None:
        project = Project(flags["config"])
        self._path = project.gaps_path(flags["gaps"])
        self.label = label_of(self._path)
        self._file = Destination("--gaps", self._path, FileKind("gaps file", Path.is_file))
        if not self._file.is_stream:
            waiting = f"note: waiting for another command that is changing {self.label}"
            lock = locked(self._path, lambda: say(waiting, to_stderr=True))
            click.get_current_context().with_resource(lock)
        new = may_create and not self._path.exists()
        self.plan = plan = Plan(project, shared.options_from(flags), [] if new else None)
        vectors = (snapshot.path for suite in plan.suites for snapshot in suite.files.all())
        if plan.gaps_snapshot and is_among(self._path, vectors):
            raise VecrunError(f"{self.label} is a file of a suite", "keep the gaps in another file")
        self.report = self._perform()
        self._in_doubt = SuiteNames(suite.name for suite in plan.suites if suite.doubts)
        specs = project.implementations | {pool.name: pool.spec for pool in plan.pools}
        suites_of = {name: spec.suites for name, spec in specs.items()}
        every = project.specs | {suite.name: suite.spec for suite in plan.suites}
        paired = [name for name, spec in every.items() if spec.has_then]
        for both in itertools.product(specs, repeat=2):
            if common := [s for s in paired if all(specs[name].takes(s) for name in both)]:
                suites_of[pair_name(*both)] = common
        self._unread = {name: self._unread_by(name, suites) for name, suites in suites_of.items()}
        self._paired = {
            c.id: (s.name, bool(c.then)) for s in plan.suites if s.handover for c in s.cases()
        }
        """By id in the suites with `then`, the suite, and whether the vector goes to pairs."""
        self._read = SuiteNames(suite.name for suite in plan.suites)
        self.ratchet = Ratchet(self.report, suites_of, self._was_run, self._is_never_asked)

    def _perform(self) -> Report:
        with RunProgress(self.plan) as progress:
            run = self.plan.perform(False, progress.judged)
        # With all its failures excused, what accepts no input would still have shown nothing.
        report = conclude(structs.replace(run, doubts=[*run.doubts, *unaccepting(run)]))
        say_doubts(report.doubts)
        # These commands exist to put stale gaps right, so only the other errors stop them.
        errors = report.errors_beside_stale_gaps
        for error in errors:
            complain("\n".join(error_lines(error, 20)))
        if errors:
            raise VecrunError(f"the run has errors, so {self.label} was not changed")
        return report

    def _unread_by(self, name: str, suites: list[str] | None) -> SuiteNames:
        settings = self.plan.settings
        read = {row.suite for row in self.report.rows if row.implementation == name}
        taken = settings.all_suites if suites is None else suites
        return SuiteNames(set(taken) - read.difference(settings.partial_suites))

    def _is_never_asked(self, name: str, entry: str) -> bool:
        paired, members, plan = self._paired, members_of(name), self.plan
        ids = [entry] if entry in paired else [each for each in paired if matches(entry, each)]
        # Only an implementation that was started has shown which roles it takes.
        is_known = plan.settings.selection.takes(name) and {p.name for p in plan.pools} >= {
            *members
        }
        with_rows = {row.suite for row in self.report.rows if row.implementation == name}
        return bool(ids) and all(
            has_then != (len(members) > 1) or (is_known and suite not in with_rows)
            for suite, has_then in map(paired.__getitem__, ids)
        )

    def _was_run(self, implementation: str, pattern: str) -> bool:
        selection = self.plan.settings.selection
        if pattern in selection.only:
            selection = structs.replace(selection, only=[], ids=[])
        if selection.filters_vectors or self._in_doubt.can_match(pattern):
            return False
        return not self._unread[implementation].can_match(pattern)

    def may_match_lost_vectors(self, stale: StaleGap) -> bool:
        """Whether an entry that matched nothing is for a suite that may have lost vectors."""
        return stale.cause == "matches_nothing" and self._in_doubt.can_match(stale.vector)

    def may_match_elsewhere(self, stale: StaleGap) -> bool:
        """Whether an entry that matched nothing may be for vectors that this run did not read."""
        if stale.cause != "matches_nothing" or self.plan.project.specs:
            return False
        # Without a config's list of suites, one that was not read may still exist.
        return not self._read.hold(stale.vector)

    def accept(self, failures: list[Result], model: Gap) -> dict[str, list[Result]]:
        """Record the failures, in gaps that are like `model`. Gives each gap's failures."""
        _loosen_random_pins(self.plan, failures)
        self.ratchet.withdraw(_superseded(self.report, failures))
        accepted = self.ratchet.accept(failures, model)
        self.save(failures)
        return accepted

    def save(self, accepted: Sequence[Result] = ()) -> None:
        if self.ratchet.gaps == self.report.gaps:
            return
        snapshot = self.plan.gaps_snapshot
        try:
            answers = {result.pin or "": answer_of(result) for result in accepted}
            text = snapshot.text() if snapshot else ""
            text = rewrite(text, self.ratchet.gaps, self.ratchet.causes, answers)
        except VecrunError as error:
            raise error.at(self.label) from None
        content = text.encode(snapshot.encoding() if snapshot else "utf-8")
        if self._file.is_stream:
            self._file.send([content])
            return
        drops_a_gap = not {g.id for g in self.report.gaps} <= {g.id for g in self.ratchet.gaps}
        replacement = Replacement()
        replacement.add(self._path, snapshot.read() if snapshot else None, content, drops_a_gap)
        replacement.carry_out(Journal(self.plan.project.root))
        say_lines(replacement.where_kept)


def _loosen_random_pins(plan: Plan, failures: list[Result]) -> None:
    """A consumer may answer a random input at random. Only asking again can show that."""
    paired = {suite.name for suite in plan.suites if suite.handover}
    suspects = {
        (r.implementation, r.id): r
        for r in failures
        if r.suite in paired and members_of(r.implementation)[1:] and "-" in (r.pin or "")
    }
    if not suspects:
        return
    selection = structs.replace(plan.options.selection, failed={"": [v for _, v in suspects]})
    again = Plan(plan.project, structs.replace(plan.options, selection=selection), [])
    for second in again.perform(False).results:
        first = suspects.get((second.implementation, second.id))
        if first and first.pin and second.pin:
            # An exception may say the same of two random inputs, and something else of a third.
            made = [(each.produced, each.produced_excerpt) for each in (first, second)]
            is_random = "error" in (second.observed or {}) and made[0] != made[1]
            if is_random or second.pin != first.pin:
                first.pin = first.pin.partition("-")[0]


def _superseded(report: Report, failures: list[Result]) -> list[StaleGap]:
    """The pins, changed or expired, that no longer excuse these failures."""
    version_of = report.runtime_context.version_of
    index = GapIndex(report.gaps)
    return [
        StaleGap(gap.id, result.id, "changed", result.implementation)
        for result in failures
        for gap in index.listing(result.id)
        if result.id in gap.pins
        and gap.applies_to(
            result.implementation, version_of(result.implementation), report.platform
        )
    ]
