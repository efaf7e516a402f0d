"""The tables of parts, with the plug-ins that a config and the installed packages add to them."""

import importlib
import operator
import sys
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from ..base.errors import VecrunError
from ..base.paths import absolute, expand_variables
from ..base.plugins import Plugin
from ..base.table import Table
from ..reconstruct.profiles import PROFILES
from ..reporter.judge.comparators import COMPARATORS
from ..vectors.mapping.functions import FUNCTIONS
from ..vectors.presets import PRESETS
from ..vectors.profile import Profile
from ..vectors.readers import READERS
from .config import Config

T = TypeVar("T")


class Parts:
    """`root` is the folder that the config's paths are relative to."""

    def __init__(self, config: Config, root: Path) -> None:
        self._root = root
        self._modules: dict[Path, ModuleType] = {}
        self.readers = self._extended(READERS, "readers", config.readers)
        self.comparators = self._extended(COMPARATORS, "comparators", config.comparators)
        self.functions = self._extended(FUNCTIONS, "functions", config.functions)
        self.profiles = self._extended(PROFILES, "profiles", config.profiles)
        self.presets = self._extended(PRESETS, "presets", {})

    def _extended(self, table: Table[T], group: str, targets: dict[str, str]) -> Table[T | Plugin]:
        configured = {
            name: Plugin(table.noun, name, target, partial(self._import, target))
            for name, target in targets.items()
        }
        return table.extended(configured, cache(partial(_installed, table.noun, group)))

    def _import(self, target: str) -> Any:
        where, colon, attribute = expand_variables(target).rpartition(":")
        if not colon:
            raise ValueError('write "file.py:name" or "module:name"')
        module = self._run_file(where) if where.endswith(".py") else importlib.import_module(where)
        return operator.attrgetter(attribute)(module)

    def _run_file(self, where: str) -> ModuleType:
        """A file runs once, however many plug-ins it holds. It can import the files beside it."""
        file = absolute(self._root / where)
        if file not in self._modules:
            module = ModuleType(f"vecrun_plugin_{file.stem}_{len(self._modules)}")
            module.__file__ = str(file)
            sys.modules[module.__name__] = module
            sys.path.append(str(file.parent))
            try:
                # Cached bytecode can miss a quick edit, so the source is compiled.
                exec(compile(file.read_bytes(), where, "exec", dont_inherit=True), vars(module))
            finally:
                sys.path.remove(str(file.parent))
            self._modules[file] = module
        return self._modules[file]

    def profile(self, name: str) -> Profile:
        if name not in self.profiles:
            hint = f'name its code in the config: [profiles] {name} = "file.py:name"'
            raise VecrunError(f'there is no profile "{name}"', hint)
        row = self.profiles[name]
        if not isinstance(row, Plugin):
            return row()
        profile = row.call() if isinstance(row.value, type) else row.value
        if not isinstance(profile, Profile):
            raise row.error("is not a vecrun.runner.Profile")
        return profile


def _installed(noun: str, group: str) -> dict[str, Plugin]:
    from importlib import metadata

    offers: dict[str, dict[str, metadata.EntryPoint]] = {}
    for entry in metadata.entry_points(group=f"vecrun.{group}"):
        offers.setdefault(entry.name, {})[entry.value] = entry

    def load(entries: list[metadata.EntryPoint]) -> Any:
        if len(entries) > 1:
            raise LookupError("several packages offer this name; uninstall all but one")
        return entries[0].load()

    return {
        name: Plugin(noun, name, " and ".join(sorted(found)), partial(load, list(found.values())))
        for name, found in offers.items()
    }
