"""`--repeat`: every vector is asked in several rounds, each with its own processes and order."""

import functools
import hashlib
from collections.abc import Sequence
from typing import TypeVar

from msgspec import structs

from ..adapters.subject import Subject
from ..base.errors import RunError
from ..reconstruct.suite import Suite
from .ledger import Ledger, joined_printed
from .session import Session, Watcher
from .settings import Settings

T = TypeVar("T")


def run_rounds(
    settings: Settings,
    suites: Sequence[Suite],
    rounds: Sequence[Sequence[Subject]],
    complete: bool = True,
    watchers: Sequence[Watcher] = (),
) -> Ledger:
    """`rounds` has the implementations of each round. An ordinary run has just one.

    The suites' own order comes last, so that its results can be entered as they arrive. A service
    that outlives the rounds then also meets the reverse order while it is still fresh.
    """
    earlier: list[Ledger] = []
    to_the_end = structs.replace(settings, fail_fast=False)
    for number, subjects in enumerate(rounds[:-1], 1):
        reorder = functools.partial(_in_order_of_round, number)
        with Session(to_the_end, reorder(suites), subjects, False, watchers) as session:
            earlier.append(session.run(reorder))
    with Session(settings, suites, rounds[-1], complete, watchers, earlier) as session:
        ledger = session.run()
    if earlier:
        _include_remarks(ledger, earlier)
    return ledger


def _in_order_of_round(number: int, items: Sequence[T]) -> list[T]:
    """Round 1 is in reverse. After it, each shuffled order is followed by its own reverse.

    A digest shuffles, and not `random`, because the analysis of a bundle needs the same order.
    """
    places = list(range(len(items)))
    if shuffle := number // 2:
        places.sort(key=lambda place: hashlib.sha256(b"%d %d" % (shuffle, place)).digest())
    return [items[place] for place in (reversed(places) if number % 2 else places)]


def _include_remarks(ledger: Ledger, earlier: list[Ledger]) -> None:
    """What went wrong outside any vector counts, in whichever round it happened."""
    rounds = [ledger, *earlier]
    ledger.run_errors = list({str(e): e for each in rounds for e in each.run_errors}.values())
    ledger.doubts = list({str(d): d for each in rounds for d in each.doubts}.values())
    ledger.printed = joined_printed([*earlier, ledger])
    ledger.notes.append(f"each vector was asked in {len(rounds)} rounds")
    if any(each.runtime_context != ledger.runtime_context for each in earlier):
        message = "the rounds did not all have the same implementations and versions"
        hint = "let nothing install or build it during the run"
        ledger.run_errors.append(RunError(message, hint, kind="mixed_runs"))
