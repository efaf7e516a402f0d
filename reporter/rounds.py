"""The rounds of `--repeat`: the order of each, and what the earlier ones add to the last."""

import hashlib
from collections.abc import Sequence
from typing import TypeVar

from ..base.errors import RunError
from .merge import joined_printed
from .report import Report

T = TypeVar("T")


def in_order_of_round(number: int, items: Sequence[T]) -> list[T]:
    """Round 1 is in reverse. After it, each shuffled order is followed by its own reverse.

    A service that outlives the rounds thus meets the reverse order while it is still fresh. A
    digest shuffles, and not `random`, so that each run has the same orders.
    """
    places = list(range(len(items)))
    if shuffle := number // 2:
        places.sort(key=lambda place: hashlib.sha256(b"%d %d" % (shuffle, place)).digest())
    return [items[place] for place in (reversed(places) if number % 2 else places)]


def include_remarks(report: Report, earlier: list[Report]) -> None:
    """What went wrong outside any vector counts, in whichever round it happened."""
    rounds = [report, *earlier]
    report.run_errors = list({str(e): e for each in rounds for e in each.run_errors}.values())
    report.printed = joined_printed([*earlier, report])
    report.notes.append(f"each vector was asked in {len(rounds)} rounds")
    for name, keys in (item for each in earlier for item in each.undeclared.items()):
        report.undeclared[name] = keys | report.undeclared.get(name, {})
    if any(each.runtime_context != report.runtime_context for each in earlier):
        message = "the rounds did not all have the same implementations and versions"
        hint = "let nothing install or build it during the run"
        report.run_errors.append(RunError(message, hint, kind="mixed_runs"))
