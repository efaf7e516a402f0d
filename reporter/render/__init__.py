"""Renderers. Each only reads a Report."""

import importlib
import os
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct, field

from ..report import Report, Result

FORMATS = {"json": "json_report", "junit": "junit", "markdown": "markdown", "html": "html"}
"""Each report flag's module, which has `render(report, view) -> Iterator[bytes]`."""


class View(Struct, frozen=True):
    """What a renderer may know beside the report."""

    rerun: tuple[str, ...] = ("vecrun", "run")
    """The command that makes this run, without its filters and reports. Empty if there is none."""
    project: Path = Path()
    """What a result's `file` is relative to."""
    verbose: bool = False
    colour: bool = False
    encoding: str = "utf-8"
    """Of the console."""
    roots: dict[str, Path] = field(default_factory=dict[str, Path])
    """Each suite's root, which is what `file` is relative to outside the project."""

    def locate(self, result: Result) -> Path | None:
        """The result's file on this machine, if it can be found."""
        root = self.roots.get(result.suite, self.project)
        bases = [self.project, root] if root.is_relative_to(self.project) else [root, self.project]
        files = (base / result.file for base in bases if result.file)
        return next((file for file in files if os.path.isfile(file)), None)  # noqa: PTH113 - never raises


def render(name: str, report: Report, view: View) -> Iterator[bytes]:
    return importlib.import_module(f".{FORMATS[name]}", __name__).render(report, view)
