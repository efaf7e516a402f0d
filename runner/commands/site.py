"""`vecrun site`."""

import os
import zipfile
from pathlib import Path

import click

from ...base.command_lines import expand_patterns
from ...base.errors import VecrunError, counted
from ...base.paths import absolute, label_of
from ...base.text import cut
from ...base.writing import FileKind, never
from ...evidence.bundles import analysis
from ...evidence.bundles.reading import open_bundle
from ...evidence.scores import percent
from ...evidence.site.files import BADGES, INDEX, files_of
from ...evidence.site.joining import GivenRun, join_runs
from ...reporter.render.json_report import read_report_file
from .. import __version__
from ..guard.folder import write_into
from ..guard.inputs import Inputs
from ..guard.outputs import Outputs
from .evidence import comparators_in, plugins_config_flag
from .parsing import OutputPlace
from .printing import say_lines, say_written

_FILE_OF_A_SITE = FileKind("file of a site, as vecrun wrote it", is_own=never)
"""Only the folder's list of files tells that one is vecrun's own."""


@click.command()
@click.argument("runs", nargs=-1, required=True, metavar="[NAME=]REPORT_OR_BUNDLE...")
@click.option("--out", type=OutputPlace(), required=True, metavar="DIR", help="The site's folder.")
@plugins_config_flag
def site(runs: tuple[str, ...], out: Path, config: Path | None) -> int:
    """Join runs into a static site, with a score and a badge for each implementation.

    Each run is a JSON report or a bundle, and must hold all the vectors of its suites. Write NAME=
    before a run to name its implementation. Exits 0 whatever the scores are, 1 when a bundle
    contradicts itself, and 2 when the site cannot be made.

    \b
    Example:
      vecrun site python.json rust=evidence.zip --out site
    """
    named = [_split(argument) for argument in expand_patterns(runs)]
    if out == Path("-") or (os.path.lexists(out) and not out.is_dir()):
        raise VecrunError(f"{label_of(out)} is not a folder", "--out takes the site's folder")
    joined = join_runs([_read(name, path, config) for name, path in named])
    paths = [path for _, path in named]
    outputs = Outputs([], Inputs(paths, [config] if config else []), bundles=paths)
    outputs.inputs.learn([], paths)
    contents = {absolute(out) / name: data for name, data in files_of(joined).items()}
    write_into(out, contents, "--out", _FILE_OF_A_SITE, outputs, renews=BADGES)
    scores = [
        f"{cut(name)} on {cut(suite)}: "
        + (f"no score ({why})" if (why := cell.why_unscored) else percent(cell.counts))
        for (name, suite), cell in joined.cells.items()
    ]
    closing = f"wrote {label_of(out / INDEX)}, and {counted(len(joined.cells), 'badge')}"
    say_written(scores, closing, verbose=True)
    return 0


def _split(argument: str) -> tuple[str | None, Path]:
    """A file whose own name holds `=` is taken as that file."""
    name, equals, file = argument.partition("=")
    if argument and (not equals or os.path.lexists(argument)):
        return None, Path(argument)
    if not name.strip() or not file:
        raise click.UsageError(f'"{cut(argument)}" is neither a file nor NAME=FILE')
    return name, Path(file)


def _read(name: str | None, path: Path, config: Path | None) -> GivenRun:
    if not (path.is_dir() or (path.is_file() and zipfile.is_zipfile(path))):
        return GivenRun(str(path), read_report_file(path), name)
    with analysis.naming(str(path)), open_bundle(path) as bundle:
        report, _, unconfirmed = analysis.analyze(bundle, __version__, comparators_in(config))
    say_lines([f"note: {path}: {line}" for line in unconfirmed])
    return GivenRun(str(path), report, name)
