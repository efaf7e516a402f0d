"""The output of commands that print lines and small documents, rather than a run's report."""

import contextlib
from collections.abc import Iterable, Sequence

import click

from ...base.errors import Doubt, VecrunError
from ...base.text import one_line
from ...reporter.conclusion import doubt_errors
from ..console import complain, say
from ..project.opening import Project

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


def say_notes(notes: Iterable[str], to_stderr: bool = False) -> None:
    say_lines([f"note: {note}" for note in notes], to_stderr=to_stderr)


def say_doubts(doubts: Sequence[Doubt], verbose: bool = True) -> None:
    say_lines([f"warning: {doubt}" for doubt in doubts], verbose, to_stderr=True)


def refuse_doubts(project: Project, strict: bool | None, doubts: Sequence[Doubt], so: str) -> None:
    """Unless `strict` is off, a command does not go on with what may not have been read whole."""
    settled = {name: list(spec.own_settled) for name, spec in project.specs.items()}
    if project.is_strict(strict) and (errors := list(doubt_errors(doubts, settled))):
        for error in errors[:-1]:
            complain(str(error))
        raise VecrunError(f"{errors[-1].message}, so {so}", errors[-1].hint)
