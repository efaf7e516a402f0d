"""A suite's files on this machine, as they were when it was opened."""

import contextlib
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from ...base.account import Account
from ...base.errors import VecrunError, listing, suggest
from ...base.jsontext import show
from ...base.limits import Limits
from ...base.paths import absolute, label_of, without_gz
from ...base.snapshot import Snapshot
from ..spec import SuiteSpec
from .paths import as_stored, is_there
from .pinned.source import Source
from .selection import FileChoice
from .survey import Survey
from .walking import matches_whole_name


class SuiteFiles:
    def __init__(
        self,
        spec: SuiteSpec,
        project: Path,
        limits: Limits,
        account: Account,
        others: "OtherSuites",
    ) -> None:
        choice = FileChoice(spec, project, limits)
        if not choice.files:
            raise VecrunError(f"every file of {listing(map(label_of, choice.paths))} is left out")
        self.root = choice.root
        narrows = not spec.own_keys.isdisjoint(("path", "include", "exclude", "listed_in"))
        is_one_folder = len(choice.paths) == 1 and choice.paths[0].is_dir()
        self.are_a_part = narrows and (spec.preset_knows_its_files or not is_one_folder)
        """Whether they may be only some of the files that the suite's preset was written for."""
        self.snapshots = [choice.snapshot(file, choice.read_as(file)) for file in choice.files]
        self.companions = {choice.list_file.path: choice.list_file} if choice.list_file else {}
        """The other files that are read: the companions, and the list of files."""
        for file, companion in choice.companion_of.items():
            if is_there(companion) and (name := choice.companion_name(file)):
                self.companions[name] = choice.snapshot(companion, name)
        survey = Survey(choice, account, lambda file: others.use_of(file, choice))
        survey.tell_of_unreadable()
        self.named = NamedFiles(
            choice,
            survey,
            {each.path: each for each in (*self.snapshots, *self.companions.values())},
        )
        self.read_named: Callable[[], None] = lambda: None
        if not spec.names_other_files:
            survey.tell_of_the_rest()

    def all(self) -> list[Snapshot]:
        """Every file of the suite, those that its mapping names included."""
        self.read_named()
        return list(self.named.snapshots.values())


class ConfiguredFiles:
    """The files of the config's suites. They are worked out once, when they are asked for."""

    def __init__(self, specs: Mapping[str, SuiteSpec], project: Path, limits: Limits) -> None:
        self.specs, self._project, self._limits = specs, project, limits
        self._choices: dict[Path | None, dict[str, FileChoice]] = {}
        self._takers: dict[Path, list[str]] = {}
        self.loaded: dict[str, set[Path]] = {}
        """By suite, all of its files, with those that its mapping loads."""

    def choices(self, source: Source | None) -> dict[str, FileChoice]:
        """Only suites of this source are looked at, so that no other is fetched."""
        if (entry := source and source.entry) not in self._choices:
            choices = self._choices[entry] = {}
            for name, spec in self.specs.items():
                with contextlib.suppress(VecrunError):
                    if (spec.source and spec.source.entry) == entry:
                        choice = choices[name] = FileChoice(spec, self._project, self._limits)
                        lists = [choice.list_file.path] if choice.list_file else []
                        for file in (*choice.files, *choice.companion_of.values(), *lists):
                            self._takers.setdefault(file, []).append(name)
        return self._choices[entry]

    def takers(self, file: Path, source: Source | None) -> list[str]:
        self.choices(source)
        return self._takers.get(file, [])


class OtherSuites:
    """What the rest of the config uses. That is looked into only where it can lift a doubt.

    `own_use` says what the project itself does with a file. `files_of` loads a suite.
    """

    def __init__(
        self,
        files: ConfiguredFiles,
        own_name: str,
        source: Source | None,
        own_use: Callable[[Path], str | None],
        files_of: Callable[[str], Iterable[Path]],
    ) -> None:
        self.files, self._own_name, self._source = files, own_name, source
        self._own_use, self._files_of = own_use, files_of
        self._hands_over: dict[str, bool] = {}

    def taking(self, file: Path) -> list[str]:
        return [name for name in self.files.takers(file, self._source) if name != self._own_name]

    def use_of(self, file: Path, own: FileChoice) -> str | None:
        if self.taking(file):
            return "another suite takes it"
        for name, other in self.files.choices(self._source).items():
            if name == self._own_name or not file.is_relative_to(other.boundary):
                continue
            if name not in self._hands_over:
                # To exclude this suite's files is to leave them to it, which excuses nothing.
                self._hands_over[name] = any(map(other.excludes, own.files))
            if not self._hands_over[name] and other.why_left_out(file):
                return f'suite "{name}" leaves it out'
            if other.spec.names_other_files and file in self._loaded_by(name):
                return f'suite "{name}" loads it'
        return self._own_use(file)

    def _loaded_by(self, name: str) -> set[Path]:
        loaded = self.files.loaded
        if name not in loaded:
            loaded[name] = set()  # Loading that suite asks about this one in turn.
            with contextlib.suppress(VecrunError):
                loaded[name] = set(self._files_of(name))
        return loaded[name]


