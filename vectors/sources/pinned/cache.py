"""The cache of sources. An entry is checked at each use, and fetched if it is absent or damaged."""

import os
from collections.abc import Iterator
from pathlib import Path

from ....base.errors import VecrunError
from ....base.limits import MIB, Limits
from ....base.paths import label_of
from .contents import Contents, Member, contents_of, lies_in
from .source import Source

PROOF = "proof"
MAKES_LINKS = os.name != "nt"  # Windows lets only some users make links.


class Cached:
    """A source whose files have been found whole in the cache."""

    def __init__(self, source: Source, contents: Contents, kept: list[Member]) -> None:
        self.source, self.top, self._contents = source, source.top, contents
        self._kept = source.kept
        self._real_top = os.path.realpath(self.top)
        self._unmade = [member for member in kept if not is_made(member)]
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
            is_there = is_made(member) and lies_in(member.name, self._kept)
            if not is_there and lies_in(member.name, [start]) and member.name != start:
                yield member.name[len(start) :].strip("/").split("/"), member.kind != "file"


def is_made(member: Member) -> bool:
    return member.kind == "file" or (member.kind == "link" and MAKES_LINKS)


def open_source(source: Source, project: Path, limits: Limits) -> Cached:
    """The source in the cache. An address that is a relative path starts at `project`."""
    if cached := _checked(source):
        return cached
    is_damaged = os.path.lexists(source.entry)
    refuse_if_offline(source, "its copy in the cache is damaged" if is_damaged else "")
    from .filling import fill_entry

    cached = fill_entry(source, project, limits, lambda: _checked(source))
    if not cached:
        message = f"{label_of(source.entry)}: does not hold the names and bytes that were written"
        raise VecrunError(message, "set VECRUN_CACHE to a folder on another file system")
    return cached


def refuse_if_offline(source: Source, why: str = "") -> None:
    if os.environ.get("VECRUN_OFFLINE", "").lower() not in ("", "0", "false", "no"):
        why = why or f"it is not in the cache ({label_of(source.entry.parent.parent)})"
        message = f"{source.label}: {why}, and VECRUN_OFFLINE forbids fetching"
        raise VecrunError(message, "run `vecrun fetch` without VECRUN_OFFLINE first")


def _checked(source: Source) -> Cached | None:
    """None unless the entry holds exactly the files that the pin stands for."""
    try:
        contents = contents_of(source, (source.entry / PROOF).read_bytes())
        kept = list(contents.members(source.kept))
        wanted = {member for member in kept if is_made(member)}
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
