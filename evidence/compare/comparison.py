"""Two analyzed runs, side by side: a join of their results."""

from collections.abc import Iterator
from typing import Annotated, Any, Final, Literal, NamedTuple

from msgspec import UNSET, Meta, Struct, UnsetType, field, structs

from ...base.errors import VecrunError, counted, listing, suggest
from ...base.values import differences, item
from ...reporter.report import Report
from ...reporter.results import Counts, Result, Row, Trace, members_of
from ..renumbering import renumbered
from ..scores import why_unscored

SCHEMA: Final = "vecrun.comparison/1"
SCHEMA_OF_SEVERAL: Final = "vecrun.comparisons/1"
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


class Overlap(Struct, frozen=True):
    """Under --common: how many vectors were compared, and how many were not."""

    vectors: int
    renamed: int
    """Those of `vectors` that have another id on each side."""
    changed: int
    """An id that both sides have, with another meaning on each."""
    left_only: int
    right_only: int


class Standing(Struct, frozen=True, omit_defaults=True):
    implementation: str
    score: Annotated[float, Meta(ge=0, le=1)] | None
    summary: Counts
    errors: list[str]
    part: Annotated[str | None, Meta(description="Of a run that is not whole: its size")] = None
    unscored: Annotated[str | None, Meta(description="Why the score is null")] = None


class Comparison(Struct):
    schema: Literal["vecrun.comparison/1"]
    task_id: str | None
    left: Standing
    right: Standing
    relation: Literal["left_better", "right_better", "equal", "incomparable"]
    delta: float | None
    trace: Literal["same", "different"] = "same"
    regressions: list[str] = field(default_factory=list[str])
    fixes: list[str] = field(default_factory=list[str])
    differences: Differences = field(default_factory=Differences)
    common: Overlap | UnsetType = UNSET


class Comparisons(Struct):
    """Two bundles of the same several implementations: a comparison for each."""

    schema: Literal["vecrun.comparisons/1"]
    pairs: list[Comparison]


class Side(NamedTuple):
    """One implementation in one run."""

    report: Report
    name: str

    @property
    def rows(self) -> list[Row]:
        return [row for row in self.report.rows if row.implementation == self.name]

    @property
    def suites(self) -> set[str]:
        return {row.suite for row in self.rows if row.selected}

    @property
    def ending(self) -> dict[str, Any]:
        endings = [self.report.endings[n] for n in self._members if n in self.report.endings]
        statuses = {status for ending in endings for status in ending["exit_statuses"]}
        return {
            "exit_statuses": sorted(statuses),
            "timed_out": any(e["timed_out"] for e in endings),
        }

    @property
    def _members(self) -> list[str]:
        return [self.name] if self.name in self.report.endings else members_of(self.name)

    @property
    def versions(self) -> dict[str, str | None]:
        attested = self.report.runtime_context.verifier_versions
        return {n: attested.get(n) for n in (*self._members, self.report.selection.reference) if n}

    def results(self) -> Iterator[Result]:
        return (result for result in self.report.results if result.implementation == self.name)


def sides_of(report: Report, wanted: str | None, only_common: bool) -> list[Side]:
    """The implementations that may be compared. `wanted` is the one that the user named."""
    names = list(dict.fromkeys(row.implementation for row in report.rows))
    if wanted is not None and wanted not in names:
        raise VecrunError(f'it has no implementation "{wanted}"', suggest(wanted, names))
    if only_common and report.crosscheck:
        raise VecrunError("--common takes no cross-check, whose vectors come from what was printed")
    candidates = [name for name in names if name != report.selection.reference]
    return [Side(report, name) for name in (candidates if wanted is None else [wanted])]


def paired(left: list[Side], right: list[Side]) -> list[tuple[Side, Side]]:
    """Two lone implementations are a pair, whatever their names. Several pair by name."""
    if len(left) == len(right) == 1:
        return [(left[0], right[0])]
    by_name = {side.name: side for side in right}
    if left and {side.name for side in left} == by_name.keys():
        return [(side, by_name[side.name]) for side in left]
    where, sides = ("left", left) if len(left) != 1 else ("right", right)
    raise VecrunError(
        f"the {where} bundle has several implementations: {listing(s.name for s in sides)}; "
        "the other does not have the same ones",
        "name one with --implementation, or --left-implementation and --right-implementation",
    )


Pair = tuple[Result | None, Result | None]


def _joined(left: Side, right: Side, partners: dict[str, str] | None = None) -> Iterator[Pair]:
    """The two sides' results by id or, with `partners`, only those that it pairs.

    The vectors of a cross-check depend on what was printed, so a side may lack one.
    """
    wanted = partners and set(partners.values())
    unread = (result for result in left.results() if not wanted or result.id in wanted)
    read_ahead: dict[str, Result] = {}
    for now in (result for result in right.results() if not partners or result.id in partners):
        vector = partners[now.id] if partners else now.id
        while vector not in read_ahead and (was := next(unread, None)):
            read_ahead[was.id] = was
        yield read_ahead.pop(vector, None), now
    yield from ((was, None) for was in (*read_ahead.values(), *unread))


