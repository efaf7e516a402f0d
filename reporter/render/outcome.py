"""What every report says of the run as a whole, in the same words."""

import re
import signal
from collections import Counter
from collections.abc import Callable, Iterable
from urllib.parse import quote

from ...base.errors import ErrorKind, RunError, counted, sentence
from ...base.text import columns_of, cut
from ...vectors.sources.pinned.source import describe_source
from ..conclusion import doubts_in_words, stale_in_words, undeclared_skips
from ..gaps.book import StaleGap
from ..gaps.standing import standing
from ..report import Report
from ..results import NOT_RUN, STATUSES, Row, Status, renamed
from .excerpts import printed_lines
from .grid import CORNER, Grid

TABLE_HEADINGS = ("suite", "implementation", *STATUSES)
NOT_STRICT = "strict is off"
_ERRORS: dict[ErrorKind, str | tuple[str, str]] = {
    "nothing_judged": "nothing was judged of a suite",
    "cannot_start": ("implementation cannot start", "implementations cannot start"),
    "misbehaviour": "an implementation misbehaved",
    "idle_filter": ("filter matches no vector", "filters match no vector"),
    "idle_comparison": ("comparison checks nothing", "comparisons check nothing"),
    "mixed_runs": "the implementation changed during the run",
    "other": "the run could not be completed",
}
_STALE_BECAUSE = {
    "passes": "now passing",
    "changed": "changed since it was pinned",
    "matches_nothing": "matching no vector",
}


def verdict_of(report: Report) -> str:
    """What the exit code means, and how much of the whole it is about."""
    shard = report.selection.shard
    prefix = f"shard {shard.index}/{shard.count}: " if shard else ""
    prefix += f"{report.part.text}: " if report.part else ""
    ending = "" if report.strict else f"; {NOT_STRICT}"
    return f"{prefix}{_meaning(report)}{ending} (exit {report.exit_code})"


def _meaning(report: Report) -> str:
    summary = report.summary
    if report.interrupted_by:
        names = {member.value: member.name for member in signal.Signals}
        return f"the run was stopped by {names.get(report.interrupted_by, 'a signal')}, unfinished"
    if report.errors and not report.rows:
        return "the run could not be made"
    not_run, changes = report.not_run.total(), changes_in_words(report)
    failures = summary.fail - not_run
    faults = [f"{counted(failures, 'failure')} that no known gap explains"] * bool(failures)
    faults += errors_in_words(report, but="stale_gaps" if changes else None)
    faults += [sentence(not_run, "vector was not run", "vectors were not run")] * bool(not_run)
    if report.exit_code == 1:
        return "; ".join(filter(None, [", and ".join(faults), changes]))
    if not summary.total:
        return "it holds no vector"
    tally = f"{summary.passed} passed" + f", {summary.skip} skipped" * bool(summary.skip)
    if not summary.known_interop_gap:
        return f"{tally}, none failed"
    allowed = ", which allow_gaps accepts" * report.allow_gaps
    return f"{tally}, {summary.known_interop_gap} diverged only by known gaps{allowed}"


def changes_in_words(report: Report) -> str:
    counts = (f"{len(vectors)} {change}" for change, vectors in standing(report).items())
    return (text := ", ".join(counts)) and f"against the known gaps: {text}"


def errors_in_words(report: Report, but: ErrorKind | None = None) -> list[str]:
    """A few words for each kind of error that the run has. They hold no text of the user's."""
    words: list[str] = []
    kinds = Counter[ErrorKind](error.kind for error in report.run_errors if error.kind != but)
    for kind, number in kinds.items():
        if kind == "stale_gaps":
            words += stale_in_words(report.stale_gaps)
        elif kind == "doubts":
            words += doubts_in_words(report.doubts)
        elif kind == "undeclared_skips":
            skips = sum(map(len, undeclared_skips(report).values()))
            words.append(sentence(skips, "skip is not declared", "skips are not declared"))
        else:
            said = _ERRORS[kind]
            words.append(said if isinstance(said, str) else sentence(number, *said))
    return words


def status_of(report: Report) -> Status:
    """The status whose colour the run as a whole takes."""
    if report.exit_code == 0:
        return "pass"
    return "known_interop_gap" if report.exit_code == 2 else "fail"


def errors_for_ci(report: Report) -> list[RunError]:
    """A service knows only failures and errors, so a run that is red for neither gets an error."""
    is_unfinished = report.interrupted_by or 0 < report.not_run.total() == report.summary.fail
    return report.run_errors or [RunError(verdict_of(report))] * bool(is_unfinished)


def error_lines(error: RunError, stderr_lines: int) -> list[str]:
    """A general error, and the end of what the implementation printed before it."""
    hint = f"hint: {error.hint}".split("\n") if error.hint else []
    return [*error.message.split("\n"), *printed_lines(error.stderr, stderr_lines), *hint]


