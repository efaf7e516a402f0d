"""`vecrun gaps accept`, `prune` and `list`."""

import datetime
import itertools
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from msgspec import structs

from ...authoring.replacement import Journal, Replacement
from ...base.errors import VecrunError, counted, listing
from ...base.paths import label_of
from ...base.patterns import SuiteNames, matches
from ...base.text import cut, one_line
from ...base.toml_text import toml_can_hold
from ...base.values import as_list
from ...base.writing import FileKind, locked
from ...reporter.conclusion import conclude, unaccepting
from ...reporter.gaps.book import GapIndex, StaleGap
from ...reporter.gaps.editing import causes_in, rewrite
from ...reporter.gaps.file import Gap
from ...reporter.gaps.ratchet import Ratchet
from ...reporter.gaps.remarks import answer_of, in_words, pinned_answers
from ...reporter.grouping import cause_of
from ...reporter.render.outcome import error_lines
from ...reporter.report import Report
from ...reporter.results import Result, members_of, pair_name
from ...reporter.settings import today
from ..console import complain, say
from ..guard.destination import Destination
from ..guard.inputs import is_among
from ..project.opening import Project
from ..running.plan import Plan
from ..running.progress import RunProgress
from . import flags as shared
from .printing import say_doubts, say_lines

_run_flags = shared.together(
    shared.suite_flags,
    shared.implementation_flags,
    click.option("--reference", metavar="NAME", help="As for `vecrun run`."),
    shared.filter_flags,
    shared.gaps_flag,
    shared.strict_flag,
    shared.jobs_flag,
    shared.repeat_flag,
)


@click.group()
def gaps() -> None:
    """Keep the known gaps: accept today's failures, prune what is stale.

    \b
    Example:
      vecrun gaps accept --reason "No support for dates yet"
    """


class _Edit:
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


@gaps.command()
@click.option("--reason", required=True, metavar="TEXT", help="Why these failures are known.")
@click.option("--link", metavar="URL", help="Where the gap is tracked.")
@click.option(
    "--expires",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    help="The last day on which the gap excuses anything.",
)
@click.option(
    "--cause",
    multiple=True,
    metavar="TEXT",
    help="Only the failures whose cause, as the log gives it, holds this text. Repeatable.",
)
@_run_flags
def accept(
    reason: str,
    link: str | None,
    expires: datetime.datetime | None,
    cause: Sequence[str],
    **flags: Any,
) -> int:
    """Run, and record each failure as a known gap.

    The gap excuses only that failure, so the vector fails again if it or the wrong answer changes.

    \b
    Example:
      vecrun gaps accept --only 'toml/*bom*' --reason "Does not skip a BOM"
    """
    model = Gap("new", reason, {}, link, expires.date() if expires else None)
    if not reason.strip():
        raise VecrunError("--reason is blank", "say why these failures are known")
    if not toml_can_hold(reason + (link or "")):
        raise VecrunError("--reason and --link must be UTF-8 text")
    if model.expired(today()):
        raise VecrunError(f"--expires {model.expires} is past, so the gap would excuse nothing")
    edit = _Edit(flags, may_create=True)
    failures: list[Result] = []
    left_out: dict[str, list[str]] = {}
    for result in _failures_with(cause, edit.report):
        if why := _why_unacceptable(result):
            left_out.setdefault(why, []).append(cut(result.id))
        else:
            failures.append(result)
    _loosen_random_pins(edit.plan, failures)
    edit.ratchet.withdraw(_superseded(edit.report, failures))
    accepted = edit.ratchet.accept(failures, model)
    edit.save(failures)
    for gap, results in accepted.items():
        causes = listing(dict.fromkeys(cut(cause_of(result), 400) for result in results), 3)
        name = cut(results[0].implementation)
        say(f"{cut(gap)}: {counted(len(results), 'vector')} of {name}: {causes}")
    if failures:
        others = edit.report.summary.fail - len(failures) if cause else 0
        rest = f"; {others} of other causes still fail" * bool(others)
        say(f"recorded {counted(len(failures), 'failure')} in {edit.label}{rest}")
    elif not left_out:
        say(f"no failures to accept; {edit.label} was not changed")
    for why, vectors in left_out.items():
        complain(f"{counted(len(vectors), 'failure')} not recorded ({listing(vectors, 3)}): {why}")
    return 1 if left_out else 0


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


def _failures_with(texts: Sequence[str], report: Report) -> list[Result]:
    """The failures whose cause holds one of the texts. Without any, that is all of them."""
    failures = [result for result in report.results if result.status == "fail"]
    causes = Counter(map(cause_of, failures))
    for text in (t for t in texts if not (t.strip() and any(t in cause for cause in causes))):
        commonest = (f"\n  {count}  {cut(cause)}" for cause, count in causes.most_common(10))
        hint = f"the commonest are:{''.join(commonest)}" if causes else "nothing fails"
        raise VecrunError(f'--cause "{cut(text)}" is in the cause of no failure', hint)
    return [r for r in failures if not texts or any(text in cause_of(r) for text in texts)]


