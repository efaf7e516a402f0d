"""`unordered`: an array's items may come in any order, each as often as expected."""

from collections.abc import Iterator
from typing import Any

from ....base.jsontext import canonical
from .interface import Comparator, Mismatch, Place


class Unordered(Comparator):
    acts_on, noun = (list,), "array"

    def compare(self, expected: Any, observed: Any, place: Place) -> Iterator[Mismatch]:
        # The items' own arrays stay ordered: [x, y] is not [y, x].
        inner = place.without(Unordered)
        if len(expected) != len(observed) or not _pair_off(expected, observed, inner):
            yield Mismatch(place.at, self, expected, observed)


def _pair_off(expected: list[Any], observed: list[Any], place: Place) -> bool:
    """Whether each expected item can have an observed one of its own.

    Under a tolerance the first item that fits need not be the right one, so an item may take
    another's partner if that other can find a new one.
    """
    identical: dict[bytes, list[int]] = {}
    for got, value in enumerate(observed):
        identical.setdefault(canonical(value), []).append(got)
    partner: dict[int, int] = {}
    single: list[int] = []
    for want, value in enumerate(expected):
        if twins := identical.get(canonical(value)):
            partner[twins.pop()] = want
        else:
            single.append(want)

    def find_partner(want: int, tried: set[int]) -> bool:
        below = place.below(want)
        for got in sorted(range(len(observed)), key=partner.__contains__):
            if got not in tried and not any(below.mismatches(expected[want], observed[got])):
                tried.add(got)
                if got not in partner or find_partner(partner[got], tried):
                    partner[got] = want
                    return True
        return False

    return all(find_partner(want, set()) for want in single)
