"""The output of commands that print lines and small documents, rather than a run's report."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

import click

from ...base.errors import VecrunError
from ...base.text import one_line
from ...base.writing import write_file
from ..console import say, write
from ..output import STDOUT, Output
from .flags import FILE_OR_STDOUT

_LINES_SHOWN = 40
verbose_flag = click.option("--verbose", "-v", is_flag=True, help="Cut no list short.")
json_flag = click.option(
    "--json", type=FILE_OR_STDOUT, metavar="FILE", help="Write JSON; - is standard output."
)


def say_lines(lines: Sequence[str], verbose: bool = True, to_stderr: bool = False) -> None:
    """Each stays one line, whatever the users' text in it holds."""
    shown = [one_line(line) for line in (lines if verbose else lines[:_LINES_SHOWN])]
    if len(shown) < len(lines):
        shown.append(f"... and {len(lines) - len(shown)} more; --verbose shows all")
    if shown:
        say("\n".join(shown), to_stderr)


def say_written(files: Sequence[str], closing: str, verbose: bool) -> None:
    """The files have changed, so a closed pipe must not give the exit code that says otherwise."""
    with contextlib.suppress(VecrunError):
        say_lines(files, verbose)
        say(closing)


def discard_earlier(output: Output, *marks: str) -> None:
    """Remove this command's earlier reports, known by a mark, before it can fail to make new ones.

    Any other file stays until the command knows that it is none of its inputs.
    """
    for file in (Path(name) for name in output.files.values() if name != STDOUT):
        if file.is_file():
            with file.open("rb") as stream:
                start = stream.read(64)
            if any(mark.encode() in start for mark in marks):
                file.resolve().unlink()


def deliver(file: str, data: bytes) -> None:
    if file == STDOUT:
        write(data.replace(b"##[", b"##\\u005b"))  # which a CI service would take for a command
    else:
        write_file(Path(file), data)