def _why_unacceptable(result: Result) -> str | None:
    if result.rounds and not result.pin:
        return "it is unstable, but passed in no round, so a flaky gap would hide a steady failure"
    if not result.pin:
        return "no gap excuses a vector that was not run to its end, or whose comparator failed"
    return None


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


@gaps.command()
@_run_flags
def prune(**flags: Any) -> int:
    """Run, and remove the entries that are stale.

    An entry stays if it may still be needed for another implementation, for another version, or for
    a vector that was not run.

    \b
    Example:
      vecrun gaps prune
    """
    edit = _Edit(flags, may_create=False)
    unsure = [stale for stale in edit.report.stale_gaps if edit.may_match_elsewhere(stale)]
    in_doubt = list(filter(edit.may_match_lost_vectors, edit.report.stale_gaps))
    edit.ratchet.withdraw(set(edit.report.stale_gaps).difference(unsure, in_doubt))
    edit.save()
    before = {gap.id: gap for gap in edit.report.gaps}
    after = {gap.id: gap for gap in edit.ratchet.gaps}
    for name in before | after:
        if name not in after:
            say(f"{cut(name)}: removed")
        elif after[name] != before.get(name):
            was = f"was {_extent(before[name])}" if name in before else "split off"
            say(f"{cut(name)}: now {_extent(after[name])} ({was})")
    if before != after:
        say(f"pruned {edit.label}")
    elif not edit.report.stale_gaps:
        say(f"nothing is stale; {edit.label} was not changed")
    for gap, pattern in sorted(edit.ratchet.kept):
        complain(
            f'gap "{cut(gap)}": the pattern "{cut(pattern)}" is stale, but stays: it can match '
            "vectors that were not run\nhint: prune with every suite, no filter and no doubt"
        )
    if unsure:
        complain(
            f"what is for a suite that was not run stays: {_entries(unsure)}\n"
            "hint: give that suite's PATH too or, if it is gone, delete the entry"
        )
    if in_doubt:
        complain(
            f"what may be for vectors that could not be read stays: {_entries(in_doubt)}\n"
            "hint: correct or settle the doubts above, and prune again"
        )
    return 1 if edit.ratchet.kept or unsure or in_doubt else 0


def _entries(stale: list[StaleGap]) -> str:
    return listing((f'"{cut(s.vector)}" of gap "{cut(s.gap)}"' for s in stale), 3)


def _size(gap: Gap) -> str:
    sizes = (len({*gap.vectors, *gap.pins}), "vector"), (len(gap.patterns), "pattern")
    return " and ".join(counted(number, noun) for number, noun in sizes if number)


def _audience(gap: Gap) -> str:
    versions = f" at {listing(as_list(gap.versions))}" if gap.versions else ""
    platforms = f" on {listing(as_list(gap.platforms))}" if gap.platforms else ""
    names = listing(as_list(gap.implementation)) or "every implementation"
    return one_line(names + versions + platforms)


def _extent(gap: Gap) -> str:
    return f"{_size(gap)} of {_audience(gap)}"


@gaps.command("list")
@shared.config_flag
@shared.gaps_flag
def list_gaps(**flags: Any) -> int:
    """Say what each gap excuses, with its size, link and expiry. It runs nothing.

    \b
    Example:
      vecrun gaps list
    """
    project = Project(flags["config"])
    known, snapshot = project.read_gaps(flags["gaps"])
    text = snapshot.text() if snapshot else ""
    answers, causes = pinned_answers(text), iter(causes_in(text))
    for gap in known:
        lines = [f"{one_line(gap.id)}: {_extent(gap)}", f"  reason:  {one_line(gap.reason)}"]
        cause = next(causes, "")
        lines.append(
            f"  excuses: {cut(cause or in_words(gap.observed), 300)}" + ", and may pass" * gap.flaky
        )
        if gap.pins:
            pinned = counted(len(gap.pins), "vector")
            lines.append(
                f"  pinned:  {pinned}, excused only for the very failure that was recorded"
            )
        examples = [(name, answers[pin]) for name, pin in gap.pins.items() if pin in answers]
        lines += [f"  such as: {cut(name, 80)}, which got {got}" for name, got in examples[:2]]
        if gap.link:
            lines.append(f"  link:    {one_line(gap.link)}")
        if gap.expires:
            left = f"in {counted((gap.expires - today()).days, 'day')}"
            state = "expired: it excuses nothing" if gap.expired(today()) else left
            lines.append(f"  expires: {gap.expires} ({state})")
        say("\n".join(lines) + "\n")
    say(f"{counted(len(known), 'known gap')} in {label_of(project.gaps_path(flags['gaps']))}")
    return 0
