"""How a wrong output differs from the right one, with all that varies between vectors left out.

Only the first difference is looked at, and of a text only a few tokens there. So one bug gives one
description, and the time does not depend on how much else is wrong.
"""

import re
from collections.abc import Callable
from typing import Any

from ...base.jsontext import dumps, show
from ...base.pointers import pointer
from ...base.text import TOKEN, first_difference, unhidden
from ...base.values import ABSENT, NUMBERS, differences, is_object
from .comparators.interface import Mismatch

_BEFORE, _AFTER = 32, 160
_MOST_TOKENS_SKIPPED = 8
_LONGEST_WORD = 16
_LONGEST_PLACE = 80
_WORD, _NUMBER = "a word", "a number"
_KINDS = {str: "a text", list: "a list", dict: "an object"}


def difference(found: Mismatch, question: Any) -> tuple[str, str]:
    """The place and the difference, as in `/items/*` and `"&" in place of "&amp;"`.

    `question` is the vector's input. A word that stands in it is data, and so varies.
    """
    at, expected, observed = found.at, found.expected, found.observed
    if is_object(expected) and is_object(observed):
        at, expected, observed = next(
            differences(expected, observed, at=at), (at, expected, observed)
        )
    steps = ("*" if str(step).isdecimal() else step for step in at)
    place = unhidden(pointer(steps)[:_LONGEST_PLACE])
    if isinstance(expected, str) and isinstance(observed, str):
        return place, _of_texts(expected, observed, lambda: _as_text(question))
    if observed is ABSENT or expected is ABSENT:
        what = "an item" if at and type(at[-1]) is int else "the member"
        return place, f"{what} is {'missing' if observed is ABSENT else 'extra'}"
    return place, _in_place_of(_kind(expected), _kind(observed))


def _as_text(asked: Any) -> str:
    return (asked if isinstance(asked, bytes) else dumps(asked)).decode(errors="replace")


def _kind(value: Any) -> str:
    kind = value.__class__
    return _NUMBER if kind in NUMBERS else _KINDS.get(kind) or show(value)


def _in_place_of(wanted: str, came: str) -> str:
    return f"another {wanted.split()[-1]}" if wanted == came else f"{came} in place of {wanted}"


def _of_texts(expected: str, observed: str, asked: Callable[[], str]) -> str:
    at = first_difference(expected, observed)
    start = max(at - _BEFORE, 0)
    left, right = (TOKEN.findall(text, start, at + _AFTER) for text in (expected, observed))
    same = first_difference(left, right)
    # The empty token stands for the end, so that two texts can meet again there.
    before, left, right = left[:same], [*left[same:], ""], [*right[same:], ""]

    def named(token: str) -> str:
        if token.isdecimal():
            return _NUMBER
        if token.isalnum() and not _is_vocabulary(token, asked):
            return _WORD
        is_data = not token.isascii() and token.isprintable() and token in asked()
        return "a character" if is_data else unhidden(show(token))

    if left[0] == right[0]:
        return "another text"  # A rule can tell two equal texts apart, as a plug-in may.
    lacking, extra = _skipped(left, right)
    if lacking and extra:
        if left[0].lower() == right[0].lower():
            return "another letter case"
        wanted, came = named(left[0]), named(right[0])
        # The digits of a digest are sometimes all numbers, and a word then too.
        return _in_place_of(*[_WORD] * 2 if {wanted, came} == {_WORD, _NUMBER} else (wanted, came))
    tokens, what = (left, "missing") if lacking else (right, "extra")
    if "" in (left[0], right[0]):
        return f"{named(tokens[0])} at the end is {what}"
    # White space alone says little, so a tag beside it tells which white space it is.
    beside = {"after": "".join(before[-1:]), "before": tokens[lacking + extra]}
    tags = (f" {side} {show(tag)}" for side, tag in beside.items() if re.match("<.", tag))
    return f"{named(tokens[0])}{next(tags, '') * tokens[0].isspace()} is {what}"


def _is_vocabulary(word: str, asked: Callable[[], str]) -> bool:
    """Whether a word is the format's own, such as the name of a type."""
    could_be_hex = re.fullmatch("[a-fA-F]*", word)
    is_plain = word.isalpha() and len(word) <= _LONGEST_WORD and not could_be_hex
    return is_plain and word.lower() not in asked().lower()


def _skipped(left: list[str], right: list[str]) -> tuple[int, int]:
    """The fewest tokens of each side after which the two agree again."""
    if "" in (left[0], right[0]):
        return len(left) - 1, len(right) - 1
    for total in range(1, _MOST_TOKENS_SKIPPED):
        ways = range(max(total - len(right) + 1, 0), min(total + 1, len(left)))
        # Of two ways that are equally short, the one that skips white space is the likelier.
        for lacking in reversed(ways) if left[0].isspace() else ways:
            if left[lacking] == right[total - lacking]:
                return lacking, total - lacking
    return 1, 1
