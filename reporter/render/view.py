"""What a renderer may know beside the report, and the commands that run vectors again.

Such a command is written so that it survives being printed and pasted.
"""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, field

from ...base.command_lines import can_be_quoted, quoted
from ...base.writing import FileKind, real_path
from ..report import Report
from ..results import Result
from ..selection import plain_id, typable_id
from .explanation import reached_a_breakpoint
from .outcome import has_several

_MOST_IDS = 10
_LONGEST_LIST = 300
"""A command that names several vectors is not offered if it has more characters."""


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
        file = real_path(file)
        root = self._repository(file)
        return file.relative_to(root).as_posix() if file.is_relative_to(root) else None

    def _repository(self, file: Path) -> Path:
        """The project's git work tree, or else the current folder if that holds the project."""
        project, here = real_path(self.project), real_path(Path.cwd())
        if named := os.environ.get("GITHUB_WORKSPACE"):
            # A job can check its repository out into any folder of the workspace.
            workspace = real_path(Path(named))
            trees = (*_work_trees(project), *_work_trees(file))
            return next((tree for tree in trees if tree.is_relative_to(workspace)), workspace)
        if named := os.environ.get("CI_PROJECT_DIR"):
            return real_path(Path(named))
        return next(_work_trees(project), here if project.is_relative_to(here) else project)


def _work_trees(path: Path) -> Iterator[Path]:
    """From the innermost on. A submodule counts as a folder of the repository around it."""
    for folder in (path, *path.parents):
        with contextlib.suppress(OSError):
            if (git := folder / ".git").is_dir() or b".git/modules/" not in git.read_bytes():
                yield folder


class ReportFormat(NamedTuple):
    kind: FileKind
    render: Callable[[Report, View], Iterator[bytes]]


def rerun_of(examples: Sequence[Result], report: Report, view: View) -> str:
    """The command for one of `examples`, if there is one. An id that can be typed is preferred."""
    if not view.rerun:
        return ""
    result = next((r for r in examples if _typed(r.id, view) == r.id), examples[0])
    words = list(view.rerun)
    if report.selection.suites:
        words += ["--suite", result.suite]
    if report.selection.implementations or has_several(report):
        words += ["--implementation", result.implementation]
    can_stop = reached_a_breakpoint(result) and view.debuggable(result.implementation)
    return _line([*words, "--id", _typed(result.id, view), *["--in-process"] * can_stop], view)


def rerun_of_failures(report: Report, view: View) -> str | None:
    """The command for all the failures. None if they are too many, and no report lists them."""
    words = [*view.rerun, *_choices(report)]
    if view.json_file:
        return _line([*words, "--failed", view.json_file], view)
    if report.summary.fail > _MOST_IDS:
        return None
    ids = {_typed(result.id, view): None for result in report.results if result.status == "fail"}
    line = _line([*words, *(word for vector in ids for word in ("--id", vector))], view)
    return line if len(line) <= _LONGEST_LIST else None


def gaps_command(report: Report, view: View, verb: str, ids: Sequence[str] = ()) -> str | None:
    """A `vecrun gaps` command on these `ids`, or else on the very vectors of this run.

    None if no command of a readable length takes only those.
    """
    chosen = report.selection
    filters = {"--id": [_typed(vector, view) for vector in dict.fromkeys(ids)] or chosen.ids}
    if not ids:
        filters |= {"--only": chosen.only, "--tag": chosen.tags, "--exclude": chosen.exclude}
        filters |= {"--exclude-tag": chosen.exclude_tags}
    words = [word for flag, values in filters.items() for value in values for word in (flag, value)]
    whole, narrowing = gaps_command_for_all(report, view, verb), _line(words, view)
    if words and len(whole) + len(narrowing) > _LONGEST_LIST:
        return None
    takes_more = not ids and (chosen.shard or chosen.failed or report.not_run)
    return None if takes_more else f"{whole} {narrowing}".strip()


def gaps_command_for_all(report: Report, view: View, verb: str) -> str:
    """A `vecrun gaps` command on every vector of this run's suites and implementations."""
    same_run = view.rerun[2:] if view.rerun[:2] == ("vecrun", "run") else ()
    return _line(["vecrun", "gaps", verb, *same_run, *_choices(report)], view)


def _choices(report: Report) -> Iterator[str]:
    chosen = (
        ("--suite", report.selection.suites),
        ("--implementation", report.selection.implementations),
    )
    return (word for flag, names in chosen for name in names for word in (flag, name))


def _line(words: list[str], view: View) -> str:
    return " ".join(quoted(word, view.encoding) for word in words)


def _typed(vector: str, view: View) -> str:
    typed = typable_id(vector)
    return typed if can_be_quoted(typed, view.encoding) else plain_id(vector)
