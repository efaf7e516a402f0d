"""What `--suite` or a PATH leaves out of the config's suites, so that the run can say so."""

import contextlib
from collections.abc import Callable, Sequence
from pathlib import Path

from ..base.errors import VecrunError
from ..base.limits import MIB
from ..base.writing import real_path
from ..reconstruct.suite import FileSuite
from ..reporter.gaps.file import Gap
from ..reporter.part import Unread
from ..vectors.sources.selection import FileChoice
from .guard.inputs import lies_within, stated_paths
from .project import Project

_MOST_BYTES_COUNTED = 2 * MIB
"""A user who leaves a suite out does not want to wait for it, so only this much is loaded."""
_LEAST_BYTES_A_FILE = 1024


def find_unread(
    project: Project, suites: Sequence[FileSuite], is_taken: Callable[[str], bool]
) -> Unread:
    """`is_taken` says whether an implementation of this run would take a suite of that name."""
    left = {name: None for name in project.specs if is_taken(name)}
    stand_ins: dict[str, str] = {}
    covered: set[str] = set()
    for suite in suites:
        if project.specs.get(suite.name) == suite.spec:
            covered.add(suite.name)
        elif suite.name in left:
            stand_ins[suite.name] = suite.name
        else:
            files = {real_path(snapshot.path) for snapshot in suite.files.snapshots}
            for name in (name for name in left if _is_near(project, name, suite)):
                theirs = set(map(real_path, _files_of(project, name)))
                if theirs and theirs <= files:
                    covered.add(name)
                elif theirs & files:
                    stand_ins.setdefault(suite.name, name)
    if not (covered or stand_ins):
        return Unread()  # The PATHs have nothing to do with the config, so they are the whole.
    sizes = _sizes(project, [name for name in left if name not in covered])
    return Unread(sizes, {piece: name for piece, name in stand_ins.items() if name in sizes})


def lost_settings(project: Project, suite: FileSuite, gaps: Sequence[Gap]) -> dict[str, str]:
    """For each configured suite whose files a PATH's suite reads, what of it does not apply."""
    if project.specs.get(suite.name) == suite.spec:
        return {}
    entries = {entry for gap in gaps for entry in (*gap.vectors, *gap.pins, *gap.patterns)}
    files = {real_path(snapshot.path) for snapshot in suite.files.snapshots}
    lost: dict[str, str] = {}
    for name, spec in project.specs.items():
        kinds = ["match rules"] * bool(spec.match and spec.match != suite.spec.match)
        if name != suite.name and any(entry.startswith(f"{name}/") for entry in entries):
            kinds.append("known gaps")
        is_near = kinds and _is_near(project, name, suite)
        if is_near and not files.isdisjoint(map(real_path, _files_of(project, name))):
            lost[name] = " and ".join(kinds)
    return lost


def _is_near(project: Project, name: str, suite: FileSuite) -> bool:
    spec = project.specs[name]
    paths = [] if spec.source else list(stated_paths(spec.path, project.root))
    return any(lies_within(snapshot.path, paths) for snapshot in suite.files.snapshots)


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
