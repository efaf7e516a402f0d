"""The grid of a suite with `then`: a row for each producer, and a column for each consumer."""

from collections.abc import Iterable
from typing import NamedTuple

from ..results import Counts, Row, Status, members_of

CORNER = "producer \\ consumer"
LABELS: dict[Status, str] = {"fail": "FAIL", "known_interop_gap": "GAP", "skip": "SKIP"}


class Grid(NamedTuple):
    suite: str
    rows: dict[tuple[str, str], Row]
    """By producer and consumer. Two that share no operation have none."""

    @property
    def producers(self) -> list[str]:
        return list(dict.fromkeys(producer for producer, _ in self.rows))

    @property
    def consumers(self) -> list[str]:
        return list(dict.fromkeys(consumer for _, consumer in self.rows))

    def of(self, producer: str) -> list[Row | None]:
        return [self.rows.get((producer, consumer)) for consumer in self.consumers]

    def words(self, producer: str) -> list[str]:
        return [in_words(row.counts) if row else "-" for row in self.of(producer)]


def grids_of(rows_of_pairs: Iterable[Row]) -> list[Grid]:
    grids: dict[str, Grid] = {}
    for row in (row for row in rows_of_pairs if row.counts.total):
        producer, consumer = members_of(row.implementation)
        grids.setdefault(row.suite, Grid(row.suite, {})).rows[producer, consumer] = row
    return list(grids.values())


def worst_of(counts: Counts) -> Status:
    present: list[Status] = [status for status in LABELS if counts.of(status)]
    return present[0] if present else "pass"


def in_words(counts: Counts) -> str:
    """Passes over vectors, after a word for the worst of the others."""
    return f"{LABELS.get(worst_of(counts), '')} {counts.passed}/{counts.total}".lstrip()
