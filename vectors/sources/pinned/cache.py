"""The cache of sources. An entry is checked at each use, and fetched if it is absent or damaged."""

import contextlib
import errno
import os
import shutil
import sys
import threading
from collections.abc import Generator, Iterator
from pathlib import Path

from ....base.errors import VecrunError
from ....base.limits import MIB, Limits
from ....base.paths import label_of
from ....base.text import for_log, one_line
from ....base.writing import locked
from .contents import MAKES_LINKS, Contents, Member, contents_of, lies_in
from .source import Source, refuse_if_offline
from .unpacking import Unpacker

_PROOF = "proof"
_SECONDS_BEFORE_PROGRESS, _SECONDS_BETWEEN_LINES, _SECONDS_BETWEEN_REDRAWS = 1, 5, 0.25


class Cached:
    """A source whose files have been found whole in the cache."""

    def __init__(self, source: Source, contents: Contents, kept: list[Member]) -> None:
        self.source, self.top, self._contents = source, source.top, contents
        self._kept = source.kept
        self._real_top = os.path.realpath(self.top)
        self._unmade = [member for member in kept if not _is_made(member)]
        self._has_links = any(member.kind == "link" for member in kept)
        self.size = len(kept)
        """The number of its files and links."""

    def _name_of(self, path: Path) -> str | None:
        """A path from the top, with links followed. None is a path outside the source."""
        real, top = (
            (os.path.realpath(path), self._real_top) if self._has_links else (path, self.top)
        )
        inside = f"{real}{os.sep}".removeprefix(f"{top}{os.sep}")
        return None if inside == f"{real}{os.sep}" else inside[:-1].replace(os.sep, "/")

    def lone_download(self, folder: Path) -> Path | None:
        """The downloaded file, if it was no archive and `folder` is the top of the source."""
        file = folder / self.source.file_name
        return file if folder == self.top and self.size == 1 and file.is_file() else None

    def reach(self, path: Path, may_be_a_part: bool = False) -> None:
        """Raise unless the cache can tell what is at `path`, or that nothing is.

        `may_be_a_part` allows a folder of which only a part was fetched.
        """
        if (name := self._name_of(path)) is None:
            written = Path(os.path.relpath(path, self.top)).as_posix()
            raise VecrunError(f'"{written}" leaves the source {self.source.label}')
        is_a_part = may_be_a_part and any(lies_in(kept, [name]) for kept in self._kept)
        if not (lies_in(name, self._kept) or is_a_part):
            hint = "add it to the source's `only`, or leave it out with `exclude`"
            raise VecrunError(f'"{name}" was not fetched: it is outside `only`', hint)
        for member in (member for member in self._unmade if lies_in(name, [member.name])):
            hint = (
                "make what it leads to the suite's source or path, or leave it out with `exclude`"
            )
            raise VecrunError(f'"{member.name}" was not fetched: it is a {member.kind}', hint)

    def unfetched_below(self, folder: Path) -> Iterator[tuple[list[str], bool]]:
        """The steps to all that a folder lacks, and whether each may itself be a folder."""
        if (start := self._name_of(folder)) is None:
            return
        members = self._unmade if lies_in(start, self._kept) else self._contents.members([start])
        for member in members:
            is_there = _is_made(member) and lies_in(member.name, self._kept)
            if not is_there and lies_in(member.name, [start]) and member.name != start:
                yield member.name[len(start) :].strip("/").split("/"), member.kind != "file"


def _is_made(member: Member) -> bool:
    return member.kind == "file" or (member.kind == "link" and MAKES_LINKS)


def open_source(source: Source, project: Path, limits: Limits) -> Cached:
    """The source in the cache. An address that is a relative path starts at `project`."""
    if cached := _checked(source):
        return cached
    is_damaged = os.path.lexists(source.entry)
    refuse_if_offline(source, "its copy in the cache is damaged" if is_damaged else "")
    if not (cached := _fill(source, project, limits)):
        message = f"{label_of(source.entry)}: does not hold the names and bytes that were written"
        raise VecrunError(message, "set VECRUN_CACHE to a folder on another file system")
    return cached


def _checked(source: Source) -> Cached | None:
    """None unless the entry holds exactly the files that the revision stands for."""
    try:
        contents = contents_of(source, (source.entry / _PROOF).read_bytes())
        kept = list(contents.members(source.kept))
        wanted = {member for member in kept if _is_made(member)}
        if set(_members_on_disk(str(source.top), "", contents)) != wanted:
            return None
    except (OSError, ValueError, LookupError):
        return None
    return Cached(source, contents, kept)


