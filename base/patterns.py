"""Patterns that users write: those in which only `*` is special, and regular expressions."""

import bisect
import functools
import itertools
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import Any


def matches(pattern: str, text: str) -> bool:
    if "*" not in pattern:
        return pattern == text
    first, *middle, last = pattern.split("*")
    position, end = len(first), len(text) - len(last)
    if position > end or not (text.startswith(first) and text.endswith(last)):
        return False
    for part in middle:
        position = text.find(part, position, end)
        if position < 0:
            return False
        position += len(part)
    return True


def matches_any(patterns: Iterable[str], text: str) -> bool:
    """This tries each pattern in turn. To test many texts, make a `Patterns`."""
    return any(matches(pattern, text) for pattern in patterns)


class SuiteNames:
    """Names of suites, to tell whether an id or a pattern can belong to any of them."""

    def __init__(self, names: Iterable[str]) -> None:
        self._prefixes = {f"{name}/" for name in names}
        self._sorted = sorted(self._prefixes)

    def hold(self, vector: str) -> bool:
        """Whether the id starts with one of the names and a slash."""
        ends = itertools.accumulate(len(step) + 1 for step in vector.split("/")[:-1])
        return any(vector[:end] in self._prefixes for end in ends)

    def can_match(self, pattern: str) -> bool:
        """Whether the pattern matches some id that one of the suites could have."""
        fixed, star, _ = pattern.partition("*")
        following = bisect.bisect_left(self._sorted, fixed)
        nearest = self._sorted[following : following + 1] if star else []
        return self.hold(fixed) or any(prefix.startswith(fixed) for prefix in nearest)


class _Branch:
    """The patterns that are alike up to one of their stars, filed by the text after that star."""

    def __init__(self) -> None:
        self.branches: dict[str, _Branch] = {}
        """By the text up to the next star."""
        self.endings: dict[str, str] = {}
        """The patterns that have no further star, by the text that they end with."""
        self.branch_sizes: set[int] = set()
        self.ending_sizes: set[int] = set()

    def branch(self, part: str) -> "_Branch":
        if part not in self.branches:
            self.branches[part] = _Branch()
            self.branch_sizes.add(len(part))
        return self.branches[part]

    def branches_in(self, text: str, start: int) -> Iterator[tuple["_Branch", int]]:
        """Each branch whose part is in `text` from `start` on, and where that part first ends."""
        parts: Iterable[str] = self.branches
        if len(self.branches) > len(self.branch_sizes) * (len(text) - start):
            # The text has fewer pieces of these sizes than there are parts, so try the pieces.
            places = range(start, len(text) + 1)
            pieces = {text[at : at + size] for size in self.branch_sizes for at in places}
            parts = pieces & self.branches.keys()
        for part in parts:
            if (at := text.find(part, start)) >= 0:
                yield self.branches[part], at + len(part)


class Patterns:
    """A set of patterns. The time to test a text does not grow with the number of patterns."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._order = {pattern: number for number, pattern in enumerate(dict.fromkeys(patterns))}
        self._root = _Branch()
        for pattern in self._order:
            *parts, ending = pattern.split("*")
            if parts:
                branch = self._root
                for part in parts:
                    branch = branch.branch(part)
                branch.endings[ending] = pattern
                branch.ending_sizes.add(len(ending))

    def __bool__(self) -> bool:
        return bool(self._order)

    def match(self, text: str) -> bool:
        """Whether any of them matches."""
        return next(self._matching(text), None) is not None

    def matching(self, text: str) -> list[str]:
        """Those that match, in the order in which they were given."""
        return sorted(self._matching(text), key=self._order.__getitem__)

    def _matching(self, text: str) -> Iterator[str]:
        if text in self._order and "*" not in text:
            yield text
        length, starts = len(text), self._root.branches
        waiting = [
            (starts[text[:size]], size)
            for size in self._root.branch_sizes
            if size <= length and text[:size] in starts
        ]
        while waiting:
            branch, position = waiting.pop()
            for size in branch.ending_sizes:
                if position + size <= length and (
                    found := branch.endings.get(text[length - size :])
                ):
                    yield found
            if branch.branches:
                waiting += branch.branches_in(text, position)


@functools.lru_cache(256)
def compile_pattern(pattern: str | bytes, flags: int = 0) -> re.Pattern[Any]:
    """Raises ValueError, with the spelling that Python wants where it is a common slip."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(pattern, flags)
    except (re.error, OverflowError, RecursionError) as error:
        text = pattern.decode() if isinstance(pattern, bytes) else pattern
        advice = "; a named group is (?P<name>...)" if re.search(r"\(\?<\w", text) else ""
        raise ValueError(f"'{text}' is not a regular expression: {error}{advice}") from None
