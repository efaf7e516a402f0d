"""The tables of parts, with the plug-ins that a config and the installed packages add to them."""

import contextlib
import importlib
import operator
import sys
from collections.abc import Callable, Generator, Iterator
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

from ...base.errors import VecrunError
from ...base.paths import absolute, expand_variables
from ...base.plugins import Plugin
from ...base.slips import slip_among
from ...base.table import Table
from ...reconstruct.profiles import PROFILES
from ...reporter.judge.comparators import COMPARATORS
from ...vectors.mapping.functions import FUNCTIONS
from ...vectors.presets import PRESETS
from ...vectors.profile import Profile
from ...vectors.readers import READERS
from .config import Config

T = TypeVar("T")


class Parts:
    """`root` is the folder that the config's paths are relative to.

    Without `may_import`, using one of the config's plug-ins is an error, and its code does not run.
    """

    def __init__(self, config: Config, root: Path, may_import: bool = True) -> None:
        self._config, self._modules = config, OwnModules(root)
        self._load = self._modules.load if may_import else _refuse_import
        self.readers = self._extended(READERS, "readers", config.readers)
        self.comparators = self._extended(COMPARATORS, "comparators", config.comparators)
        self.functions = self._extended(FUNCTIONS, "functions", config.functions)
        self.profiles = self._extended(PROFILES, "profiles", config.profiles)
        self.presets = self._extended(PRESETS, "presets", {})

    def _extended(self, table: Table[T], group: str, targets: dict[str, str]) -> Table[T | Plugin]:
        modules = self._modules
        for target in targets.values():
            modules.add_folder_of(target)
        configured = {
            name: Plugin(table.noun, name, target, partial(self._load, target), modules.available)
            for name, target in targets.items()
        }
        return table.extended(configured, cache(partial(_installed, table.noun, group)))

    def named_otherwise(self, earlier: Config) -> list[str]:
        """The parts in use whose names stood for other code in an earlier config."""
        found: list[str] = []
        for group in ("readers", "comparators", "functions", "profiles"):
            table, then, now = (getattr(each, group) for each in (self, earlier, self._config))
            for name in (name for name in then | now if then.get(name) != now.get(name)):
                # A built-in does not tell whether it was used, so it counts as used.
                if name in table and getattr(table[name], "is_loaded", True):
                    found.append(f'the {table.noun} "{name}"')
        return found

    def profile(self, name: str) -> Profile:
        if name not in self.profiles:
            hint = f'name its code in the config: [profiles] {name} = "file.py:name"'
            if near := slip_among(name, self.profiles):
                hint = f'did you mean "{near}"?'
            raise VecrunError(f'there is no profile "{name}"', hint)
        row = self.profiles[name]
        if not isinstance(row, Plugin):
            return row()
        profile = row.call() if isinstance(row.value, type) else row.value
        if not isinstance(profile, Profile):
            raise row.error("is not a vecrun.runner.Profile")
        return _PluginProfile(row, profile)


def _refuse_import(target: str) -> Any:
    raise ImportError(f"{target} is not part of this run")


class _PluginProfile(Profile):
    """A user's profile, whose methods run as any plug-in's code does."""

    def __init__(self, plugin: Plugin, profile: Profile) -> None:
        self.members, self.inherited = profile.members, profile.inherited
        self.key_members, self.code = profile.key_members, plugin
        self._running = plugin.running
        for name, member in vars(Profile).items():
            if callable(member):
                setattr(self, name, partial(self._call, getattr(profile, name)))

    def _call(self, method: Callable[..., Any], *arguments: Any) -> Any:
        with self._running():
            result: Any = method(*arguments)
            return list(cast("Any", result)) if isinstance(result, Iterator) else result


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
