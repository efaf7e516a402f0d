"""Two analyzed runs of one task, side by side."""

import heapq
import itertools
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from msgspec import UNSET, Struct, field

from ...base import jsontext
from ...base.errors import VecrunError, listing, suggest
from ...base.values import differences
from ...reporter.ledger import Ledger
from ...reporter.report import Report
from ...reporter.results import WIDEST, Counts, Result
from ..bundles.seen import Listener, Seen

SCHEMA = "vecrun.comparison/1"
_PROCESSES = "processes"  # This cannot be a vector's id, because every id has a slash.


class Change(Struct, frozen=True):
    """A value on each side. A side that has none is left out, because null is a value."""

    left: Any = UNSET
    right: Any = UNSET


class Differences(Struct):
    outputs: dict[str, Change] = field(default_factory=dict[str, Change])
    verification: dict[str, Change] = field(default_factory=dict[str, Change])
    verification_evidence: dict[str, Change] = field(default_factory=dict[str, Change])
    verifier_versions: dict[str, Change] = field(default_factory=dict[str, Change])
    execution_facts: dict[str, Change] = field(default_factory=dict[str, Change])


class Standing(Struct, frozen=True, omit_defaults=True):
    implementation: str
    score: float | None
    summary: Counts
    errors: list[str]
    part: str | None = None


class Comparison(Struct):
    schema: str
    task_id: str | None
    left: Standing
    right: Standing
    relation: Literal["left_better", "right_better", "equal", "incomparable"]
    delta: float | None
    trace: Literal["same", "different"] = "same"
    regressions: list[str] = field(default_factory=list[str])
    fixes: list[str] = field(default_factory=list[str])
    differences: Differences = field(default_factory=Differences)


def _key(vector: str) -> bytes:
    return vector.encode(errors="surrogatepass")


class Side(Listener):
    """One implementation in one bundle. Its vectors wait on disk, to be read sorted by id."""

    def __init__(self, implementation: str | None) -> None:
        self._wanted = implementation
        self._store = sqlite3.connect("")
        self._store.executescript(
            "CREATE TABLE seen (implementation, vector, facts);CREATE TABLE judged (vector, facts);"
        )
        self._endings: dict[str, dict[str, Any]] = {}
        self.name, self.report = "", Report()

    def close(self) -> None:
        self._store.close()

    def saw(self, implementation: str, seen: Iterable[Seen]) -> None:
        if self._wanted in (None, implementation):
            name = _key(implementation)
            rows = (
                (name, _key(vector), jsontext.dumps((*facts, [] if output is UNSET else [output])))
                for vector, output, *facts in seen
            )
            self._store.executemany("INSERT INTO seen VALUES (?, ?, ?)", rows)

    def ended(self, implementation: str, exit_statuses: list[int], timed_out: bool) -> None:
        self._endings[implementation] = {"exit_statuses": exit_statuses, "timed_out": timed_out}

    def settle(self, report: Report) -> None:
        """Take the finished analysis, and choose the implementation."""
        names = list(dict.fromkeys(row.implementation for row in report.rows))
        if self._wanted is not None and self._wanted not in names:
            message = f'it has no implementation "{self._wanted}"'
            raise VecrunError(message, suggest(self._wanted, names))
        candidates = [name for name in names if name != report.selection.reference]
        if self._wanted is None and len(candidates) != 1:
            raise VecrunError(
                f"it has several implementations: {listing(candidates)}",
                "name one with --implementation, or --left-implementation and "
                "--right-implementation",
            )
        self.name = candidates[0] if self._wanted is None else self._wanted
        self.report = report
        rows = ((_key(r.id), _judged(r)) for r in report.results if r.implementation == self.name)
        self._store.executemany("INSERT INTO judged VALUES (?, ?)", rows)
        self._store.execute("CREATE INDEX by_vector ON seen (implementation, vector)")

    def vectors(self) -> Iterator[tuple[bytes, bytes, bytes | None]]:
        return self._store.execute(
            "SELECT judged.vector, judged.facts, seen.facts FROM judged LEFT JOIN seen "
            "ON seen.implementation = ? AND seen.vector = judged.vector ORDER BY judged.vector",
            [_key(self.name)],
        )

    @property
    def suites(self) -> set[str]:
        rows = self.report.rows
        return {row.suite for row in rows if row.implementation == self.name and row.selected}

    @property
    def ending(self) -> dict[str, Any]:
        return self._endings.get(self.name, {"exit_statuses": [], "timed_out": False})

    @property
    def versions(self) -> dict[str, str | None]:
        attested = self.report.runtime_context.verifier_versions
        return {n: attested.get(n) for n in (self.name, self.report.selection.reference) if n}

    def standing(self) -> Standing:
        rows = [row for row in self.report.rows if row.implementation == self.name]
        counts, errors = Ledger(rows=rows).summary, self.report.errors
        unscored = errors or counts.total == counts.skip
        score, part = None if unscored else counts.passed / counts.total, self.report.part
        return Standing(self.name, score, counts, errors, part and part.text)


