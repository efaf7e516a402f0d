"""`--common`: the vectors that mean the same in two bundles of different tasks."""

from collections import deque
from collections.abc import Iterator

from msgspec import Struct

from .sides import Facts, Side


class Overlap(Struct, frozen=True):
    """Under --common: how many vectors were compared, and how many were not."""

    vectors: int
    renamed: int
    """Those of `vectors` that have another id on each side."""
    changed: int
    """An id that both sides have, with another meaning on each."""
    left_only: int
    right_only: int


def find_common(left: Side, right: Side) -> tuple[Overlap, Iterator[tuple[Facts, Facts]]]:
    """Count the common vectors, and give what each side did with each of them.

    They pair by id where they can. Where a suite numbers its vectors, one insertion changes all the
    later ids, so the rest pair by meaning alone.
    """
    before, after = left.meanings(), right.meanings()
    partners = {
        vector: vector for vector, meaning in after.items() if before.get(vector) == meaning
    }
    unmoved = len(partners)
    waiting: dict[bytes, deque[bytes]] = {}
    for vector, meaning in before.items():
        if vector not in partners:
            waiting.setdefault(meaning, deque()).append(vector)
    for vector, meaning in after.items():
        if vector not in partners and waiting.get(meaning):
            partners[vector] = waiting[meaning].popleft()
    left_over, right_over = before.keys() - partners.values(), after.keys() - partners.keys()
    changed = len(left_over & right_over)
    overlap = Overlap(
        len(partners),
        len(partners) - unmoved,
        changed,
        len(left_over) - changed,
        len(right_over) - changed,
    )
    pairs = (
        (left.facts_of(partners[facts.vector]), facts)
        for facts in right.facts()
        if facts.vector in partners
    )
    return overlap, pairs
