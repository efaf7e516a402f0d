"""Making a new input from an old one, with pieces of the others and with boundary values."""

import bisect
import itertools
import math
import random
import re
import string
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeVar

from ...base.text import TOKEN
from ...base.values import NUMBERS, children, is_array, is_object
from .shape import Shape

T = TypeVar("T")
_POWERS = (7, 8, 15, 16, 31, 32, 53, 63, 64)
_INTEGERS = [
    *(-1, 0, 1, 2, 9, 10, 12, 13, 23, 24, 29, 30, 31, 32, 59, 60, 61, 99, 100, 1000, 10**20),
    *(2**power - less for power in _POWERS for less in (0, 1)),
    *(-(2**power) - less for power in (31, 53, 63) for less in (0, 1)),
]
_FRACTIONS = [0.0, -0.0, 0.1, 0.5, 1.0, -1.5, 1e-7, 1e21, 1e308, 5e-324]
_NUMERALS = [*map(str, _INTEGERS), "00", "01", "-0", "+1", "1.0", "1e0", "1e400", "0x1", "1_0"]
_CHARACTERS = [
    *"\0\x01\x08\t\n\x0b\x0c\r\x1f\x7f\x85\xa0\u2028\ufeff\ufffd\uffff",
    *"\xe9\xdf\u0130\u0301\u0663\uff11\U0001f600\U0010ffff",
    *" !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~aZ09",
    "\r\n",
]
_BYTES = [bytes([number]) for number in (0, 1, 0x7F, 0x80, 0xC0, 0xFE, 0xFF)]
_VALUES: list[Any] = [None, True, False, 0, 1, 0.5, "", "a", [], {}]
_CODES = [
    *(0, 0x1F, 0x7F, 0x80, 0xFF, 0xD7FF, 0xD800, 0xDBFF, 0xDC00, 0xDFFF, 0xE000, 0xFFFF),
    *(0x10000, 0x10FFFF, 0x110000, 0xFFFFFFFF),
]
_SPACES = "  \t\t\t\n\r\x0b\x0c\xa0"
_ESCAPED_HEX = re.compile(r"(\\u|[uUx%]|0x)([0-9A-Fa-f]{2,16})")
_LENGTHS = (8, 16, 32, 63, 64, 100, 128, 255, 256, 1024)
_LONGEST_PIECE, _LONGEST_BOUND, _MOST_ITEMS, _MOST_COUNTED = 40, 65_536, 300, 500_000


class Places(NamedTuple):
    cuts: list[int]
    """Where the tokens of a text start and end."""
    unlike: Sequence[int] = ()
    """The numbers of some cuts, no two of which have the same pattern of signs around them."""
    rarities: Sequence[float] = ()
    """Running sums for `unlike`. What few vectors have is likely to be checked by its own code."""


class Pieces:
    """What some inputs are made of, by the name of the member that each part stands under."""

    def __init__(self, values: Iterable[Any]) -> None:
        self.values: dict[str, list[Any]] = defaultdict(list)
        self._tokens: dict[str, dict[int, list[str]]] = {}
        self._places: dict[str, Places] = {}
        waiting = [("", value) for value in values]
        for name, value in waiting:
            self.values[name].append(value)
            waiting += ((_name_below(name, step), child) for step, child in children(value))

    def places(self, text: str, is_own: bool) -> Places:
        """They are kept only for the suite's own texts."""
        if (found := self._places.get(text)) is None:
            tokens: list[str] = TOKEN.findall(text)
            cuts = [0, *itertools.accumulate(map(len, tokens))]
            if not is_own:
                return Places(cuts)
            patterns = _patterns_in(tokens)
            rarities = itertools.accumulate(map(self._rarity, patterns))
            found = self._places[text] = Places(cuts, [*patterns.values()], [*rarities])
        return found

    @cached_property
    def _uses(self) -> Counter[tuple[str, ...]]:
        """How many texts have each pattern. It is empty for a suite that is too large to count."""
        texts = {_as_text(value) for some in self.values.values() for value in some}
        counted = texts if sum(map(len, texts)) <= _MOST_COUNTED else ()
        return Counter(each for text in counted for each in _patterns_in(TOKEN.findall(text)))

    def _rarity(self, pattern: tuple[str, ...]) -> float:
        """An escape counts for more, as it has many forms that its pattern does not tell apart."""
        is_an_escape = pattern[1] == "\\" or pattern[2] == "\\u"
        return (4 if is_an_escape else 1) / (self._uses[pattern] or 1)

    def rarity_of(self, value: Any) -> float:
        text = _as_text(value) if self._uses else ""
        own = self.places(text, True).rarities[-1] if text else 0
        return own + sum(self.rarity_of(child) for _, child in children(value))

    def tokens(self, name: str, like: str = "") -> list[str]:
        """The different tokens under a name: words, numerals or signs, as `like` is."""
        if name not in self._tokens:
            texts = (_as_text(value) for value in self.values[name])
            classes = {0: ["a"], 1: ["0"], 2: [" "]}
            for token in dict.fromkeys(t for text in texts for t in TOKEN.findall(text)):
                classes[_class_of(token)].append(token[:_LONGEST_PIECE])
            self._tokens[name] = classes
        return self._tokens[name][_class_of(like)]


