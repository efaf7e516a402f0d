"""`vecrun diff`."""

from typing import Any

import click

from ..console import say
from ..project import Project
from . import flags as shared
from .printing import deliver, discard_earlier, json_flag, say_lines, verbose_flag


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
    from ...authoring.diff import render as diff_render
    from ...authoring.diff.changes import SuiteDiff
    from ...authoring.diff.summary import Diff
    from ..versions import Versions

    paths, against = flags["paths"], flags["against"]
    if against is None and len(paths) != 2:
        raise click.UsageError("give two paths, OLD and NEW, or --against GIT-REF")
    output = shared.output_from(flags)
    discard_earlier(output, diff_render.SCHEMA, diff_render.HEADING)
    project = Project(flags["config"])
    gaps, gaps_snapshot = project.read_gaps(flags["gaps"])
    versions = Versions(project)
    if against is None:
        versions.add_paths(paths[0], paths[1], flags["format"], flags["suite"])
    else:
        versions.add_commit(against, paths, flags["format"], flags["suite"])
    snapshots = [s for pair in versions.pairs for suite in pair if suite for s in suite.files.all()]
    output.protect(
        snapshot.path for snapshot in (*snapshots, project.snapshot, gaps_snapshot) if snapshot
    )
    output.clear()
    say_lines([f"note: {note}" for note in versions.notes], to_stderr=output.log_to_stderr)
    found = Diff([SuiteDiff(old, new) for old, new in versions.pairs], gaps)
    say(diff_render.as_text(found, flags["verbose"]), output.log_to_stderr)
    renderers = {"json": diff_render.as_json, "markdown": diff_render.as_markdown}
    for name, file in output.files.items():
        deliver(file, renderers[name](found))
    return int(bool(found))
