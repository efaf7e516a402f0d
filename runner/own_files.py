"""The files that belong to a project itself, and so are no lost vectors."""

import contextlib
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from ..base.file_kinds import starts_with
from ..base.writing import real_path
from .named_files import named_files
from .project import Project

_IS_JSON_OF_VECRUN = starts_with(r'\{\s*"schema":\s*"vecrun\.')


class OwnFiles:
    def __init__(self, project: Project, also_named: Collection[Path]) -> None:
        self._project, self._also_named = project, also_named

    @cached_property
    def _named(self) -> set[Path]:
        return {*named_files(self._project, None), *map(real_path, self._also_named)}

    def use_of(self, file: Path) -> str | None:
        from ..evidence.bundles.reading import enclosing_bundle
        from ..reporter.render import REPORTS

        if real_path(file) in self._named:
            return "it is the config, or a file that the config names"
        with contextlib.suppress(OSError):
            kinds = [report.kind for report in REPORTS.values()]
            tests = (_IS_JSON_OF_VECRUN, *(t for k in kinds for t in (k.is_own, k.is_same_format)))
            if enclosing_bundle(file) or (file.is_file() and any(test(file) for test in tests)):
                return "it is a report, or a part of a bundle"
        return None
