"""`hex`: texts of hex digits match in any letter case."""

import re

from .interface import Comparator

_HEX = re.compile(r"[0-9a-fA-F]*")


class Hex(Comparator):
    acts_on, noun, check = (str,), "text", "exact"

    def matches(self, expected: str, observed: str) -> bool:
        are_hex = bool(_HEX.fullmatch(expected) and _HEX.fullmatch(observed))
        return expected == observed or (are_hex and expected.lower() == observed.lower())
