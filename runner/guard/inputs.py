"""The files that no output may replace: what the command reads, and the files of every suite."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ...base.errors import VecrunError
from ...base.paths import absolute, expand_variables
from ...base.values import is_array
from ...base.writing import real_path
from ...reconstruct.suite import FileSuite
from ...vectors.sources.paths import before_glob
from ...vectors.spec import SuiteSpec
from ..project.config import find_config, read_config
from ..project.opening import Project


class Inputs:
    """`named` is every path on the command line that is not an output. `configs` is `--config`.

    It finds the project by itself, because a command can fail before it has read its config.
    """

    def __init__(self, named: Iterable[Path] = (), configs: Sequence[Path] = ()) -> None:
        self._named, self._configs = list(named), configs
        self._opened: list[FileSuite] = []
        self._read: list[Path] | None = None

    def learn(self, suites: Sequence[FileSuite], files: Iterable[Path]) -> None:
        """Take note of all that the command reads."""
        self._opened = list(suites)
        self._read = [*files, *(s.path for suite in suites for s in suite.files.all())]

    def use_of(self, file: Path, is_own_output: bool, may_be_a_suite: bool = False) -> str | None:
        """Why an existing file must stay, if it must.

        Where a suite's files cannot be listed, any file in its folder may be one of them, unless
        vecrun wrote it.
        """
        if is_among(file, [*self._named, *(self._read or ())]):
            return "it is an input of this command"
        if is_own_output and may_be_a_suite:
            return None
        if self._read is None and not is_own_output and lies_within(file, self._named):
            return "it is in a folder that this command was to read"
        uses = (self._use_in(config, file, is_own_output) for config in self._configs or [None])
        return next(filter(None, uses), None)

    def _use_in(self, config: Path | None, file: Path, is_own_output: bool) -> str | None:
        try:
            project = Project(config, may_import=False)  # It may be a stranger's, beside a bundle.
        except VecrunError:
            suspect = not is_own_output and lies_within(file, _paths_in_broken_config(config))
            return "it may be a file of one of the config's suites" if suspect else None
        with contextlib.suppress(VecrunError):
            if project.snapshot and is_among(file, [project.snapshot.path]):
                return "it is the config"
            if is_among(file, [project.gaps_path()]):
                return "it is the gaps file"
        uses = (
            self._use_by(project, name, spec, file, is_own_output)
            for name, spec in project.specs.items()
            if all(suite.spec != spec for suite in self._opened)
        )
        return next(filter(None, uses), None)

    def _use_by(
        self, project: Project, name: str, spec: SuiteSpec, file: Path, is_own_output: bool
    ) -> str | None:
        if spec.source:  # Listing its files could mean fetching them.
            return (
                f'it is in the source of suite "{name}"'
                if lies_within(file, [spec.source.entry])
                else None
            )
        is_near = lies_within(file, stated_paths(spec.path, project.root))
        if is_own_output and not is_near:
            return None  # An ordinary second run must not pay for listing every suite.
        try:
            files = [snapshot.path for snapshot in project.open_suite(name, spec).files.all()]
        except VecrunError:
            suspect = is_near and not is_own_output
            return f'it may be a file of suite "{name}", which does not load' if suspect else None
        return f'it is a file of suite "{name}"' if is_among(file, files) else None


def _paths_in_broken_config(config: Path | None) -> Iterator[Path]:
    with contextlib.suppress(VecrunError):
        if path := config or find_config(Path.cwd()):
            for table in read_config(path)[0].suites.values():
                yield from stated_paths(table.get("path"), absolute(path).parent)


def stated_paths(stated: object, project: Path) -> Iterator[Path]:
    """The places that a suite's `path` names, except those that need an unset variable."""
    for text in stated if is_array(stated) else [stated]:
        with contextlib.suppress(VecrunError):
            if isinstance(text, str):
                yield absolute(project / expand_variables(text))


def is_among(file: Path, others: Iterable[Path]) -> bool:
    """Whether one of `others` is the same file, by whatever link or letter case it is reached."""
    status = file.stat()
    for other in others:
        with contextlib.suppress(OSError, ValueError):
            if os.path.samestat(status, other.stat()):
                return True
    return False


def lies_within(file: Path, paths: Iterable[Path]) -> bool:
    """Whether a file is one of `paths`, is below one, or is below the folder of a glob."""
    for path in map(absolute, paths):
        with contextlib.suppress(OSError, ValueError):
            start = before_glob(path)
            if absolute(file).is_relative_to(start) or real_path(file).is_relative_to(
                real_path(start)
            ):
                return True
    return False
