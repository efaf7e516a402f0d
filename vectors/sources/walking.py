"""Walking a folder for the files that globs take, and for those that they only just miss."""

import errno
import fnmatch
import functools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from ...base.paths import absolute
from ...base.patterns import Patterns
from ...base.slips import is_slip

_WORD = re.compile(r"[^\W_]+")
_NO_VECTORS = Patterns(
    [
        *(".git*", ".hg*", ".svn", ".ds_store", "._*", ".vecrun-*", ".venv*", ".*_cache", ".keep"),
        *(".editorconfig", ".*ignore", ".*.swp", "__pycache__", "__macosx", "node_modules"),
        *("package.json", "thumbs.db"),
    ]
)
# LICENSE-MIT and license.txt are such documents, but license-expressions.txt may hold vectors.
_DOCUMENT = re.compile(r"({0})|(?i:{0})(\.|$)".format("README|LICEN[CS]E|COPYING|NOTICE|CHANGELOG"))
_MOST_SUSPECT_ENTRIES = (
    20_000  # A hidden folder can be huge, and one file in it is evidence enough.
)


def is_plainly_no_vector(name: str) -> bool:
    return _NO_VECTORS.match(name.lower()) or bool(_DOCUMENT.match(name))


class Miss(NamedTuple):
    """Why a glob does not take the files at or below `entry`, although it nearly does."""

    kind: Literal["hidden", "slip", "folder"]
    entry: Path
    pattern: str


class _State(NamedTuple):
    """How far one glob has matched the path so far."""

    pattern: str
    segments: tuple[str, ...]
    miss: Miss | None = None


class Walk:
    """`suffixes` are those of the files that would be vectors, were their folder searched.

    `lacking` gives what a folder of a source lacks: the steps to each, and if it may be a folder.
    """

    def __init__(
        self,
        suffixes: Sequence[str],
        lacking: Callable[[Path], Iterable[tuple[list[str], bool]]] | None = None,
    ) -> None:
        self._lacking = lacking
        self.unfetched: list[Path] = []
        """What the globs would take or search, had it been fetched."""
        self._within_folder = [_segments(f"**/*{suffix}") for suffix in suffixes]
        self._suspect_entries = 0
        self.missed: dict[Path, Miss] = {}
        self.passed_over: list[Path] = []
        self.unreadable: dict[Path, str] = {}
        self.listings: dict[Path, list[str]] = {}
        """The names in each folder that was searched."""

    def take(self, start: Path, patterns: Sequence[str]) -> list[Path]:
        """The files that the globs match. Links are followed, and hidden names need their dot."""
        by_folder: dict[Path, list[_State]] = {}
        for pattern in patterns:
            folder, rest = start_of_walk(start, pattern)
            by_folder.setdefault(folder, []).append(_State(pattern, _segments(rest)))
        walks = (self._search(folder, states, ()) for folder, states in by_folder.items())
        return sorted({file for files in walks for file in files})

    def _search(
        self, folder: Path, states: list[_State], above: tuple[tuple[int, int], ...]
    ) -> Iterator[Path]:
        is_searched = any(state.miss is None for state in states)
        if self._lacking and (not above or folder.is_symlink()):
            self.unfetched += _reached(folder, states, self._lacking(folder))
        try:
            status = folder.stat()
            if (identity := (status.st_dev, status.st_ino)) in above:
                raise OSError(errno.ELOOP, "it is a link back to a folder that holds it")
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            if any(state.miss is None or state.miss.kind != "hidden" for state in states):
                self.unreadable[folder] = error.strerror or str(error)
            return
        if is_searched:
            self.listings[folder] = [entry.name for entry in entries]
        else:
            self._suspect_entries += len(entries)
        for entry in entries:
            path = folder / entry.name
            reached = list(dict.fromkeys(new for s in states for new in _advance(s, path)))
            clean = [state for state in reached if state.miss is None]
            is_matched = any(not state.segments for state in clean)
            kind, fault = _kind_of(entry)
            if kind == "folder":
                deeper = self._states_within(path, reached)
                yield from self._search(path, deeper, (*above, identity)) if deeper else ()
                if is_searched and not any(state.segments for state in clean):
                    self.passed_over.append(path)
            elif is_matched and kind != "special":
                yield path  # If it is a broken link, reading it is an error.
            elif fault and (is_matched or (clean and kind == "broken")):
                self.unreadable[path] = fault
            else:
                if miss := next((s.miss for s in reached if s.miss and not s.segments), None):
                    self.missed.setdefault(path, miss)
                self.passed_over += [path] * is_searched

    def _states_within(self, folder: Path, reached: list[_State]) -> list[_State]:
        deeper = [state for state in reached if state.segments]
        for state in (state for state in reached if not state.segments and state.miss is None):
            miss = Miss("folder", folder, state.pattern)
            deeper += (_State(state.pattern, segments, miss) for segments in self._within_folder)
        if is_plainly_no_vector(folder.name) or self._suspect_entries > _MOST_SUSPECT_ENTRIES:
            return [state for state in deeper if state.miss is None]
        return deeper


