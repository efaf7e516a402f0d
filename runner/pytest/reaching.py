"""Leads pytest to a config that lies in a folder, such as .ci, that it skips."""

import fnmatch
from collections.abc import Generator, Iterable
from pathlib import Path

import pytest


class WayToConfigs:
    """Nothing else in such a folder is collected.

    pytest 9 drops an argument that lies within another, so even a `named` config needs this, and
    nothing may hide it. One that is only `in_folders` still gives way to `--ignore`.
    """

    def __init__(self, named: Iterable[Path], in_folders: Iterable[Path]) -> None:
        self._to_named, self._to_others = _way_to(named), _way_to(in_folders)
        self._opened: set[Path] = set()

    @pytest.hookimpl(wrapper=True)
    def pytest_ignore_collect(
        self, collection_path: Path, config: pytest.Config
    ) -> Generator[None, bool | None, bool | None]:
        path, is_skipped = collection_path, (yield)
        if path in self._to_named:
            may_open = True
        elif path in self._to_others:
            may_open = _is_skipped_by_name(path, config) and not _is_ignored(path, config)
        else:
            return True if self._opened.intersection(path.parents) else is_skipped
        if is_skipped and may_open:
            self._opened.add(path)
            return False
        return is_skipped


def _way_to(configs: Iterable[Path]) -> set[Path]:
    return {place for config in configs for place in (config, *config.parents)}


def _is_skipped_by_name(path: Path, config: pytest.Config) -> bool:
    return any(path.match(pattern) for pattern in config.getini("norecursedirs"))


def _is_ignored(path: Path, config: pytest.Config) -> bool:
    start, flags = config.invocation_params.dir, config.option
    if any((start / ignored).resolve() == path.resolve() for ignored in flags.ignore or ()):
        return True
    return any(fnmatch.fnmatch(str(path), str(start / each)) for each in flags.ignore_glob or ())
