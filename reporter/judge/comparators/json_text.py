"""`json-text`: texts are compared as the JSON that they hold, under the rules for that."""

import functools
from collections.abc import Hashable, Iterator
from typing import Any

from ....base import jsontext
from ....base.errors import VecrunError
from ....base.limits import Limits
from ....base.values import ABSENT
from .interface import Comparator, Mismatch, Place, Span


@functools.lru_cache(16)  # A comparison asks for the same text several times in a row.
def _held_by(text: str) -> Any:
    """ABSENT where the text is not JSON, or repeats a member."""
    try:
        return jsontext.loads(text.encode(errors="surrogatepass"), Limits())
    except VecrunError:
        return ABSENT


class JsonText(Comparator):
    acts_on, noun, has_outline = (str,), "text", True

    def applies(self, expected: Any, observed: Any) -> bool:
        return type(expected) is str and _held_by(expected) is not ABSENT

    def inside(self, value: Any, place: Place) -> tuple[Any, Place]:
        # A text within the JSON is a plain text again: "1.0" is not "1".
        return _held_by(value), place.without(JsonText)

    def compare(self, expected: Any, observed: Any, place: Place) -> Iterator[Mismatch]:
        wanted, within = self.inside(expected, place)
        if type(observed) is str and (found := _held_by(observed)) is not ABSENT:
            yield from within.mismatches(wanted, found)
        else:
            yield Mismatch(place.at, self, expected, observed)

    def outline(self, value: Any, place: Place, spans: list[Span]) -> Hashable:
        held, within = self.inside(value, place)
        return within.outline(held, spans)
