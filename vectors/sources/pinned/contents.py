"""What a source holds, as the proof beside its files in the cache states it."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from .source import Source

MAKES_LINKS = os.name != "nt"  # Windows lets only some users make links.
_TREE_ENTRY = re.compile(rb"([0-7]+) ([^\0]+)\0(.{20})", re.DOTALL)


class Member(NamedTuple):
    name: str
    """Its path from the top of the source."""
    kind: Literal["file", "link", "submodule"]
    digest: str
    """Of a file's bytes, or of the text of a link."""


def lies_in(name: str, folders: Iterable[str]) -> bool:
    """Whether a path is one of `folders` or lies below one. The empty path holds all others."""
    return any(not folder or name == folder or name.startswith(f"{folder}/") for folder in folders)


class Contents:
    """Making one raises ValueError or LookupError unless the proof belongs to the revision."""

    def members(self, within: Sequence[str]) -> Iterator[Member]:
        """All that the source has at or below these paths, whether it was fetched or not."""
        raise NotImplementedError

    def digest(self, size: int, blocks: Iterable[bytes]) -> str:
        raise NotImplementedError


def _hex_digest(digest: "hashlib._Hash", blocks: Iterable[bytes]) -> str:  # pyright: ignore[reportPrivateUsage]
    for block in blocks:
        digest.update(block)
    return digest.hexdigest()


class CommitContents(Contents):
    """The proof is the commit's object and its trees, so each digest follows from the revision."""

    def __init__(self, revision: str, proof: bytes) -> None:
        self._objects: dict[str, bytes] = {}
        start = 0
        while start < len(proof):
            body = proof.index(b"\0", start) + 1
            end = body + abs(int(proof[start : body - 1].partition(b" ")[2]))
            self._objects[hashlib.sha1(proof[start:end]).hexdigest()] = proof[body:end]
            start = end
        self._top = self._objects[revision].removeprefix(b"tree ")[:40].decode()

    @staticmethod
    def proof_of(objects: Iterable[tuple[bytes, bytes]]) -> bytes:
        """Each object is its type and its content. They are stored in the form that git hashes."""
        return b"".join(b"%s %d\0%s" % (kind, len(content), content) for kind, content in objects)

    def members(self, within: Sequence[str]) -> Iterator[Member]:
        waiting = [("", self._top, "" in within)]
        while waiting:
            folder, tree, is_whole = waiting.pop()
            for mode, last, digest in _TREE_ENTRY.findall(self._objects[tree]):
                name = folder + last.decode(errors="surrogateescape")
                is_wanted = is_whole or name in within
                if mode.lstrip(b"0") == b"40000":
                    if is_wanted or any(path.startswith(f"{name}/") for path in within):
                        waiting.append((f"{name}/", digest.hex(), is_wanted))
                elif is_wanted:
                    kind = {b"120000": "link", b"160000": "submodule"}.get(mode, "file")
                    yield Member(name, kind, digest.hex())  # pyright: ignore[reportArgumentType]

    def digest(self, size: int, blocks: Iterable[bytes]) -> str:
        return _hex_digest(hashlib.sha1(b"blob %d\0" % size), blocks)


class DownloadContents(Contents):
    """The proof lists what was unpacked from the checked download, sealed with its digest."""

    def __init__(self, revision: str, proof: bytes) -> None:
        seal, _, listed = proof.partition(b"\n")
        if seal != _seal(revision, listed):
            raise ValueError("the seal is broken")
        self._members = [Member(*row) for row in json.loads(listed)]

    @staticmethod
    def proof_of(revision: str, members: list[Member]) -> bytes:
        listed = json.dumps(members).encode()
        return _seal(revision, listed) + b"\n" + listed

    def members(self, within: Sequence[str]) -> Iterator[Member]:
        return (member for member in self._members if lies_in(member.name, within))

    def digest(self, size: int, blocks: Iterable[bytes]) -> str:
        return _hex_digest(hashlib.sha256(), blocks)


def _seal(revision: str, listed: bytes) -> bytes:
    return hashlib.sha256(revision.encode() + listed).hexdigest().encode()


def contents_of(source: Source, proof: bytes) -> Contents:
    return (CommitContents if source.git else DownloadContents)(source.revision, proof)
