"""The files that belong to a project itself, and so are no lost vectors."""

import contextlib
import os
import re
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import structs

from ...base.errors import VecrunError
from ...base.paths import expand_variables
from ...base.values import is_array, is_object
from ...base.writing import real_path, starts_with
from .opening import Project

_IS_JSON_OF_VECRUN = starts_with(r'\{\s*"schema":\s*"vecrun\.')


class OwnFiles:
    def __init__(self, project: Project, also_named: Collection[Path]) -> None:
        self._project, self._also_named = project, also_named

    @cached_property
    def _named(self) -> set[Path]:
        return {*named_files(self._project, None), *map(real_path, self._also_named)}

    def use_of(self, file: Path) -> str | None:
        from ...evidence.bundles.reading import enclosing_bundle
        from ...reporter.render import REPORTS

        if real_path(file) in self._named:
            return "it is the config, or a file that the config names"
        with contextlib.suppress(OSError):
            kinds = [report.kind for report in REPORTS.values()]
            tests = (_IS_JSON_OF_VECRUN, *(t for k in kinds for t in (k.is_own, k.is_same_format)))
            if enclosing_bundle(file) or (file.is_file() and any(test(file) for test in tests)):
                return "it is a report, or a part of a bundle"
        return None


_WORD = re.compile(r"""[^\s=:,;&|<>()'"]+""")


def named_files(project: Project, gaps: Path | None) -> dict[Path, str]:
    """By its real path, each file with its use, such as "is the config". `gaps` is `--gaps`.

    Any word of any text counts if a file has that name, so a new key needs no rule here.
    """
    uses: dict[Path, str] = {}
    for section, tables in structs.asdict(project.config).items():
        for name, table in tables.items() if is_object(tables) else ():
            if section == "suites":  # Its other keys name its vectors.
                table = [table.get("generate"), table.get("format")]
            texts = list(_texts(table))
            folders = [project.root, *(project.root / text for key, text in texts if key == "cwd")]
            candidates = (
                folder / n for _, text in texts for n in _names(text) for folder in folders
            )
            uses |= dict.fromkeys(candidates, f"the config names in [{section}.{name}]")
    for path in (project.gaps_path(), project.gaps_path(gaps)):
        uses[path] = "is the gaps file"
    if project.snapshot:
        uses[project.snapshot.path] = "is the config"
    return {real_path(file): use for file, use in uses.items() if os.path.isfile(file)}  # noqa: PTH113 - never raises


def files_named_by(value: Any) -> list[Path]:
    """The files that any text in a value could mean, from the current folder."""
    return [Path(n) for _, text in _texts(value) for n in _names(text) if os.path.isfile(n)]  # noqa: PTH113 - never raises


def _texts(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Each text at any depth, with the key that holds it and with its variables expanded."""
    if isinstance(value, str):
        with contextlib.suppress(VecrunError):
            value = expand_variables(value)
        yield key, value
    elif is_array(value):
        yield from (found for item in value for found in _texts(item, key))
    elif is_object(value):
        yield from (found for name in value for found in _texts(value[name], name))


def _names(text: str) -> Iterator[str]:
    """The names of the files that a text could mean, as a path or as a Python module."""
    for word in {text, text.rpartition(":")[0], text.partition("=")[2], *_WORD.findall(text)}:
        yield word
        if re.fullmatch(r"\w+(\.\w+)*", word):
            steps = word.split(".")
            yield from (f"{'/'.join(steps)}{ending}" for ending in (".py", "/__main__.py"))
            yield from ("/".join([*steps[: n + 1], "__init__.py"]) for n in range(len(steps)))
