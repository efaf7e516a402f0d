"""The whole run, as the union of its shards or of pytest's processes."""

import itertools
from collections import Counter
from collections.abc import Sequence

from msgspec import structs

from ..base.errors import RunError, VecrunError, listing
from .conclusion import CONCLUDED, conclude
from .judge.carrying import PassAllowance
from .part import joined_shares
from .report import Printed, Report
from .results import Result, Row
from .selection import Shard

_WHOLE = Shard(1, 1)
_RUN_ALIKE = "run every shard with the same files, config and flags"


def joined_printed(parts: Sequence[Report]) -> list[Printed]:
    """One text for each implementation."""
    joined: dict[str, Printed] = {}
    for printed in (printed for part in parts for printed in part.printed):
        earlier = joined.get(printed.implementation)
        text = (earlier.text if earlier else "") + printed.text
        joined[printed.implementation] = printed._replace(text=text)
    return list(joined.values())


def union(parts: Sequence[Report]) -> Report:
    """One report from those of a run's shards or processes. Results return to the suite's order."""
    first = parts[0]
    absent = {name: None for part in parts for name in part.runtime_context.verifiers_absent}
    whole = Report(
        run_errors=list({str(e): e for part in parts for e in part.run_errors}.values()),
        doubts=list({str(d): d for part in parts for d in part.doubts}.values()),
        stale_gaps=[stale for part in parts for stale in part.stale_gaps],
        settled={suite: ids for part in parts for suite, ids in part.settled.items()},
        tried=list({tried: None for part in parts for tried in part.tried}),
        sent=[sent for part in parts for sent in part.sent],
        shares=joined_shares(part.shares for part in parts),
        notes=list({note: None for part in parts for note in part.notes}),
        printed=joined_printed(parts),
        runtime_context=structs.replace(first.runtime_context, verifiers_absent=list(absent)),
        task_id=first.task_id,
        selection=structs.replace(first.selection, shard=None),
        gaps=first.gaps,
        platform=first.platform,
        command=first.command,
        strict=any(part.strict for part in parts),
    )
    rows: dict[tuple[str, str], tuple[Row, list[Result]]] = {}
    for part in parts:
        for name, keys in part.undeclared.items():
            whole.undeclared.setdefault(name, {}).update(keys)
        for row in part.rows:
            rows.setdefault((row.suite, row.implementation), (row.emptied(), []))[0].include(row)
        for result in part.results:
            row, results = rows[result.suite, result.implementation]
            row.counts.add(result.status, -1)  # `enter` counts it again.
            results.append(result)
    allowance = PassAllowance()
    for row, results in rows.values():
        results.sort(key=lambda result: result.position or 0)
        whole.rows.append(row)
        placeless = (structs.replace(r, position=None, raw=None) for r in results)
        whole.enter(row, [*map(allowance.as_in_one_run, placeless)])
    return whole


def merge_shards(shards: list[tuple[str, Report]], strict: bool | None, allow_gaps: bool) -> Report:
    """Join shards, each given with its file's name. By default it is strict if any shard was."""
    _require_one_whole_run(shards)
    reports = sorted((r for _, r in shards), key=lambda r: (r.selection.shard or _WHOLE).index)
    whole = union([_before_conclusion(report) for report in reports])
    whole.strict, whole.allow_gaps = whole.strict if strict is None else strict, allow_gaps
    results = iter(whole.results)
    for row in whole.rows:
        ids = {result.id for result in itertools.islice(results, row.counts.total)}
        if not row.selected == row.counts.total == len(ids):
            raise VecrunError(
                f'the shards do not hold each vector of suite "{row.suite}" just once'
            )
    if any(report.runtime_context != reports[0].runtime_context for report in reports):
        message = "the shards did not all have the same implementations and versions"
        whole.run_errors.append(RunError(message, _RUN_ALIKE, kind="mixed_runs"))
    return conclude(whole)


def _before_conclusion(shard: Report) -> Report:
    """The shard without the errors that its own conclusion added: the whole run has its own."""
    return structs.replace(
        shard, run_errors=[e for e in shard.run_errors if e.kind not in CONCLUDED]
    )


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
            raise VecrunError(message, _RUN_ALIKE)
    _require_same_programs(shards)
    count = (first.selection.shard or _WHOLE).count
    seen = Counter((report.selection.shard or _WHOLE).index for _, report in shards)
    if repeated := [f"{index}/{count}" for index, times in seen.items() if times > 1]:
        raise VecrunError(f"repeated shards: {listing(repeated)}")
    if len(seen) < count:
        missing = [
            f"{n}/{count}" for n in range(1, min(count, len(seen) + 12) + 1) if n not in seen
        ]
        raise VecrunError(f"missing shards: {listing(missing)}", "a shard's job may have been lost")


def _require_same_programs(shards: list[tuple[str, Report]]) -> None:
    """Two versions that each fail the whole run could otherwise each pass their own shard."""
    first_seen: dict[tuple[str, str], tuple[str, str]] = {}
    for file, report in shards:
        for name, digests in report.programs.items():
            for part, digest in digests.items():
                earlier, theirs = first_seen.setdefault((name, part), (file, digest))
                if theirs != digest:
                    raise VecrunError(
                        f'{file} and {earlier} did not test the same implementation "{name}": '
                        f"they differ in {part}",
                        f"{_RUN_ALIKE}, and one build of the program",
                    )


def _identity(report: Report) -> dict[str, object]:
    return {
        "their vectors (task_id)": report.task_id,
        "the number of shards": (report.selection.shard or _WHOLE).count,
        "their suites and implementations": sorted(
            (r.suite, r.implementation) for r in report.rows
        ),
        "their requirements": {row.suite: row.emptied().requirements for row in report.rows},
        "their reference": report.selection.reference,
        "their known gaps": report.gaps,
        "their platform": report.platform,
        "their --repeat": report.selection.repeat,
    }
