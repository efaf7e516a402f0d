"""Filling an entry of the cache: beside its place, under a lock, and then moved there whole."""

import contextlib
import errno
import shutil
import tempfile
from collections.abc import Callable, Generator
from pathlib import Path
from typing import TypeVar

from ....base.errors import VecrunError
from ....base.limits import Limits
from ....base.paths import label_of
from ....base.writing import locked
from .cache import PROOF
from .progress import Progress, tell
from .source import Source
from .unpacking import Unpacker

T = TypeVar("T")


def fill_entry(
    source: Source, project: Path, limits: Limits, check: Callable[[], T | None]
) -> T | None:
    """Returns what `check` says of the entry, which another process may have filled meanwhile."""
    entry = source.entry
    with _naming_the_cache(entry.parent):
        entry.parent.mkdir(parents=True, exist_ok=True)
        with locked(entry, lambda: tell(f"waiting for another process to fetch {source.label}")):
            if found := check():
                return found
            again = " again, as its copy in the cache is damaged" * entry.exists()
            tell(f"fetching {source.label} at {source.pin[:12]}{again}")
            prefix = f".{entry.name}-"
            for leftover in entry.parent.glob(f"{prefix}*"):  # A killed process leaves its folder.
                shutil.rmtree(leftover, ignore_errors=True)
            with tempfile.TemporaryDirectory("", prefix, entry.parent, True) as scratch:
                _fetch(source, project, limits, Path(scratch))
                with contextlib.suppress(FileNotFoundError):
                    entry.rename(Path(scratch, "damaged"))
                Path(scratch, "entry").rename(entry)
            return check()


def _fetch(source: Source, project: Path, limits: Limits, scratch: Path) -> None:
    if source.git:
        from .git_commit import fetch_commit as fetch
    else:
        from .download import fetch_download as fetch

    unpacker = Unpacker(scratch / "entry" / source.top.name, source.kept, limits)
    try:
        with Progress(source.label, scratch):
            proof = fetch(source, project, scratch, unpacker)
        unpacker.finish()
    except VecrunError as error:
        raise error.at(source.label) from None
    (scratch / "entry" / PROOF).write_bytes(proof)


@contextlib.contextmanager
def _naming_the_cache(folder: Path) -> Generator[None]:
    try:
        yield
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        hint = "free some room, or " * is_full + "set VECRUN_CACHE to another folder"
        message = f"the cache {label_of(folder)} cannot be written: {error.strerror or error}"
        raise VecrunError(message, hint) from None