def implementation_label(report: Report, name: str, shown_as: str | None = None) -> str:
    """The implementation's name and version, and anything that weakens its counts."""
    context = report.runtime_context
    words = [renamed(name, shown_as), context.verifier_versions.get(name)]
    words += ["(absent)"] * (name in context.verifiers_absent)
    words += ["(codes ignored)"] * context.ignores_codes(name)
    return " ".join(cut(word, 80) for word in words if word)


def table_of(report: Report) -> list[list[str]]:
    """A line for each row. Where some vectors were not run, a last column has them apart."""

    def cells(row: Row) -> list[str]:
        not_run = report.not_run[row.suite, row.implementation]
        counts = [row.counts.of(status) - not_run * (status == "fail") for status in STATUSES]
        names = cut(row.suite, 80), implementation_label(report, row.implementation)
        return [*names, *map(str, counts + [not_run] * bool(report.not_run))]

    return [*map(cells, report.rows)]


def drawn(rows: list[list[str]], style: str) -> str:
    """The table of counts, in one of tabulate's styles."""
    return drawn_table([[*TABLE_HEADINGS, NOT_RUN][: len(rows[0])], *rows], style, 2)


def drawn_grid(grid: Grid, style: str, safe: Callable[[str], str]) -> str:
    """`safe` escapes a name."""
    headings = [CORNER, *(safe(cut(name, 80)) for name in grid.consumers)]
    rows = [[safe(cut(name, 80)), *grid.words(name)] for name in grid.producers]
    return drawn_table([headings, *rows], style, 1)


def drawn_table(rows: list[list[str]], style: str, names: int) -> str:
    """The first row has the headings, and the first columns have names. 1e3 is not a number."""
    from tabulate import tabulate

    # tabulate can measure wide characters with wcwidth, but that would double the time to import
    # it. So it gets a stand-in of the same width for each cell that is not ASCII.
    others = (cell for row in rows for cell in row if not cell.isascii())
    cells = [[c if c.isascii() else "¤" * max(columns_of(c), 1) for c in row] for row in rows]
    sides = ["left"] * names + ["right"] * (len(rows[0]) - names)
    table = tabulate(cells[1:], cells[0], style, disable_numparse=True, colalign=sides)
    return re.sub("¤+", lambda _: next(others), table)


def sources_of(report: Report) -> list[str]:
    """A line for each suite that was fetched, and one for the reference."""
    name = report.selection.reference
    label = name and implementation_label(report, name)
    reference = [f"the reference is {label}: its answers are expected where a vector states none"]
    sources = {row.suite: row.source for row in report.rows if row.source}
    return [
        f"{cut(suite, 80)} is from {cut(describe_source(s), 400)}" for suite, s in sources.items()
    ] + reference * bool(name)


def suites_of(rows: Iterable[Row]) -> list[str]:
    """A line for each suite that states its version or describes itself."""
    lines: dict[str, str] = {}
    for row in (row for row in rows if row.suite_version or row.suite_description):
        version = f", version {cut(row.suite_version, 80)}" if row.suite_version else ""
        about = " ".join((row.suite_description or "").split())
        name = f"suite {cut(row.suite, 80)}{version}"
        lines[row.suite] = f"{name}: {cut(about, 400)}" if about else name
    return list(lines.values())


def doubts_of(report: Report) -> list[str]:
    return [cut(str(doubt), 1500) for doubt in report.doubts]


def stale_groups(report: Report) -> list[tuple[str, list[str]]]:
    """A heading and its entries, for each gap and each way of being stale, the largest first."""
    groups: dict[tuple[str, str, str | None], list[StaleGap]] = {}
    for stale in report.stale_gaps:
        groups.setdefault((stale.gap, stale.cause, stale.implementation), []).append(stale)
    found: list[tuple[str, list[str]]] = []
    for (gap, cause, implementation), entries in groups.items():
        under = f" under {cut(implementation)}" if implementation and has_several(report) else ""
        heading = f"{cut(gap)}: {len(entries)} {_STALE_BECAUSE[cause]}{under}"
        found.append((heading, [entry.vector for entry in entries]))
    return sorted(found, key=lambda group: -len(group[1]))


def has_several(report: Report) -> bool:
    """Whether the run has several implementations, so that a result must name its own."""
    return len(report.names_in_rows) > 1


def web_link(link: str | None) -> str | None:
    """A gap's link, if it leads to a web page. Any other kind of address could run a script."""
    if link and link.startswith(("https://", "http://")):
        return quote(link, safe=":/?#=&%+@~,;", errors="replace")
    return None
