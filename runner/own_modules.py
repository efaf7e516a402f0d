"""Importing a config's plug-ins, so that two configs in one process never share a module."""

import contextlib
import importlib
import operator
import sys
from collections.abc import Generator
from pathlib import Path
from types import ModuleType
from typing import Any

from ..base.paths import absolute, expand_variables


class OwnModules:
    """The modules that lie in a config's folders. They are in `sys.modules` only while in use."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._folders = [str(root)]
        self._modules: dict[str, ModuleType] = {}
        self._files: dict[Path, ModuleType] = {}

    @contextlib.contextmanager
    def available(self) -> Generator[None]:
        added = [folder for folder in self._folders if folder not in sys.path]
        sys.path += added
        displaced = {name: sys.modules[name] for name in self._modules if name in sys.modules}
        sys.modules.update(self._modules)
        before = len(sys.modules)
        try:
            yield
        finally:
            if len(sys.modules) != before:
                self._modules |= _found_in(added)
            for name in self._modules:
                sys.modules.pop(name, None)
            sys.modules.update(displaced)
            sys.path[:] = [folder for folder in sys.path if folder not in added]

    def add_folder_of(self, target: str) -> None:
        """A plug-in's file can import the files beside it."""
        where = target.rpartition(":")[0]
        if where.endswith(".py") and "${" not in where:
            self._folders.insert(0, str(absolute(self._root / where).parent))

    def load(self, target: str) -> Any:
        where, colon, attribute = expand_variables(target).rpartition(":")
        if not colon:
            raise ValueError('write "file.py:name" or "module:name"')
        module = self._run_file(where) if where.endswith(".py") else importlib.import_module(where)
        return operator.attrgetter(attribute)(module)

    def _run_file(self, where: str) -> ModuleType:
        """A file runs once, however many plug-ins it holds."""
        file = absolute(self._root / where)
        if file not in self._files:
            module = ModuleType(f"vecrun_plugin_{file.stem}_{len(self._files)}")
            module.__file__ = str(file)
            sys.modules[module.__name__] = self._modules[module.__name__] = module
            # Cached bytecode can miss a quick edit, so the source is compiled.
            exec(compile(file.read_bytes(), str(file), "exec", dont_inherit=True), vars(module))
            self._files[file] = module
        return self._files[file]


def _found_in(folders: list[str]) -> dict[str, ModuleType]:
    """The imported modules that were found by looking in these folders."""
    tops = {
        name
        for name, module in list(sys.modules.items())
        for place in getattr(module, "__dict__", {}).get("__path__", None)
        or [getattr(module, "__dict__", {}).get("__file__")]
        if "." not in name and isinstance(place, str) and str(Path(place).parent) in folders
    }
    return {name: module for name, module in sys.modules.items() if name.partition(".")[0] in tops}
