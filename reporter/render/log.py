"""The log: what broke, whether it is new, and what to type next. It ends with the verdict."""

import textwrap
from collections.abc import Iterator

from msgspec import structs

from ...base.errors import counted
from ...base.paths import label_of
from ...base.secrets import SECRETS
from ...base.text import cut, for_log, tail
from ..gaps.standing import Change, standing
from ..grouping import Group, cause_of, group_results, pooled, title_of
from ..report import Report
from ..results import NOT_RUN, Result, Status
from .excerpts import BRIEF, FULL, printed_lines
from .explanation import answer_lines, place_of, vector_lines
from .grid import LABELS, grids_of
from .outcome import (
    doubts_of,
    drawn,
    drawn_grid,
    drawn_table,
    has_several,
    sources_of,
    stale_groups,
    status_of,
    suites_of,
    table_of,
    verdict_of,
)
from .requirements import RequirementTable, requirement_tables
from .view import View, gaps_command, gaps_command_for_all, rerun_of, rerun_of_failures

_COLOURS: dict[Status, str] = {
    "pass": "1;32",
    "fail": "1;31",
    "known_interop_gap": "1;33",
    "skip": "36",
}
_EXPLAIN = "`vecrun explain ID` shows a failure in full"
_REASON = "--reason TEXT"
_ALLOW_GAPS = "to exit 0 for known gaps, set allow_gaps = true in the config, or pass --allow-gaps"
_REMEDIES: dict[Change, str] = {
    "new": "fix them, or record them",
    "changed": "fix them, or record today's answers",
    "expired": "fix them, or record them again",
    "fixed": "remove them from the gaps",
    "gone": "they match no vector, so remove them",
}
_LONGEST_LINE = 300
_KEEP_FAILURES = "hint: to rerun all of them, run with `--json FILE`, and then with `--failed FILE`"
_INDENT = " " * 6
_FEW_FAILURES = 10
"""Where there are no more failures than this, each is explained even without -v."""
_EXAMPLES = 3
_MOST_PRINTED_LINES = 2000
_MOST_CAUSES = 7
"""Fewer than `_MOST_GROUPS`, which leaves room for the pools of rarer causes."""
_MOST_GROUPS = 10
_MOST_REQUIREMENTS = 20


def render_log(report: Report, view: View) -> str:
    """The whole log, ready to print: safe, and coloured if the view says so."""
    log = _Log(report, view)
    sections = [
        map(for_log, suites_of(row for row in report.rows if row.suite_version)),
        map(for_log, sources_of(report)),
        log.notes(),
        log.printed(),
        log.groups(),
        log.passing_now(),
        log.stale_gaps(),
        *map(log.requirements, requirement_tables(report.rows)),
        log.table(),
        log.doubts(),
        [
            *log.next_step(),
            *log.errors(),
            *log.changes(),
            log.paint(verdict_of(report), status_of(report)),
        ],
    ]
    texts = [text for section in sections if (text := "\n".join(map(_folded, section)))]
    return ("\n\n" if report.rows else "\n").join(texts) + "\n"


class _Whole(str):
    """A line that is there to be pasted, and so is never folded."""


def _folded(text: str) -> str:
    if len(text) <= _LONGEST_LINE or isinstance(text, _Whole):
        return text
    if "\n" in text:
        return "\n".join(map(_folded, text.split("\n")))
    indent = " " * (min(len(text) - len(text.lstrip()), 12) + 4)
    lines = textwrap.wrap(text, _LONGEST_LINE, subsequent_indent=indent, break_on_hyphens=False)
    return "\n".join(map(_after_folding, lines))


def _after_folding(line: str) -> str:
    """A fold can bring `::` to the start of a line, where a CI service would obey it."""
    return for_log(line) if line.lstrip().startswith("::") else line


