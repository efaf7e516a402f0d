"""`hex`: texts of hex digits match in any letter case."""

import re
from collections.abc import Hashable

from .interface import Comparator, Place, Span

_HEX = re.compile(r"[0-9a-fA-F]*")


class Hex(Comparator):
    acts_on, noun, check = (str,), "text", "exact"
    has_outline = True

    def gives_way(self, expected: str) -> bool:
        return not _HEX.fullmatch(expected)

    def matches(self, expected: str, observed: str) -> bool:
        are_hex = bool(_HEX.fullmatch(expected) and _HEX.fullmatch(observed))
        return expected == observed or (are_hex and expected.lower() == observed.lower())

    def outline(self, value: str, place: Place, spans: list[Span]) -> Hashable:
        return value.lower()
