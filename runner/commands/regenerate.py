"""`vecrun regenerate`."""

from functools import partial
from pathlib import Path

import click

from ...authoring.diff.render import as_text
from ...authoring.diff.summary import Diff
from ...authoring.regenerate import Regeneration
from ...authoring.replacement import Journal
from ...base.errors import VecrunError
from ..console import say
from ..project.opening import Project
from ..project.own_files import named_files
from . import flags as shared
from .printing import refuse_doubts, say_doubts, say_lines, say_notes, say_written, verbose_flag


@click.command()
@shared.config_flag
@shared.suite_flag
@click.option("--check", is_flag=True, help="Write nothing; exit 1 if the files would change.")
@shared.gaps_flag
@shared.strict_flag
@verbose_flag
def regenerate(
    config: Path | None,
    suite: tuple[str, ...],
    check: bool,
    gaps: Path | None,
    strict: bool | None,
    verbose: bool,
) -> int:
    """Replace suites' files with what their generators write.

    Each suite that has `generate` is made twice, loaded and compared before any file is replaced.
    Exits 0 when written or up to date, 1 if --check finds a change, and 2 when nothing could be
    done, in which case nothing has changed.

    \b
    Example:
      vecrun regenerate --check
    """
    project = Project(config)
    known_gaps, _ = project.read_gaps(gaps)
    if check and Journal(project.root).exists():
        message = "another command is replacing the suites' files, or was stopped while it did"
        raise VecrunError(message, "`vecrun regenerate` puts that right; --check writes nothing")
    named = partial(named_files, project, gaps)
    work = Regeneration(project.specs, project.root, project.open_suite, named, check)
    for name in _generated(project, suite):
        work.add(name)
    diff = Diff(work.diffs, known_gaps)
    say_notes(work.notes)
    say_doubts(work.doubts)
    if not work.files.files:
        refuse_doubts(project, strict, work.doubts, "vecrun cannot say that nothing changed")
    say(as_text(diff, verbose))
    if not work.files.files:
        say("up to date, byte for byte")
        return 0
    if check:
        say_lines(work.files.lines(("missing:", "no longer generated:", "differs:")), verbose)
        say(f"drift: {diff.kind_of_change}; `vecrun regenerate` writes it (exit 1)")
        return 1
    work.carry_out()
    say_written(work.files.lines(), f"regenerated: {diff.kind_of_change}", verbose)
    return 0


def _generated(project: Project, names: tuple[str, ...]) -> list[str]:
    hint = 'give the suite one in the config: generate = ["python", "gen.py", "{out}"]'
    specs = project.choose_suites(names=names) if project.specs else {}
    for name in names:
        if name in specs and not specs[name].generate:
            raise VecrunError(f'suite "{name}" has no generator', hint)
    if not (generated := [name for name, spec in specs.items() if spec.generate]):
        raise VecrunError("no suite has a generator", hint)
    return generated
