"""The whole run, from the reports of its shards."""

from collections import Counter

from msgspec import structs

from ..base.errors import VecrunError, listing
from .conclude import conclude, is_conclusion
from .report import Report, Result, Results, Row
from .selection import Shard

_WHOLE = Shard(1, 1)


def merge_shards(shards: list[tuple[str, Report]], strict: bool, allow_gaps: bool) -> Report:
    """Each report comes with its file's name. Strictness carries over from the shards."""
    _require_one_whole_run(shards)
    reports = sorted((r for _, r in shards), key=lambda r: (r.selection.shard or _WHOLE).index)
    first = reports[0]
    rows = {
        (r.suite, r.implementation): Row(r.suite, r.implementation, selected=r.selected)
        for r in first.rows
    }
    by_row: dict[tuple[str, str], list[Result]] = {key: [] for key in rows}
    for result in (result for report in reports for result in report.results):
        by_row[result.suite, result.implementation].append(result)
        rows[result.suite, result.implementation].counts.add(result.status)
    results: list[Result] = []
    for key, found in by_row.items():
        if not rows[key].selected == len(found) == len({result.id for result in found}):
            raise VecrunError(f'the shards do not hold each vector of suite "{key[0]}" just once')
        found.sort(key=lambda result: result.position or 0)
        results += (structs.replace(result, position=None, raw=None) for result in found)
    errors = {
        error: None for report in reports for error in report.errors if not is_conclusion(error)
    }
    merged = Report(
        Results(results),
        list(rows.values()),
        list(errors),
        [stale for report in reports for stale in report.stale_gaps],
        first.runtime_context,
        first.task_id,
        structs.replace(first.selection, shard=None),
        first.gaps,
        strict or any(report.strict for report in reports),
        allow_gaps,
    )
    if any(report.runtime_context != first.runtime_context for report in reports):
        merged.errors.append("the shards did not all have the same implementations and versions")
    conclude(merged, (result for result in results if result.unannounced))
    return merged


def _require_one_whole_run(shards: list[tuple[str, Report]]) -> None:
    first_name, first = shards[0]
    for name, report in shards:
        if report.task_id is None or report.interrupted_by:
            raise VecrunError(f"{name}: its run was not completed: {listing(report.errors, 1)}")
        wanted, found = _identity(first), _identity(report)
        if differing := [what for what in wanted if wanted[what] != found[what]]:
            message = (
                f"{name} is of another run than {first_name}: they differ in {listing(differing)}"
            )
            raise VecrunError(message, "run every shard with the same files, config and flags")
    count = (first.selection.shard or _WHOLE).count
    seen = Counter((report.selection.shard or _WHOLE).index for _, report in shards)
    if repeated := [f"{index}/{count}" for index, times in seen.items() if times > 1]:
        raise VecrunError(f"repeated shards: {listing(repeated)}")
    if len(seen) < count:
        missing = [
            f"{n}/{count}" for n in range(1, min(count, len(seen) + 12) + 1) if n not in seen
        ]
        raise VecrunError(f"missing shards: {listing(missing)}", "a shard's job may have been lost")


def _identity(report: Report) -> dict[str, object]:
    return {
        "their vectors (task_id)": report.task_id,
        "the number of shards": (report.selection.shard or _WHOLE).count,
        "their suites and implementations": sorted(
            (r.suite, r.implementation) for r in report.rows
        ),
        "their reference": report.selection.reference,
        "their known gaps": report.gaps,
    }
