"""A suite's files on this machine, as they were when it was opened."""

import contextlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from ...base.account import Account
from ...base.errors import VecrunError, listing
from ...base.limits import Limits
from ...base.paths import label_of
from ...base.snapshot import Snapshot
from ..readers.interface import Reader
from ..spec import SuiteSpec
from .named import NamedFiles
from .paths import is_there
from .pinned.source import Source
from .selection import FileChoice
from .survey import Survey


class SuiteFiles:
    """`is_shared` says whether another suite of the config takes a file."""

    def __init__(
        self,
        spec: SuiteSpec,
        project: Path,
        limits: Limits,
        account: Account,
        is_shared: Callable[[Path], bool],
    ) -> None:
        choice = FileChoice(spec, project, limits)
        if not choice.files:
            raise VecrunError(f"every file of {listing(map(label_of, choice.paths))} is left out")
        self.root = choice.root
        self.snapshots = [choice.snapshot(file) for file in choice.files]
        self.companions = {choice.list_file.path: choice.list_file} if choice.list_file else {}
        """The other files that are read: the companions, and the list of files."""
        for file in choice.companion_of.values():
            if is_there(file):
                self.companions[file] = choice.snapshot(file)
        survey = Survey(choice, account, is_shared)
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
    """Which suites of the config take each file. It is worked out once, and only if it is asked."""

    def __init__(self, specs: Mapping[str, SuiteSpec], project: Path, limits: Limits) -> None:
        self._specs, self._project, self._limits = specs, project, limits
        self._takers: dict[Path | None, dict[Path, dict[str, SuiteSpec]]] = {}

    def takers(self, file: Path, source: Source | None) -> dict[str, SuiteSpec]:
        """Only suites of the file's own source are looked at, so that no other is fetched."""
        if (entry := source and source.entry) not in self._takers:
            takers = self._takers[entry] = {}
            for name, spec in self._specs.items():
                with contextlib.suppress(VecrunError):
                    if (spec.source and spec.source.entry) == entry:
                        choice = FileChoice(spec, self._project, self._limits)
                        for each in (*choice.files, *choice.companion_of.values()):
                            takers.setdefault(each, {})[name] = spec
        return self._takers[entry].get(file, {})


class OtherSuites(NamedTuple):
    """What the config's other suites take. That is looked into only where it can lift a doubt."""

    files: ConfiguredFiles
    own_name: str
    source: Source | None

    def take(self, file: Path) -> bool:
        return any(name != self.own_name for name in self.files.takers(file, self.source))

    def readers_of(self, file: Path) -> list[Reader]:
        takers = self.files.takers(file, self.source)
        return [
            r for n, spec in takers.items() if n != self.own_name for r in spec.readers.values()
        ]
