"""Giving each expected item an observed one of its own, without trying every pair.

The items are first divided into groups, such that an item can only match within its group. In a
group, an item tries only those whose numbers are near its own.
"""

import bisect
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from typing import NamedTuple

from .interface import Span


class Item(NamedTuple):
    position: int
    text: bytes
    """Its canonical JSON. Two items with the same text always match."""
    outline: Hashable
    spans: list[Span]


Fits = Callable[[Item, Item], bool]
_Group = tuple[list[Item], list[Item]]
"""Expected items and observed ones."""


def can_pair(expected: list[Item], observed: list[Item], fits: Fits) -> bool:
    by_outline: dict[Hashable, _Group] = {}
    for side, items in enumerate((expected, observed)):
        for item in items:
            by_outline.setdefault(item.outline, ([], []))[side].append(item)
    waiting = [(group, 0) for group in by_outline.values()]
    while waiting:
        (wanted, found), axis = waiting.pop()
        if len(wanted) != len(found):
            return False
        if len(wanted) == 1:
            if wanted[0].text != found[0].text and not fits(wanted[0], found[0]):
                return False
        elif axis < len(wanted[0].spans):
            waiting += ((group, axis + 1) for group in _split(wanted, found, axis))
        elif not _Search(wanted, found, fits).pairs_all():
            return False
    return True


def _split(wanted: list[Item], found: list[Item], axis: int) -> list[_Group]:
    """Divide a group wherever the spans of one of its numbers do not overlap."""
    groups: list[_Group] = []
    starts: list[float] = []
    reach = 0.0
    for item in sorted(wanted, key=lambda item: item.spans[axis].low):
        low, _, high = item.spans[axis]
        if not groups or low > reach:
            groups.append(([], []))
            starts.append(low)
            reach = high
        groups[-1][0].append(item)
        reach = max(reach, high)
    for item in found:
        groups[max(bisect.bisect_right(starts, item.spans[axis].value) - 1, 0)][1].append(item)
    return groups


class _Remaining:
    """The numbers from 0 up, less those that were removed. A run of those is passed in one step."""

    def __init__(self) -> None:
        self._next: dict[int, int] = {}

    def remove(self, number: int) -> None:
        self._next[number] = number + 1

    def within(self, numbers: range) -> Iterator[int]:
        number = numbers.start
        while True:
            while number in self._next:
                following = self._next[number]
                self._next[number] = number = self._next.get(following, following)
            if number >= numbers.stop:
                return
            yield number
            number += 1


class _Search:
    """Pairs the items of one group. An item is known here by its index in its sorted list."""

    def __init__(self, wanted: list[Item], found: list[Item], fits: Fits) -> None:
        self._fits, self._axes = fits, len(wanted[0].spans)
        self._candidates = [range(len(found))] * len(wanted)
        if self._axes:
            # Sort by the number that leaves each item the fewest candidates.
            axis = min(range(self._axes), key=lambda n: sum(map(len, _in_reach(wanted, found, n))))
            wanted = sorted(wanted, key=lambda item: (item.spans[axis].high, item.spans))
            found = sorted(found, key=lambda item: (item.spans[axis].value, item.spans))
            self._candidates = _in_reach(wanted, found, axis)
        self._wanted, self._found = wanted, found
        self._partner_of_found: dict[int, int] = {}
        self._partner_of_wanted: dict[int, int] = {}
        self._free = _Remaining()

    def pairs_all(self) -> bool:
        # With a single number, taking the lowest free candidate is always best, and needs no help.
        for want, got in self._likely_pairs() if self._axes != 1 else ():
            self._pair(want, got)
        single = [want for want in range(len(self._wanted)) if want not in self._partner_of_wanted]
        return all(map(self._find_partner, single))

    def _likely_pairs(self) -> Iterator[tuple[int, int]]:
        """Identical items, and then items that match at the same index."""
        by_text: dict[bytes, list[int]] = {}
        for got, item in enumerate(self._found):
            by_text.setdefault(item.text, []).append(got)
        for want, item in enumerate(self._wanted):
            if identical := by_text.get(item.text):
                yield want, identical.pop()
        for index in range(len(self._wanted)):
            is_taken = index in self._partner_of_wanted or index in self._partner_of_found
            if not is_taken and self._match(index, index):
                yield index, index

    def _match(self, want: int, got: int) -> bool:
        wanted, found = self._wanted[want], self._found[got]
        for (low, _, high), (_, value, _) in zip(wanted.spans, found.spans, strict=True):
            if not low <= value <= high:
                return False
        return wanted.text == found.text or self._fits(wanted, found)

    def _pair(self, want: int, got: int) -> None:
        if got not in self._partner_of_found:
            self._free.remove(got)
        self._partner_of_found[got], self._partner_of_wanted[want] = want, got

    def _find_partner(self, single: int) -> bool:
        """An item may take another's partner, if that other can find a new one in the same way."""
        unclaimed, claimed_by = _Remaining(), dict[int, int]()
        seekers = deque([single])
        for got in self._free.within(self._candidates[single]):
            if self._match(single, got):
                self._pair(single, got)
                return True
        while seekers:
            want = seekers.popleft()
            for got in unclaimed.within(self._candidates[want]):
                if self._match(want, got):
                    unclaimed.remove(got)
                    claimed_by[got] = want
                    if got not in self._partner_of_found:
                        self._grant_claims(got, claimed_by)
                        return True
                    seekers.append(self._partner_of_found[got])
        return False

    def _grant_claims(self, free: int, claimed_by: dict[int, int]) -> None:
        """Each item that gets a new partner gives up its old one to the item that claimed that."""
        got: int | None = free
        while got is not None:
            want = claimed_by[got]
            given_up = self._partner_of_wanted.get(want)
            self._pair(want, got)
            got = given_up


def _in_reach(wanted: list[Item], found: list[Item], axis: int) -> list[range]:
    """For each expected item, the indexes of the observed ones that its span holds, once sorted."""
    values = sorted(item.spans[axis].value for item in found)
    spans = (item.spans[axis] for item in wanted)
    return [range(bisect.bisect_left(values, s.low), bisect.bisect(values, s.high)) for s in spans]
