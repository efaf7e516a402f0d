"""`vecrun gaps accept`, `prune` and `list`."""

import datetime
from collections import Counter
from collections.abc import Sequence
from typing import Any

import click

from ...base.errors import VecrunError, counted, listing
from ...base.paths import label_of
from ...base.shapes import toml_text_of
from ...base.text import cut, one_line
from ...base.toml_text import toml_can_hold
from ...base.values import as_list
from ...reporter.gaps.book import StaleGap
from ...reporter.gaps.editing import causes_in
from ...reporter.gaps.file import Gap
from ...reporter.gaps.remarks import in_words, pinned_answers
from ...reporter.grouping import cause_of
from ...reporter.report import Report
from ...reporter.results import Result
from ...reporter.settings import today
from ..console import complain, say
from ..project.opening import Project
from . import flags as shared
from .gap_edit import GapEdit

_run_flags = shared.together(
    shared.suite_flags,
    shared.implementation_flags,
    click.option(
        "--reference",
        metavar="NAME",
        help="The implementation whose answers are expected where a vector states none.",
    ),
    shared.filter_flags,
    shared.gaps_flag,
    shared.strict_flag,
    shared.jobs_flag,
    shared.repeat_flag,
)


@click.group()
def gaps() -> None:
    """Keep a list of known failures, so that only new ones fail the build.

    Each entry is a "known gap" in known-gaps.toml. `vecrun run --allow-gaps` then exits 0 if there
    are no other failures.

    \b
    Example:
      vecrun gaps accept --reason "No support for dates yet"
    """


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
    edit = GapEdit(flags, may_create=True)
    failures: list[Result] = []
    left_out: dict[str, list[str]] = {}
    for result in _failures_with(cause, edit.report):
        if why := _why_unacceptable(result):
            left_out.setdefault(why, []).append(cut(result.id))
        else:
            failures.append(result)
    for gap, results in edit.accept(failures, model).items():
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


@gaps.command()
@_run_flags
def prune(**flags: Any) -> int:
    """Run, and remove the known gaps that no longer fit, such as those that now pass.

    An entry stays if it may still be needed for another implementation, for another version, or for
    a vector that was not run.

    \b
    Example:
      vecrun gaps prune
    """
    edit = GapEdit(flags, may_create=False)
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
    text = toml_text_of(snapshot) if snapshot else ""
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