class _Log:
    """The log's sections. Each escapes its own lines, as escaping later would spoil the colour."""

    def __init__(self, report: Report, view: View) -> None:
        self._report, self._view = report, view
        self._failures = report.summary.fail - report.not_run.total()
        self._explain_all = view.verbose or self._failures <= _FEW_FAILURES
        self._standing = standing(report)
        self._fetched = {row.suite for row in report.rows if row.source}
        results = () if report.summary.passed == report.summary.total else report.results
        self._groups = group_results(results, None if view.verbose else _FEW_FAILURES)

    def paint(self, text: str, status: Status) -> str:
        return f"\x1b[{_COLOURS[status]}m{text}\x1b[0m" if self._view.colour else text

    def _heading(self, label: str, status: Status, text: str) -> str:
        return f"{self.paint(label, status)}{_INDENT[len(label) :]}{for_log(text)}"

    def notes(self) -> Iterator[str]:
        notes = list(dict.fromkeys(self._report.notes))
        shown = notes if self._view.verbose else notes[:20]
        yield from (for_log(f"note: {cut(note, 1000)}") for note in shown)
        if len(shown) < len(notes):
            yield f"note: and {len(notes) - len(shown)} more; -v shows all"

    def printed(self) -> Iterator[str]:
        """Under -v, all that was printed. Otherwise, only what may explain a failure."""
        verbose = self._view.verbose
        for name, text, is_apart in self._report.printed:
            if verbose or (is_apart and self._has_failure_without_stderr(name)):
                yield for_log(f"{cut(name)} printed, in the whole run:")
                lines = tail(text, _MOST_PRINTED_LINES if verbose else 12)
                yield from (for_log(_INDENT + line) for line in lines)

    def _has_failure_without_stderr(self, name: str) -> bool:
        results = self._report.results if self._report.summary.fail else ()
        failures = (r for r in results if r.status == "fail" and r.implementation == name)
        return any(not r.stderr and r.cause != NOT_RUN for r in failures)

    def groups(self) -> Iterator[str]:
        verbose = self._view.verbose
        for status, label in LABELS.items():
            alike = [group for group in self._groups if group.status == status]
            if len(alike) > _MOST_GROUPS and not verbose:
                alike = pooled(alike, _MOST_CAUSES)
            shown = alike if verbose else _largest(alike)
            for group in shown:
                own = "----" if group.title == NOT_RUN else label
                yield self._heading(own, status, self._title(group))
                yield from (for_log(_INDENT + line) for line in self._body(group))
                if _is_of_failures(group) and self._view.rerun:
                    command = rerun_of(group.examples, self._report, self._view)
                    yield _Whole(for_log(f"{_INDENT}rerun: {command}"))
            if hidden := sum(g.count for g in alike) - sum(g.count for g in shown):
                rest = f"{hidden} more in {counted(len(alike) - len(shown), 'smaller group')}"
                yield self._heading(label, status, f"{rest}; -v shows all")
            if status == "fail" and self._failures > 1 and self._view.rerun:
                command = rerun_of_failures(self._report, self._view)
                line = f"rerun all: {command}" if command else _KEEP_FAILURES
                yield _Whole(for_log(_INDENT + line))

    def passing_now(self) -> Iterator[str]:
        """A vector that no longer fails may have been put right, or may only be unstable."""
        failed = {name: set(ids) for name, ids in self._report.selection.failed.items()}
        passes = (r for r in self._report.results if r.status == "pass") if failed else ()
        if number := sum(r.id in failed.get(r.implementation, ()) for r in passes):
            yield (
                f"hint: {counted(number, 'earlier failure')} passed now; if you changed nothing, "
                "`--repeat 2` without --failed looks for answers that depend on order or chance"
            )
        elif "new" in self._standing and "fixed" in self._standing:
            yield (
                "hint: some failures are new and some fixed; if you changed nothing, "
                "`--repeat 2` looks for answers that depend on order or chance"
            )

    def next_step(self) -> Iterator[str]:
        """What to do about the failures. Each general error has a hint of its own."""
        report, view = self._report, self._view
        if report.exit_code == 2:
            yield f"hint: {_ALLOW_GAPS}"
        if not (failures := [g.examples[0] for g in self._groups if _is_of_failures(g)]):
            return
        hint = next((result.hint for result in failures if result.hint), None)
        if view.rerun[:2] != ("vecrun", "run"):
            hint = hint or "-v shows each failure in full"
        # `gaps accept` takes only a run that has no errors, stale gaps aside.
        can_accept = not report.errors_beside_stale_gaps and view.rerun[:2] == ("vecrun", "run")
        can_accept = can_accept and any(r.pin and not r.hint for r in failures)
        yield from [f"hint: {_EXPLAIN}"] * (not hint)
        if can_accept and not self._standing and (command := gaps_command(report, view, "accept")):
            one = "; --cause TEXT takes those of one cause" * (len(failures) > 1)
            yield _Whole(for_log(f"hint: `{command} {_REASON}` records the failures as known{one}"))
        yield from [for_log(f"hint: {hint}")] * bool(hint)

    def changes(self) -> Iterator[str]:
        """Against known gaps, how many vectors have changed in each way, and what to type."""
        for change, vectors in self._standing.items():
            if change in ("fixed", "gone"):
                command, beyond = self._pruning()
            else:
                command, beyond = self._accepting(vectors)
            yield _Whole(
                for_log(f"{len(vectors)} {change}: {_REMEDIES[change]}{beyond}: {command}")
            )

    def _pruning(self) -> tuple[str, str]:
        """The command, and what it does beyond what it is offered for."""
        if command := gaps_command(self._report, self._view, "prune"):
            return command, ", with the old pins of the changed" * ("changed" in self._standing)
        return gaps_command_for_all(
            self._report, self._view, "prune"
        ), ", with all else that is stale"

    def _accepting(self, vectors: list[str]) -> tuple[str, str]:
        """The same for some failures. An id also takes another implementation's failure of it."""
        report, view, ids = self._report, self._view, set(vectors)
        taken = sum(r.status == "fail" and r.id in ids for r in report.results)
        command = taken == len(vectors) and gaps_command(report, view, "accept", vectors)
        if not command and len(vectors) == report.summary.fail:
            command = gaps_command(report, view, "accept")
        beyond = "" if command else ", with every other failure"
        return f"{command or gaps_command_for_all(report, view, 'accept')} {_REASON}", beyond

    def _title(self, group: Group) -> str:
        vectors, first = counted(group.count, "vector"), group.examples[0]
        if has_several(self._report):
            vectors += f" under {cut(group.implementation)}"
        if group.status == "known_interop_gap":
            return f"{cut(group.title)} ({vectors}): {cut(first.reason or '', 1000)}"
        if group.title == NOT_RUN:
            return f"{vectors} not run: {cut((first.observed or {}).get('message', ''), 400)}"
        return f"{vectors}: {cut(title_of(group), 400)}"

    def _body(self, group: Group) -> Iterator[str]:
        verbose = self._view.verbose
        if not _is_of_failures(group) and not verbose:
            yield from _first_few([result.id for result in group.examples], group.count)
            return
        shown = group.examples if self._explain_all else group.examples[:_EXAMPLES]
        room, said = FULL if verbose else BRIEF, list[str]()
        for number, result in enumerate(shown):
            yield self._name(result)
            if group.status == "skip":
                yield from [f"  {cut(result.reason or '', 1000)}"] * (not group.has_one_reason)
            elif group.title != NOT_RUN and (self._explain_all or number == 0):
                # The hint closes the log, so it is not also given with each failure.
                answer = answer_lines(structs.replace(result, hint=None), room)
                is_repeated = len(answer) > 3 and answer == said and not verbose
                lines = [cut(cause_of(result), 1000)] * (cause_of(result) != group.title)
                lines += [*vector_lines(result, room), *(["the same"] if is_repeated else answer)]
                yield from (f"  {line}" for line in lines)
                said = answer
        if len(shown) < group.count:
            yield f"and {group.count - len(shown)} more; -v shows all"

    def _name(self, result: Result) -> str:
        name = cut(result.id, 2000 if self._view.verbose else 200)
        if result.status == "skip" or not result.file:
            return name
        file = None if result.suite in self._fetched else self._view.locate(result)
        return f"{name}  ({cut(place_of(result, file and SECRETS.blank(label_of(file))))})"

    def stale_gaps(self) -> Iterator[str]:
        groups = stale_groups(self._report)
        shown = groups if self._view.verbose else groups[:_MOST_GROUPS]
        for heading, entries in shown:
            yield self._heading("STALE", "known_interop_gap", heading)
            lines = map(cut, entries) if self._view.verbose else _first_few(entries, len(entries))
            yield from (for_log(_INDENT + line) for line in lines)
        if hidden := [len(entries) for _, entries in groups[len(shown) :]]:
            rest = f"{sum(hidden)} more in {counted(len(hidden), 'smaller group')}"
            yield self._heading("STALE", "known_interop_gap", f"{rest}; -v shows all")

    def doubts(self) -> Iterator[str]:
        doubts, label = doubts_of(self._report), self.paint("warning:", "known_interop_gap")
        shown = doubts if self._view.verbose else doubts[:20]
        yield from (f"{label} {for_log(doubt)}" for doubt in shown)
        if len(shown) < len(doubts):
            yield f"{label} and {counted(len(doubts) - len(shown), 'more doubt')}; -v shows all"

    def requirements(self, table: RequirementTable) -> Iterator[str]:
        verbose = self._view.verbose
        lines = table.lines if verbose else table.first_and_rest(_MOST_REQUIREMENTS)[0]
        if lines:
            rows = [["requirement", *table.names], *([line.tag, *line.words] for line in lines)]
            cells = [[for_log(cut(cell, 80)) for cell in row] for row in rows]
            heading, *rest = drawn_table(cells, "plain", 1).split("\n")
            yield heading
            for start, line in zip(rest, lines, strict=True):
                yield f"{start}  {for_log(line.text(2000 if verbose else 160))}"
        hidden = len(table.lines) - len(lines)
        yield for_log(table.summary) + f"; -v shows {hidden} more" * bool(hidden)

    def errors(self) -> Iterator[str]:
        said: set[str] = set()
        errors = (
            e for e in self._report.run_errors if not (e.kind == "stale_gaps" and self._standing)
        )
        for error in {str(error): error for error in errors}.values():
            yield f"{self.paint('error:', 'fail')} {for_log(error.message)}"
            stderr = error.stderr.strip()
            if stderr not in said and stderr not in str(error):
                said.add(stderr)
                lines = printed_lines(stderr, 100 if self._view.verbose else 12)
                yield from (for_log(f"{_INDENT} {line}") for line in lines)
            if error.hint:
                advice, *to_paste = for_log(f"hint: {error.hint}").split("\n")
                yield from (advice, *map(_Whole, to_paste))

    def table(self) -> Iterator[str]:
        if rows := [[for_log(cell) for cell in row] for row in table_of(self._report)]:
            yield drawn(rows, "plain")
        for grid in grids_of(self._report.rows_of_pairs):
            yield for_log(f"\nsuite {cut(grid.suite, 80)}, the passes of each pair:")
            yield _Whole(drawn_grid(grid, "plain", for_log))


def _is_of_failures(group: Group) -> bool:
    return group.status == "fail" and group.title != NOT_RUN


def _largest(groups: list[Group]) -> list[Group]:
    """The largest groups of each implementation, so that a bad one does not hide the others."""
    seen: dict[str, int] = {}
    shown: list[Group] = []
    for group in groups:
        seen[group.implementation] = seen.get(group.implementation, 0) + 1
        if seen[group.implementation] <= _MOST_GROUPS or group.title == NOT_RUN:
            shown.append(group)
    return shown


def _first_few(names: list[str], count: int) -> list[str]:
    """The first few names. They share one line if they fit and hold no commas."""
    shown = [cut(name) for name in names[:_EXAMPLES]]
    more = [f"and {count - len(shown)} more"] * (count > len(shown))
    line = " ".join([", ".join(shown), *more])
    return [line] if len(line) < 100 and "," not in "".join(shown) else shown + more
