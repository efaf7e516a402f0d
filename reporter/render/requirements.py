"""Results by requirement: for each suite, a line for each, and a column for each implementation."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ...base.errors import counted
from ...base.text import cut
from ..results import Counts, Requirement, Row, Standing

_WORDS: dict[Standing, str] = {
    "fail": "FAIL",
    "known_interop_gap": "GAP",
    "skip": "SKIP",
    "part": "part",
    "no_vector": "no vector",
    "met": "met",
    "not_run": "not run",
}
"""In the order in which they need a reader's attention."""


class Line(NamedTuple):
    tag: str
    sentence: str
    cells: list[Requirement]

    @property
    def words(self) -> list[str]:
        return [*map(in_words, self.cells)]

    @property
    def rank(self) -> int:
        return min(list(_WORDS).index(cell.status) for cell in self.cells)

    def text(self, width: int) -> str:
        return cut(" ".join(self.sentence.split()), width)


class RequirementTable(NamedTuple):
    suite: str
    names: list[str]
    lines: list[Line]
    failing_elsewhere: set[str]
    """The names with failures that their requirements do not account for."""

    def first_and_rest(self, most: int) -> tuple[list[Line], list[Line]]:
        """First come those that most need attention, but none that the run wholly left out."""
        reached = [x for x in self.lines if any(cell.status != "not_run" for cell in x.cells)]
        first = {*map(id, sorted(reached, key=lambda line: line.rank)[:most])}
        return [x for x in reached if id(x) in first], [x for x in self.lines if id(x) not in first]

    @property
    def summary(self) -> str:
        totals: list[str] = []
        for column, name in enumerate(self.names):
            counts = Counter(line.cells[column].status for line in self.lines)
            unknown = counts["part"] + counts["not_run"]
            remark = f" ({unknown} not run in full)" * bool(unknown)
            if name in self.failing_elsewhere:
                remark += " (but fails a vector that names no requirement)"
            totals.append(f"{cut(name, 80)} meets {counts['met']}{remark}")
        size = counted(len(self.lines), "requirement")
        return f"suite {cut(self.suite, 80)} has {size}: {', '.join(totals)}"


def requirement_tables(rows: Iterable[Row]) -> list[RequirementTable]:
    """The rows of one suite may come from runs that word its requirements differently.

    A requirement with another sentence is another requirement, which such a run has not shown.
    """
    by_suite: dict[str, list[Row]] = {}
    for row in rows:
        by_suite.setdefault(row.suite, []).append(row)
    tables: list[RequirementTable] = []
    for suite, own in by_suite.items():
        columns = [
            {(tag, r.sentence): r for tag, r in (row.requirements or {}).items()} for row in own
        ]
        lines = [
            Line(tag, text, [column.get((tag, text)) or Requirement(text) for column in columns])
            for tag, text in {key: None for column in columns for key in column}
        ]
        if lines:
            failing = {row.implementation for row in own if _fails_elsewhere(row)}
            tables.append(RequirementTable(suite, [r.implementation for r in own], lines, failing))
    return tables


def _fails_elsewhere(row: Row) -> bool:
    """A vector that was never asked fails its row but not its requirement, so it is no sign."""
    own = [*(row.requirements or {}).values()]
    were_asked = bool(own) and all(each.counts.total == each.of for each in own)
    return were_asked and _failures(row.counts) > sum(_failures(each.counts) for each in own)


def _failures(counts: Counts) -> int:
    return counts.fail + counts.known_interop_gap


def in_words(requirement: Requirement) -> str:
    """A word for its standing, and its passes over all the vectors that have its tag."""
    word, of = _WORDS[requirement.status], requirement.of
    if not requirement.counts.total:
        return word
    return f"{word} {requirement.counts.passed}/{'?' if of is None else of}"
