"""Finding files: those that globs take from a folder, and those that pair by their names."""

import errno
import fnmatch
import functools
import glob
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ...base.paths import absolute, fill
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
_DOCUMENT = re.compile(
    r"([A-Z\d.]+-|UN)?LICEN[CS]E|README|COPYING|NOTICE|CHANGELOG|Licen[cs]e-[A-Z]"
    r"|(?i:(readme|licen[cs]e|copying|changelog)(\.|$)|readme[-_].*\.md$)"
)
_Steps = tuple[str, ...]
"""What is left of a glob that has matched the path so far."""


def is_plainly_no_vector(entry: Path) -> bool:
    is_a_document = _DOCUMENT.match(entry.name) and (entry.name.isupper() or not entry.is_dir())
    return bool(is_a_document) or _NO_VECTORS.match(entry.name.lower())


class Walk:
    """A search of folders, which keeps what it passes over.

    `lacking` gives what a folder of a source lacks: the steps to each, and if it may be a folder.
    """

    def __init__(
        self, lacking: Callable[[Path], Iterable[tuple[list[str], bool]]] | None = None
    ) -> None:
        self._lacking = lacking
        self.unfetched: list[Path] = []
        """What the globs would take or search, had it been fetched."""
        self.searched: set[Path] = set()
        self.passed_over: list[Path] = []
        """The entries of those folders that were neither taken nor searched."""
        self.matched_folders: set[Path] = set()
        """The folders that a glob matches in the place of a file."""
        self.unreadable: dict[Path, str] = {}

    def take(
        self, start: Path, patterns: Sequence[str], skips: Callable[[Path], bool] = lambda _: False
    ) -> list[Path]:
        """The files that the globs match. Links are followed, and hidden names need their dot.

        `skips` says which folders are not to be searched.
        """
        by_folder: dict[Path, list[_Steps]] = {}
        for pattern in patterns:
            folder, rest = start_of_walk(start, pattern)
            by_folder.setdefault(folder, []).append(_segments(rest))
        walks = (self._search(folder, globs, (), skips) for folder, globs in by_folder.items())
        return sorted({file for files in walks for file in files})

    def _search(
        self,
        folder: Path,
        globs: list[_Steps],
        above: tuple[tuple[int, int], ...],
        skips: Callable[[Path], bool],
    ) -> Iterator[Path]:
        if self._lacking and (not above or folder.is_symlink()):
            self.unfetched += _reached(folder, globs, self._lacking(folder))
        try:
            status = folder.stat()
            if (identity := (status.st_dev, status.st_ino)) in above:
                raise OSError(errno.ELOOP, "it is a link back to a folder that holds it")
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            self.unreadable[folder] = error.strerror or str(error)
            return
        self.searched.add(folder)
        for entry in entries:
            path = folder / entry.name
            reached = dict.fromkeys(rest for steps in globs for rest in _advance(steps, entry.name))
            is_matched, deeper = () in reached, [steps for steps in reached if steps]
            kind, fault = _kind_of(entry)
            if kind == "folder" and deeper and not skips(path):
                yield from self._search(path, deeper, (*above, identity), skips)
            elif is_matched and kind in ("file", "broken"):
                yield path  # If it is a broken link, reading it is an error.
            elif fault and (is_matched or (reached and kind == "broken")):
                self.unreadable[path] = fault
            else:
                self.passed_over.append(path)
                self.matched_folders.update([path] * is_matched)


def start_of_walk(start: Path, pattern: str) -> tuple[Path, str]:
    """No listing holds the steps of a pattern that lead out of its folder, so they come first."""
    outside = re.match(r"(.*/)?\.\.(/|$)|/|(?:[A-Za-z]:)|", pattern)
    assert outside
    return absolute(start / outside[0]), pattern[outside.end() :]


def _reached(
    folder: Path, start: list[_Steps], entries: Iterable[tuple[list[str], bool]]
) -> Iterator[Path]:
    for names, may_be_a_folder in entries:
        globs = start
        for name in names:
            globs = [rest for steps in globs for rest in _advance(steps, name)]
        if any(may_be_a_folder or not steps for steps in globs):
            yield folder.joinpath(*names)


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


def _advance(steps: _Steps, name: str) -> Iterator[_Steps]:
    """What can be left of a glob after one more name of a path."""
    if not steps or (name.startswith(".") and not steps[0].startswith(".")):
        return
    if name.startswith(".vecrun-"):  # Even `.*/**` must not take vecrun's copies of old vectors.
        return
    head, rest = steps[0], steps[1:]
    if head == "**":
        yield steps
        yield from _advance(rest, name) if rest else [()]
    elif _matches(head, name, is_last=not rest):
        yield rest
    elif not rest and name[-3:].lower() == ".gz":  # `*.json` also takes `a.json.gz`.
        yield from [()] if _matches(head, name[:-3], is_last=True) else ()


def matches_whole_name(pattern: str, file: Path) -> bool:
    """Whether a glob's last step takes the file's very name, as `*.json` does not `a.json.gz`."""
    return _matches(pattern.rpartition("/")[2], file.name, is_last=True)


def _matches(segment: str, name: str, is_last: bool) -> bool:
    return _compiled(segment, is_last).match(os.path.normcase(name)) is not None


@functools.lru_cache(1024)
def _compiled(segment: str, is_last: bool) -> re.Pattern[str]:
    stem, dot, suffix = os.path.normcase(segment).rpartition(".")
    if is_last and dot and suffix.isalnum():  # `*.rsp` also takes `X.RSP`.
        suffix = "".join(f"[{letter.lower()}{letter.upper()}]" for letter in suffix)
    return re.compile(fnmatch.translate(stem + dot + suffix))


def nearly_matches(segment: str, name: str) -> bool:
    """Whether a step of a glob would match, were one of its words spelt as in `name`."""
    if not re.search(r"[*?\[]", segment) and not re.search(r"\.", segment + name):
        return is_slip(segment, name)
    return any(
        _matches(segment[: word.start()] + other + segment[word.end() :], name, is_last=True)
        for word in _WORD.finditer(segment)
        for other in _WORD.findall(name)
        if is_slip(word[0], other)
    )


class Pairing(NamedTuple):
    """Files that belong together by their names, such as an input and its expected output."""

    template: str
    """The companion's path from the file's folder. `{stem}` and `{name}` are the file's."""

    def companion_of(self, file: Path) -> Path | None:
        paired = absolute(file.parent / fill(self.template, {"stem": file.stem, "name": file.name}))
        return None if paired == file else paired

    def companions_near(self, folder: Path) -> list[Path]:
        """The existing files that are named as a companion of some file of this folder would be."""
        return Walk().take(folder, [fill(glob.escape(self.template), {"stem": "*", "name": "*"})])
