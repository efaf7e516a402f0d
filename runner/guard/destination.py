"""One place that a command is told to write to: a file, a device or an open descriptor."""

import os
import re
import stat
from collections.abc import Iterable
from pathlib import Path

from ...base.errors import VecrunError
from ...base.writing import FileKind, naming_write_errors, real_path
from ..console import write

_STDOUT, _STDERR = 1, 2
_DESCRIPTOR = re.compile(r"(?:/dev|/proc/(?P<process>\d+)(?:/task/\d+)?)/fd/(?P<number>\d{1,9})")
_MOST_LINKS = 40


class Destination:
    """`flag` is the option that names it, and `name` is as it was typed. `-` is standard output."""

    def __init__(self, flag: str, name: str | Path, kind: FileKind) -> None:
        self.flag, self.name, self.kind, self.path = flag, str(name), kind, Path(name)
        found = _descriptor_behind(self.path)
        is_ours = found and found["process"] in (None, str(os.getpid()))
        self.descriptor = (
            _STDOUT if name == "-" else int(found["number"]) if found and is_ours else None
        )
        self.is_stream = bool(found) or name == "-" or _is_device(self.path)
        """A stream is written to as it stands. It is never removed or replaced."""
        self.place = real_path(name) if self.descriptor is None else self.descriptor

    @property
    def is_stdout(self) -> bool:
        return self.descriptor == _STDOUT

    def check(self) -> None:
        """Refuse the place unless it is free or empty, or has earlier output of its kind."""
        with naming_write_errors(self.name):
            if self.descriptor is not None:
                os.fstat(self.descriptor)  # A closed one could later become a pipe to an adapter.
            elif not self.is_stream and (why := self._why_kept()):
                raise self.refusal(why)

    def _why_kept(self) -> str | None:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return None
        if stat.S_ISDIR(status.st_mode):
            return "it is a folder"
        if not status.st_size:
            return None
        if self.kind.is_own(self.path):
            return self.kind.why_kept(self.path)
        if self.kind.is_same_format(self.path):
            return None
        return f"it exists already, and is no earlier {self.kind.noun}"

    def refusal(self, why: str) -> VecrunError:
        return VecrunError(f"{self.name} is not replaced: {why}", self._way_out())

    def _way_out(self) -> str:
        return f"{self.flag} takes the file to write; name another, or remove this one yourself"

    def send(self, chunks: Iterable[bytes]) -> None:
        """Write to a stream."""
        if self.descriptor in (_STDOUT, _STDERR):
            for chunk in chunks:
                escaped = chunk.replace(b"##[", b"##" + self.kind.escaped_bracket)
                write(escaped, to_stderr=self.descriptor == _STDERR)
            return
        # Opening a descriptor's name again would start a second position in the same file.
        with (
            naming_write_errors(self.name),
            self.path.open("ab")
            if self.descriptor is None
            else os.fdopen(os.dup(self.descriptor), "wb") as stream,
        ):
            stream.writelines(chunks)


def _descriptor_behind(path: Path) -> re.Match[str] | None:
    """Links are followed one by one, as the last of them leads on to the descriptor's own file."""
    for _ in range(_MOST_LINKS):
        path = real_path(path.parent) / path.name
        if (found := _DESCRIPTOR.fullmatch(str(path))) or not os.path.islink(path):  # noqa: PTH114
            return found
        path = path.parent / path.readlink()
    return None


def _is_device(path: Path) -> bool:
    """Named pipes count too. Unlike `Path`'s methods, these raise nothing without permission."""
    return os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))  # noqa: PTH110, PTH112, PTH113
