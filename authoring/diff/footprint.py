"""The files that plug-ins depend on. `diff` runs only today's, so they must not have changed."""

import ast
import os
import re
import sys
from pathlib import Path
from typing import Any

from ...base.paths import absolute
from ...base.plugins import RUNNING
from ...base.values import is_array


class Footprint:
    """From its making on, it notes each file that a plug-in imports, opens or names in a command.

    Python cannot take an audit hook away again, so only a command may make one.
    """

    def __init__(self) -> None:
        self._names: set[str] = set()
        sys.addaudithook(self._note)

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "exec", "os.system", "subprocess.Popen") or not RUNNING.get():
            return
        if event in ("open", "exec"):
            name = getattr(arguments[0], "co_filename", arguments[0])
            if isinstance(name, str | bytes | Path):
                self._names.add(os.fsdecode(name))
            return
        command, folder = arguments[1:3] if event == "subprocess.Popen" else (arguments[0], None)
        for argument in map(os.fsdecode, command if is_array(command) else [command]):
            words = {argument, *re.split(r"[\s;&|<>='\"]+", argument)}
            self._names.update(str(Path(os.fsdecode(folder or "."), word)) for word in words)

    def files(self) -> list[Path]:
        """Python's own files and those of installed packages are the same for both versions."""
        paths = sorted({absolute(name) for name in list(self._names)})
        pythons = {Path(sys.prefix, "lib"), Path(sys.base_prefix, "lib")}
        return [
            path
            for path in paths
            if not os.path.isdir(path)  # noqa: PTH112 - it never raises
            and {"site-packages", "__pycache__"}.isdisjoint(path.parts)
            and not any(map(path.is_relative_to, pythons))
        ]


def means_the_same(file: Path, earlier: Path) -> bool:
    """In Python's source, comments and layout do not count."""
    if not (os.path.lexists(file) or os.path.lexists(earlier)):
        return True
    try:
        now, then = file.read_bytes(), earlier.read_bytes()
        return now == then or (file.suffix == ".py" and _tree(now) == _tree(then))
    except (OSError, SyntaxError, ValueError):
        return False


def _tree(source: bytes) -> str:
    return ast.dump(ast.parse(source))
