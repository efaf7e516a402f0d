"""`vecrun diff`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from ...reporter.files import write_file
from ...reporter.render.text import one_line
from ..console import say, write
from ..output import STDOUT
from ..project import Project
from . import flags as shared

_LINES_SHOWN = 40
verbose_flag = click.option("--verbose", "-v", is_flag=True, help="Cut no list short.")
json_flag = click.option(
    "--json", type=shared.FILE_OR_STDOUT, metavar="FILE", help="Write JSON; - is standard output."
)


def say_lines(lines: Sequence[str], verbose: bool = True, to_stderr: bool = False) -> None:
    """Each stays one line, whatever the users' text in it holds."""
    shown = [one_line(line) for line in (lines if verbose else lines[:_LINES_SHOWN])]
    if len(shown) < len(lines):
        shown.append(f"... and {len(lines) - len(shown)} more; --verbose shows all")
    if shown:
        say("\n".join(shown), to_stderr)


def deliver(file: str, data: bytes) -> None:
    if file == STDOUT:
        write(data.replace(b"##[", b"##\\u005b"))  # which a CI service would take for a command
    else:
        write_file(Path(file), data)


@click.command()
@shared.suite_flags
@click.option("--against", metavar="GIT-REF", help="Compare the suites with this commit's.")
@shared.gaps_flag
@json_flag
@click.option(
    "--markdown",
    type=shared.FILE_OR_STDOUT,
    metavar="FILE",
    help="Write Markdown; - is standard output.",
)
@verbose_flag
def diff(**flags: Any) -> int:
    """Say what a change to vectors means.

    Give two PATHs, OLD and NEW, or --against for the config's suites. With two PATHs, --suite
    names the configured suite whose mapping reads both. Exits 0 when they mean the same, 1 when
    they differ, and 2 when they cannot be compared.

    \b
    Examples:
      vecrun diff old.json new.json
      vecrun diff --against origin/main --markdown changes.md
    """
    from ...authoring import diff_render
    from ...authoring.changes import SuiteDiff
    from ...authoring.diff import Diff
    from ..versions import Versions

    paths, against = flags["paths"], flags["against"]
    if against is None and len(paths) != 2:
        raise click.UsageError("give two paths, OLD and NEW, or --against GIT-REF")
    project, output = Project(flags["config"]), shared.output_from(flags)
    gaps, gaps_source = project.read_gaps(flags["gaps"])
    versions = Versions(project)
    if against is None:
        versions.add_paths(paths[0], paths[1], flags["format"], flags["suite"])
    else:
        versions.add_commit(against, paths, flags["format"], flags["suite"])
    sources = [s for pair in versions.pairs for suite in pair if suite for s in suite.files.all()]
    output.protect(source.path for source in (*sources, project.source, gaps_source) if source)
    output.clear()
    say_lines([f"note: {note}" for note in versions.notes], to_stderr=output.log_to_stderr)
    found = Diff([SuiteDiff(old, new) for old, new in versions.pairs], gaps)
    say(diff_render.as_text(found, flags["verbose"]), output.log_to_stderr)
    renderers = {"json": diff_render.as_json, "markdown": diff_render.as_markdown}
    for name, file in output.files.items():
        deliver(file, renderers[name](found))
    return int(bool(found))
