"""A project: the config, with the suites, profiles, implementations and gaps that it names."""

import contextlib
import glob
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import structs

from ...adapters.kinds import read_spec
from ...adapters.kinds.interface import Home, ImplementationSpec
from ...adapters.pool import Pool
from ...adapters.process.interpreter import find_python
from ...authoring.replacement import Journal
from ...base.errors import VecrunError, suggest
from ...base.paths import absolute, expand_variables, without_gz
from ...base.shapes import convert
from ...base.snapshot import Snapshot
from ...base.values import as_list
from ...base.writing import real_path
from ...reconstruct.suite import FileSuite, Toolkit
from ...reporter.gaps.file import Gap, load_gaps
from ...vectors.resolving import NoPath, resolve_spec
from ...vectors.rules import NO_EFFECT, Rule, RuleSpec, Tolerance, resolve_rules
from ...vectors.sources.local import ConfiguredFiles, OtherSuites
from ...vectors.sources.paths import before_glob, is_glob, suite_paths, suite_root
from ...vectors.sources.selection import FileChoice
from ...vectors.spec import SuiteSpec
from .config import Config, find_config, read_config
from .plugins import Parts

BUILTIN = "builtin:"
_BUILTIN_SUITES = ("envelope",)


class Project:
    """`config` is a file; without one, the nearest is used if `discover` allows.

    `parts` replaces the config's own plug-ins, for an earlier config whose code must not run.
    Without `may_import` it has none that work, which is for only looking at its suites.
    """

    def __init__(
        self,
        config: Path | None = None,
        discover: bool = True,
        parts: Parts | None = None,
        may_import: bool = True,
    ) -> None:
        path = config or (find_config(Path.cwd()) if discover else None)
        self.config, self.snapshot = read_config(path) if path else (Config(), None)
        self.root = absolute(path).parent if path else Path.cwd()
        self.limits = self.config.limits
        self.limits.make_room()
        self.parts = parts or Parts(self.config, self.root, may_import)
        tables = self.config.tolerances.items()
        self.tolerances = {n: convert(t, Tolerance, self.place("tolerances", n)) for n, t in tables}
        self.specs = {
            n: self.spec_of(t, self.place("suites", n)) for n, t in self.config.suites.items()
        }
        self._files = ConfiguredFiles(self.specs, self.root, self.limits)
        self.implementations = {n: self._implementation(n) for n in self.config.implementations}

    def is_strict(self, asked: bool | None) -> bool:
        return self.config.strict if asked is None else asked

    def place(self, section: str, name: str) -> str:
        return f"{self.snapshot.label if self.snapshot else 'the config'}, [{section}.{name}]"

    def spec_of(self, table: dict[str, Any], place: str) -> SuiteSpec:
        spec = resolve_spec(table, self.root, place, self.parts.readers, self.parts.presets)
        self.rules(spec, place)
        if spec.source:
            return spec
        return structs.replace(spec, path=[_builtin_path(path) for path in as_list(spec.path)])

    def rules(self, spec: SuiteSpec, place: str) -> list[Rule]:
        operations = (spec.operations or {}).items()
        own = {name: each.match for name, each in operations if each.match is not None}
        return self._rules(spec.match, own, place)

    def _rules(
        self, match: list[RuleSpec], operations: dict[str, list[RuleSpec]], place: str
    ) -> list[Rule]:
        resolve = partial(
            resolve_rules, tolerances=self.tolerances, comparators=self.parts.comparators
        )
        rules = resolve(match, place=place)
        for name, stated in operations.items():
            # An empty list must still replace the suite's rules, so it becomes an idle rule.
            idle = [NO_EFFECT] * bool(match)
            own = resolve(stated or idle, place=f'{place}, operation "{name}"')
            rules += (rule._replace(operation=name) for rule in own)
        return rules

    def _implementation(self, name: str) -> ImplementationSpec:
        place = self.place("implementations", name)
        spec = read_spec(self.config.implementations[name], place)
        for suite in spec.suites or ():
            if self.specs and suite not in self.specs:
                raise VecrunError(
                    f'{place}: there is no suite "{suite}"', suggest(suite, self.specs)
                )
        others = self.config.implementations.keys() - {name}
        if spec.mutant_of is not None and spec.mutant_of not in others:
            message = f'{place}: mutant_of names no other implementation, "{spec.mutant_of}"'
            raise VecrunError(message, suggest(spec.mutant_of, others))
        return spec

    def choose_suites(
        self, paths: Sequence[str] = (), format: str | None = None, names: Sequence[str] = ()
    ) -> dict[str, SuiteSpec]:
        """The suites at `paths`, or a preset's own, or the config's. `names` chooses among them."""
        # A killed `regenerate` or `record` can have left a suite half replaced.
        for folder in {self.root, *(suite_root([absolute(path)]) for path in paths)}:
            Journal(folder).recover()
        specs = {} if paths else dict([self.suite_named(format)]) if format else self.specs
        for name, spec in (pair for path in paths for pair in self._suites_at(path, format)):
            if specs.setdefault(name, spec) != spec:
                hint = "give their folder as one PATH, or name each suite in the config"
                raise VecrunError(f'two paths would both name their suite "{name}"', hint)
        if not specs:
            hint = (
                "give a PATH, or --format with a name from `vecrun formats`; or run `vecrun init`"
            )
            raise VecrunError("there is no suite to read", hint)
        for name in names:
            require_among(specs, name, "suite")
        return {name: spec for name, spec in specs.items() if name in names or not names}

    def _suites_at(self, path: str, format: str | None) -> Iterator[tuple[str, SuiteSpec]]:
        """A file of a configured suite means that suite. Other files make a suite of their own."""
        owned = self.configured_files_at(path, format)
        yield from ((name, self.specs[name]) for name in owned)
        if not owned:
            yield self.suite_at(path, format)
            return
        name, spec = self.suite_at(path, format)
        with contextlib.suppress(VecrunError):
            choice = FileChoice(spec, self.root, self.limits)
            taken = {real_path(file) for files in owned.values() for file in files}
            others = (file for file in choice.files if real_path(file) not in taken)
            if rest := [file for file in others if not self._files.takers(file, None)]:
                theirs = set(choice.files).difference(rest)
                yield name, structs.replace(spec, exclude=sorted(map(choice.relative, theirs)))

    def configured_files_at(self, path: str, format: str | None) -> dict[str, list[Path]]:
        """By suite, those of its files that a PATH names. Another `format` asks something else."""
        where = absolute(_builtin_path(path))
        matches = glob.glob(str(where), recursive=True) if is_glob(where) else [where]  # noqa: PTH207
        named = set(map(real_path, matches))
        found: dict[str, list[Path]] = {}
        for name, spec in self.specs.items() if path else ():
            own_format = self.config.suites[name].get("format", "native")
            if format and _format_in(Path.cwd(), format) != _format_in(self.root, own_format):
                continue
            # A source is not fetched to find out, because its files can only be in its own folder.
            if spec.source and not any(
                p.is_relative_to(real_path(spec.source.entry)) for p in named
            ):
                continue
            with contextlib.suppress(VecrunError):
                files = FileChoice(spec, self.root, self.limits).files
                real = zip(files, map(real_path, files), strict=True)
                if own := [file for file, r in real if not named.isdisjoint((r, *r.parents))]:
                    found[name] = own
        return found

    def files_chosen(
        self, suites: Sequence[FileSuite], paths: Sequence[str], format: str | None
    ) -> dict[str, list[str]]:
        """For each configured suite of which `paths` name only some files, those files."""
        named = [self.configured_files_at(path, format) for path in paths]
        chosen: dict[str, list[str]] = {}
        for suite in suites:
            own = {file for files in named for file in files.get(suite.name, ())}
            if 0 < len(own) < len(suite.files.snapshots):
                chosen[suite.name] = [s.file for s in suite.files.snapshots if s.path in own]
        return chosen

    def suite_named(self, format: str) -> tuple[str, SuiteSpec]:
        """The name and the spec of the suite at a preset's own source."""
        try:
            spec = self.spec_of({"format": _format_in(Path.cwd(), format)}, f"--format {format}")
        except NoPath:
            message = f'the format "{format}" has no source, so --format goes with a PATH'
            raise NoPath(message, "`vecrun formats` shows which presets have one") from None
        return Path(format).stem if format.endswith(".toml") else format, spec

    def suite_at(self, path: str, format: str | None = None) -> tuple[str, SuiteSpec]:
        """The name and the spec of a PATH. The `path` of a configured suite is that suite."""
        if not path:
            raise VecrunError("a PATH is empty", "is it a variable that is not set?")
        where = absolute(_builtin_path(path))
        for name, spec in () if format else self.specs.items():
            # An unset variable in a suite's path matters only if that suite is used.
            with contextlib.suppress(VecrunError):
                if not spec.source and suite_paths(spec, self.root) == [where]:
                    return name, spec
        table = {"path": str(where), "format": _format_in(Path.cwd(), format or "native")}
        return without_gz(before_glob(where)).stem, self.spec_of(table, path)

    def open_suite(
        self,
        name: str,
        spec: SuiteSpec,
        owner: "Project | None" = None,
        also_named: Collection[Path] = (),
    ) -> FileSuite:
        """A snapshot of the suite's files.

        `owner` is the project whose config says what else uses them, if that is an earlier one.
        `also_named` are files that the command uses, such as its adapter, and so are no vectors.
        """
        from .own_files import OwnFiles

        owner = owner or self

        def files_of(other: str) -> list[Path]:
            return [s.path for s in self.open_suite(other, owner.specs[other], owner).files.all()]

        own_files = OwnFiles(owner, also_named)
        others = OtherSuites(owner._files, name, spec.source, own_files.use_of, files_of)
        toolkit = Toolkit(
            self.limits, self.parts.functions, self.parts.profile, others, self._rules
        )
        rules = self.rules(spec, self.place("suites", name))
        return FileSuite(name, spec, rules, self.root, toolkit)

    def connect(
        self,
        name: str,
        spec: ImplementationSpec | None = None,
        home: Home | None = None,
        jobs: int | None = None,
        is_eager: bool = False,
    ) -> Pool:
        """An implementation, by default the config's own, ready to be asked in a `with` block."""
        if spec is None:
            require_among(self.implementations, name, "implementation")
            spec = self.implementations[name]
        try:
            home = home or Home(self.root, find_python(self.root))
            return Pool(name, spec, home, self.limits, jobs, is_eager)
        except VecrunError as error:
            raise error.at(f'implementation "{name}"') from None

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


def require_among(known: Collection[str], name: str, noun: str) -> None:
    if name not in known:
        raise VecrunError(f'there is no {noun} "{name}"', suggest(name, known))


def _format_in(folder: Path, format: str) -> str:
    """A preset's file is relative to the config or, on the command line, to the current folder."""
    return str(absolute(folder / format)) if format.endswith(".toml") else format


def _builtin_path(path: str) -> str:
    if not path.startswith(BUILTIN):
        return path
    name = path.removeprefix(BUILTIN)
    require_among(_BUILTIN_SUITES, name, "built-in suite")
    return str(Path(__file__).parents[2] / name / "suite" / f"{name}.json")
