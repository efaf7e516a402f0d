"""Reading a bundle, from a folder or a zip, and checking it against its manifest."""

import contextlib
import io
import os
import shutil
import stat
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Generator, Iterator
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple, Self, TypeVar

import msgspec

from ...base import jsontext
from ...base.errors import VecrunError, listing
from ...base.limits import MIB
from ...base.shapes import convert
from ...base.values import is_object, read_fraction
from ...reporter.results import WIDEST
from .manifest import (
    MANIFEST,
    SCHEMA,
    Contradiction,
    Manifest,
    blocks,
    entry_of,
    is_canonical,
    refuse_files,
)

T = TypeVar("T")
_LARGEST_MANIFEST = 256 * MIB
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError)


class _Found(NamedTuple):
    path: str
    mode: int
    size: int


class Bundle:
    def __init__(self, found: list[_Found]) -> None:
        self._found = found
        self.sizes = {path: size for path, mode, size in found if stat.S_ISREG(mode)}
        """The size of each plain file. Nothing else in a bundle can be opened."""
        self.opened: set[str] = set()
        """The files that the analysis has read, not counting the check of their digests."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def _open(self, path: str) -> IO[bytes]:
        raise NotImplementedError

    def open(self, path: str) -> IO[bytes]:
        if path not in self.sizes:
            raise Contradiction(f"{path} is missing")
        self.opened.add(path)
        return self._open(path)

    def read(self, path: str) -> bytes:
        with self.open(path) as stream:
            return stream.read()

    def document(self, path: str, shape: type[T]) -> T:
        return _parse(self.read(path), shape, path)

    def records(self, path: str, shape: type[T]) -> Iterator[list[T]]:
        """A JSON Lines file, some records at a time."""
        decoder = msgspec.json.Decoder(shape, float_hook=read_fraction)
        number = 1
        with self.open(path) as stream:
            while lines := stream.readlines(MIB // 4):
                yield jsontext.decode_quickly(decoder, lines, WIDEST) or [
                    _parse(line, shape, f"{path}, line {n}") for n, line in enumerate(lines, number)
                ]
                number += len(lines)

    def verify(self) -> Manifest:
        """The manifest, once the inventory is exact and every size and digest agrees."""
        manifest = self._manifest()
        self._check_inventory([entry.path for entry in manifest.files])
        altered: list[str] = []
        for entry in manifest.files:
            if self.sizes[entry.path] != entry.size:
                altered.append(f"{entry.path} (size {self.sizes[entry.path]}, not {entry.size})")
                continue
            try:
                with self._open(entry.path) as stream:
                    if entry_of(entry.path, blocks(stream)) != entry:
                        altered.append(f"{entry.path} (another SHA-256)")
            except _DAMAGED:
                altered.append(f"{entry.path} (damaged in the zip)")
        if altered:
            raise Contradiction(f"altered since it was sealed: {listing(altered)}")
        return manifest

    def _manifest(self) -> Manifest:
        if MANIFEST not in self.sizes:
            if any(found.path == MANIFEST and stat.S_ISLNK(found.mode) for found in self._found):
                raise Contradiction(f"a link, not a plain file: {MANIFEST}")
            raise VecrunError(f"has no {MANIFEST}", "`vecrun run --out DIR` makes a bundle")
        if self.sizes[MANIFEST] > _LARGEST_MANIFEST:
            raise VecrunError(f"{MANIFEST} is too large to be a manifest")
        try:
            document = _parse(self.read(MANIFEST), object, MANIFEST)
        except _DAMAGED as error:
            raise VecrunError(f"{MANIFEST} is damaged: {error}") from None
        if not is_object(document) or "schema" not in document:
            raise VecrunError(f"{MANIFEST} is not the manifest of a bundle")
        if document["schema"] != SCHEMA:
            raise VecrunError(
                f"{MANIFEST}: the format is {jsontext.show(document['schema'])}, not {SCHEMA}",
                "a later vecrun may have made it",
            )
        return convert(document, Manifest, MANIFEST, "member")

    def _check_inventory(self, listed: list[str]) -> None:
        expected = Counter([*listed, MANIFEST])
        folders = {str(folder) for path in listed for folder in PurePosixPath(path).parents}
        present = Counter(found.path for found in self._found if not stat.S_ISDIR(found.mode))
        stray = {f"{p}/" for p, mode, _ in self._found if stat.S_ISDIR(mode) and p not in folders}
        faults = {
            "outside the bundle, or not spelled canonically": {
                path for path in expected if not is_canonical(path)
            },
            "repeated": {path for path, times in (expected | present).items() if times > 1},
            "a link, or otherwise not a plain file": present.keys() - self.sizes.keys(),
            "missing": expected.keys() - present.keys(),
            "extra, not in the manifest": (present.keys() - expected.keys()) or stray,
        }
        refuse_files(faults)


def _parse(data: bytes, shape: type[T], place: str) -> T:
    try:
        value: Any = jsontext.loads(data, WIDEST)
    except VecrunError as error:
        raise error.at(place) from None
    return value if shape is object else convert(value, shape, place, "member")


class Folder(Bundle):
    def __init__(self, root: Path) -> None:
        self._root = root
        found: list[_Found] = []
        waiting = [""]
        while waiting:
            with os.scandir(root / (folder := waiting.pop())) as entries:
                for entry in entries:
                    status = entry.stat(follow_symlinks=False)
                    found.append(_Found(folder + entry.name, status.st_mode, status.st_size))
                    if stat.S_ISDIR(status.st_mode):
                        waiting.append(f"{folder}{entry.name}/")
        super().__init__(found)

    def _open(self, path: str) -> IO[bytes]:
        return (self._root / path).open("rb")


class _Zip(Bundle):
    def __init__(self, file: Path) -> None:
        self._archive = zipfile.ZipFile(file)
        members = self._archive.infolist()
        # `zip -r` puts everything below the folder's own name.
        top = members[0].filename.partition("/")[0] + "/" if members else ""
        wrapped = is_canonical(top[:-1]) and all(m.filename.startswith(top) for m in members)
        self._top = top if wrapped else ""
        super().__init__([self._describe(m) for m in members if m.filename != self._top])

    def _describe(self, member: zipfile.ZipInfo) -> _Found:
        kind = stat.S_IFDIR if member.is_dir() else stat.S_IFMT(member.external_attr >> 16)
        path = member.orig_filename.removeprefix(self._top).removesuffix("/")
        return _Found(path, kind or stat.S_IFREG, member.file_size)

    def _open(self, path: str) -> IO[bytes]:
        try:
            member: Any = self._archive.open(self._top + path)
        except (RuntimeError, KeyError) as error:  # encrypted, or compressed in an unknown way
            raise VecrunError(f"{path} cannot be read: {error}") from None
        return io.BufferedReader(member, MIB // 4)

    def __exit__(self, *_: object) -> None:
        self._archive.close()


def enclosing_bundle(path: Path) -> Path | None:
    """The folder above `path` that is a bundle."""
    for folder in path.parents:
        with contextlib.suppress(OSError):
            if (manifest := folder / MANIFEST).is_file():
                with manifest.open("rb") as stream:
                    if SCHEMA.encode() in stream.read(64):
                        return folder
    return None


def open_bundle(path: Path) -> Bundle:
    if not path.exists():
        raise VecrunError("no such folder or file")
    if path.is_dir():
        return Folder(path)
    try:
        if path.is_file():
            return _Zip(path)
    except (*_DAMAGED, ValueError, NotImplementedError):
        pass
    raise VecrunError(
        "is neither a bundle's folder nor a readable zip", "`vecrun run --out DIR` makes a bundle"
    )


_UNIX = 3


@contextlib.contextmanager
def zipped(bundle: Bundle) -> Generator[IO[bytes]]:
    """A temporary file that holds the zip."""
    with tempfile.TemporaryFile() as packed:
        # Not compressed, because two builds of zlib need not give the same bytes.
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_STORED) as archive:
            for path, size in sorted(bundle.sizes.items()):
                member = zipfile.ZipInfo(path)
                member.create_system, member.file_size = _UNIX, size
                member.external_attr = (stat.S_IFREG | 0o644) << 16
                with bundle.open(path) as source, archive.open(member, "w") as copy:
                    shutil.copyfileobj(source, copy)
        packed.seek(0)
        yield packed
