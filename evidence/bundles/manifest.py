"""A bundle's table of contents, and the error for evidence that does not hold."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from collections.abc import Set as AbstractSet
from pathlib import Path
from typing import IO, Annotated, Literal

from msgspec import Meta, Struct

from ...base.errors import VecrunError, listing
from ...base.limits import MIB

SCHEMA = "vecrun.bundle/1"
MANIFEST = "manifest.json"
SUMMARY = "summary.json"
SETTINGS = "inputs/settings.json"
Kind = Literal["run", "crosscheck"]


class Contradiction(VecrunError):
    """The evidence contradicts itself. Any other error means that it cannot be judged."""


def refuse_files(faults: Mapping[str, AbstractSet[str]]) -> None:
    """Raise a Contradiction if any fault has paths. Each key of `faults` describes a fault."""
    if said := [f"{what}: {listing(sorted(paths))}" for what, paths in faults.items() if paths]:
        raise Contradiction("; ".join(said))


class Entry(Struct, frozen=True):
    path: str
    size: Annotated[int, Meta(ge=0)]
    sha256: Annotated[str, Meta(extra_json_schema={"pattern": "^[0-9a-f]{64}$"})]


class Provenance(Struct, frozen=True, omit_defaults=True):
    path: str
    source: str
    """Where the file was when it was read."""
    redacted: bool = False


class Copying(Struct, frozen=True):
    """The member that the settings of every kind of bundle have."""

    copies: dict[str, str]
    """The SHA-256 of each copied input, as the run read it."""


class Host(Struct, frozen=True):
    name: str
    system: str
    machine: str
    python: str


class Timings(Struct, frozen=True):
    implementations_seconds: float
    analysis_seconds: float
    total_seconds: float


class Manifest(Struct, frozen=True):
    schema: Annotated[str, Meta(extra_json_schema={"const": SCHEMA})]
    kind: Kind
    vecrun: str
    created: str
    host: Host
    timings: Timings
    provenance: list[Provenance]
    files: list[Entry]


def blocks(stream: IO[bytes]) -> Iterator[bytes]:
    while block := stream.read(MIB):
        yield block


def entry_of(path: str, content: Iterable[bytes]) -> Entry:
    digest, size = hashlib.sha256(), 0
    for block in content:
        digest.update(block)
        size += len(block)
    return Entry(path, size, digest.hexdigest())


def entry_of_file(file: Path, path: str = "") -> Entry:
    with file.open("rb") as stream:
        return entry_of(path, blocks(stream))


def is_canonical(path: str) -> bool:
    """Whether the path stays inside the bundle, and has no `.`, `..` or empty step."""
    steps = path.split("/")
    return not any(step in ("", ".", "..") for step in steps) and set(path).isdisjoint("\\:\0")
