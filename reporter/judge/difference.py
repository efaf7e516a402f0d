"""How a wrong output differs from the right one, with all that varies between vectors left out.

Only the first difference is looked at, and of a text only a few tokens there. So one bug gives one
description, and the time does not depend on how much else is wrong.
"""

import functools
import itertools
import re
import unicodedata
from collections.abc import Callable
from typing import Any

from ...base.jsontext import canonical, show
from ...base.pointers import pointer
from ...base.text import TOKEN, first_difference, unhidden
from ...base.values import ABSENT, NUMBERS, Steps, children, differences, is_array, is_object, item
from .comparators.interface import Mismatch

_BEFORE, _AFTER = 32, 160
_MOST_TOKENS_SKIPPED = 8
_LONGEST_PLACE = 80
_WORD, _NUMBER = "a word", "a number"
_KINDS = {str: "a text", list: "a list", dict: "an object"}
_LABEL = re.compile(r"(?=.{1,24}$)(?![a-fA-F]+$)[A-Za-z]+(?:[-_][A-Za-z]+)*")
"""A text that may be one of the format's own words, such as the name of a type."""
_ENCODED = re.compile(r"(?:0x)?[0-9a-fA-F]+|(?=.*[A-Z].*[A-Z])(?=.*[a-z])[A-Za-z0-9+/_-]{20,}=*")
"""Bytes in hex or base64, which have no tokens. Only the part around the difference is tried."""
_ESCAPE_BEYOND_ASCII = re.compile(r"(?i)\\u(?!00[0-7])\w+|%[89a-f]\w|&#(?:x[89a-f]\w|x?\w{3,});")


def difference(found: Mismatch, expected: Any, observed: Any, question: Any) -> tuple[str, str]:
    """The place and the difference, as in `/items/*` and `"&" in place of "&amp;"`.

    `expected` and `observed` are the whole outputs, and `question` is the vector's input. A word
    that stands in a text of the input is data, and so varies.
    """
    words = functools.cache(lambda: _words_in(question))

    def is_data(text: str) -> bool:
        return words().issuperset(TOKEN.findall(text.lower()))

    at, wanted, came = found.at, found.expected, found.observed
    if is_object(wanted) and is_object(came):
        at, wanted, came = next(differences(wanted, came, at=at), (at, wanted, came))
    if shifted := _of_lists(at, expected, observed):
        at, what = shifted
    elif isinstance(wanted, str) and isinstance(came, str):
        what = _of_texts(wanted, came, is_data)
    elif came is ABSENT or wanted is ABSENT:
        what = "an item" if at and type(at[-1]) is int else "the member"
        what += " is missing" if came is ABSENT else " is extra"
    else:
        what = _in_place_of("a value" if came is None else _kind(wanted), _kind(came))
    return _place(at, is_data), what


def _words_in(question: Any) -> set[str]:
    words, values = set[str](), [question]
    while values:
        value = values.pop()
        text = value.decode(errors="replace") if isinstance(value, bytes) else value
        words.update(TOKEN.findall(text.lower()) if isinstance(text, str) else ())
        values += (child for _, child in children(value))
    return words


def _place(at: Steps, is_data: Callable[[str], bool]) -> str:
    """A star stands for an index, or for any number of steps whose names the input chose."""
    steps: list[str] = []
    for varies, run in itertools.groupby(map(str, at), lambda s: s.isdecimal() or is_data(s)):
        names = [*run]
        steps += ["*"] * (len(names) if "".join(names).isdecimal() else 1) if varies else names
    return unhidden(pointer(steps)[:_LONGEST_PLACE])


def _of_lists(at: Steps, expected: Any, observed: Any) -> tuple[Steps, str] | None:
    """Items that have only moved differ from those in their place by chance, which says nothing."""
    for depth, step in enumerate(at):
        if is_object(expected) and is_object(observed):
            expected, observed = expected.get(str(step)), observed.get(str(step))
            continue
        if not (is_array(expected) and is_array(observed) and isinstance(step, int)):
            break
        left, right = ([*map(canonical, side[step:])] for side in (expected, observed))
        more = len(right) - len(left)
        if left[:1] != right[:1] and sorted(left) == sorted(right):
            return at[:depth], "the items are in another order"
        shorter, longer = sorted((left, right), key=len)
        if shorter and shorter[0] != longer[0] and shorter[0] in longer[1 : abs(more) + 1]:
            return at[: depth + 1], f"an item is {'extra' if more > 0 else 'missing'}"
        expected, observed = item(expected, step), item(observed, step)
    return None


