"""The files that plug-ins depend on. `diff` runs only today's, so they must not have changed."""

import ast
import os
import sys
from pathlib import Path
from typing import Any

from ...base.paths import absolute
from ...base.plugins import RUNNING


class Footprint:
    """From its making on, it notes each file that a plug-in imports or opens.

    Python cannot take an audit hook away again, so only a command may make one.
    """

    def __init__(self) -> None:
        self._names: set[str] = set()
        sys.addaudithook(self._note)

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in ("open", "exec") and RUNNING.get():
            name = getattr(arguments[0], "co_filename", arguments[0])
            if isinstance(name, str | bytes | Path):
                self._names.add(os.fsdecode(name))

    def files(self) -> list[Path]:
        """Python's own files and those of installed packages are the same for both versions."""
        paths = sorted({absolute(name) for name in list(self._names)})
        pythons = {Path(sys.prefix, "lib"), Path(sys.base_prefix, "lib")}
        return [
            path
            for path in paths
            if os.path.isfile(path)  # noqa: PTH113 - it never raises
            and {"site-packages", "__pycache__"}.isdisjoint(path.parts)
            and not any(map(path.is_relative_to, pythons))
        ]


def means_the_same(file: Path, earlier: Path) -> bool:
    """In Python's source, comments and layout do not count."""
    try:
        now, then = file.read_bytes(), earlier.read_bytes()
        return now == then or (file.suffix == ".py" and _tree(now) == _tree(then))
    except (OSError, SyntaxError, ValueError):
        return False


def _tree(source: bytes) -> str:
    return ast.dump(ast.parse(source))