def _common(left: Side, right: Side) -> tuple[Overlap, dict[str, str]]:
    """Count the vectors that mean the same on both sides, and give each one's id on the left.

    They pair by id where they can, and the rest by meaning alone.
    """
    before, after = (
        {r.id: r.trace.meaning for r in side.results() if r.trace} for side in (left, right)
    )
    moved = renumbered(before, after)
    partners = {vector: was for vector in after if (was := moved.get(vector, vector))}
    left_over, right_over = before.keys() - partners.values(), after.keys() - partners.keys()
    changed = len(left_over & right_over)
    only = len(left_over) - changed, len(right_over) - changed
    return Overlap(len(partners), len(moved.keys() & partners), changed, *only), partners


class _Outcome:
    """What one side did with one vector. `result` is None if that side lacks the vector."""

    def __init__(self, result: Result | None) -> None:
        observed = {n: v for n, v in ((result and result.observed) or {}).items() if n != "output"}
        # What was answered after the stop of --fail-fast is no part of the run.
        trace = (result and observed.get("error") != "not_run" and result.trace) or Trace()
        self.status, self.output = result and result.status, item(trace.outputs, 0)
        self.observed = observed or ({"verdict": trace.verdict} if trace.verdict else {})
        self.evidence = self.observed | ({"gap": result.gap} if result and result.gap else {})
        self.execution = {"exit_status": trace.exit_status, "timed_out": trace.timed_out}


def _note(changes: dict[str, Change], key: str, left: Any, right: Any) -> bool:
    if left != right:
        changes[key] = Change(left, right)
    return left != right


def _require_one_task(left: Side, right: Side) -> None:
    if left.report.task_id != right.report.task_id:
        raise VecrunError(
            f"the bundles are of two different tasks: task_id {left.report.task_id} on the left, "
            f"{right.report.task_id} on the right",
            "their vectors, filters or match rules differ; --common compares the vectors that they "
            "share, and `vecrun diff` compares two suites",
        )
    if left.report.selection.shard != right.report.selection.shard:
        raise VecrunError("the bundles hold different shards of their task")
    if left.suites != right.suites:
        raise VecrunError(
            f"only one of the implementations takes {listing(sorted(left.suites ^ right.suites))}",
            "--common compares the vectors that they share",
        )


def compare(left: Side, right: Side, only_common: bool) -> Comparison:
    overlap, partners = _common(left, right) if only_common else (UNSET, None)
    if not only_common:
        _require_one_task(left, right)
    elif not partners:
        raise VecrunError(f'no vector of "{right.name}" means the same in both bundles')
    task_id = left.report.task_id if left.report.task_id == right.report.task_id else None
    unknown = Standing("", None, Counts(), [])
    comparison = Comparison(SCHEMA, task_id, unknown, unknown, "incomparable", None, common=overlap)
    counts = Counts(), Counts()
    for pair in _joined(left, right, partners):
        for result, own in zip(pair, counts, strict=True):
            if result:
                own.add(result.status)
        if either := pair[1] or pair[0]:
            _note_vector(comparison, either.id, *map(_Outcome, pair))
    # The lists are sorted by id, so that the order of a suite's vectors makes no difference.
    comparison.regressions.sort()
    comparison.fixes.sort()
    by_kind = structs.astuple(comparison.differences)
    found = comparison.differences = Differences(*(dict(sorted(each.items())) for each in by_kind))
    for name in sorted(left.versions | right.versions):
        _note(found.verifier_versions, name, left.versions.get(name), right.versions.get(name))
    _note(found.execution_facts, _PROCESSES, left.ending, right.ending)
    if found.outputs or found.execution_facts:
        comparison.trace = "different"
    before, after = comparison.left, comparison.right = tuple(map(_standing, (left, right), counts))
    if before.score is not None and after.score is not None:
        comparison.delta = delta = after.score - before.score
        comparison.relation = "right_better" if delta > 0 else "left_better" if delta else "equal"
    return comparison


def side_that_broke(left: Report, right: Report, pairs: list[Comparison]) -> str | None:
    """The side whose errors, or whose early stop, may hide a regression."""
    if right.errors_against_a_score:
        return "right"
    if all(pair.right.score == 1 for pair in pairs):
        return None
    return "left" if left.errors_against_a_score or left.not_run else None


def _note_vector(comparison: Comparison, vector: str, was: _Outcome, now: _Outcome) -> None:
    found = comparison.differences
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


def _standing(side: Side, counts: Counts) -> Standing:
    """`counts` are of the vectors that were compared."""
    report, held = side.report, sum(row.counts.total for row in side.rows)
    part = report.part and report.part.text
    if counts.total < held:
        part = f"{counts.total} of {part or counted(held, 'vector')}"
    why = why_unscored(counts, report)
    score = None if why else counts.passed / counts.total
    return Standing(side.name, score, counts, report.errors, part, why)
