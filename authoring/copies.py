"""A suite's files in another folder: generated, edited, or as git has them."""

import contextlib
import tempfile
from collections.abc import Callable, Generator
from pathlib import Path

from msgspec import structs

from ..base.paths import absolute
from ..reconstruct.suite import FileSuite
from ..vectors.sources.paths import copy_of_source, suite_paths
from ..vectors.spec import SuiteSpec

Opener = Callable[[str, SuiteSpec], FileSuite]


@contextlib.contextmanager
def empty_mirror() -> Generator[Path]:
    """A mirror stands for the whole file system, so that a `pair` can lie above its suite."""
    with tempfile.TemporaryDirectory(prefix="vecrun-", ignore_cleanup_errors=True) as folder:
        yield absolute(folder)


def copy_of(path: Path, mirror: Path) -> Path:
    return mirror / path.relative_to(path.anchor)


def spec_in(mirror: Path, spec: SuiteSpec, project: Path) -> SuiteSpec:
    whole = copy_of_source(spec, project)
    return spec.at(
        copy_of(path, mirror) for path in ([whole] if whole else suite_paths(spec, project))
    )


def uncounted(spec: SuiteSpec) -> SuiteSpec:
    """`count` is of one version only."""
    return structs.replace(spec, count=None)
