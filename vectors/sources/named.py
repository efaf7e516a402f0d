"""The files that a mapping asks for by name, with `load`, `exists` and `load_all`."""

import os
from pathlib import Path

from ...base.errors import VecrunError, suggest
from ...base.jsontext import show
from ...base.paths import absolute, label_of
from ...base.snapshot import Snapshot
from .paths import is_there
from .selection import FileChoice
from .survey import Survey


class NamedFiles:
    """Each is read once, so it is part of the run's snapshot. No name can leave the suite."""

    def __init__(self, choice: FileChoice, survey: Survey, snapshots: dict[Path, Snapshot]) -> None:
        """`snapshots` are the files that the suite has read already."""
        self._choice, self._survey, self.snapshots = choice, survey, snapshots
        self._found: dict[tuple[Path, str], Snapshot | None] = {}
        self._absent: list[Path] = []
        self._matches: dict[tuple[Path, str], dict[str, Snapshot]] = {}

    def find(self, beside: Path, name: str) -> Snapshot | None:
        """The file that `name` gives from the folder of the file `beside`, if there is one."""
        if (key := (beside, name)) not in self._found:
            file = self._within_suite(beside.parent, name)
            self._choice.reach(file)
            self._found[key] = self._snapshot(file) if is_there(file) else None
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
            names = (Path(os.path.relpath(file, beside.parent)).as_posix() for file in files)
            self._matches[key] = {
                n: self._snapshot(self._within_suite(beside.parent, n)) for n in names
            }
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

    def _snapshot(self, file: Path) -> Snapshot:
        if file not in self.snapshots:
            self.snapshots[file] = self._choice.snapshot(file)
        return self.snapshots[file]

    def account_for_the_rest(self) -> None:
        """Which files are left out is known only once every record has been mapped."""
        self._survey.tell_of_the_rest([*self.snapshots, *self._absent])
