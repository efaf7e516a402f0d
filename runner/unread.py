"""What `--suite` or a PATH leaves out of the config's suites, so that the run can say so."""

import contextlib
from collections.abc import Callable, Sequence
from pathlib import Path

from ..base.errors import VecrunError
from ..base.limits import MIB
from ..reconstruct.suite import FileSuite
from ..reporter.part import Unread
from ..vectors.sources.selection import FileChoice
from .project import Project

_MOST_BYTES_COUNTED = 2 * MIB
"""A user who leaves a suite out does not want to wait for it, so only this much is loaded."""
_LEAST_BYTES_A_FILE = 1024


def find_unread(
    project: Project, suites: Sequence[FileSuite], is_taken: Callable[[str], bool]
) -> Unread:
    """`is_taken` says whether an implementation of this run would take a suite of that name."""
    left = {name: None for name in project.specs if is_taken(name)}
    own = [suite for suite in suites if suite.name in left]
    if not own:
        return Unread()  # The PATHs have nothing to do with the config, so they are the whole.
    whole = {suite.name for suite in own if project.specs[suite.name] == suite.spec}
    sizes = _sizes(project, [name for name in left if name not in whole])
    return Unread(sizes, {suite.name: suite.name for suite in own if suite.name not in whole})


def _files_of(project: Project, name: str) -> list[Path]:
    try:
        return FileChoice(project.specs[name], project.root, project.limits).files
    except VecrunError:
        return []


def _sizes(project: Project, names: list[str]) -> dict[str, int | None]:
    """Each suite's `count` or, if it is small, local and needs no plug-in, what it loads."""
    sizes = {name: project.specs[name].count for name in names}
    if all(sizes.values()) or not project.snapshot:
        return sizes
    plain, room = Project(project.snapshot.path, may_import=False), _MOST_BYTES_COUNTED
    for name in (name for name in names if not (sizes[name] or plain.specs[name].source)):
        with contextlib.suppress(VecrunError, OSError):
            files = _files_of(plain, name)
            cost = sum(max(file.stat().st_size, _LEAST_BYTES_A_FILE) for file in files)
            if cost <= room:
                room -= cost
                sizes[name] = sum(map(len, plain.open_suite(name, plain.specs[name]).batches()))
    return sizes
