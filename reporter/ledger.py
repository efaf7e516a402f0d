"""What a run has found so far. The ledgers of a run's parts merge into that of the whole."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct, field, structs

from ..base.errors import Doubt, RunError
from .gaps.book import StaleGap
from .gaps.file import Gap
from .part import Part, Share, joined_shares, part_of
from .results import Counts, Result, Results, Row, Status
from .selection import Selection
from .settings import Settings, Wiring


class RuntimeContext(Struct):
    wiring: Wiring = "registry"
    registry_version: str | None = "1"
    verifiers_available: list[str] = field(default_factory=list[str])
    verifier_versions: dict[str, str | None] = field(default_factory=dict[str, str | None])
    verifiers_absent: list[str] = field(default_factory=list[str])
    codes_ignored: list[str] = field(default_factory=list[str])


class Timing(NamedTuple):
    """Vectors are asked in batches, so only the time of a whole batch is known."""

    vectors: int
    skipped: int
    seconds: float


class Printed(NamedTuple):
    """All that an implementation's processes printed. It is for people, and in no report file."""

    implementation: str
    text: str
    is_apart_from_answers: bool
    """Whether no result shows any of it."""


class Tried(Struct, frozen=True):
    """Whether an implementation accepted any input of one operation of a suite."""

    suite: str
    implementation: str
    operation: str
    """It is empty for the vectors that have none."""
    accepted: bool | None
    """None where some of its vectors never ran."""


class Ledger(Struct, kw_only=True):
    results: Results = field(default_factory=Results)
    """It holds the passes only if the run was asked to keep them."""
    rows: list[Row] = field(default_factory=list[Row])
    run_errors: list[RunError] = field(default_factory=list[RunError])
    doubts: list[Doubt] = field(default_factory=list[Doubt])
    stale_gaps: list[StaleGap] = field(default_factory=list[StaleGap])
    undeclared: dict[str, dict[str, list[str]]] = field(
        default_factory=dict[str, dict[str, list[str]]]
    )
    """For each implementation with skips that the config does not allow, the keys that would.

    `may_skip` has the patterns that the config holds already.
    """
    settled: dict[str, list[str]] = field(default_factory=dict[str, list[str]])
    """Each suite's own `settled`, which a new line for the config must keep."""
    tried: list[Tried] = field(default_factory=list[Tried])
    programs: dict[str, dict[str, str]] = field(default_factory=dict[str, dict[str, str]])
    """In a shard: for each implementation, the digests of what it is made of."""
    shares: dict[str, Share] = field(default_factory=dict[str, Share])
    """For each suite, read or not, how many of its vectors the run holds."""
    timings: dict[tuple[str, str], list[Timing]] = field(
        default_factory=dict[tuple[str, str], list[Timing]]
    )
    """By suite and implementation, its batches in order. Only a live run has them."""
    notes: list[str] = field(default_factory=list[str])
    printed: list[Printed] = field(default_factory=list[Printed])
    runtime_context: RuntimeContext = field(default_factory=RuntimeContext)
    task_id: str | None = None
    selection: Selection = field(default_factory=Selection)
    gaps: list[Gap] = field(default_factory=list[Gap])
    strict: bool = True
    allow_gaps: bool = False
    platform: str | None = None

    @staticmethod
    def under(settings: Settings) -> "Ledger":
        return Ledger(
            selection=settings.selection,
            gaps=settings.gaps,
            strict=settings.strict,
            allow_gaps=settings.allow_gaps,
            platform=settings.platform,
        )

    def enter(self, row: Row, results: list[Result], other_passes: int = 0) -> None:
        """Count and keep some results of a row. `other_passes` are only counted."""
        statuses = Counter[Status]([result.status for result in results])
        statuses["pass"] += other_passes
        for status, number in statuses.items():
            row.counts.add(status, number)
        self.results.extend(results)

    @property
    def summary(self) -> Counts:
        summary = Counts()
        for row in self.rows:
            summary.include(row.counts)
        return summary

    @property
    def part(self) -> Part | None:
        return part_of(self.shares)


def joined_printed(parts: Sequence[Ledger]) -> list[Printed]:
    """One text for each implementation."""
    joined: dict[str, Printed] = {}
    for printed in (printed for part in parts for printed in part.printed):
        earlier = joined.get(printed.implementation)
        text = (earlier.text if earlier else "") + printed.text
        joined[printed.implementation] = printed._replace(text=text)
    return list(joined.values())


def merge_ledgers(parts: Sequence[Ledger]) -> Ledger:
    """One ledger from those of a run's shards or processes. Results return to the suite's order."""
    first = parts[0]
    absent = {name: None for part in parts for name in part.runtime_context.verifiers_absent}
    whole = Ledger(
        run_errors=list({str(e): e for part in parts for e in part.run_errors}.values()),
        doubts=list({str(d): d for part in parts for d in part.doubts}.values()),
        stale_gaps=[stale for part in parts for stale in part.stale_gaps],
        settled={suite: ids for part in parts for suite, ids in part.settled.items()},
        tried=list({tried: None for part in parts for tried in part.tried}),
        shares=joined_shares(part.shares for part in parts),
        notes=list({note: None for part in parts for note in part.notes}),
        printed=joined_printed(parts),
        runtime_context=structs.replace(first.runtime_context, verifiers_absent=list(absent)),
        task_id=first.task_id,
        selection=structs.replace(first.selection, shard=None),
        gaps=first.gaps,
        platform=first.platform,
        strict=any(part.strict for part in parts),
    )
    rows: dict[tuple[str, str], tuple[Row, list[Result]]] = {}
    for part in parts:
        for name, keys in part.undeclared.items():
            whole.undeclared.setdefault(name, {}).update(keys)
        for row in part.rows:
            empty = structs.replace(row, counts=Counts())
            rows.setdefault((row.suite, row.implementation), (empty, []))[0].counts.include(
                row.counts
            )
        for result in part.results:
            row, results = rows[result.suite, result.implementation]
            row.counts.add(result.status, -1)  # `enter` counts it again.
            results.append(result)
    for row, results in rows.values():
        results.sort(key=lambda result: result.position or 0)
        whole.rows.append(row)
        whole.enter(row, [structs.replace(r, position=None, raw=None) for r in results])
    return whole
