"""Fetching a file over HTTP(S), and checking it against its pin."""

import base64
import hashlib
import http.client
import os
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from ....base.addresses import without_credentials
from ....base.errors import VecrunError
from ....base.limits import MIB
from ....base.paths import VARIABLE, expand_variables
from .archives import unpack
from .contents import DownloadContents
from .source import UNREACHABLE, Source
from .unpacking import Unpacker

_LONGEST_SILENCE = 60  # seconds


def fetch_download(source: Source, project: Path, scratch: Path, unpacker: Unpacker) -> bytes:
    """Returns the proof of what it has unpacked."""
    digest, download = hashlib.sha256(), scratch / "download"
    with download.open("xb") as file:
        for block in _blocks_at(source.address):
            digest.update(block)
            file.write(block)
            if file.tell() > unpacker.limits.file_bytes:
                raise unpacker.limits.exceeded("file_bytes", "the download's size")
    if digest.hexdigest() != source.pin:
        raise VecrunError(
            f"its SHA-256 is {digest.hexdigest()}, but the source pins {source.pin}",
            "it is not the file that was pinned; change `sha256` only if you trust the new one",
        )
    return DownloadContents.proof_of(source.pin, unpack(download, source.file_name, unpacker))


def _blocks_at(address: str) -> Iterator[bytes]:
    received = 0
    try:
        with urllib.request.urlopen(_request(address), timeout=_LONGEST_SILENCE) as response:
            while block := response.read1(MIB):
                received += len(block)
                yield block
            if response.length:
                raise http.client.IncompleteRead(b"")
    except urllib.error.HTTPError as error:
        error.close()
        message = f"the server answered {error.code} {error.reason}"
        raise VecrunError(_without_secrets(message, address), "check the address") from None
    except (OSError, http.client.HTTPException, ValueError) as error:
        if received or isinstance(error, http.client.IncompleteRead):
            message = f"the download was cut off after {received} bytes"
            raise VecrunError(message, "run the command again") from None
        cause = getattr(error, "reason", error)
        is_malformed = isinstance(error, ValueError | http.client.InvalidURL)
        why = "this is no address" if is_malformed else getattr(cause, "strerror", None) or cause
        raise VecrunError(
            _without_secrets(f"cannot be fetched: {why}", address), UNREACHABLE
        ) from None


def _request(address: str) -> urllib.request.Request:
    url = urllib.parse.urlsplit(expand_variables(address, "its address"))
    if url.scheme not in ("http", "https"):
        hint = "for a file on this machine, give the suite a `path` and no `source`"
        raise VecrunError("`url` must start with https:// or http://", hint)
    user, _, host = url.netloc.rpartition("@")
    path = urllib.parse.quote(url.path, safe="/%:@!$&'()*+,;=")
    request = urllib.request.Request(url._replace(netloc=host, path=path).geturl())
    request.add_header("User-Agent", "vecrun")
    if user:  # A redirect can lead to another host, which must not learn the password.
        pair = urllib.parse.unquote_to_bytes(user if ":" in user else f"{user}:")
        request.add_unredirected_header("Authorization", f"Basic {base64.b64encode(pair).decode()}")
    return request


def _without_secrets(message: str, address: str) -> str:
    for name in VARIABLE.findall(address):
        message = message.replace(os.environ[name], "...")
    return without_credentials(message)
