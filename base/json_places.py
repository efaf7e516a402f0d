"""Where the values of a JSON text lie in it."""

import contextlib
import itertools
import re
from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, cast

import msgspec
from msgspec import Raw

from .errors import VecrunError
from .jsontext import BRACKETS, STRING, Repeat, loads
from .limits import Limits
from .values import is_array, is_object

_MEMBERS = msgspec.json.Decoder(dict[str, Raw])
_ITEMS = msgspec.json.Decoder(list[Raw])
_NAME = re.compile(rb"%s\s*:\s*" % STRING.encode())
_UNSPLITTABLE = (ValueError, RecursionError, msgspec.MsgspecError)


def _member_starts(data: bytes, position: int, members: Sequence[Raw]) -> Iterator[int]:
    for text in members:
        name = _NAME.search(data, position)
        position = name.end() if name else len(data)
        yield position
        position += len(text)


def _item_starts(data: bytes, position: int, items: Sequence[Raw]) -> Iterator[int]:
    position += 1
    for text in items:
        position = data.find(text, position)
        yield position
        position += len(text)


def _lines_at(data: bytes, starts: Sequence[int]) -> Iterator[int]:
    gaps = map(data.count, itertools.repeat(b"\n"), itertools.chain([0], starts), starts)
    return itertools.islice(itertools.accumulate(gaps, initial=1), 1, None)


class LongList:
    """A list in a JSON object, parsed a part at a time to save memory and to start sooner."""

    def __init__(self, data: bytes, start: int, items: list[Raw]) -> None:
        self._data, self._start, self._items = data, start, items

    @staticmethod
    def split_off(
        data: bytes, name: str, limits: Limits
    ) -> "tuple[dict[str, Any], LongList] | None":
        """The object's other members, and its list. None where the text needs a closer look."""
        try:
            members = _MEMBERS.decode(data)
            starts = dict(zip(members, _member_starts(data, 0, [*members.values()]), strict=True))
            text, start = members[name], starts[name]
            # Where a member is repeated, one of these two steps fails.
            if not data.startswith(text, start):
                return None
            others = loads(b"%s[]%s" % (data[:start], data[start + len(text) :]), limits)
            del others[name]
            return others, LongList(data, start, _ITEMS.decode(text))
        except (*_UNSPLITTABLE, KeyError, VecrunError):
            return None

    def __len__(self) -> int:
        return len(self._items)

    def part(self, start: int, stop: int, limits: Limits) -> list[Any]:
        # The outer brackets stand for the object, so that the nesting is that of the whole text.
        return loads(b"[[%s]]" % b",".join(self._items[start:stop]), limits)[0]

    def texts(self, start: int, stop: int) -> list[bytes]:
        return cast("list[bytes]", self._items[start:stop])

    def line_of(self, index: int) -> int:
        return self._lines[index]

    @cached_property
    def _lines(self) -> Sequence[int]:
        starts = array("q", _item_starts(self._data, self._start, self._items))
        return array("q", _lines_at(self._data, starts))


class LineFinder:
    """Gives the line at which an object or array inside `value` opens.

    Records lie near the top, so it goes down a level at a time, and only as far as it must.
    """

    def __init__(self, data: bytes, value: Any, repeats: list[Repeat]) -> None:
        self._data, self._value, self._repeats = data, value, repeats
        self._lines: dict[int, int] = {}
        self._levels = self._each_level()

    def __call__(self, node: Any) -> int | None:
        if is_object(node) or is_array(node):
            while id(node) not in self._lines and (level := next(self._levels, None)):
                self._lines.update(level)
        return self._lines.get(id(node))

    def _each_level(self) -> Iterator[dict[int, int]]:
        data = self._data
        with contextlib.suppress(*_UNSPLITTABLE):
            level = [(self._value, len(data) - len(data.lstrip()), Raw(data))]
            while level and not self._repeats:
                lines = _lines_at(data, [start for _, start, _ in level])
                yield dict(zip([id(node) for node, _, _ in level], lines, strict=True))
                level = [inner for outer in level for inner in _containers_in(data, *outer)]
            if not level:
                return
        yield all_lines(data, self._value, self._repeats)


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
