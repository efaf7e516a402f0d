"""What a comparison keeps of each bundle. Vectors wait on disk, to be read sorted by id."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from msgspec import UNSET

from ...base import jsontext
from ...base.errors import VecrunError, listing, suggest
from ...reconstruct.suite import Suite
from ...reporter.report import Report
from ...reporter.results import Result, Row, Status
from ...vectors.model import Case
from ...vectors.rules import rules_for
from ..bundles.seen import Listener, Seen

_FACTS = (
    "SELECT vector, status, judged.facts, seen.facts FROM judged "
    "LEFT JOIN seen USING (implementation, vector) WHERE implementation = ?"
)


def key_of(name: str) -> bytes:
    return name.encode(errors="surrogatepass")


def name_of(key: bytes) -> str:
    return key.decode(errors="surrogatepass")


class Facts(NamedTuple):
    """What one implementation did with one vector. Equal bytes mean that it did the same."""

    vector: bytes
    status: Status
    judged: bytes
    seen: bytes | None


class Analyzed(Listener):
    """One bundle. `wanted` is the implementation that the user named, if any."""

    def __init__(self, wanted: str | None, keeps_meanings: bool) -> None:
        self.wanted, self._keeps_meanings = wanted, keeps_meanings
        self.store = sqlite3.connect("")
        self.store.executescript(
            "CREATE TABLE seen (implementation, vector, facts);"
            "CREATE TABLE judged (implementation, vector, status, facts);"
            "CREATE TABLE meant (implementation, vector, meaning);"
        )
        self.endings: dict[str, dict[str, Any]] = {}
        self.report = Report()
        self.names: list[str] = []
        """The implementations that may be compared."""

    def close(self) -> None:
        self.store.close()

    def met(self, implementation: str, suite: Suite, cases: list[Case]) -> None:
        if self._keeps_meanings and self.wanted in (None, implementation):
            name = key_of(implementation)
            rows = ((name, key_of(case.id), _meaning(case, suite)) for case in cases)
            self.store.executemany("INSERT INTO meant VALUES (?, ?, ?)", rows)

    def saw(self, implementation: str, seen: Iterable[Seen]) -> None:
        if self.wanted in (None, implementation):
            name = key_of(implementation)
            rows = (
                (
                    name,
                    key_of(vector),
                    jsontext.dumps((*facts, [] if output is UNSET else [output])),
                )
                for vector, output, *facts in seen
            )
            self.store.executemany("INSERT INTO seen VALUES (?, ?, ?)", rows)

    def ended(self, implementation: str, exit_statuses: list[int], timed_out: bool) -> None:
        self.endings[implementation] = {"exit_statuses": exit_statuses, "timed_out": timed_out}

    def settle(self, report: Report) -> None:
        """Take the finished analysis."""
        names = list(dict.fromkeys(row.implementation for row in report.rows))
        if self.wanted is not None and self.wanted not in names:
            message = f'it has no implementation "{self.wanted}"'
            raise VecrunError(message, suggest(self.wanted, names))
        if self._keeps_meanings and report.crosscheck:
            message = "--common takes no cross-check, whose vectors come from what was printed"
            raise VecrunError(message)
        candidates = [name for name in names if name != report.selection.reference]
        self.report, self.names = report, candidates if self.wanted is None else [self.wanted]
        rows = (
            (key_of(r.implementation), key_of(r.id), r.status, _judged(r))
            for r in report.results
            if r.implementation in self.names
        )
        self.store.executemany("INSERT INTO judged VALUES (?, ?, ?, ?)", rows)
        for table in ("seen", "judged"):
            self.store.execute(f"CREATE INDEX {table}_by_id ON {table} (implementation, vector)")


def _meaning(case: Case, suite: Suite) -> bytes:
    """The match rules are part of what a vector means only if it expects an output."""
    rules = (
        rules_for(case.operation, suite.rules) if case.expected and case.expected.outputs else []
    )
    meaning = [case.meaning(), [rule._replace(operation=None).meaning() for rule in rules]]
    return hashlib.sha256(jsontext.canonical(meaning)).digest()[:16]


def _judged(result: Result) -> bytes:
    observed = {name: v for name, v in (result.observed or {}).items() if name != "output"}
    return jsontext.dumps((result.gap, observed))


class Side(NamedTuple):
    """One implementation in one bundle."""

    bundle: Analyzed
    name: str

    @property
    def report(self) -> Report:
        return self.bundle.report

    @property
    def rows(self) -> list[Row]:
        return [row for row in self.report.rows if row.implementation == self.name]

    @property
    def suites(self) -> set[str]:
        return {row.suite for row in self.rows if row.selected}

    @property
    def ending(self) -> dict[str, Any]:
        return self.bundle.endings.get(self.name, {"exit_statuses": [], "timed_out": False})

    @property
    def versions(self) -> dict[str, str | None]:
        attested = self.report.runtime_context.verifier_versions
        return {n: attested.get(n) for n in (self.name, self.report.selection.reference) if n}

    def facts(self) -> Iterator[Facts]:
        rows = self.bundle.store.execute(f"{_FACTS} ORDER BY vector", [key_of(self.name)])
        return map(Facts._make, rows)

    def facts_of(self, vector: bytes) -> Facts:
        rows = self.bundle.store.execute(f"{_FACTS} AND vector = ?", [key_of(self.name), vector])
        return Facts(*rows.fetchone())

    def meanings(self) -> dict[bytes, bytes]:
        """By vector, a digest of what it means, in the order of the run."""
        query = "SELECT vector, meaning FROM meant WHERE implementation = ? ORDER BY rowid"
        return dict(self.bundle.store.execute(query, [key_of(self.name)]))


def paired_sides(left: Analyzed, right: Analyzed) -> list[tuple[Side, Side]]:
    """Two lone implementations are a pair, whatever their names. Several pair by name."""
    if len(left.names) == len(right.names) == 1:
        return [(Side(left, left.names[0]), Side(right, right.names[0]))]
    if left.names and set(left.names) == set(right.names):
        return [(Side(left, name), Side(right, name)) for name in left.names]
    where, names = ("left", left.names) if len(left.names) != 1 else ("right", right.names)
    raise VecrunError(
        f"the {where} bundle has several implementations: {listing(names)}; "
        "the other does not have the same ones",
        "name one with --implementation, or --left-implementation and --right-implementation",
    )
