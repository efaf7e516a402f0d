"""A file as it was when the run began. Whatever changes it later changes no result."""

import codecs
import io
import os
import re
import weakref
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import IO

from .errors import VecrunError
from .limits import MIB, Limits
from .paths import label_of, without_gz

_KEPT_IN_MEMORY = 32 * MIB
_ARCHIVES = (b"PK\x03\x04", b"\x1f\x8b")
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_AS_BYTES = 'with format = "files", input = "case.bytes" sends a file as it is'


class _Held:
    """What a stream held, up to a little past `most` bytes. A long one goes to a temporary file."""

    def __init__(self, read: Callable[[int], bytes], most: int, likely: int) -> None:
        self.head = read(min(likely + MIB // 16, most + 1, _KEPT_IN_MEMORY))
        self.size = len(self.head)
        self._copy: IO[bytes] | None = None
        while self.size <= most and (block := read(MIB if self._copy else 1)):
            if self._copy is None:
                import tempfile

                self._copy = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as we do
                weakref.finalize(self, self._copy.close)
                self._copy.write(self.head)
            self.size += self._copy.write(block)

    def blocks(self) -> Iterator[bytes]:
        for start in range(0, len(self.head), MIB // 4):
            yield self.head[start : start + MIB // 4]
        for start in range(len(self.head), self.size, MIB // 4):
            assert self._copy
            self._copy.seek(start)  # two passes over the suite can be under way
            yield self._copy.read(MIB // 4)

    def stream(self) -> IO[bytes]:
        if self._copy is None:
            return io.BytesIO(self.head)
        self._copy.seek(0)
        return self._copy


class Snapshot:
    """`read` and `blocks` give the file as it is stored. The other methods give its content."""

    def __init__(self, path: Path, limits: Limits, relative: str = "", file: str = "") -> None:
        self.path = path
        self.read_as = path
        """The path whose name says what the content is."""
        self.label = label_of(path)
        self.relative = relative or path.name  # to the suite's root
        self.file = file or path.name  # for reports, which hold no path of the host
        self._limits = limits
        try:
            with path.open("rb") as stream:
                self.size = os.fstat(stream.fileno()).st_size
                if self.size <= limits.file_bytes:
                    self._stored = _Held(stream.read, limits.file_bytes, self.size)
                    self.size = self._stored.size
        except OSError as error:
            raise VecrunError(f"{self.label}: cannot be read: {error.strerror}") from None
        except ValueError:
            raise VecrunError(f"{self.label}: no file can have this name") from None
        if self.size > limits.file_bytes:
            raise limits.exceeded("file_bytes", "the file's size").at(self.label)

    @property
    def ending(self) -> str:
        """The extension, such as `.json` or `.json.gz`."""
        return self.path.name.removeprefix(self.read_as.stem)

    def blocks(self) -> Iterator[bytes]:
        return self._stored.blocks()

    def read(self) -> bytes:
        return self._stored.stream().read()

    @cached_property
    def _content(self) -> _Held:
        return self._stored

    def content(self) -> bytes:
        return self._content.stream().read()

    def stored_form(self, content: bytes) -> bytes:
        """The bytes that this file would have with another content."""
        return content

    def mark(self) -> tuple[bytes, str] | None:
        """The byte order mark, with a codec that neither adds nor drops one."""
        return next(
            (pair for pair in _MARKS.items() if self._content.head.startswith(pair[0])), None
        )

    def encoding(self, stated: str | None = None) -> str:
        start = self._content.head[:4]
        if start.startswith(_ARCHIVES):
            hint = f"unpack it, or name a gzip file *.gz; save a spreadsheet as CSV; {_AS_BYTES}"
            raise VecrunError(f"{self.label}: is compressed, or a spreadsheet, not text", hint)
        if marked := self.mark():
            return "utf-8-sig" if marked[1] == "utf-8" else marked[1][:-3]
        if len(start) == 4 and not stated:
            zeros = [byte == 0 for byte in start]
            if zeros in ([False, True, False, True], [True, False, True, False]):
                return "utf-16-be" if zeros[0] else "utf-16-le"
        return stated or "utf-8"

    def text(self, stated: str | None = None) -> str:
        data, encoding = self.content(), self.encoding(stated)
        try:
            return data.decode(encoding)
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            hint = self.hint_if_binary() or (
                'save the file as UTF-8; a suite can also state `encoding = "cp1252"`; '
                f"if it is no text: {_AS_BYTES}"
            )
            raise VecrunError(
                f"{self.label}, line {line}: the byte 0x{data[error.start]:02x} is not "
                f"{encoding.upper().removesuffix('-SIG')} text",
                hint,
            ) from None
        except (LookupError, ValueError):
            raise VecrunError(f'{self.label}: there is no encoding "{encoding}"') from None

    def hint_if_binary(self) -> str | None:
        looks_binary = not self.mark() and _CONTROL.search(self._content.head)
        return f"the file looks binary: {_AS_BYTES}" if looks_binary else None

    def utf8(self, stated: str | None = None) -> bytes:
        return self.content() if self.encoding(stated) == "utf-8" else self.text(stated).encode()

    def line_blocks(self, limits: Limits, stated: str | None = None) -> Iterator[list[bytes]]:
        """The file's lines in UTF-8, some at a time."""
        plain = self.encoding(stated) == "utf-8"
        head = self._content.head
        newline = b"\r" if b"\n" not in head and b"\r" in head else b"\n"
        unfinished: list[bytes] = []
        for block in self._content.blocks() if plain else [self.utf8(stated)]:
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


class Gzipped(Snapshot):
    """A suite's file whose name ends in `.gz`. Its content is what it decompresses to."""

    def stand_for_content(self) -> None:
        """Take on the name and the size of the file that was compressed."""
        self.read_as, self.size = without_gz(self.path), self._content.size

    @cached_property
    def _content(self) -> _Held:
        import gzip
        import zlib

        most = self._limits.file_bytes
        try:
            if not self._stored.size:  # The library takes an empty file for an empty content.
                raise EOFError("it is empty")
            with gzip.GzipFile(fileobj=self._stored.stream(), mode="rb") as stream:
                # Deflate shrinks nothing by more than this factor.
                content = _Held(stream.read, most, 1032 * self._stored.size)
        except (OSError, EOFError, zlib.error) as error:
            hint = "fetch or compress it again; if it is not compressed, take .gz off its name"
            raise VecrunError(f"{self.label}: cannot be decompressed: {error}", hint) from None
        if content.size > most:
            raise self._limits.exceeded("file_bytes", "the decompressed size").at(self.label)
        return content

    def stored_form(self, content: bytes) -> bytes:
        import gzip

        return gzip.compress(content, mtime=0)
