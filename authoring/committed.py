"""Asking git which files it could give back."""

import hashlib
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

_TIMEOUT_SECONDS = 60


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
    # In a hook, git's variables would point to another repository than the folder's own.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        listed = subprocess.run(
            ["git", "ls-tree", "-r", "-z", "HEAD"],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=_TIMEOUT_SECONDS,
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return {}
    entries = (os.fsdecode(entry).partition("\t") for entry in listed.split(b"\0"))
    return {folder / name: about.split()[-1] for about, _, name in entries if about[:3] == "100"}


def _is_blob(content: bytes, blob_id: str) -> bool:
    digest = hashlib.new("sha1" if len(blob_id) == 40 else "sha256", usedforsecurity=False)
    digest.update(b"blob %d\0" % len(content))
    digest.update(content)
    return digest.hexdigest() == blob_id
