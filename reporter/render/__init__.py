"""Renderers. Each only reads a Report."""

import importlib
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from ..report import Report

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


def render(name: str, report: Report, view: View) -> Iterator[bytes]:
    return importlib.import_module(f".{FORMATS[name]}", __name__).render(report, view)
