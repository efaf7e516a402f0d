"""Writing a source's members into a folder, which none of them may leave."""

import errno
import os
import posixpath
import re
from collections.abc import Iterable
from pathlib import Path

from ....base.errors import VecrunError, suggest
from ....base.limits import Limits
from ....base.writing import real_path
from .contents import MAKES_LINKS, lies_in

_SIZE_OF_A_NAME = 512  # With this, the limit on bytes also bounds the number of empty files.
_BAD_NAME = (errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.EINVAL)


def name_within(written: str) -> str:
    """A member's name in its one spelling."""
    steps = re.split(r"[/\\]", written)
    if ".." in steps or re.match(r"[/\\]|[A-Za-z]:[/\\]", written) or "\0" in written:
        raise VecrunError(f'the member "{written}" leaves the source\'s folder')
    return posixpath.normpath(written)


class Unpacker:
    """Links are made last, so that nothing is ever written through one."""

    def __init__(self, top: Path, kept: list[str], limits: Limits) -> None:
        self._top, self._kept, self.limits = top, kept, limits
        self._links: dict[str, str] = {}
        self._names: list[str] = []
        self._size = 0
        top.mkdir(parents=True)

    def wants(self, name: str, size: int = 0) -> bool:
        """Call this for each member, before its bytes are read."""
        self._names.append(name)
        is_kept = lies_in(name, self._kept)
        self.count(_SIZE_OF_A_NAME + size * is_kept)
        return is_kept

    def count(self, size: int) -> None:
        self._size += size
        if self._size > self.limits.file_bytes:
            raise self.limits.exceeded("file_bytes", "the size of what it unpacks to")

    def add_file(self, name: str, blocks: Iterable[bytes]) -> None:
        try:
            with self._place(name).open("xb") as file:
                file.writelines(blocks)
        except OSError as error:
            raise _blamed_on_name(error, name) from None

    def add_link(self, name: str, target: str) -> None:
        reached = posixpath.normpath(posixpath.join(posixpath.dirname(name), target))
        if not target or "\0" in target or reached.split("/")[0] in ("", ".."):
            raise _leaves(name, target)
        self.add_file(name, [])  # This keeps the name for the link.
        self._links[name] = target

    def _place(self, name: str) -> Path:
        path = self._top / name_within(name)
        if not path.is_relative_to(self._top):  # On Windows, `C:name` starts at another drive.
            raise VecrunError(f'the member "{name}" leaves the source\'s folder')
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def finish(self) -> None:
        for path in self._kept:
            if not any(lies_in(name, [path]) for name in self._names):
                raise self.lacks(path, self._names)
        for name, target in self._links.items():
            (self._top / name).unlink()
            if MAKES_LINKS:
                (self._top / name).symlink_to(target)
        top = real_path(self._top)
        for name, target in self._links.items():  # Links that each stay inside can leave together.
            if not real_path(self._top / name).is_relative_to(top):
                raise _leaves(name, target)

    @staticmethod
    def lacks(path: str, names: Iterable[str]) -> VecrunError:
        if not path:
            return VecrunError("it holds no file")
        depth = path.count("/") + 1
        near = sorted({"/".join(name.split("/")[:depth]) for name in names})
        hint = "it takes no globs" if re.search(r"[*?]", path) else suggest(path, near)
        return VecrunError(f'`only` names "{path}", which the source does not have', hint)


def _leaves(name: str, target: str) -> VecrunError:
    hint = "if the suite does not need it, leave it out with the source's `only`"
    return VecrunError(f'the link "{name}" leaves the source\'s folder, for "{target}"', hint)


def _blamed_on_name(error: OSError, name: str) -> OSError | VecrunError:
    """The error itself, unless the member's name is its cause."""
    if error.errno not in (*_BAD_NAME, errno.EILSEQ):
        return error
    why = "another member has its name" if error.errno == errno.EEXIST else os.strerror(error.errno)
    return VecrunError(f'the member "{name}" cannot be unpacked: {why}')
