"""A file as it was when the run began. Whatever changes it later changes no result."""

import codecs
import os
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from .errors import VecrunError
from .limits import MIB, Limits
from .paths import label_of

_KEPT_IN_MEMORY = 32 * MIB
_ARCHIVES = (b"PK\x03\x04", b"\x1f\x8b")
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


class Snapshot:
    def __init__(self, path: Path, limits: Limits, relative: str = "", file: str = "") -> None:
        self.path = path
        self.label = label_of(path)
        self.relative = relative or path.name  # to the suite's root
        self.file = file or path.name  # for reports, which hold no path of the host
        self._copy: IO[bytes] | None = None
        try:
            with path.open("rb") as stream:
                self.size = os.fstat(stream.fileno()).st_size
                self._head = stream.read(min(self.size + MIB // 16, _KEPT_IN_MEMORY))
                if self.size <= limits.file_bytes:
                    self.size = len(self._head) + self._copy_rest(stream, limits.file_bytes)
        except OSError as error:
            raise VecrunError(f"{self.label}: cannot be read: {error.strerror}") from None
        except ValueError:
            raise VecrunError(f"{self.label}: no file can have this name") from None
        if self.size > limits.file_bytes:
            raise limits.exceeded("file_bytes", "the file's size").at(self.label)

    def _copy_rest(self, stream: IO[bytes], most: int) -> int:
        copied = 0
        while copied <= most and (block := stream.read(MIB if copied else 1)):
            if self._copy is None:
                import tempfile

                self._copy = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as we do
                weakref.finalize(self, self._copy.close)
                self._copy.write(self._head)
            copied += self._copy.write(block)
        return copied

    def blocks(self) -> Iterator[bytes]:
        for start in range(0, len(self._head), MIB // 4):
            yield self._head[start : start + MIB // 4]
        for start in range(len(self._head), self.size, MIB // 4):
            assert self._copy
            self._copy.seek(start)  # two passes over the suite can be under way
            yield self._copy.read(MIB // 4)

    def read(self) -> bytes:
        if self._copy is None:
            return self._head
        self._copy.seek(0)
        return self._copy.read(self.size)

    def encoding(self, stated: str | None = None) -> str:
        start = self._head[:4]
        if start.startswith(_ARCHIVES):
            hint = "unpack it; save a spreadsheet as CSV"
            raise VecrunError(f"{self.label}: is compressed, or a spreadsheet, not text", hint)
        for mark, name in _MARKS:
            if start.startswith(mark):
                return name
        if len(start) == 4 and not stated:
            zeros = [byte == 0 for byte in start]
            if zeros in ([False, True, False, True], [True, False, True, False]):
                return "utf-16-be" if zeros[0] else "utf-16-le"
        return stated or "utf-8"

    def text(self, stated: str | None = None) -> str:
        data, encoding = self.read(), self.encoding(stated)
        try:
            return data.decode(encoding)
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise VecrunError(
                f"{self.label}, line {line}: the byte 0x{data[error.start]:02x} is not "
                f"{encoding.upper().removesuffix('-SIG')} text",
                'save the file as UTF-8; a suite can also state `encoding = "cp1252"`',
            ) from None
        except (LookupError, ValueError):
            raise VecrunError(f'{self.label}: there is no encoding "{encoding}"') from None

    def utf8(self, stated: str | None = None) -> bytes:
        return self.read() if self.encoding(stated) == "utf-8" else self.text(stated).encode()

    def line_blocks(self, limits: Limits, stated: str | None = None) -> Iterator[list[bytes]]:
        """The file's lines in UTF-8, some at a time."""
        plain = self.encoding(stated) == "utf-8"
        newline = b"\r" if b"\n" not in self._head and b"\r" in self._head else b"\n"
        unfinished: list[bytes] = []
        for block in self.blocks() if plain else [self.utf8(stated)]:
            *lines, rest = block.split(newline)
            if lines:
                lines[0] = b"".join([*unfinished, lines[0]])
                unfinished = []
                yield lines
            unfinished.append(rest)
            if sum(map(len, unfinished)) > 2 * limits.vector_bytes + MIB:
                raise limits.exceeded("vector_bytes", "a line's size").at(self.label)
        if last := b"".join(unfinished):
            yield [last]
