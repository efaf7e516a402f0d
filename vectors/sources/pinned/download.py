"""Fetching a file over HTTP(S), checking its digest, and unpacking it if it is a zip or a tar."""

import base64
import hashlib
import http.client
import lzma
import os
import re
import stat
import tarfile
import urllib.error
import urllib.parse
import urllib.request
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from ....base.errors import VecrunError
from ....base.limits import MIB
from ....base.paths import expand_variables
from .contents import DownloadContents, Member
from .source import UNREACHABLE, Source
from .unpacking import Unpacker, name_within

_LONGEST_SILENCE = 60  # seconds
_NAMED_AS_ARCHIVE = re.compile(r"\.(zip|tar|tgz|tbz2|txz|tar\.\w+)$", re.I)
_LONGEST_LINK = 4096
_UNREADABLE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
    *(EOFError, NotImplementedError, RuntimeError, ValueError),
)


def fetch_download(source: Source, project: Path, scratch: Path, unpacker: Unpacker) -> bytes:
    """Returns the proof of what it has unpacked."""
    digest, download = hashlib.sha256(), scratch / "download"
    with download.open("xb") as file:
        for block in _blocks_at(source):
            digest.update(block)
            file.write(block)
            if file.tell() > unpacker.limits.file_bytes:
                raise unpacker.limits.exceeded("file_bytes", "the download's size")
    if digest.hexdigest() != source.revision:
        raise VecrunError(
            f"its SHA-256 is {digest.hexdigest()}, but `sha256` is {source.revision}",
            "it is not the file that was expected; change `sha256` only if you trust the new one",
        )
    return DownloadContents.proof_of(source.revision, _unpack(download, source.file_name, unpacker))


def _blocks_at(source: Source) -> Iterator[bytes]:
    received = 0
    try:
        with _open(source.address) as response:
            while block := response.read1(MIB):
                received += len(block)
                yield block
            if response.length:
                raise http.client.IncompleteRead(b"")
    except urllib.error.HTTPError as error:
        error.close()
        message = f"the server answered {error.code} {error.reason}"
        raise VecrunError(source.without_secrets(message), "check the address") from None
    except (OSError, http.client.HTTPException, ValueError) as error:
        if received or isinstance(error, http.client.IncompleteRead):
            message = f"the download was cut off after {received} bytes"
            raise VecrunError(message, "run the command again") from None
        cause = getattr(error, "reason", error)
        is_malformed = isinstance(error, ValueError | http.client.InvalidURL)
        why = "this is no address" if is_malformed else getattr(cause, "strerror", None) or cause
        raise VecrunError(
            source.without_secrets(f"cannot be fetched: {why}"), UNREACHABLE
        ) from None


def _open(address: str) -> http.client.HTTPResponse:
    url = urllib.parse.urlsplit(expand_variables(address, "its address"))
    if url.scheme not in ("http", "https"):
        hint = "for a file on this machine, give the suite a `path` and no `source`"
        raise VecrunError("`url` must start with https:// or http://", hint)
    user, _, host = url.netloc.rpartition("@")
    path = urllib.parse.quote(url.path, safe="/%:@!$&'()*+,;=")
    plain = url._replace(netloc=host, path=path).geturl()
    opener = urllib.request.build_opener(*([_Credentials(plain, user)] if user else []))
    opener.addheaders = [("User-Agent", "vecrun")]
    return opener.open(plain, timeout=_LONGEST_SILENCE)


class _Credentials(urllib.request.BaseHandler):
    """A redirect can lead to another scheme, host or port, which must not learn the password."""

    def __init__(self, url: str, user: str) -> None:
        self._origin = _origin_of(url)
        pair = urllib.parse.unquote_to_bytes(user if ":" in user else f"{user}:")
        self._header = f"Basic {base64.b64encode(pair).decode()}"

    def http_request(self, request: urllib.request.Request) -> urllib.request.Request:
        if _origin_of(request.full_url) == self._origin:
            request.add_unredirected_header("Authorization", self._header)
        return request

    https_request = http_request


def _origin_of(address: str) -> tuple[str, str | None, int]:
    url = urllib.parse.urlsplit(address)
    usual_port = 443 if url.scheme == "https" else 80
    return url.scheme, url.hostname, usual_port if url.port is None else url.port


class _Packed(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes] | None]
    link: str | None = None


def _unpack(download: Path, file_name: str, unpacker: Unpacker) -> list[Member]:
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
