"""`unordered`: an array's items may come in any order, each as often as expected."""

import functools
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any

from ....base.jsontext import canonical_each
from ....base.values import Steps, children
from .interface import Comparator, Mismatch, Place, Span, exact_outline
from .pairing import Item, can_pair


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
    return can_pair(wanted, found, lambda want, got: fits(want.position, got.position))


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
