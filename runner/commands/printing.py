"""The output of commands that print lines and small documents, rather than a run's report."""

import contextlib
from collections.abc import Sequence

import click

from ...base.errors import VecrunError
from ...base.text import one_line
from ..console import say

_LINES_SHOWN = 40
verbose_flag = click.option(
    "--verbose", "-v", is_flag=True, help="Show every entry of a long list."
)


def say_lines(lines: Sequence[str], verbose: bool = True, to_stderr: bool = False) -> None:
    """Print lines, with any line break in the users' text escaped. `verbose` shows them all."""
    shown = [one_line(line) for line in (lines if verbose else lines[:_LINES_SHOWN])]
    if len(shown) < len(lines):
        shown.append(f"... and {len(lines) - len(shown)} more; --verbose shows all")
    if shown:
        say("\n".join(shown), to_stderr)


def say_written(files: Sequence[str], closing: str, verbose: bool) -> None:
    """Say what was written. A closed pipe is ignored, as exit 2 would mean "nothing changed"."""
    with contextlib.suppress(VecrunError):
        say_lines(files, verbose)
        say(closing)