class NamedFiles:
    """The files that a mapping asks for by name, with `load`, `exists` and `load_all`.

    Each is read once, so it is part of the run's snapshot. No name can leave the suite.
    """

    def __init__(self, choice: FileChoice, survey: Survey, snapshots: dict[Path, Snapshot]) -> None:
        """`snapshots` are the files that the suite has read already."""
        self._choice, self._survey, self.snapshots = choice, survey, snapshots
        self._found: dict[tuple[Path, str], Snapshot | None] = {}
        self._absent: list[Path] = []
        self._matches: dict[tuple[Path, str], dict[str, Snapshot]] = {}

    def find(self, beside: Path, name: str) -> Snapshot | None:
        """The file that `name` gives from the folder of the file `beside`, if there is one."""
        if (key := (beside, name)) not in self._found:
            asked = self._within_suite(beside.parent, name)
            if (file := as_stored(asked, beside)) != asked:
                self._within_suite(beside.parent, f"{name}.gz")
            self._choice.reach(file)
            self._found[key] = self._snapshot(file, asked) if is_there(file) else None
            if self._found[key] is None:
                self._absent.append(file)
        return self._found[key]

    def load(self, beside: Path, name: str) -> Snapshot:
        if snapshot := self.find(beside, name):
            return snapshot
        file = absolute(beside.parent / name)
        if file.is_dir():
            raise VecrunError(f'"{name}" is a folder', "load_all() takes a glob")
        near = sorted(each.name for each in file.parent.iterdir()) if file.parent.is_dir() else []
        hint = suggest(file.name, near) if near else "its path starts at the record's file"
        raise VecrunError(f'there is no file "{name}" ({label_of(file)})', hint)

    def matching(self, beside: Path, pattern: str) -> dict[str, Snapshot]:
        """By its path from the folder of `beside`, each file that a glob matches."""
        if (key := (beside.parent, pattern)) not in self._matches:
            self._within_suite(beside.parent, pattern)
            walk = self._choice.new_walk()
            files = self._choice.take(walk, beside.parent, [pattern])
            for entry, fault in walk.unreadable.items():
                raise VecrunError(f"{label_of(entry)}: cannot be read: {fault}")
            found: dict[str, Snapshot] = {}
            for file in files:
                self._within_suite(beside.parent, os.path.relpath(file, beside.parent))
                keeps_name = matches_whole_name(pattern, file) or without_gz(file).exists()
                asked = file if keeps_name else without_gz(file)
                name = Path(os.path.relpath(asked, beside.parent)).as_posix()
                found[name] = self._snapshot(file, asked)
            self._matches[key] = found
        return self._matches[key]

    def _within_suite(self, folder: Path, name: str) -> Path:
        boundary = self._choice.boundary
        try:
            file = absolute(folder / name)
            real, top = Path(os.path.realpath(file)), os.path.realpath(boundary)
        except ValueError:
            raise VecrunError(f"no file can have the name {show(name, 60)}") from None
        if Path(name).is_absolute() or not (
            file.is_relative_to(boundary) and real.is_relative_to(top)
        ):
            hint = f"it reads only within {label_of(boundary)}; `path` can be a folder above"
            raise VecrunError(f'"{name}" leaves the suite', hint)
        steps = (*Path(name).parts, *real.relative_to(top).parts)
        if hidden := next((step for step in steps if step.startswith(".") and step != ".."), None):
            raise VecrunError(f'"{name}" passes through the hidden name "{hidden}"')
        return file

    def _snapshot(self, file: Path, asked: Path) -> Snapshot:
        if file not in self.snapshots:
            self.snapshots[file] = self._choice.snapshot(file, asked)
        return self.snapshots[file]

    def account_for_the_rest(self) -> None:
        """Which files are left out is known only once every record has been mapped."""
        self._survey.tell_of_the_rest([*self.snapshots, *self._absent])
