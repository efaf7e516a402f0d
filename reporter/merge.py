"""The whole run, from the reports of its shards."""

import itertools
from collections import Counter

from msgspec import structs

from ..base.errors import RunError, VecrunError, listing
from .ledger import Ledger, merge_ledgers
from .report import CONCLUDED, Report, conclude
from .selection import Shard

_WHOLE = Shard(1, 1)
_RUN_ALIKE = "run every shard with the same files, config and flags"


def merge_shards(shards: list[tuple[str, Report]], strict: bool | None, allow_gaps: bool) -> Report:
    """Join shards, each given with its file's name. By default it is strict if any shard was."""
    _require_one_whole_run(shards)
    reports = sorted((r for _, r in shards), key=lambda r: (r.selection.shard or _WHOLE).index)
    ledger = merge_ledgers([_before_conclusion(report) for report in reports])
    ledger.strict, ledger.allow_gaps = ledger.strict if strict is None else strict, allow_gaps
    results = iter(ledger.results)
    for row in ledger.rows:
        ids = {result.id for result in itertools.islice(results, row.counts.total)}
        if not row.selected == row.counts.total == len(ids):
            raise VecrunError(
                f'the shards do not hold each vector of suite "{row.suite}" just once'
            )
    if any(report.runtime_context != reports[0].runtime_context for report in reports):
        message = "the shards did not all have the same implementations and versions"
        ledger.run_errors.append(RunError(message, _RUN_ALIKE, kind="mixed_runs"))
    return conclude(ledger)


def _before_conclusion(shard: Report) -> Ledger:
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
        "their reference": report.selection.reference,
        "their known gaps": report.gaps,
        "their platform": report.platform,
        "their --repeat": report.selection.repeat,
    }
