"""A suite's `source`: where its files come from, and the revision that fixes their bytes."""

import os
import posixpath
import re
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from ....base.errors import VecrunError
from ....base.paths import VARIABLE, absolute, expand_variables, label_of
from ....base.secrets import without_credentials
from ....base.shapes import Texts, Word
from ....base.values import as_list

UNREACHABLE = "check the address and the network; a machine without one needs a filled VECRUN_CACHE"


class Source(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, dict=True):
    git: Word | None = None
    """An address that your `git` can fetch."""
    commit: str | None = None
    """All 40 digits of a commit at that address."""
    url: Word | None = None
    """In place of `git`: the HTTP(S) address of a zip, a tar or a single file."""
    sha256: str | None = None
    """The SHA-256 of that download."""
    only: Texts | None = None
    """The folders and files to keep. Default: all. With git, the others are not even downloaded."""

    def __post_init__(self) -> None:
        is_git, is_download = bool(self.git or self.commit), bool(self.url or self.sha256)
        if is_git == is_download or not self.address:
            raise ValueError("a source takes `git` with `commit`, or else `url` with `sha256`")
        if is_git and not re.fullmatch("[0-9a-f]{40}", self.revision):
            raise ValueError("`commit` must be all 40 hex digits; a branch or a tag can move")
        if is_download and not re.fullmatch("[0-9a-f]{64}", self.revision):
            raise ValueError("`sha256` must be the 64 hex digits of the download's SHA-256")
        for name in self.kept:
            if name.startswith("/") or ".." in name.split("/"):
                raise ValueError(f'`only` takes paths within the source, and "{name}" is not one')

    @property
    def address(self) -> str:
        """As it is written, so it may hold credentials. Show `label` in its place."""
        return self.git or self.url or ""

    @property
    def revision(self) -> str:
        return (self.commit or self.sha256 or "").lower()

    @property
    def kept(self) -> list[str]:
        """The folders and files that are fetched. The empty path is the whole source."""
        names = {posixpath.normpath(name) for name in as_list(self.only)}
        return [""] if not names or "." in names else sorted(names)

    @property
    def label(self) -> str:
        return without_credentials(self.address)

    def without_secrets(self, said: str) -> str:
        """What git or a server has said, without anything that the address keeps from view."""
        secrets = [os.environ[name] for name in VARIABLE.findall(self.address)]
        secrets += re.findall(r"://[^/:]*:(?!\d+/)([^@]+)@", expand_variables(self.address))
        said = without_credentials(said)
        for secret in filter(None, map(without_credentials, secrets)):
            said = said.replace(secret, "...")
        return said

    def in_reports(self) -> dict[str, str]:
        address, revision = ("git", "commit") if self.git else ("url", "sha256")
        return {address: self.label, revision: self.revision}

    @property
    def file_name(self) -> str:
        """The name of a download that is no archive."""
        from urllib.parse import unquote

        return unquote(without_credentials(self.url or "").partition("#")[0]).rpartition("/")[2]

    @cached_property
    def entry(self) -> Path:
        """Its folder in the cache. A mirror has the same bytes, so it shares the folder."""
        import hashlib

        contents = repr((self.revision, self.kept, self.url and self.file_name)).encode()
        digest = hashlib.sha256(contents).hexdigest()
        return _cache() / "sources" / f"{self.revision[:12]}-{digest[:16]}"

    @property
    def top(self) -> Path:
        """Where its files are, once it has been fetched."""
        return self.entry / "files"


def _cache() -> Path:
    if stated := os.environ.get("VECRUN_CACHE"):
        return absolute(Path(stated).expanduser())
    import platformdirs

    return platformdirs.user_cache_path("vecrun", appauthor=False)


def refuse_if_offline(source: Source, why: str = "") -> None:
    if os.environ.get("VECRUN_OFFLINE", "").lower() not in ("", "0", "false", "no"):
        why = why or f"it is not in the cache ({label_of(source.entry.parent.parent)})"
        message = f"{source.label}: {why}, and VECRUN_OFFLINE forbids fetching"
        raise VecrunError(message, "run `vecrun fetch` without VECRUN_OFFLINE first")


def describe_source(reported: dict[str, str]) -> str:
    """In words, what `Source.in_reports` gives."""
    if "git" in reported:
        return f"{reported['git']} at commit {reported.get('commit')}"
    return f"{reported.get('url')} with SHA-256 {reported.get('sha256')}"
