"""Building a bundle in a temporary folder, which is renamed once the bundle is whole."""

import contextlib
import datetime
import os
import platform
import re
import shutil
import time
import tomllib
from collections.abc import Generator, Iterable
from pathlib import Path
from typing import Any, Self

from ...adapters.kinds import KINDS
from ...base import jsontext
from ...base.errors import VecrunError
from ...base.paths import absolute, label_of, portable_name
from ...base.secrets import SECRETS, WITHHELD, without_credentials, without_url_secrets
from ...base.shapes import toml_text_of
from ...base.snapshot import Snapshot
from ...base.values import is_array, is_object
from ...base.writing import naming_write_errors
from ...reporter.gaps.remarks import without_remarks
from .manifest import (
    MANIFEST,
    SCHEMA,
    Host,
    Kind,
    Manifest,
    Provenance,
    Timings,
    entry_of,
    entry_of_file,
)
from .reading import Folder

_PLAIN = re.compile(r"(?!(?i:con|prn|aux|nul|com\d|lpt\d)(\.|$))\w([\w.+-]{0,98}[\w+-])?", re.ASCII)


class Staging:
    """A bundle that is being written. It is removed unless `publish` is called."""

    def __init__(self, target: Path) -> None:
        self._target, self.label = absolute(target), label_of(target)
        self._root = self._target.with_name(f".vecrun-{os.urandom(6).hex()}.tmp")
        self._began = time.monotonic()
        self._seconds = {"implementations": 0.0, "analysis": 0.0}
        self._provenance: list[Provenance] = []
        self._places: dict[tuple[str, str], str] = {}
        self._taken: set[str] = set()
        self._copied: dict[str, Path] = {}
        self.copies: dict[str, str] = {}
        """The SHA-256 of each input that has been copied."""

    def __enter__(self) -> Self:
        self._require_free()
        with naming_write_errors(self.label):
            self._root.mkdir(parents=True)
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self._root, ignore_errors=True)

    def _require_free(self) -> None:
        if os.path.lexists(self._target):
            hint = "a bundle is never written over; remove it, or name a new folder"
            raise VecrunError(f"{self.label} exists already", hint)

    @contextlib.contextmanager
    def timing(self, phase: str) -> Generator[None]:
        began = time.monotonic()
        yield
        self._seconds[phase] += time.monotonic() - began

    def place(self, folder: str, *names: str) -> str:
        """A path below `folder` for names that users chose, valid and unique on any file system."""
        for name in names:
            if (folder, name) not in self._places:
                path = f"{folder}/{name}"
                if not _PLAIN.fullmatch(name) or path.lower() in self._taken:
                    path = f"{folder}/{portable_name(name)}"
                self._taken.add(path.lower())
                self._places[folder, name] = path
            folder = self._places[folder, name]
        return folder

    def append(self, path: str, chunks: Iterable[bytes]) -> None:
        file = self._root / path
        with naming_write_errors(self.label):
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("ab") as stream:
                stream.writelines(chunks)

    def write_json(self, path: str, value: Any) -> None:
        self.append(path, [jsontext.pretty(value).encode()])

    def copy(self, snapshot: Snapshot, folder: str) -> str:
        path = self.place(folder, *snapshot.relative.split("/"))
        # A file from another folder has this name.
        if self._copied.get(path, snapshot.path) != snapshot.path:
            path = self.place(f"{folder}/~{len(self._copied)}", snapshot.path.name)
        if path not in self._copied:
            self._copied[path] = snapshot.path
            self.append(path, snapshot.blocks())
            self._note_copy(Provenance(path, SECRETS.blank(str(snapshot.path))), snapshot.blocks())
        return path

    def copy_settings_files(self, config: Snapshot | None, gaps: Snapshot | None) -> None:
        if config:
            self._write_in_place_of(config, "inputs/config", _own_settings(config))
        if gaps:
            # The causes and answers in its comments may show vectors that the run left out.
            bare = without_remarks(toml_text_of(gaps)).encode(gaps.encoding())
            self._write_in_place_of(gaps, "inputs/gaps", SECRETS.blank(bare))

    def _write_in_place_of(self, snapshot: Snapshot, folder: str, content: bytes) -> None:
        self.append(path := self.place(folder, snapshot.path.name), [content])
        source = SECRETS.blank(str(snapshot.path))
        self._note_copy(Provenance(path, source, content != snapshot.read()), [content])

    def _note_copy(self, provenance: Provenance, content: Iterable[bytes]) -> None:
        self._provenance.append(provenance)
        self.copies[provenance.path] = entry_of(provenance.path, content).sha256

    def written(self) -> Folder:
        return Folder(self._root)

    def publish(self, kind: Kind, version: str) -> None:
        files = [entry_of_file(self._root / path, path) for path in sorted(self.written().sizes)]
        python = f"{platform.python_implementation()} {platform.python_version()}"
        system = f"{platform.system()} {platform.release()}"
        host = Host(platform.node(), system, platform.machine(), python)
        seconds = self._seconds | {"total": time.monotonic() - self._began}
        timings = Timings(**{f"{phase}_seconds": round(s, 6) for phase, s in seconds.items()})
        now = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
        manifest = Manifest(SCHEMA, kind, version, now, host, timings, self._provenance, files)
        self.write_json(MANIFEST, manifest)
        self._require_free()
        with naming_write_errors(self.label):
            self._root.rename(self._target)


def _own_settings(config: Snapshot) -> bytes:
    """vecrun's part of a config, written anew. Comments and other tables may hold secrets."""
    import tomlkit

    document = tomllib.loads(config.text())
    if config.path.name == "pyproject.toml":
        document = {"tool": {"vecrun": document["tool"]["vecrun"]}}
    return tomlkit.dumps(_without_secrets(document)).encode()  # pyright: ignore[reportUnknownMemberType]


def _without_secrets(value: Any, key: str = "", within: str = "") -> Any:
    """`key` is the one that holds the value, and `within` the one that holds that key's table."""
    if is_object(value):
        return {name: _without_secrets(member, name, key) for name, member in value.items()}
    if is_array(value):
        return [_without_secrets(member, key) for member in value]
    if not isinstance(value, str):
        return value
    if any(within in kind.secret_keys for kind in KINDS.values()):
        return WITHHELD
    if within == "source":
        return without_credentials(value)
    return SECRETS.blank(without_url_secrets(value))
