"""Fetching one commit with the user's own git, and of its files only those that are kept."""

import os
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from ....base.errors import VecrunError, suggest
from ....base.git import GitError, git
from ....base.limits import MIB
from ....base.paths import expand_variables
from .contents import CommitContents
from .source import UNREACHABLE, Source, refuse_if_offline
from .unpacking import Unpacker

_WITHOUT_FILES = "--filter=blob:none"
_NO_SUCH_OBJECT = re.compile(
    "not our ref|couldn't find remote ref|no such remote ref|could not get object info", re.I
)
_NOT_OFFERED = re.compile("unadvertised object|not our ref|dumb http transport")
_NO_ROOM = re.compile("No space left|quota exceeded|File too large|size limit|signal 25", re.I)
_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "protocol.ext.allow": "never",  # An `ext::` address is a command.
    "protocol.version": "2",  # The first version gives only the commits that a ref names.
    "fetch.negotiationAlgorithm": "noop",
    "fetch.unpackLimit": "1",
    "gc.auto": "0",
    "maintenance.auto": "false",
}


class _Remote:
    """An empty repository in `folder`, whose remote is the source. It has no work tree.

    With nothing checked out, no filter or attribute has a say in the bytes of a file.
    """

    def __init__(self, source: Source, project: Path, folder: Path) -> None:
        self._source, self._project, self._folder = source, project, folder
        settings = _SETTINGS | {
            "remote.pinned.url": expand_variables(source.address, "its address")
        }
        self._flags = [word for item in settings.items() for word in ("-c", "=".join(item))]
        defaults = {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": "60"}
        if not (sys.stderr and sys.stderr.isatty()):  # Nobody would see the question.
            defaults["GIT_TERMINAL_PROMPT"] = "0"
        self._variables = {n: value for n, value in defaults.items() if n not in os.environ}
        self._create()
        # Only the trace tells which protocol the server speaks.
        self._trace = folder.absolute() / "packets"
        self._variables["GIT_TRACE_PACKET"] = str(self._trace)

    def _create(self) -> None:
        self.git("init", "--quiet", "--bare", "--template=", "--object-format=sha1")

    def git(self, *words: str, lines: list[str] | None = None, to: IO[bytes] | None = None) -> str:
        """`lines` are git's input. Its output is returned, unless it goes `to` a file."""
        options = f"--git-dir={self._folder}", "--no-replace-objects", *self._flags
        given = "".join(f"{line}\n" for line in lines or ())
        return git(
            self._project, words, options=options, variables=self._variables, given=given, to=to
        )

    def fetch(self, objects: list[str], *flags: str) -> None:
        fixed = "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"
        try:
            self.git("fetch", *fixed, *flags, "--stdin", "pinned", lines=objects)
        except GitError as error:
            spoken = self._trace.read_bytes() if self._trace.exists() else b""
            if b"< version 2" in spoken or not _NOT_OFFERED.search(error.message):
                raise
            # A server of git's first protocol gives only what its refs lead to, so take all of it.
            # That needs a new repository, as this one may be shallow, or lack files by design.
            self._folder /= "whole"
            self._create()
            self.git("fetch", *fixed, "pinned", "+refs/*:refs/pinned/*")

    def refs(self, *patterns: str) -> dict[str, str]:
        """The object that each matching ref of the remote names."""
        rows = (line.split("\t") for line in self.git("ls-remote", "pinned", *patterns).split("\n"))
        return {row[1]: row[0] for row in rows if len(row) == 2}


def fetch_commit(source: Source, project: Path, scratch: Path, unpacker: Unpacker) -> bytes:
    """Returns the proof of what it has unpacked."""
    try:
        return _fetch(source, _Remote(source, project, scratch / "git"), scratch, unpacker)
    except GitError as error:
        raise _explained(error, source) from None


def _fetch(source: Source, remote: _Remote, scratch: Path, unpacker: Unpacker) -> bytes:
    remote.fetch([source.revision], "--depth=1", *[_WITHOUT_FILES] * (source.kept != [""]))
    if (kind := remote.git("cat-file", "-t", source.revision).strip()) != "commit":
        raise VecrunError(f"{source.revision} is a {kind}, not a commit")
    listing = "rev-list", "--objects", "--no-object-names", source.revision
    trees = remote.git(*listing, _WITHOUT_FILES).split()
    proof = CommitContents.proof_of(
        (kind, b"".join(blocks)) for kind, blocks in _objects(remote, trees, scratch)
    )
    contents = CommitContents(source.revision, proof)
    for path in source.kept:
        if not any(contents.members([path])):
            raise unpacker.lacks(path, (member.name for member in contents.members([""])))
    kept = (member for member in contents.members(source.kept) if unpacker.wants(member.name))
    members = [member for member in kept if member.kind != "submodule"]
    # A server that cannot filter has sent every file already.
    missing = {line[1:] for line in remote.git(*listing, "--missing=print").split() if "?" in line}
    if wanted := sorted(missing.intersection(member.digest for member in members)):
        remote.fetch(wanted, _WITHOUT_FILES)
    digests = [member.digest for member in members]
    sizes = remote.git("cat-file", "--batch-check=%(objectsize)", lines=digests)
    unpacker.count(sum(map(int, re.findall(r"(?m)^\d+$", sizes))))
    for member, (_, blocks) in zip(members, _objects(remote, digests, scratch), strict=True):
        if member.kind == "link":
            unpacker.add_link(member.name, b"".join(blocks).decode(errors="surrogateescape"))
        else:
            unpacker.add_file(member.name, blocks)
    return proof


def _objects(
    remote: _Remote, digests: list[str], scratch: Path
) -> Iterator[tuple[bytes, Iterator[bytes]]]:
    """The type and the bytes of each object. Read its bytes before taking the next."""
    with tempfile.TemporaryFile(dir=scratch) as stream:
        remote.git("cat-file", "--batch", lines=digests, to=stream)
        stream.seek(0)
        for digest in digests:
            _, kind, *size = stream.readline().split()
            if not size:
                raise VecrunError(f"the server did not send the object {digest}")
            yield kind, _blocks(stream, int(size[0]))
            stream.readline()


def _blocks(stream: IO[bytes], size: int) -> Iterator[bytes]:
    for start in range(0, size, MIB):
        yield stream.read(min(MIB, size - start))


def _explained(error: GitError, source: Source) -> VecrunError:
    if _NO_SUCH_OBJECT.search(error.message):
        hint = "check `commit`; a commit is lost when its branch is rewritten"
        return VecrunError(f"the repository has no commit {source.revision}", hint)
    if _NO_ROOM.search(message := source.without_secrets(error.message)):
        return VecrunError(message, "free some room, or set VECRUN_CACHE to another folder")
    return VecrunError(message, UNREACHABLE)


def commit_at(source: Source, project: Path, ref: str) -> str:
    """The commit that a branch, a tag or HEAD names in the remote repository now."""
    if re.fullmatch("[0-9a-fA-F]{40}", ref):
        return ref.lower()
    refuse_if_offline(source, f'only the repository knows "{ref}"')
    try:
        with tempfile.TemporaryDirectory(prefix="vecrun-", ignore_cleanup_errors=True) as folder:
            remote = _Remote(source, project, Path(folder))
            refs = remote.refs("--", ref, f"{ref}^{{}}")
            for name in (ref, f"refs/{ref}", f"refs/tags/{ref}", f"refs/heads/{ref}"):
                if found := refs.get(f"{name}^{{}}") or refs.get(name):  # ^{} is a tag's commit.
                    return found
            named = [
                re.sub(r"^refs/\w+/", "", n) for n in remote.refs("refs/heads/*", "refs/tags/*")
            ]
    except VecrunError as error:
        raise (_explained(error, source) if isinstance(error, GitError) else error).at(
            source.label
        ) from None
    is_short = re.fullmatch("[0-9a-f]{4,39}", ref)
    hint = "a commit needs all 40 digits" if is_short else suggest(ref, named)
    raise VecrunError(f'{source.label}: has no branch or tag "{ref}"', hint)
