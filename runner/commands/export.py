"""`vecrun export`."""

import contextlib
from pathlib import Path
from typing import Any

import click

from ...authoring.diff.changes import SuiteDiff
from ...authoring.diff.render import as_text
from ...authoring.diff.summary import Diff
from ...authoring.export import EXPORTED, Export, check_name, config_for, refuse_to_join
from ...authoring.replacement import content_of
from ...base.errors import VecrunError, counted, listing
from ...base.paths import label_of
from ...reconstruct.suite import FileSuite
from ..console import say
from ..guard.destination import Destination
from ..guard.inputs import is_among, lies_within, stated_paths
from ..project.opening import Project
from . import flags as shared
from .parsing import OutputPlace, guarded_outputs
from .printing import refuse_doubts, say_doubts, say_lines, verbose_flag


@click.command()
@shared.suite_flags
@click.option(
    "--out",
    type=OutputPlace(path_type=None),
    required=True,
    metavar="FILE",
    help="The file: JSON or, if its name ends in .jsonl, JSON Lines; - is standard output.",
)
@click.option("--check", is_flag=True, help="Write nothing; exit 1 if the file would change.")
@shared.strict_flag
@verbose_flag
def export(**flags: Any) -> int:
    """Write a suite as one plain file, for people who do not use vecrun.

    Each vector gets a literal input, so a short script in any language can run the file. Exits 0
    when written or up to date, 1 if --check finds a change, and 2 when nothing could be done, in
    which case nothing has changed.

    \b
    Example:
      vecrun export --suite dpop --out published/dpop.json
    """
    out = Destination("--out", flags["out"], EXPORTED)
    if flags["check"] and (out.is_stream or out.path.is_dir()):
        raise click.UsageError(f"--check compares a file, and {out.name} is none")
    check_name(out.path)
    project = Project(flags["config"])
    suite = _the_suite(project, flags)
    if not out.is_stream:
        refuse_to_join(suite, out.path, project.root)
    made = Export(suite, out.path, project.open_suite)
    say_doubts(suite.doubts)
    refuse_doubts(project, flags["strict"], suite.doubts, "nothing is exported")
    config = config_for(made, "FILE" if out.is_stream else out.name, project.tolerances)
    rules = (
        f"run it under these match rules:\n\n{config.rstrip()}"
        if config
        else "it needs no match rules"
    )
    if flags["check"]:
        return _check(made, out.path, rules, flags["verbose"])
    if not out.is_stream and out.path.is_file():
        _refuse_anothers_suite(project, made, out.path)
    outputs = guarded_outputs()
    outputs.clear([suite])
    outputs.write_also({out: [made.content]})
    summary = f"wrote {out.name}: {counted(made.count, 'vector')}; {rules}"
    with contextlib.suppress(VecrunError):  # A closed pipe must not say that nothing was written.
        say(summary, to_stderr=out.is_stream)
    return 0


def _the_suite(project: Project, flags: shared.Flags) -> FileSuite:
    specs = project.choose_suites(flags["paths"], flags["format"], flags["suite"])
    if len(specs) > 1:
        hint = f"choose one with --suite: {listing(specs)}"
        raise VecrunError("an exported file holds one suite", hint)
    suite = project.open_suite(*specs.popitem())
    if suite.spec.has_then:
        raise VecrunError(
            f'suite "{suite.name}" has `then`, which no exported file can state, so its '
            "expectations would be about the wrong answer",
            "share its files together with its table of the config",
        )
    if project.files_chosen([suite], flags["paths"], flags["format"]):
        message = f'the PATH is only a part of suite "{suite.name}", and a part is not exported'
        raise VecrunError(message, f"--suite {suite.name} exports all of it")
    return suite


def _refuse_anothers_suite(project: Project, made: Export, file: Path) -> None:
    """A suite of the config may be this one's earlier export, which then has some of its ids."""
    for name, spec in project.specs.items():
        is_other = name != made.suite.name and not spec.source
        if is_other and lies_within(file, stated_paths(spec.path, project.root)):
            ours = {case.id for case in made.loaded.cases()}
            try:
                if any(case.id in ours for case in made.open_as_exported(file).cases()):
                    return
            except VecrunError:
                return  # It is no export, so the guard of all outputs refuses it.
            message = f'{label_of(file)} is of suite "{name}", and has none of these vectors'
            raise VecrunError(message, "choose another --out, or remove that file first")


def _check(made: Export, file: Path, rules: str, verbose: bool) -> int:
    present = content_of(file)
    if present is not None and is_among(file, [each.path for each in made.suite.files.all()]):
        raise VecrunError(
            f'{file} is a file of suite "{made.suite.name}", so would be compared with itself'
        )
    if present == made.content:
        say(f"{file} is up to date, byte for byte; {rules}")
        return 0
    try:
        changes = SuiteDiff(made.open_as_exported(file), made.loaded)
    except VecrunError as error:
        drift = f"{file} is missing" if present is None else error.message
    else:
        if not verbose:
            changes.attribute_to_bases(made.bases)
        diff = Diff([changes], [])
        say(as_text(diff, verbose))
        drift = diff.kind_of_change
    say_lines([f"drift: {drift}; `vecrun export` without --check writes it (exit 1)"])
    return 1
