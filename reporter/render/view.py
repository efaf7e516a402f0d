"""What a report format is, and what its renderer may know beside the report."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, field

from ...base.file_kinds import FileKind
from ...base.paths import absolute
from ...base.writing import real_path
from ..report import Report
from ..results import Result


class View(Struct, frozen=True):
    """What a renderer needs to know of the command and the machine."""

    rerun: tuple[str, ...] = ("vecrun", "run")
    """The command that makes this run, without its filters and reports. Empty if there is none."""
    project: Path = Path()
    """What a result's `file` is relative to."""
    verbose: bool = False
    colour: bool = False
    encoding: str = "utf-8"
    """The encoding of the console."""
    roots: dict[str, Path] = field(default_factory=dict[str, Path])
    """Each suite's root, which is what `file` is relative to outside the project."""
    json_file: str | None = None
    """The file that this run's JSON report goes to, as the user named it."""
    debuggable: Callable[[str], bool] = lambda implementation: False
    """Whether `--in-process` is known to work for the implementation of this name."""

    def locate(self, result: Result) -> Path | None:
        """The result's file on this machine, if it can be found."""
        root = self.roots.get(result.suite, self.project)
        bases = [self.project, root] if root.is_relative_to(self.project) else [root, self.project]
        files = (base / result.file for base in bases if result.file)
        return next((file for file in files if os.path.isfile(file)), None)  # noqa: PTH113 - never raises

    def path_in_repository(self, file: Path) -> str | None:
        """The path by which a CI service knows a file. It knows none outside the repository."""
        root, file = real_path(self._repository()), real_path(file)
        return file.relative_to(root).as_posix() if file.is_relative_to(root) else None

    def _repository(self) -> Path:
        """What CI names, or the git work tree, or the current folder if it holds the project."""
        if named := os.environ.get("GITHUB_WORKSPACE") or os.environ.get("CI_PROJECT_DIR"):
            return Path(named)
        project = absolute(self.project)
        trees = (folder for folder in (project, *project.parents) if (folder / ".git").exists())
        return next(trees, Path.cwd() if project.is_relative_to(Path.cwd()) else project)


class ReportFormat(NamedTuple):
    kind: FileKind
    render: Callable[[Report, View], Iterator[bytes]]