def _judged(result: Result) -> bytes:
    observed = {name: v for name, v in (result.observed or {}).items() if name != "output"}
    return jsontext.dumps((result.status, result.gap, observed))


class _Outcome:
    """What one side did with one vector. `judged` is None if that side lacks the vector."""

    def __init__(self, judged: bytes | None = None, seen: bytes | None = None) -> None:
        self.status, gap, observed = jsontext.loads(judged or b"[null,null,{}]", WIDEST)
        # What was answered after the stop of --fail-fast is no part of the run.
        asked = seen if observed.get("error") != "not_run" else None
        facts = jsontext.loads(asked or b"[null,null,false,[]]", WIDEST)
        verdict, exit_status, timed_out, outputs = facts
        self.output: Any = outputs[0] if outputs else UNSET
        self.observed: dict[str, Any] = observed or ({"verdict": verdict} if verdict else {})
        self.evidence = self.observed | ({"gap": gap} if gap else {})
        self.execution = {"exit_status": exit_status, "timed_out": timed_out}


def _unequal(left: Side, right: Side) -> Iterator[tuple[str, _Outcome, _Outcome]]:
    sides = [zip(side.vectors(), itertools.repeat(n)) for n, side in enumerate((left, right))]
    merged = heapq.merge(*sides, key=lambda entry: entry[0][0])
    for key, entries in itertools.groupby(merged, key=lambda entry: entry[0][0]):
        rows = {side: row[1:] for row, side in entries}
        if rows.get(0) != rows.get(1):
            vector = key.decode(errors="surrogatepass")
            yield vector, _Outcome(*rows.get(0, ())), _Outcome(*rows.get(1, ()))


def _require_one_task(left: Side, right: Side) -> None:
    if left.report.task_id != right.report.task_id:
        raise VecrunError(
            f"the bundles are of two different tasks: task_id {left.report.task_id} on the left, "
            f"{right.report.task_id} on the right",
            "their vectors, filters or match rules differ; `vecrun diff` compares two suites",
        )
    if left.report.selection.shard != right.report.selection.shard:
        raise VecrunError("the bundles hold different shards of their task")
    if left.suites != right.suites:
        raise VecrunError(
            f"only one of the implementations takes {listing(sorted(left.suites ^ right.suites))}",
            "run both on the suites that they share, with --suite",
        )


def compare(left: Side, right: Side) -> Comparison:
    _require_one_task(left, right)
    before, after = left.standing(), right.standing()
    comparison = Comparison(SCHEMA, left.report.task_id, before, after, "incomparable", None)
    if before.score is not None and after.score is not None:
        comparison.delta = delta = after.score - before.score
        comparison.relation = "right_better" if delta > 0 else "left_better" if delta else "equal"
    found = comparison.differences
    for vector, was, now in _unequal(left, right):
        if _note(found.verification, vector, was.status, now.status):
            comparison.regressions += [vector] * (was.status == "pass")
            comparison.fixes += [vector] * (now.status == "pass")
        # 1 and 1.0 count as the same output, unless the statuses differ, as under strict-numbers.
        if any(differences(was.output, now.output, strict=was.status != now.status)):
            found.outputs[vector] = Change(was.output, now.output)
        _note(found.verification_evidence, vector, was.evidence, now.evidence)
        _note(found.execution_facts, vector, was.execution, now.execution)
        if was.observed != now.observed:
            comparison.trace = "different"
    for name in sorted(left.versions | right.versions):
        _note(found.verifier_versions, name, left.versions.get(name), right.versions.get(name))
    _note(found.execution_facts, _PROCESSES, left.ending, right.ending)
    if found.outputs or found.execution_facts:
        comparison.trace = "different"
    return comparison


def _note(changes: dict[str, Change], key: str, left: Any, right: Any) -> bool:
    if left != right:
        changes[key] = Change(left, right)
    return left != right