def _patterns_in(tokens: list[str]) -> dict[tuple[str, ...], int]:
    """For the outlines of each three tokens in a row, one place where the last of them starts."""
    outlines = ["", "", *map(_outline_of, tokens), ""]
    return {tuple(outlines[at : at + 3]): at for at in range(len(tokens) + 1)}


@lru_cache(4096)
def _outline_of(token: str) -> str:
    """Most of a text is words, where a change shows little. A numeral keeps its `0x` or `e`."""
    if not token.isalnum():
        return token[:2]
    return re.sub(r"\d+", "0", token)[:2] if token[0].isdecimal() else "a"


def _class_of(token: str) -> int:
    return 1 if token.isdecimal() else 0 if token.isalnum() else 2


def _name_below(name: str, step: str | int) -> str:
    """Only a whole input has the empty name, so that no member's value can pass for one."""
    return (step or '""') if isinstance(step, str) else f"{name.removesuffix('[]')}[]"


def _as_text(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    return value if isinstance(value, str) else ""


class Varier:
    """`hints` are further texts and numbers to try. Equal seeds give equal variations."""

    def __init__(self, seed: str, hints: Sequence[Any] = ()) -> None:
        # Of all its methods, only `random` gives the same numbers in every version of Python.
        self.chance: Callable[[], float] = random.Random(seed).random
        self._numbers = [hint for hint in hints if type(hint) in NUMBERS]
        self._lengths = [n for n in self._numbers if type(n) is int and 2 < n <= _LONGEST_BOUND]
        self._texts = [hint for hint in hints if isinstance(hint, str)]
        self._pieces, self._whole, self._is_own = Pieces(()), None, True

    def pick(self, among: Sequence[T]) -> T:
        return among[math.floor(self.chance() * len(among))]

    def weighted(self, running_sums: Sequence[float]) -> int:
        return bisect.bisect(running_sums, self.chance() * running_sums[-1])

    def varied(self, value: Any, shape: Shape, pieces: Pieces) -> Any:
        self._pieces, self._whole, self._is_own = pieces, value, True
        value = self._value(value, shape, "")
        while not isinstance(value, str | bytes) and self.chance() < 0.25:
            self._is_own = False
            value = self._value(value, shape, "")
        return value

    def _value(self, value: Any, shape: Shape, name: str) -> Any:
        chance = self.chance()
        if shape.is_choice or (name and chance < 0.1) or (value is None and chance < 0.5):
            return self._other(value, shape, self._pieces.values.get(name) or _VALUES)
        if (name and chance < 0.2 and len(shape.types) != 1) or value is None:
            return self._other(value, shape, [*_VALUES, [value], *self._texts])
        if isinstance(value, str):
            return self._hex(value) if shape.is_hex else self._text(value, name)
        if isinstance(value, bytes):
            text = _as_text(value)
            if chance < (0.05 if text.isascii() else 0.4):
                return self._bytes(value)
            return self._text(text, name).encode(errors="surrogateescape")
        if isinstance(value, bool):
            return not value
        if is_object(value):
            return self._object(value, shape, name)
        if is_array(value):
            return self._array(value, shape, name)
        return self._number(value, shape)

    def _other(self, value: Any, shape: Shape, among: Sequence[Any]) -> Any:
        other = self.pick(among)
        return other if shape.fits(other) else value

    def _object(self, value: dict[str, Any], shape: Shape, name: str) -> dict[str, Any]:
        chance, step = self.chance(), self.pick([*value] or [""])
        if chance < 0.15 or not value:
            donor = self.pick(self._pieces.values.get(name) or [value])
            if is_object(donor) and donor:
                taken = self.pick([*donor])
                return (
                    value | {taken: donor[taken]}
                    if shape.below(taken).fits(donor[taken])
                    else value
                )
            return value if shape.types else value | {"a": self.pick(_VALUES)}
        if chance < 0.3 and step not in shape.shared:
            rest = {each: value[each] for each in value if each != step}
            # At the top, a name that no input has would only trouble the adapter.
            renamed = self._text(step, name) if chance < 0.18 and name else ""
            fits = renamed and shape.below(renamed).fits(value[step])
            return {renamed: value[step]} | rest if fits else rest
        return value | {step: self._value(value[step], shape.below(step), _name_below(name, step))}

    def _array(self, value: list[Any], shape: Shape, name: str) -> list[Any]:
        chance, at = self.chance(), int(self.chance() * len(value))
        before, after, below = value[:at], value[at + 1 :], _name_below(name, 0)
        if chance < 0.15 or not value:
            item = self.pick(self._pieces.values.get(below) or _VALUES)
            return [*before, item, *value[at:]] if shape.below(0).fits(item) else value
        if chance < 0.2 and len(value) < (length := self._length()) <= _MOST_ITEMS:
            return value + [value[at]] * (length - len(value))
        if chance < 0.45:
            return self.pick([before + after, before, [*value, value[at]], value[::-1]])
        return [*before, self._value(value[at], shape.below(at), below), *after]

    def _number(self, value: Any, shape: Shape) -> Any:
        chance, near = self.chance(), self.pick((-1, 0, 0, 1))
        value = value if isinstance(value, int) else float(value)
        if chance < 0.3:
            # A bound is often the sum of two other numbers, as a time and a lifetime are.
            own = [*_integers_in(self._whole), *self._numbers, 1]
            new = self.pick(own) + self.pick((-1, 0, 1)) * self.pick(own) + near
        elif chance < 0.6:
            new = self.pick((value + 1, value - 1, -value, value * 2, value // 2, value * 10))
        else:
            new = self.pick(_INTEGERS if chance < 0.9 and type(value) is int else _FRACTIONS)
        new = new if shape.fits(new) or isinstance(value, int) else float(new)
        return new if shape.fits(new) and (type(new) is int or math.isfinite(new)) else value

    def _hex(self, digits: str) -> str:
        varied = self._bytes(bytes.fromhex(digits)).hex()
        return varied.upper() if digits.isupper() else varied

    def _bytes(self, data: bytes) -> bytes:
        at = self.pick((0, max(len(data) - 1, 0), *[int(self.chance() * len(data))] * 4))
        old, edge = data[at : at + 1] or b"\0", self.pick(_BYTES)
        if self.chance() < 0.2:
            return self.pick((data[:at], data[at:], data + edge, edge * len(data), data * 2))
        near = old[0] ^ 1 << self.pick(range(8)), (old[0] + self.pick((1, -1))) % 256
        new = self.pick((*(bytes([n]) for n in near), edge, edge + old, old * 2, b""))
        return data[:at] + new + data[at + 1 :]

    def _text(self, text: str, name: str) -> str:
        """Later changes use the places of the first text's tokens, which are near enough."""
        cuts, unlike, rarities = self._pieces.places(text, self._is_own)
        if unlike and self.chance() < 0.7:
            at = unlike[self.weighted(rarities)]
        else:
            at = int(self.chance() * len(cuts))
        while True:
            last = at + (1 if self.chance() < 0.75 else self.pick((2, 2, 3, 5)))
            start, end = cuts[at], cuts[last if last < len(cuts) else -1]
            if (chance := self.chance()) < (0.12 if self._lengths else 0.02):
                text = self._stretched(text, start, end)
            elif chance < 0.78:
                text = text[:start] + self._in_place_of(text[start:end], name) + text[end:]
            elif chance < 0.85:
                text = self.pick((text[:start], text[:end], text[start:]))
            else:
                text = self._with_other_lines(text, start, name)
            if (chance := self.chance()) < 0.7:
                return text
            at = max(at - 1, 0) if chance < 0.85 else int(self.chance() * len(cuts))

    def _stretched(self, text: str, start: int, end: int) -> str:
        """A part of the text, or all of it, gets a length that may be a bound."""
        part, length = text[start:end] or "a", self._length()
        if self.chance() < 0.5:
            length = max(length - len(text[:start] + text[end:]), 0)
        return text[:start] + (part * (length // len(part) + 1))[:length] + text[end:]

    def _length(self) -> int:
        return self.pick(self._lengths or _LENGTHS) + self.pick((-1, 0, 1))

    def _in_place_of(self, old: str, name: str) -> str:
        chance, pick = self.chance(), self.pick
        if chance < 0.2:
            return "" if chance < 0.14 else pick("  \t\n") + old
        if chance < 0.5:
            return self._much_like(old, name)
        if chance < 0.62:
            other, start = self._other_text(name)
            new = other[start : start + 1 + int(self.chance() ** 2 * 12)]
        elif chance < 0.8 or (not self._texts and chance > 0.9):
            new = pick(_CHARACTERS) if self.chance() < 0.85 else chr(pick(range(32)))
        else:
            new = pick(self._texts if chance > 0.9 else self._pieces.tokens(name))
        at = int(self.chance() * len(old))
        return pick((new, new + old, new + old, old[:at] + new + old[at + 1 :]))

    def _much_like(self, old: str, name: str) -> str:
        """Another token of its sort, or the same with one slip."""
        chance, pick = self.chance(), self.pick
        if old.isdecimal() and len(old) < _LONGEST_PIECE:
            number = pick([int(old), *self._numbers]) + pick((1, 0, -1))
            return pick((pick(_NUMERALS), str(number).zfill(len(old)), old[1:], f"0{old}"))
        if chance < 0.8 and (found := _ESCAPED_HEX.fullmatch(old)):
            width, number = len(found[2]), int(found[2], 16) + pick((-1, 1))
            number = pick([number, *(code for code in _CODES if code < 16**width)])
            return f"{found[1]}{number % 16**width:0{width}X}"
        if chance < 0.6 and old.isspace():
            return pick(_SPACES)
        if chance < 0.3:
            return pick(self._pieces.tokens(name, old))
        if chance < 0.6:
            return pick(string.ascii_letters) + old[1:] if old.isalnum() else old * 2
        slips = old * 2, old * 3, old * 65, old + old[-1:], old.swapcase(), old[1:], old[:-1]
        return pick(slips)

    def _other_text(self, name: str) -> tuple[str, int]:
        """The text of another vector, and the start of one of its tokens."""
        other = _as_text(self.pick(self._pieces.values.get(name) or [""]))
        return other, self.pick(self._pieces.places(other, True).cuts)

    def _with_other_lines(self, text: str, place: int, name: str) -> str:
        before, line, after = _around_line(text, place)
        other, start = self._other_text(name)
        _, new, _ = _around_line(other, start)
        ended = line if line.endswith("\n") else f"{line}\n"
        if self.chance() < 0.25:
            return self.pick((text[:place] + other[start:], text + other, line))
        lines = self.pick(("", ended + line, new + line, ended + new, new))
        return before + lines + after if self.chance() < 0.8 else before + after + line


def _around_line(text: str, place: int) -> tuple[str, str, str]:
    start, end = text.rfind("\n", 0, place) + 1, text.find("\n", place) + 1 or len(text)
    return text[:start], text[start:end], text[end:]


def _integers_in(value: Any) -> list[int]:
    if type(value) is int:
        return [value]
    return [number for _, child in children(value) for number in _integers_in(child)]
