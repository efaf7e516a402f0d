"""`unordered`: an array's items may come in any order, each as often as expected."""

from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any

from ....base.jsontext import canonical_each
from .interface import Comparator, Mismatch, Place, Span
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
        items = _items(value, canonical_each(value), place.without(Unordered))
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

    def fits(want: Item, got: Item) -> bool:
        place = shared or array.below(want.position)
        return not any(place.mismatches(expected[want.position], observed[got.position]))

    return can_pair(
        _items(expected, expected_texts, array), _items(observed, observed_texts, array), fits
    )
