"""A project: the config, with the suites, profiles, implementations and gaps that it names."""

import importlib
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec import structs

from ..adapters.kinds import read_spec
from ..adapters.kinds.interface import ImplementationSpec
from ..base.errors import VecrunError, suggest
from ..base.paths import absolute, expand_variables
from ..base.shapes import convert
from ..base.snapshot import Snapshot
from ..base.values import as_list
from ..reconstruct.profiles.envelope import EnvelopeProfile
from ..reconstruct.suite import FileSuite
from ..reporter.gaps.file import Gap, load_gaps
from ..reporter.judge.comparators import COMPARATORS
from ..vectors.mapping.functions import FUNCTIONS
from ..vectors.profile import Profile
from ..vectors.resolving import resolve_spec
from ..vectors.rules import Rule, Tolerance, resolve_rules
from ..vectors.sources.local import is_glob, split_glob
from ..vectors.spec import SuiteSpec
from ..vectors.toolkit import Toolkit
from .config import Config, find_config, read_config

BUILTIN = "builtin:"
_BUILTIN_SUITES = ("envelope",)


class Project:
    """`config` is a file; without one, the nearest is used if `discover` allows."""

    def __init__(self, config: Path | None = None, discover: bool = True) -> None:
        path = config or (find_config(Path.cwd()) if discover else None)
        self.config, self.snapshot = read_config(path) if path else (Config(), None)
        self.root = absolute(path).parent if path else Path.cwd()
        self.limits = self.config.limits
        self.limits.make_room()
        tables = self.config.tolerances.items()
        self.tolerances = {n: convert(t, Tolerance, self.place("tolerances", n)) for n, t in tables}
        self.specs = {
            n: self._spec(t, self.place("suites", n)) for n, t in self.config.suites.items()
        }
        self.implementations = {n: self._implementation(n) for n in self.config.implementations}

    def place(self, section: str, name: str) -> str:
        return f"{self.snapshot.label if self.snapshot else 'the config'}, [{section}.{name}]"

    def _spec(self, table: dict[str, Any], place: str) -> SuiteSpec:
        spec = resolve_spec(table, self.root, place)
        self.rules(spec, place)
        return structs.replace(spec, path=[_builtin_path(path) for path in as_list(spec.path)])

    def rules(self, spec: SuiteSpec, place: str) -> list[Rule]:
        return resolve_rules(spec.match, self.tolerances, COMPARATORS, place)

    def _implementation(self, name: str) -> ImplementationSpec:
        place = self.place("implementations", name)
        spec = read_spec(self.config.implementations[name], place)
        for suite in spec.suites or ():
            if self.specs and suite not in self.specs:
                raise VecrunError(
                    f'{place}: there is no suite "{suite}"', suggest(suite, self.specs)
                )
        return spec

    def choose_suites(
        self, paths: Sequence[str] = (), format: str | None = None, names: Sequence[str] = ()
    ) -> dict[str, SuiteSpec]:
        """The suites at `paths` or, with none, the config's; then only those in `names`, if any."""
        if format and not paths:
            raise VecrunError(
                "--format goes with a PATH", "in the config, each suite has its own `format`"
            )
        specs = {} if paths else self.specs
        for path in paths:
            name, spec = self.suite_at(path, format)
            if specs.setdefault(name, spec) != spec:
                hint = "give their folder as one PATH, or name each suite in the config"
                raise VecrunError(f'two paths would both name their suite "{name}"', hint)
        if not specs:
            hint = "give a PATH, or add [suites.NAME] to vecrun.toml; `vecrun init` writes one"
            raise VecrunError("there is no suite to read", hint)
        for name in names:
            if name not in specs:
                raise VecrunError(f'there is no suite "{name}"', suggest(name, specs))
        return {name: spec for name, spec in specs.items() if name in names or not names}

    def suite_at(self, path: str, format: str | None = None) -> tuple[str, SuiteSpec]:
        """The name and the spec of a PATH. A configured suite of that name and path is itself."""
        if not path:
            raise VecrunError("a PATH is empty", "is it a variable that is not set?")
        where = absolute(_builtin_path(path))
        name = (split_glob(where)[0] if is_glob(where) else where).stem
        known = self.specs.get(name)
        if known and not format and [absolute(self.root / p) for p in known.path] == [where]:
            return name, known
        chosen = str(absolute(format)) if format and format.endswith(".toml") else format
        return name, self._spec({"path": str(where), "format": chosen or "native"}, path)

    def open_suite(self, name: str, spec: SuiteSpec, root: Path | None = None) -> FileSuite:
        """A snapshot of the suite's files. `root` stands in for the project's folder."""
        rules = self.rules(spec, self.place("suites", name))
        return FileSuite(
            name, spec, rules, root or self.root, Toolkit(self.limits, FUNCTIONS, self.profile)
        )

    def profile(self, name: str) -> Profile:
        if name in self.config.profiles:
            return self._load_profile(name, self.config.profiles[name])
        if name == "envelope":
            return EnvelopeProfile()
        hint = f'name its code in the config: [profiles] {name} = "file.py:name"'
        raise VecrunError(f'there is no profile "{name}"', hint)

    def _load_profile(self, name: str, target: str) -> Profile:
        from importlib import util

        where, _, attribute = expand_variables(target).rpartition(":")
        try:
            if where.endswith(".py"):
                spec = util.spec_from_file_location(f"vecrun_profile_{name}", self.root / where)
                assert spec
                module = sys.modules[spec.name] = util.module_from_spec(spec)
                # From source, as cached bytecode can miss a quick edit.
                exec(compile((self.root / where).read_bytes(), where, "exec"), vars(module))
            else:
                module = importlib.import_module(where)
            found = getattr(module, attribute)
            profile = found() if isinstance(found, type) else found
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {error}"
            raise VecrunError(f'the profile "{target}" cannot be loaded: {cause}') from None
        if not isinstance(profile, Profile):
            raise VecrunError(f'the profile "{target}" is not a vecrun.runner.Profile')
        return profile

    def gaps_path(self, stated: Path | None = None) -> Path:
        return absolute(
            stated or self.root / expand_variables(self.config.gaps or "known-gaps.toml")
        )

    def read_gaps(self, stated: Path | None = None) -> tuple[list[Gap], Snapshot | None]:
        """Only the default file may be missing."""
        path = self.gaps_path(stated)
        if not (stated or self.config.gaps or path.exists()):
            return [], None
        snapshot = Snapshot(path, self.limits)
        return load_gaps(snapshot), snapshot


def _builtin_path(path: str) -> str:
    if not path.startswith(BUILTIN):
        return path
    name = path.removeprefix(BUILTIN)
    if name not in _BUILTIN_SUITES:
        raise VecrunError(f'there is no built-in suite "{name}"', suggest(name, _BUILTIN_SUITES))
    return str(Path(__file__).parent.parent / name / "suite" / f"{name}.json")
