"""`unordered`: an array's items may come in any order, each as often as expected.

Each expected item needs an observed one of its own, which is found without trying every pair. The
items are first divided into groups, such that an item can only match within its group. In a group,
an item tries only those whose numbers are near its own.
"""

import bisect
import functools
import itertools
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from ....base.jsontext import canonical_each
from ....base.values import Steps, children
from .interface import Comparator, Mismatch, Place, Span, exact_outline


class Item(NamedTuple):
    position: int
    text: bytes
    """Its canonical JSON. Two items with the same text always match."""
    outline: Hashable
    spans: list[Span]


_MOST_SORTED = 32
Fits = Callable[[Item, Item], bool]
_Group = tuple[list[Item], list[Item]]
"""Expected items and observed ones."""


class Unordered(Comparator):
    acts_on, noun, has_outline = (list,), "array", True

    def compare(self, expected: Any, observed: Any, place: Place) -> Iterator[Mismatch]:
        # The items' own arrays stay ordered: [x, y] is not [y, x].
        inner = place.without(Unordered)
        if place.checks is not None:
            # Each expected value counts once, however many partners the search tries for it.
            list(inner.mismatches_within(expected, expected))
        if len(expected) != len(observed) or not _pair_off(expected, observed, inner):
            yield Mismatch(place.at, self, expected, observed)

    def outline(self, value: Any, place: Place, spans: list[Span]) -> Hashable:
        items = _items(value, [b""] * len(value), place.without(Unordered))
        # If each number lies within its partner's span, the nth smallest number lies between the
        # nth smallest of the lower bounds and the nth smallest of the upper bounds.
        columns = zip(*(span for item in items for span in item.spans), strict=True)
        spans += (Span(*bounds) for bounds in zip(*map(sorted, columns), strict=True))
        return frozenset(Counter(item.outline for item in items).items())


class Ordered(Comparator):
    """An array's order counts, whatever a weaker `unordered` says."""

    acts_on, noun, lenient, has_outline = (list,), "array", False, True
    undoes = (Unordered,)

    def applies(self, expected: Any, observed: Any) -> bool:
        return False  # With no rule at all, arrays are compared item by item.


def _items(values: list[Any], texts: list[bytes], array: Place) -> list[Item]:
    if array.has_rules_for_an_index:  # Which rules an item is under depends on its partner.
        return [Item(index, text, None, []) for index, text in enumerate(texts)]
    place = array.below(0)
    items: list[Item] = []
    for index, (value, text) in enumerate(zip(values, texts, strict=True)):
        spans: list[Span] = []
        items.append(Item(index, text, place.outline(value, spans), spans))
    return items


def _pair_off(expected: list[Any], observed: list[Any], array: Place) -> bool:
    """Whether each expected item can have an observed one of its own."""
    expected_texts, observed_texts = canonical_each(expected), canonical_each(observed)
    if sorted(expected_texts) == sorted(observed_texts):
        return True
    array = array._replace(checks=None)
    shared = None if array.has_rules_for_an_index else array.below(0)

    def match(want: int, got: int) -> bool:
        return not any((shared or array.below(want)).mismatches(expected[want], observed[got]))

    wanted, found = _items(expected, expected_texts, array), _items(observed, observed_texts, array)
    fits = match
    if len({item.outline for item in wanted}) < len(wanted):
        fits = functools.lru_cache(1 << 16)(match)  # The search may try a pair more than once.
        if shared and (paths := list(_stated_by_all(expected, shared))):
            wanted, found = _keyed(wanted, expected, paths), _keyed(found, observed, paths)
    return _can_pair(wanted, found, lambda want, got: fits(want.position, got.position))


