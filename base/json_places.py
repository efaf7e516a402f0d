"""Where the values of a JSON text lie in it."""

import contextlib
import itertools
import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, cast

import msgspec
from msgspec import Raw, structs

from .errors import VecrunError
from .jsontext import BRACKETS, STRING, Repeat, decode_quickly, loads, may_overflow_the_stack
from .limits import Limits
from .values import is_array, is_object

_MEMBERS = msgspec.json.Decoder(dict[str, Raw])
_ITEMS = msgspec.json.Decoder(list[Raw])
_NAME = re.compile(rb"%s\s*:\s*" % STRING.encode())
_GAP = re.compile(rb"\s*+.\s*+")  # The mark in it is a bracket or a comma.
_BLOCK = 2048
_UNSPLITTABLE = (ValueError, RecursionError, msgspec.MsgspecError)


def _member_starts(data: bytes, position: int, members: Sequence[Raw]) -> Iterator[int]:
    for text in members:
        name = _NAME.search(data, position)
        position = name.end() if name else len(data)
        yield position
        position += len(text)


def _item_starts(data: bytes, position: int, items: Sequence[Raw]) -> Iterator[int]:
    gap_at: Any = _GAP.match
    for size in map(len, items):
        yield (position := gap_at(data, position).end())
        position += size


class _Lines:
    """Gives the line of any position in a text."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        ends = range(_BLOCK, len(data), _BLOCK)
        counts = (data.count(b"\n", end - _BLOCK, end) for end in ends)
        self._at_block = array("q", itertools.accumulate(counts, initial=1))

    def at(self, position: int) -> int:
        block = position // _BLOCK
        return self._at_block[block] + self._data.count(b"\n", block * _BLOCK, position)


class LongList:
    """A list in a JSON text, parsed a part at a time to save memory and to start sooner."""

    def __init__(
        self, data: bytes, start: int, items: list[Raw], limits: Limits, depth: int
    ) -> None:
        """Its items lie `depth` levels down in the text."""
        self._data, self._start, self._items = data, start, items
        self._limits, self._depth = limits, depth
        self._within = structs.replace(limits, nesting=max(limits.nesting - depth, 0))

    @staticmethod
    def split_off(data: bytes, name: str | None, limits: Limits) -> "tuple[Any, LongList] | None":
        """The document with this member's list emptied, and that list. No name is the whole text.

        None where the text needs a closer look.
        """
        if may_overflow_the_stack([data]):
            return None
        try:
            if name is None:
                return [], LongList(data, 0, _ITEMS.decode(data), limits, depth=1)
            members = _MEMBERS.decode(data)
            starts = dict(zip(members, _member_starts(data, 0, [*members.values()]), strict=True))
            text, start = members[name], starts[name]
            # Where a member is repeated, one of these two steps fails.
            if not data.startswith(text, start):
                return None
            others = loads(b"%s[]%s" % (data[:start], data[start + len(text) :]), limits)
            return others, LongList(data, start, _ITEMS.decode(text), limits, depth=2)
        except (*_UNSPLITTABLE, KeyError, VecrunError):
            return None

    def __len__(self) -> int:
        return len(self._items)

    def part(self, start: int, stop: int) -> list[Any]:
        # The outer brackets make the nesting that of the whole text.
        items = b",".join(self._items[start:stop])
        values = loads(b"[" * self._depth + items + b"]" * self._depth, self._limits)
        return values[0] if self._depth > 1 else values

    def part_quickly(
        self,
        start: int,
        stop: int,
        decoder: "msgspec.json.Decoder[Any] | None" = None,
        defaults_in: Callable[[list[Any]], int] = lambda _: 0,
    ) -> list[Any] | None:
        """The same as `part`, or None where `decode_quickly` gives that."""
        texts = cast("list[bytes]", self._items[start:stop])
        return decode_quickly(decoder, texts, self._within, defaults_in)

    def line_of(self, index: int) -> int:
        starts, lines = self._places
        return lines.at(starts[index])

    @cached_property
    def _places(self) -> tuple[Sequence[int], _Lines]:
        return array("q", _item_starts(self._data, self._start, self._items)), _Lines(self._data)


class LineFinder:
    """Gives the line at which an object or array inside `value` opens.

    Records lie near the top, so it goes down a level at a time, and only as far as it must.
    """

    def __init__(self, data: bytes, value: Any, repeats: list[Repeat]) -> None:
        self._data, self._value, self._repeats = data, value, repeats
        self._starts: dict[int, int] = {}
        self._levels, self._is_split = self._each_level(), False

    def __call__(self, node: Any) -> int | None:
        if not (is_object(node) or is_array(node)):
            return None
        while id(node) not in self._starts and (level := next(self._levels, None)):
            self._starts.update({id(inner): start for inner, start, _ in level})
        if id(node) in self._starts:
            return self._lines.at(self._starts[id(node)])
        return self._all_lines.get(id(node))

    @cached_property
    def _lines(self) -> _Lines:
        return _Lines(self._data)

    @cached_property
    def _all_lines(self) -> dict[int, int]:
        return {} if self._is_split else all_lines(self._data, self._value, self._repeats)

    def _each_level(self) -> Iterator[list[tuple[Any, int, Raw]]]:
        data = self._data
        with contextlib.suppress(*_UNSPLITTABLE):
            level = [(self._value, len(data) - len(data.lstrip()), Raw(data))]
            while level and not self._repeats:
                yield level
                level = [inner for outer in level for inner in _containers_in(data, *outer)]
            self._is_split = not level


def _containers_in(data: bytes, node: Any, start: int, text: Raw) -> list[tuple[Any, int, Raw]]:
    if is_object(node):
        values, texts = node.values(), [*_MEMBERS.decode(text).values()]
        starts = _member_starts(data, start, texts)
    else:
        values, texts = node, _ITEMS.decode(text)
        starts = _item_starts(data, start, texts)
    return [
        each for each in zip(values, starts, texts, strict=True) if type(each[0]) in (dict, list)
    ]


def all_lines(data: bytes, value: Any, repeats: list[Repeat]) -> dict[int, int]:
    """The line of every object and array, by its id. This copes with any text, but is slow."""
    shadowed = {id(repeat.owner): [member for _, member in repeat.written] for repeat in repeats}
    found: list[int] = []
    waiting = [value]
    while waiting:
        node = waiting.pop()
        if is_object(node):
            found.append(id(node))
            waiting.extend(reversed(shadowed.get(id(node)) or node.values()))
        elif is_array(node):
            found.append(id(node))
            waiting.extend(reversed(node))
    rows = enumerate(re.sub(STRING.encode(), b"", data).translate(BRACKETS).split(b"\n"), 1)
    return dict(zip(found, (n for n, row in rows for _ in range(row.count(b"["))), strict=False))
