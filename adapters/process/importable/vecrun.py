"""Lets a Python without vecrun import it. This folder goes on that Python's PYTHONPATH.

Whatever that Python has installed comes first. vecrun's code can also import the packages that
vecrun was installed with. Other code cannot, because one of them may be the library under test.
This file runs under any Python from 3.8, and uses the standard library alone.
"""

from __future__ import annotations

import builtins
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_HERE = Path(__file__).parent
_VECRUN_FOLDER = [str(_HERE.parents[2])]
_PACKAGE_FOLDERS = os.environ.get("VECRUN_PACKAGES", "").split(os.pathsep)
_taken_from_vecrun: set[str] = set()
_plain_import = builtins.__import__


def _called_by_vecrun() -> bool:
    """Whether the import was caused by vecrun's code, or by a package that came with it."""
    frame: Any = sys._getframe()  # pyright: ignore[reportPrivateUsage]
    while frame:
        package = (frame.f_globals.get("__package__") or "").split(".")
        if package[0] in _taken_from_vecrun or (package[0] == "vecrun" and package[1:]):
            return True
        frame = frame.f_back
    return False


class _Finder:
    """Python asks this finder last, so it sees only the modules that are not installed."""

    @staticmethod
    def find_spec(name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name.rpartition(".")[0] == "vecrun":
            return PathFinder.find_spec(name, _VECRUN_FOLDER)
        if path is not None or not _called_by_vecrun():
            return None
        if found := PathFinder.find_spec(name, _PACKAGE_FOLDERS):
            _taken_from_vecrun.add(name)
        return found


def _checked_import(
    name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
) -> Any:
    """Once vecrun has imported a package, no finder is asked for it again, so this refuses it."""
    package = name.partition(".")[0]
    if not level and package in _taken_from_vecrun and not _called_by_vecrun():
        raise ModuleNotFoundError(f"No module named {package!r}", name=package)
    return _plain_import(name, globals, locals, fromlist, level)


_installed = PathFinder.find_spec("vecrun", [entry for entry in sys.path if Path(entry) != _HERE])
__path__ = list((_installed and _installed.submodule_search_locations) or ())
sys.meta_path.append(_Finder)
builtins.__import__ = _checked_import