def _stated_by_all(values: list[Any], place: Place) -> Iterator[Steps]:
    """The paths at which each of the expected values has a leaf that is compared exactly.

    Under a rule such as `subset` an item has no outline, but its partner must share these leaves.
    """
    if any(place.comparator_for(value, value) for value in values):
        return
    types: set[type] = {type(value) for value in values}
    if types.isdisjoint((dict, list)):
        yield ()
    elif len(types) == 1:
        parts = [dict(children(value)) for value in values]
        for step in (step for step in parts[0] if all(step in part for part in parts)):
            below = _stated_by_all([part[step] for part in parts], place.below(step))
            yield from ((step, *path) for path in below)


def _keyed(items: list[Item], values: list[Any], paths: list[Steps]) -> list[Item]:
    """The same items, with their leaves at these paths as a part of their outlines."""
    return [
        item._replace(outline=(item.outline, *(_leaf_key(value, path) for path in paths)))
        for item, value in zip(items, values, strict=True)
    ]


def _leaf_key(value: Any, path: Steps) -> Hashable:
    for step in path:
        try:
            value = value[step]
        except (LookupError, TypeError):
            return None
    return None if type(value) in (dict, list) else exact_outline(value)


def _can_pair(expected: list[Item], observed: list[Item], fits: Fits) -> bool:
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

    def within(self, ranges: list[range]) -> Iterator[int]:
        for numbers in ranges:
            number = self._first_from(numbers.start)
            while number < numbers.stop:
                yield number
                number = self._first_from(number + 1)

    def _first_from(self, number: int) -> int:
        while number in self._next:
            following = self._next[number]
            self._next[number] = number = self._next.get(following, following)
        return number


class _Search:
    """Pairs the items of one group. An item is known here by its index in its sorted list."""

    def __init__(self, wanted: list[Item], found: list[Item], fits: Fits) -> None:
        self._fits, self._axes = fits, len(wanted[0].spans)
        self._candidates = [[range(len(found))]] * len(wanted)
        self._by_rank: Sequence[int] = range(len(found))
        if self._axes:
            # Go by the two numbers that leave each item the fewest candidates.
            crowding = [_crowding(wanted, found, axis) for axis in range(self._axes)]
            axis, *others = sorted(range(self._axes), key=crowding.__getitem__)
            across = others[0] if others else axis
            strips = _Strips(found, axis, across, crowding[across] if others else len(found))
            wanted = sorted(wanted, key=lambda item: (item.spans[axis].high, item.spans))
            found = strips.items
            self._candidates = [strips.near(item) for item in wanted]
            self._by_rank = sorted(self._by_rank, key=lambda got: found[got].spans[axis].value)
        self._wanted, self._found = wanted, found
        self._partner_of_found: dict[int, int] = {}
        self._partner_of_wanted: dict[int, int] = {}
        self._free = _Remaining()

    def pairs_all(self) -> bool:
        # With a single number, taking the lowest free candidate is always best, and needs no help.
        for want, got in self._likely_pairs() if self._axes != 1 else ():
            self._pair(want, got)
        # Items that find no free partner are helped together, which is quicker. The first of them
        # are helped early, so that a search that must fail does not first try every item.
        singles, enough = list[int](), 1
        for want in range(len(self._wanted)):
            if want not in self._partner_of_wanted and not self._take_free_partner(want):
                singles.append(want)
            if len(singles) == enough:
                if not self._make_room_for(singles):
                    return False
                singles, enough = [], 2 * enough
        return self._make_room_for(singles)

    def _likely_pairs(self) -> Iterator[tuple[int, int]]:
        """Identical items, and then items that match and have the same rank in the order."""
        by_text: dict[bytes, list[int]] = {}
        for got, item in enumerate(self._found):
            by_text.setdefault(item.text, []).append(got)
        for want, item in enumerate(self._wanted):
            if identical := by_text.get(item.text):
                yield want, identical.pop()
        for want, got in enumerate(self._by_rank):
            is_taken = want in self._partner_of_wanted or got in self._partner_of_found
            if not is_taken and self._match(want, got):
                yield want, got

    def _match(self, want: int, got: int) -> bool:
        wanted, found = self._wanted[want], self._found[got]
        for (low, _, high), (_, value, _) in zip(wanted.spans, found.spans, strict=True):
            if not low <= value <= high:
                return False
        return wanted.text == found.text or self._fits(wanted, found)

    def _distance(self, want: int, got: int) -> float:
        pairs = zip(self._wanted[want].spans, self._found[got].spans, strict=True)
        return sum(abs(one.value - other.value) for one, other in pairs)

    def _pair(self, want: int, got: int) -> None:
        if got not in self._partner_of_found:
            self._free.remove(got)
        self._partner_of_found[got], self._partner_of_wanted[want] = want, got

    def _take_free_partner(self, want: int) -> bool:
        free = self._free.within(self._candidates[want])
        # With several numbers, the nearest candidate is the least likely to be needed by another.
        first = itertools.islice(free, _MOST_SORTED if self._axes > 1 else 0)
        distance = functools.partial(self._distance, want)
        for got in itertools.chain(sorted(first, key=distance), free):
            if self._match(want, got):
                self._pair(want, got)
                return True
        return False

    def _make_room_for(self, singles: list[int]) -> bool:
        while singles:
            self._exchange_partners(singles)
            left = [want for want in singles if want not in self._partner_of_wanted]
            if len(left) == len(singles):
                return False
            singles = left
        return True

    def _exchange_partners(self, singles: list[int]) -> None:
        """An item may take another's partner, if that other can find a new one in the same way.

        No observed item is claimed twice, so the searches for the singles cannot disturb each
        other. If any of the singles can be paired, at least one is.
        """
        unclaimed, claimed_by = _Remaining(), dict[int, int]()
        seekers = deque((single, single) for single in singles)
        while seekers:
            single, want = seekers.popleft()
            if single in self._partner_of_wanted:
                continue
            for got in unclaimed.within(self._candidates[want]):
                if self._match(want, got):
                    unclaimed.remove(got)
                    claimed_by[got] = want
                    if got not in self._partner_of_found:
                        self._grant_claims(got, claimed_by)
                        break
                    seekers.append((single, self._partner_of_found[got]))

    def _grant_claims(self, free: int, claimed_by: dict[int, int]) -> None:
        """Each item that gets a new partner gives up its old one to the item that claimed that."""
        got: int | None = free
        while got is not None:
            want = claimed_by[got]
            given_up = self._partner_of_wanted.get(want)
            self._pair(want, got)
            got = given_up


