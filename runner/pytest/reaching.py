"""Leads pytest to a config of `testpaths` that lies in a folder, such as .ci, that it skips."""

import fnmatch
from collections.abc import Iterable
from pathlib import Path

import pytest


class WayToConfigs:
    """Nothing else in such a folder is collected, and `--ignore` still has its way."""

    def __init__(self, configs: Iterable[Path]) -> None:
        self._on_the_way = {place for config in configs for place in (config, *config.parents)}
        self._opened: set[Path] = set()

    def pytest_ignore_collect(self, collection_path: Path, config: pytest.Config) -> bool | None:
        if not (self._opened or _is_skipped_by_name(collection_path, config)):
            return None
        if collection_path.resolve() not in self._on_the_way:
            return True if self._opened.intersection(collection_path.parents) else None
        if _is_skipped_by_name(collection_path, config) and not _is_ignored(
            collection_path, config
        ):
            self._opened.add(collection_path)
            return False
        return None


def _is_skipped_by_name(path: Path, config: pytest.Config) -> bool:
    return any(path.match(pattern) for pattern in config.getini("norecursedirs"))


def _is_ignored(path: Path, config: pytest.Config) -> bool:
    start, flags = config.invocation_params.dir, config.option
    if any((start / ignored).resolve() == path.resolve() for ignored in flags.ignore or ()):
        return True
    return any(fnmatch.fnmatch(str(path), str(start / each)) for each in flags.ignore_glob or ())
