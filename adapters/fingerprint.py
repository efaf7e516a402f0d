"""Digests of what an implementation is made of, by which `merge` tells two versions apart."""

import contextlib
import hashlib
import os
import re
from collections.abc import Mapping
from pathlib import Path

from ..base.jsontext import builtins, canonical
from ..base.secrets import SECRETS
from .kinds.interface import ImplementationSpec, with_operation
from .process.launcher import Launcher

_NO_PART_OF_IT = ("timeout", "start_timeout", "headers", "interpreter")
# In a shell script, what follows `>` is written and not read.
_PATH = re.compile(r""">+\s*\S+|([^\s=;&|<>()'"]+)""")


def digests_of_command(spec: ImplementationSpec, launcher: Launcher) -> dict[str, str]:
    """Of its settings, its executable, and each file that its command names."""
    project = launcher.program.project
    settings = {key: v for key, v in builtins(spec).items() if key not in _NO_PART_OF_IT}
    # A program that tells which files it loads was started by a command of vecrun's own.
    words = [] if launcher.program.loaded_files else launcher.program.words[1:]
    # Each shard may have the project in another folder.
    text = SECRETS.blank(
        canonical([settings, words]).replace(canonical(f"{project}{os.sep}")[1:-1], b"")
    )
    files = {
        f"the program {Path(word).name}": file
        for word, file in launcher.executables.items()
        if file
    }
    for word in {with_operation(w, each) for w in words for each in spec.operations or [""]}:
        for name in filter(None, {word, *_PATH.findall(word)}):
            path = os.path.normpath(launcher.cwd / name)
            is_inside = Path(path).is_relative_to(project)
            files[os.path.relpath(path, project) if is_inside else Path(path).name] = path
    return {"its settings": hashlib.sha256(text).hexdigest()[:16]} | digests_of_files(files)


def digests_of_files(files: Mapping[str, str]) -> dict[str, str]:
    digests: dict[str, str] = {}
    for name, file in sorted(files.items()):
        with contextlib.suppress(OSError, ValueError):
            if Path(file).is_file():
                with Path(file).open("rb") as stream:
                    digest = hashlib.file_digest(stream, "sha256").hexdigest()
                digests[SECRETS.blank(name)] = digest[:16]
    return digests
