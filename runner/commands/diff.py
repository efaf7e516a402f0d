"""`vecrun diff`."""

from typing import Any

import click

from ...authoring.diff.changes import SuiteDiff
from ...authoring.diff.history import Footprint
from ...authoring.diff.render import JSON, MARKDOWN, as_json, as_markdown, as_text
from ...authoring.diff.summary import Diff
from ..console import say
from ..guard.outputs import Outputs
from ..project.opening import Project
from ..project.versions import Versions
from . import flags as shared
from .parsing import guarded_outputs
from .printing import refuse_doubts, say_doubts, say_notes, verbose_flag


@click.command()
@shared.suite_flags
@click.option("--against", metavar="GIT-REF", help="Compare the suites with this commit's.")
@shared.gaps_flag
@shared.strict_flag
@shared.output_flag("json", "JSON", JSON)
@shared.output_flag("markdown", "Markdown", MARKDOWN)
@verbose_flag
def diff(**flags: Any) -> int:
    """Show how the meaning of a suite's vectors has changed.

    Give two PATHs, OLD and NEW, or --against for the config's suites. With two PATHs, --suite
    names the configured suite whose mapping reads both. Exits 0 when they mean the same, 1 when
    they differ, and 2 when they cannot be compared.

    \b
    Examples:
      vecrun diff old.json new.json
      vecrun diff --against origin/main --markdown changes.md
    """
    with guarded_outputs() as outputs:
        return _diff(flags, outputs)


def _diff(flags: shared.Flags, outputs: Outputs) -> int:
    paths, against = flags["paths"], flags["against"]
    if against is None and len(paths) != 2:
        raise click.UsageError("give two paths, OLD and NEW, or --against GIT-REF")
    footprint = None if against is None else Footprint()
    project = Project(flags["config"])
    gaps, _ = project.read_gaps(flags["gaps"])
    versions = Versions(project)
    if against is None or footprint is None:
        versions.add_paths(paths[0], paths[1], flags["format"], flags["suite"])
    else:
        versions.add_commit(against, paths, flags["format"], flags["suite"], footprint)
    outputs.clear([suite for pair in versions.pairs for suite in pair if suite])
    say_notes(versions.notes, to_stderr=outputs.uses_stdout)
    found = Diff([SuiteDiff(old, new) for old, new in versions.pairs], gaps)
    say_doubts(versions.doubts, flags["verbose"])
    if not found:
        versions.refuse_unread()
        refuse_doubts(
            project, flags["strict"], versions.doubts, "vecrun cannot say that nothing changed"
        )
    say(as_text(found, flags["verbose"]), outputs.uses_stdout)
    renderers = {"--json": as_json, "--markdown": as_markdown}
    outputs.write(lambda destination: [renderers[destination.flag](found)])
    return int(bool(found))
