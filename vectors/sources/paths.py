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


def as_stored(file: Path, beside: Path | None = None) -> Path:
    """The file or, if there is only a compressed form of it, that form.

    `beside` is the file that asks for it. A decoder's input `a.gz` is not its own output `a`.
    """
    if os.path.lexists(file):
        return file
    return packed if is_there(packed := Path(f"{file}.gz")) and packed != beside else file


def suite_paths(spec: SuiteSpec, project: Path) -> list[Path]:
    """With a source these lie in the cache, whether it has been fetched or not."""
    stated = [expand_variables(path) for path in as_list(spec.path)]
    if spec.source:
        top = spec.source.top
        return [as_stored(absolute(top / path)) for path in stated or spec.source.kept]
    if whole := copy_of_source(spec, project):
        return [as_stored(absolute(whole / path)) for path in spec.preset_path]
    return [as_stored(absolute(project / path)) for path in stated]


def copy_of_source(spec: SuiteSpec, project: Path) -> Path | None:
    """The suite's `path`, if it is a folder such as a clone, which has the preset's path in it."""
    if spec.source or not spec.preset_path or len(stated := as_list(spec.path)) != 1:
        return None
    whole = absolute(project / expand_variables(stated[0]))
    inner = (whole / path for path in spec.preset_path)
    starts = (as_stored(before_glob(path)) for path in inner)
    is_copy = not is_glob(whole) and all(start != whole and start.exists() for start in starts)
    return whole if is_copy else None


def before_glob(path: Path) -> Path:
    """The folder in which a glob starts. Any other path stays as it is."""
    return split_glob(path)[0] if is_glob(path) else path


def suite_root(paths: list[Path]) -> Path:
    """The folder that ids, `exclude` and a generator's `{out}` are relative to."""
    starts = [split_glob(p)[0] if is_glob(p) else p if p.is_dir() else p.parent for p in paths]
    return Path(os.path.commonpath(starts))


def is_there(file: Path) -> bool:
    """A link that leads nowhere is a file that cannot be read, and not one that is absent."""
    return os.path.isfile(file) or (os.path.islink(file) and not os.path.exists(file))  # noqa: PTH110, PTH113, PTH114 - they never raise