def _kind(value: Any) -> str:
    kind = value.__class__
    return _NUMBER if kind in NUMBERS else _KINDS.get(kind) or show(value)


def _in_place_of(wanted: str, came: str) -> str:
    return (
        f"another {wanted.partition(' ')[2]}" if wanted == came else f"{came} in place of {wanted}"
    )


def _of_texts(expected: str, observed: str, is_data: Callable[[str], bool]) -> str:
    if expected == observed:
        return "another text"  # A rule can tell two equal texts apart, as a plug-in may.
    if not observed:
        return "the text is empty"
    if expected.lower() == observed.lower():
        return "another letter case"
    if _is_label(expected, is_data) and _is_label(observed, is_data):
        return f"{show(observed)} in place of {show(expected)}"
    at = first_difference(expected, observed)
    sides = [text[max(at - _BEFORE, 0) : at + _AFTER] for text in (expected, observed)]
    is_in_the_digits = expected[at : at + 1].isalnum() or observed[at : at + 1].isalnum()
    if is_in_the_digits and all(map(_ENCODED.fullmatch, sides)) and not "".join(sides).isdecimal():
        return _of_encoded(expected, observed)
    if (
        len({unicodedata.normalize("NFD", text[at : at + 4])[:2] for text in (expected, observed)})
        == 1
    ):
        return "another Unicode normal form"
    return _of_tokens(TOKEN.findall(sides[0]), TOKEN.findall(sides[1]), is_data)


def _of_encoded(expected: str, observed: str) -> str:
    for whole, part, what in ((expected, observed, "missing"), (observed, expected, "extra")):
        if whole.startswith(part) or whole.endswith(part):
            return f"the {'end' if whole.startswith(part) else 'start'} is {what}"
    return _in_place_of(_WORD, _WORD)


def _of_tokens(left: list[str], right: list[str], is_data: Callable[[str], bool]) -> str:
    same = first_difference(left, right)
    # The empty token stands for the end, so that two texts can meet again there.
    before, (left, right) = left[:same], _within_a_word([*left[same:], ""], [*right[same:], ""])
    lacking, extra = _skipped(left, right)
    # Where the texts go on to differ, or an input's word is replaced, any word is there by chance.
    may_quote = left[lacking : lacking + 4] == right[extra : extra + 4] and all(
        _is_label(token, is_data) for token in (*left[:lacking], *right[:extra]) if token.isalnum()
    )
    wanted, came = _named(left[0], may_quote), _named(right[0], may_quote)
    if lacking and extra:
        if left[0].lower() == right[0].lower():
            return "another letter case"
        # The digits of a digest are sometimes all numbers, and a word then too.
        return _in_place_of(*[_WORD] * 2 if {wanted, came} == {_WORD, _NUMBER} else (wanted, came))
    tokens, name, what = (left, wanted, "missing") if lacking else (right, came, "extra")
    if "" in (left[0], right[0]):
        return f"{name} at the end is {what}"
    # White space alone says little, so a tag beside it tells which white space it is.
    beside = {"after": "".join(before[-1:]), "before": tokens[lacking + extra]}
    tags = (f" {side} {show(tag)}" for side, tag in beside.items() if re.match("<.", tag))
    return f"{name}{next(tags, '') * tokens[0].isspace()} is {what}"


def _within_a_word(left: list[str], right: list[str]) -> list[list[str]]:
    """Two words lose their shared start if a sign or a letter beyond ASCII is what differs."""
    at = first_difference(left[0], right[0]) if (left[0] + right[0]).isalnum() else 0
    rests = [[*filter(None, [side[0][at:]]), *side[1:]] for side in (left, right)]
    is_at_a_sign = any(re.match("[^A-Za-z0-9]", rest[0]) for rest in rests if rest)
    is_apart = at and is_at_a_sign and not (left[0] + right[0]).isdecimal()
    return rests if is_apart else [left, right]


def _is_label(text: str, is_data: Callable[[str], bool]) -> bool:
    return bool(_LABEL.fullmatch(text)) and not is_data(text)


def _named(token: str, may_quote: bool) -> str:
    if token.isdecimal():
        return _NUMBER
    if _ESCAPE_BEYOND_ASCII.fullmatch(token):
        return "a non-ASCII escape"
    if not token[:1].isascii() and token.isprintable() and token != "\ufffd":
        return "a non-ASCII character"
    return _WORD if token.isalnum() and not may_quote else unhidden(show(token))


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
