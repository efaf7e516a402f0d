"""Where a suite's `path` points."""

import os
import re
from pathlib import Path

from ...base.paths import absolute, expand_variables
from ...base.values import as_list
from ..spec import SuiteSpec


def is_glob(path: Path) -> bool:
    return bool(re.search(r"[*?\[]", str(path))) and not path.exists()


def split_glob(path: Path) -> tuple[Path, str]:
    """The folder that a glob starts from, and the rest of it."""
    start = next(folder for folder in path.parents if not is_glob(folder))
    return start, path.relative_to(start).as_posix()


def suite_paths(spec: SuiteSpec, project: Path) -> list[Path]:
    return [absolute(project / expand_variables(path)) for path in as_list(spec.path)]


def suite_root(paths: list[Path]) -> Path:
    """The folder that ids, `exclude` and a generator's `{out}` are relative to."""
    starts = [split_glob(p)[0] if is_glob(p) else p if p.is_dir() else p.parent for p in paths]
    return Path(os.path.commonpath(starts))


def is_there(file: Path) -> bool:
    """A link that leads nowhere is a file that cannot be read, and not one that is absent."""
    return os.path.isfile(file) or (os.path.islink(file) and not os.path.exists(file))  # noqa: PTH110, PTH113, PTH114 - they never raise
