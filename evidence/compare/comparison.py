"""Two analyzed runs, side by side."""

import heapq
import itertools
from collections.abc import Iterator
from typing import Annotated, Any, Final, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, field

from ...base import jsontext
from ...base.errors import VecrunError, counted, listing
from ...base.values import differences
from ...reporter.grouping import kind_of
from ...reporter.report import Report
from ...reporter.results import NOT_RUN, WIDEST, Counts
from ..scores import why_unscored
from .common import Overlap, find_common
from .sides import Facts, Side, name_of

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


class _Outcome:
    """What one side did with one vector. `facts` is None if that side lacks the vector."""

    def __init__(self, facts: Facts | None) -> None:
        _, self.status, judged, seen = facts or (b"", None, b"[null,{}]", None)
        gap, observed = jsontext.loads(judged, WIDEST)
        # What was answered after the stop of --fail-fast is no part of the run.
        asked = seen if observed.get("error") != "not_run" else None
        answer = jsontext.loads(asked or b"[null,null,false,[]]", WIDEST)
        verdict, exit_status, timed_out, outputs = answer
        self.output: Any = outputs[0] if outputs else UNSET
        self.observed: dict[str, Any] = observed or ({"verdict": verdict} if verdict else {})
        self.evidence = self.observed | ({"gap": gap} if gap else {})
        self.execution = {"exit_status": exit_status, "timed_out": timed_out}


def _note(changes: dict[str, Change], key: str, left: Any, right: Any) -> bool:
    if left != right:
        changes[key] = Change(left, right)
    return left != right


def _by_id(left: Side, right: Side) -> Iterator[tuple[Facts | None, Facts | None]]:
    """The vectors of a cross-check depend on what was printed, so a side may lack one."""
    sides = [zip(side.facts(), itertools.repeat(n)) for n, side in enumerate((left, right))]
    merged = heapq.merge(*sides, key=lambda entry: entry[0].vector)
    for _, entries in itertools.groupby(merged, key=lambda entry: entry[0].vector):
        found = {side: facts for facts, side in entries}
        yield found.get(0), found.get(1)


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
    overlap = UNSET
    if only_common:
        overlap, pairs = find_common(left, right)
        if not overlap.vectors:
            raise VecrunError(f'no vector of "{right.name}" means the same in both bundles')
    else:
        _require_one_task(left, right)
        pairs = _by_id(left, right)
    task_id = left.report.task_id if left.report.task_id == right.report.task_id else None
    unknown = Standing("", None, Counts(), [])
    comparison = Comparison(SCHEMA, task_id, unknown, unknown, "incomparable", None, common=overlap)
    counts = Counts(), Counts()
    for was, now in pairs:
        for facts, own in zip((was, now), counts, strict=True):
            if facts:
                own.add(facts.status)
        if (either := now or was) and not (was and now and was[1:] == now[1:]):
            _note_vector(comparison, name_of(either.vector), _Outcome(was), _Outcome(now))
    found = comparison.differences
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
    never_ran = (kind_of(result) == NOT_RUN for result in left.results)
    return "left" if left.errors_against_a_score or any(never_ran) else None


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