def _members_on_disk(folder: str, prefix: str, contents: Contents) -> Iterator[Member]:
    with os.scandir(folder) as listing:
        entries = list(listing)
    for entry in entries:
        name = prefix + entry.name
        if entry.is_symlink():
            text = os.fsencode(os.readlink(entry.path))  # noqa: PTH115 - a Path would tidy the text
            yield Member(name, "link", contents.digest(len(text), [text]))
        elif entry.is_dir():
            yield from _members_on_disk(entry.path, f"{name}/", contents)
        elif entry.is_file():
            yield Member(name, "file", _digest_of_file(entry.path, contents))
        else:
            raise ValueError("no source holds a pipe or a device")


def _digest_of_file(path: str, contents: Contents) -> str:
    with open(path, "rb", buffering=0) as file:  # noqa: PTH123 - a Path would double the time
        size = os.fstat(file.fileno()).st_size
        return contents.digest(size, iter(lambda: file.read(min(size + 1, MIB)), b""))


def _fill(source: Source, project: Path, limits: Limits) -> Cached | None:
    """Fetch beside the entry's place and under a lock, and then move it there whole."""
    import tempfile

    entry = source.entry
    with _naming_the_cache(entry.parent):
        entry.parent.mkdir(parents=True, exist_ok=True)
        with locked(entry, lambda: _tell(f"waiting for another process to fetch {source.label}")):
            if found := _checked(source):  # Another process has filled it meanwhile.
                return found
            again = " again, as its copy in the cache is damaged" * entry.exists()
            _tell(f"fetching {source.label} at {source.revision[:12]}{again}")
            prefix = f".{entry.name}-"
            for leftover in entry.parent.glob(f"{prefix}*"):  # A killed process leaves its folder.
                shutil.rmtree(leftover, ignore_errors=True)
            with tempfile.TemporaryDirectory("", prefix, entry.parent, True) as scratch:
                _fetch(source, project, limits, Path(scratch))
                with contextlib.suppress(FileNotFoundError):
                    entry.rename(Path(scratch, "damaged"))
                Path(scratch, "entry").rename(entry)
            return _checked(source)


def _fetch(source: Source, project: Path, limits: Limits, scratch: Path) -> None:
    if source.git:
        from .git_commit import fetch_commit as fetch
    else:
        from .download import fetch_download as fetch

    unpacker = Unpacker(scratch / "entry" / source.top.name, source.kept, limits)
    try:
        with _showing_progress(scratch):
            proof = fetch(source, project, scratch, unpacker)
        unpacker.finish()
    except VecrunError as error:
        raise error.at(source.label) from None
    (scratch / "entry" / _PROOF).write_bytes(proof)


@contextlib.contextmanager
def _naming_the_cache(folder: Path) -> Generator[None]:
    try:
        yield
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        hint = "free some room, or " * is_full + "set VECRUN_CACHE to another folder"
        message = f"the cache {label_of(folder)} cannot be written: {error.strerror or error}"
        raise VecrunError(message, hint) from None


@contextlib.contextmanager
def _showing_progress(folder: Path) -> Generator[None]:
    """It measures the folder that is being filled, so it serves git and HTTP alike."""
    over, on_terminal = threading.Event(), sys.stderr and sys.stderr.isatty()

    def watch() -> None:
        pause, text = _SECONDS_BEFORE_PROGRESS, ""
        while not over.wait(pause):
            with contextlib.suppress(OSError):  # git renames its files as it goes.
                size = sum(entry.lstat().st_size for entry in folder.rglob("*"))
                text = f"  {size / MIB:.1f} MiB so far"
                _tell(text, "\r" if on_terminal else "\n")
            pause = _SECONDS_BETWEEN_REDRAWS if on_terminal else _SECONDS_BETWEEN_LINES
        if on_terminal and text:
            _tell(" " * len(text), "\r")

    thread = threading.Thread(target=watch, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join(2)


def _tell(text: str, end: str = "\n") -> None:
    with contextlib.suppress(OSError, ValueError):  # A closed pipe must not cost the download.
        if sys.stderr:
            print(for_log(one_line(text)), end=end, file=sys.stderr, flush=True)
