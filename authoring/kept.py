"""Keeping copies of what a command would destroy, where git could not give it back."""

import contextlib
import hashlib
import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from ..base.errors import VecrunError
from ..base.git import git
from ..base.paths import label_of
from ..base.writing import real_path, write_like

_FOLDER = ".vecrun-kept"
_IGNORE_FILE = ".gitignore"


def uncommitted(contents: Mapping[Path, bytes]) -> dict[Path, bytes]:
    """The files whose very bytes the last commit does not hold at their path.

    Git's own idea of "unchanged" is not asked, because a filter or `assume-unchanged` hides edits
    from it. The index does not count, because the next `git add` replaces what it holds.
    """
    by_repository: dict[Path, list[Path]] = {}
    for folder in {file.parent for file in contents}:
        if top := next((f for f in (folder, *folder.parents) if os.path.lexists(f / ".git")), None):
            by_repository.setdefault(top, []).append(folder)
    blobs: dict[Path, str] = {}
    for folders in by_repository.values():
        blobs |= _committed_blobs(Path(os.path.commonpath(folders)))
    return {
        file: content
        for file, content in contents.items()
        if file not in blobs or not _is_blob(content, blobs[file])
    }


def _committed_blobs(folder: Path) -> dict[Path, str]:
    """The id of each plain file that HEAD has below `folder`. If git cannot say, there are none."""
    try:
        listed = git(folder, ["ls-tree", "-r", "-z", "HEAD"])
    except VecrunError:
        return {}
    entries = (entry.partition("\t") for entry in listed.split("\0"))
    return {folder / name: about.split()[-1] for about, _, name in entries if about[:3] == "100"}


def _is_blob(content: bytes, blob_id: str) -> bool:
    digest = hashlib.new("sha1" if len(blob_id) == 40 else "sha256", usedforsecurity=False)
    digest.update(b"blob %d\0" % len(content))
    digest.update(content)
    return digest.hexdigest() == blob_id


def keep(contents: Mapping[Path, bytes], project: Path) -> Path:
    """Write all of the contents or none into a new numbered folder, which is returned."""
    project = real_path(project)
    try:
        folder = _new_folder(project / _FOLDER)
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(discard, folder)
            for file, content in contents.items():
                write_like(file, folder / _name_of_copy(file, project), [content])
            on_failure.pop_all()
    except OSError as error:
        raise VecrunError(
            f"{label_of(project / _FOLDER)}: cannot be written: {error.strerror}",
            "that folder keeps copies of what is not committed; make it writable, or commit first",
        ) from None
    return folder


def rescue(contents: Mapping[Path, bytes | None], project: Path) -> str:
    """Keep what is already gone from its place, if need be in a temporary folder. Say where."""
    existing = {file: content for file, content in contents.items() if content is not None}
    try:
        return label_of(keep(existing, project))
    except VecrunError:
        return str(keep(existing, Path(tempfile.mkdtemp(prefix="vecrun-"))))


def discard(folder: Path) -> None:
    """Remove a folder that `keep` has just made, and the hidden folder if it has no other."""
    shutil.rmtree(folder, ignore_errors=True)
    with contextlib.suppress(OSError):
        if [entry.name for entry in folder.parent.iterdir()] == [_IGNORE_FILE]:
            (folder.parent / _IGNORE_FILE).unlink()
            folder.parent.rmdir()


def _new_folder(top: Path) -> Path:
    # A link could lead into a suite, where the copies would be read as vectors.
    if top.is_symlink() or top.is_file():
        raise OSError(0, "it is not a plain folder")
    top.mkdir(exist_ok=True)
    if not (ignore := top / _IGNORE_FILE).exists() or not ignore.stat().st_size:
        ignore.write_bytes(b"*\n")
    number = max((int(entry.name) for entry in top.iterdir() if entry.name.isdecimal()), default=0)
    while True:
        number += 1
        with contextlib.suppress(FileExistsError):  # Another command has just taken this number.
            (top / str(number)).mkdir()
            return top / str(number)


def _name_of_copy(file: Path, project: Path) -> Path:
    """The file's path from the project, with `_up_` for each step that leads out of it."""
    steps = Path(os.path.relpath(real_path(file.parent) / file.name, project)).parts
    return Path(*("_up_" if step == ".." else step for step in steps))
