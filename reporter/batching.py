"""Cutting and joining a suite's batches, to the size that an implementation wants next."""

from collections.abc import Callable, Iterable, Iterator

from ..vectors.model import BATCH, Case


def in_batches_of(size: Callable[[], int], batches: Iterable[list[Case]]) -> Iterator[list[Case]]:
    """A short batch may hold very large cases, so no later one is joined to it."""
    held: list[Case] = []
    for cases in batches:
        held, start = held + cases, 0
        while start < len(held):
            most = size()
            if len(held) - start < most and len(cases) >= BATCH:
                break
            yield held[start : start + most]
            start += most
        held = held[start:]
    if held:
        yield held