def start_of_walk(start: Path, pattern: str) -> tuple[Path, str]:
    """No listing holds the steps of a pattern that lead out of its folder, so they come first."""
    outside = re.match(r"(.*/)?\.\.(/|$)|/|(?:[A-Za-z]:)|", pattern)
    assert outside
    return absolute(start / outside[0]), pattern[outside.end() :]


def _reached(
    folder: Path, start: list[_State], entries: Iterable[tuple[list[str], bool]]
) -> Iterator[Path]:
    for steps, may_be_a_folder in entries:
        states = [state for state in start if state.miss is None]
        for step in steps:
            states = [
                new for state in states for new in _advance(state, Path(step)) if not new.miss
            ]
        if any(may_be_a_folder or not state.segments for state in states):
            yield folder.joinpath(*steps)


def _kind_of(entry: "os.DirEntry[str]") -> tuple[str, str | None]:
    """What an entry is, with links followed, and why it cannot be read as a file."""
    try:
        if entry.is_file() or entry.is_dir():
            return "file" if entry.is_file() else "folder", None
        entry.stat()
    except OSError as error:
        return "broken", f"it is a broken link ({error.strerror})"
    return "special", "it is neither a file nor a folder"


def _segments(pattern: str) -> tuple[str, ...]:
    return tuple(segment for segment in pattern.split("/") if segment not in ("", "."))


def _advance(state: _State, path: Path) -> Iterator[_State]:
    """The states that a glob is in after one more step of a path."""
    if not state.segments:
        return
    pattern, (head, *rest), miss = state
    name = path.name
    if name.startswith(".vecrun-"):  # Even `.*/**` must not take vecrun's copies of old vectors.
        return
    if name.startswith(".") and not head.startswith("."):
        if is_plainly_no_vector(name):
            return
        miss = miss or Miss("hidden", path, pattern)
    if head == "**":
        yield _State(pattern, state.segments, miss)
        yield from (
            _advance(state._replace(segments=tuple(rest)), path)
            if rest
            else [_State(pattern, (), miss)]
        )
    elif _matches(head, name, is_last=not rest):
        yield _State(pattern, tuple(rest), miss)
    elif miss is None and _matches_but_for_a_slip(head, name, is_last=not rest):
        yield _State(pattern, tuple(rest), Miss("slip", path, pattern))


def _matches(segment: str, name: str, is_last: bool) -> bool:
    return _compiled(segment, is_last).match(os.path.normcase(name)) is not None


@functools.lru_cache(1024)
def _compiled(segment: str, is_last: bool) -> re.Pattern[str]:
    stem, dot, suffix = os.path.normcase(segment).rpartition(".")
    if is_last and dot and suffix.isalnum():  # `*.rsp` also takes `X.RSP`.
        suffix = "".join(f"[{letter.lower()}{letter.upper()}]" for letter in suffix)
    return re.compile(fnmatch.translate(stem + dot + suffix))


def _matches_but_for_a_slip(segment: str, name: str, is_last: bool) -> bool:
    """Whether it would match with one of its words, or the whole of it, spelt as in `name`."""
    if not re.search(r"[*?\[]", segment) and not re.search(r"\.", segment + name):
        return is_slip(segment, name)
    return any(
        _matches(segment[: word.start()] + other + segment[word.end() :], name, is_last)
        for word in _WORD.finditer(segment)
        for other in _WORD.findall(name)
        if is_slip(word[0], other)
    )
