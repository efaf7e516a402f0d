"""Lends this process to an implementation, so that it meets what it would meet in a child."""

import contextlib
import os
import pkgutil
import sys
import traceback
from collections.abc import Generator, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from .worker.importing import hidden_modules

_USUAL_DEPTH = 1000


class Surroundings:
    """The working folder, variables, import path and Python's limits of one implementation."""

    def __init__(
        self, cwd: Path, variables: Mapping[str, str], folders: Sequence[str], target: str
    ) -> None:
        self._cwd, self._variables, self._target = cwd, dict(variables), target
        self._folders = [str(cwd / folder) for folder in folders]
        self._path: list[str] | None = None
        self._own_names: set[str] | None = None
        self._own_modules: dict[str, ModuleType] = {}

    @contextlib.contextmanager
    def entered(self) -> Generator[None]:
        with contextlib.chdir(self._cwd), self._imports(), self._environment(), _as_in_a_child():
            yield

    @contextlib.contextmanager
    def _environment(self) -> Generator[None]:
        outer = dict(os.environ)
        os.environ.update(self._variables)
        try:
            yield
        finally:
            # What the implementation sets is still there at its next call.
            self._variables = {n: v for n, v in os.environ.items() if outer.get(n) != v}
            for name in os.environ.keys() - outer.keys():
                del os.environ[name]
            os.environ.update({n: v for n, v in outer.items() if os.environ.get(n) != v})

    @contextlib.contextmanager
    def _imports(self) -> Generator[None]:
        """The modules in the user's folders are the implementation's alone.

        Otherwise a checkout of `yaml` would lose to the copy that vecrun has imported, and two
        versions of one library would both be the first.
        """
        if self._own_names is None:
            self._own_names = self._names_in_folders()
        outer_path, outer_modules = sys.path, self._take_modules()
        sys.path = self._path or [*self._folders, *sys.path]
        sys.modules.update(self._own_modules)
        try:
            yield
        finally:
            self._path, sys.path = sys.path, outer_path
            self._own_modules = self._take_modules()
            sys.modules.update(outer_modules)

    def _names_in_folders(self) -> set[str]:
        """A module that this process has already imported from those very folders is shared."""
        names = {*hidden_modules(self._folders, self._target)} & sys.stdlib_module_names
        seen = {*sys.stdlib_module_names, "__main__", "vecrun"}
        for folder in self._folders:
            for name in {found.name for found in pkgutil.iter_modules([folder])} - seen:
                seen.add(name)
                file = Path(getattr(sys.modules.get(name), "__file__", None) or "")
                if (file.parent.parent if file.stem == "__init__" else file.parent) != Path(folder):
                    names.add(name)
        # Any other folder may be a namespace package, unless a real package has its name.
        inner = {path.name for folder in self._folders for path in Path(folder).glob("*/")} - seen
        return names | {n for n in inner if not getattr(sys.modules.get(n), "__file__", None)}

    def _take_modules(self) -> dict[str, ModuleType]:
        own = self._own_names or ()
        return {n: sys.modules.pop(n) for n in list(sys.modules) if n.partition(".")[0] in own}


@contextlib.contextmanager
def _as_in_a_child() -> Generator[None]:
    """Undo vecrun's lifting of Python's limits, and keep `os._exit(0)` from passing the run."""
    depth, digits = sys.getrecursionlimit(), sys.get_int_max_str_digits()
    real_exit, process = os._exit, os.getpid()

    def exit_red(status: int) -> NoReturn:
        if os.getpid() != process:
            real_exit(status)
        os.write(2, b"error: the implementation called os._exit(%d), which ends the run\n" % status)
        real_exit(1)

    sys.setrecursionlimit(_USUAL_DEPTH + _frames_in_use())
    sys.set_int_max_str_digits(sys.int_info.default_max_str_digits)
    os._exit = exit_red
    try:
        yield
    finally:
        os._exit = real_exit
        sys.setrecursionlimit(depth)
        sys.set_int_max_str_digits(digits)


def _frames_in_use() -> int:
    return sum(1 for _ in traceback.walk_stack(None))
