"""The whole run, from the reports of its shards."""

import itertools
from collections import Counter

from msgspec import structs

from ..base.errors import RunError, VecrunError, listing
from .ledger import Ledger, merge_ledgers
from .report import Report, conclude
from .selection import Shard

_WHOLE = Shard(1, 1)


def merge_shards(shards: list[tuple[str, Report]], strict: bool, allow_gaps: bool) -> Report:
    """Join shards, each given with its file's name. The result is strict if any shard was."""
    _require_one_whole_run(shards)
    reports = sorted((r for _, r in shards), key=lambda r: (r.selection.shard or _WHOLE).index)
    ledger = merge_ledgers([_before_conclusion(report) for report in reports])
    ledger.strict, ledger.allow_gaps = strict or ledger.strict, allow_gaps
    results = iter(ledger.results)
    for row in ledger.rows:
        ids = {result.id for result in itertools.islice(results, row.counts.total)}
        if not row.selected == row.counts.total == len(ids):
            raise VecrunError(
                f'the shards do not hold each vector of suite "{row.suite}" just once'
            )
    if any(report.runtime_context != reports[0].runtime_context for report in reports):
        message = "the shards did not all have the same implementations and versions"
        ledger.run_errors.append(RunError(message))
    return conclude(ledger)


def _before_conclusion(shard: Report) -> Ledger:
    """The shard without the errors that its own conclusion added: the whole run has its own."""
    added = conclude(structs.replace(shard, run_errors=[])).errors
    return structs.replace(shard, run_errors=[e for e in shard.run_errors if str(e) not in added])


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
        "their platform": report.platform,
        "their --repeat": report.selection.repeat,
    }