def _crowding(wanted: list[Item], found: list[Item], axis: int) -> int:
    """How many observed items lie within an expected item's span, on average."""
    values = sorted(item.spans[axis].value for item in found)
    spans = (item.spans[axis] for item in wanted)
    total = sum(bisect.bisect(values, s.high) - bisect.bisect_left(values, s.low) for s in spans)
    return max(total // len(wanted), 1)


class _Strips:
    """Items cut into strips of `size` by the number `across`, each sorted by the number `along`."""

    def __init__(self, items: list[Item], along: int, across: int, size: int) -> None:
        self._along, self._across, self._size = along, across, size
        items = sorted(items, key=lambda item: item.spans[across].value)
        self._values_across = [item.spans[across].value for item in items]
        self.items: list[Item] = []
        for start in range(0, len(items), size):
            self.items += sorted(items[start : start + size], key=lambda i: i.spans[along].value)
        self._values_along = [item.spans[along].value for item in self.items]

    def near(self, wanted: Item) -> list[range]:
        """Ranges of `items` that hold every item whose two numbers lie within these spans."""
        across, along = wanted.spans[self._across], wanted.spans[self._along]
        first = bisect.bisect_left(self._values_across, across.low)
        stop = bisect.bisect(self._values_across, across.high)
        values, ranges = self._values_along, list[range]()
        for start in range(first - first % self._size, stop, self._size):
            end = min(start + self._size, len(values))
            low = bisect.bisect_left(values, along.low, start, end)
            ranges.append(range(low, bisect.bisect(values, along.high, low, end)))
        return ranges
