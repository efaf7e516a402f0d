"""Unpacking a download: a zip, a tar, or else the one file that it is."""

import hashlib
import lzma
import os
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from ....base.errors import VecrunError
from ....base.limits import MIB
from .contents import Member
from .unpacking import Unpacker, name_within

_NAMED_AS_ARCHIVE = re.compile(r"\.(zip|tar|tgz|tbz2|txz|tar\.\w+)$", re.I)
_LONGEST_LINK = 4096
_UNREADABLE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
    *(EOFError, NotImplementedError, RuntimeError, ValueError),
)


class _Packed(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes] | None]
    link: str | None = None


def unpack(download: Path, file_name: str, unpacker: Unpacker) -> list[Member]:
    """Returns every member. One that is not kept has no digest."""
    try:
        return [_unpacked(packed, unpacker) for packed in _members(download, file_name)]
    except (*_UNREADABLE, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            raise  # Without a number it is a decompressor's, and with one the disk's.
        raise VecrunError(f"the archive cannot be unpacked: {error}") from None


def _unpacked(packed: _Packed, unpacker: Unpacker) -> Member:
    name, digest = name_within(packed.name), hashlib.sha256()
    kind = "file" if packed.link is None else "link"
    if not unpacker.wants(name, packed.size):
        return Member(name, kind, "")
    if packed.link is not None:
        unpacker.add_link(name, packed.link)
        return Member(name, kind, hashlib.sha256(os.fsencode(packed.link)).hexdigest())
    stream = packed.open()
    assert stream

    def blocks() -> Iterator[bytes]:
        while block := stream.read(MIB):
            digest.update(block)
            yield block

    with stream:
        unpacker.add_file(name, blocks())
    return Member(name, kind, digest.hexdigest())


def _members(download: Path, file_name: str) -> Iterator[_Packed]:
    with download.open("rb") as stream:
        start = stream.read(512)
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        yield from _of_zip(download)
    elif any(start) and tarfile.is_tarfile(download):  # Any run of zeros passes for an empty tar.
        yield from _of_tar(download)
    elif _NAMED_AS_ARCHIVE.search(file_name):
        raise VecrunError("it is named as an archive, but is no zip or tar that vecrun can read")
    else:
        yield _Packed(file_name or "download", download.stat().st_size, lambda: download.open("rb"))


def _of_zip(download: Path) -> Iterator[_Packed]:
    with zipfile.ZipFile(download) as archive:
        for info in archive.infolist():
            name = info.filename.replace("\\", "/")  # Some tools for Windows write backslashes.
            name_within(name)
            if stat.S_ISLNK(info.external_attr >> 16):
                with archive.open(info) as stream:
                    target = os.fsdecode(stream.read(_LONGEST_LINK))
                yield _Packed(name, 0, lambda: None, target)
            elif not name.endswith("/"):
                yield _Packed(name, info.file_size, partial(archive.open, info))


def _of_tar(download: Path) -> Iterator[_Packed]:
    files: dict[str, tarfile.TarInfo] = {}
    with tarfile.open(download) as archive:
        for info in archive:
            name = name_within(info.name)
            if info.issym():
                yield _Packed(name, 0, lambda: None, info.linkname)
            elif info.isfile() or info.islnk():
                file = info if info.isfile() else files.get(os.path.normpath(info.linkname))
                if file is None:
                    why = f'leaves the source\'s folder, for "{info.linkname}"'
                    raise VecrunError(f'the link "{name}" {why}')
                files[os.path.normpath(name)] = file
                yield _Packed(name, file.size, partial(archive.extractfile, file))
            elif not info.isdir():
                raise VecrunError(f'the member "{name}" is a device or a pipe, not a file')
