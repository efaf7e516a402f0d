"""`vecrun fetch` and `vecrun update`."""

from typing import Any

import click

from ...base.errors import VecrunError, counted, listing
from ...base.paths import label_of
from ...base.text import one_line
from ..console import complain, say
from ..project.opening import Project
from . import flags as shared
from .printing import refuse_doubts, say_doubts, say_lines, say_notes, say_written, verbose_flag


@click.command()
@shared.config_flag
@click.option(
    "--format", metavar="NAME", help="Fetch this public suite, and not the config's suites."
)
@shared.suite_flag
def fetch(**flags: Any) -> int:
    """Download the suites now, so that a run needs no network.

    You need this only to work offline, because a run fetches a missing source by itself unless
    VECRUN_OFFLINE=1. VECRUN_CACHE names the cache's folder.

    \b
    Example:
      VECRUN_CACHE=.vecrun-cache vecrun fetch
    """
    from ...vectors.sources.pinned.cache import open_source

    project, code = Project(flags["config"]), 0
    specs = project.choose_suites((), flags["format"], flags["suite"])
    sources = {name: spec.source for name, spec in specs.items() if spec.source}
    for name, source in sources.items():
        try:
            cached = open_source(source, project.root, project.limits)
        except VecrunError as error:
            complain(str(error.at(f'suite "{name}"')))
            code = 1
        else:
            say_lines([f"{name}: {counted(cached.size, 'file')} in {label_of(cached.top)}"])
    if not sources:
        say(f"nothing to fetch: there is no `source` in {listing(specs)}")
    return code


@click.command()
@shared.config_flag
@shared.suite_flag
@click.option(
    "--to",
    metavar="REF",
    help="A branch, a tag or a commit. Default: the preset's branch, or else the remote's HEAD.",
)
@shared.gaps_flag
@shared.strict_flag
@verbose_flag
def update(**flags: Any) -> int:
    """Move suites to a newer commit, and show how their vectors changed.

    It also sets each `count`, and moves the entries of known gaps to renamed vectors. Exits 0 when
    it has done all of this or there is nothing to move, and 2 when it could not, in which case
    nothing has changed.

    \b
    Example:
      vecrun update --suite commonmark --to 0.31.2
    """
    from ...authoring.diff.render import as_text
    from ...authoring.replacement import Journal
    from ..setup.updating import Update

    project, verbose = Project(flags["config"]), flags["verbose"]
    if not project.snapshot:
        raise VecrunError(
            "there is no config, so no suite to update", "`vecrun add NAME` makes one"
        )
    change = Update(project, project.snapshot, flags["suite"], flags["to"], flags["gaps"])
    say_notes(change.notes)
    if not change.moves:
        say("nothing to update")
        return 0
    say_doubts(change.doubts, verbose)
    if not change.diff:
        refuse_doubts(
            project, flags["strict"], change.doubts, "vecrun cannot say that nothing changed"
        )
    say("\n".join([*map(one_line, change.moves), "", as_text(change.diff, verbose), ""]))
    change.files.carry_out(Journal(project.root))
    say_written([*change.gap_moves, *change.files.lines()], "next: vecrun run", verbose)
    return 0
