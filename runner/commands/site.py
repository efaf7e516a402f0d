"""`vecrun site`."""

import itertools
import os
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import click

from ...base.command_lines import expand_patterns
from ...base.errors import VecrunError, counted
from ...base.paths import absolute, label_of
from ...base.text import cut
from ...base.writing import FileKind, locked, never
from ...evidence.bundles import analysis
from ...evidence.bundles.reading import open_bundle
from ...evidence.scores import percent
from ...evidence.site.badges import BADGES, badge_paths
from ...evidence.site.building import earlier_sites, record
from ...evidence.site.files import HISTORY, INDEX, files_of
from ...evidence.site.history import History, date_of_build
from ...evidence.site.joining import Cell, GivenRun, in_generations, join_runs
from ...reporter.render.json_report import read_report_file
from .. import __version__
from ..console import say
from ..guard.destination import Destination
from ..guard.folder import write_into, written_in
from ..guard.inputs import Inputs
from ..guard.outputs import Outputs
from .evidence import comparators_in, plugins_config_flag
from .parsing import OutputPlace
from .printing import say_lines, say_written
from .rerun import stated_command

_FILE_OF_A_SITE = FileKind("file of a site, as vecrun wrote it", is_own=never)
"""Only the folder's list of files tells that one is vecrun's own."""
_HISTORY = FileKind("history", is_own=os.path.lexists)
"""A build reads it before replacing it, and stops if it is no history."""


def _public_address(_context: click.Context, _param: click.Parameter, url: str | None) -> str:
    """It ends in a slash, and has no character that could end a link in Markdown."""
    if url is None:
        return ""
    if not re.fullmatch(r"https?://[^\s/?#@]+(/[^?#]*)?", url):
        raise click.BadParameter(
            "it takes the address of the site's folder, such as https://example.org/results/, "
            "with no password, query or fragment"
        )
    folder = url.removesuffix(f"/{INDEX}").rstrip("/")
    return quote(folder, safe=":/%@~+,;=", errors="replace") + "/"


@click.command()
@click.argument("runs", nargs=-1, required=True, metavar="[NAME=]REPORT_OR_BUNDLE...")
@click.option("--out", type=OutputPlace(), required=True, metavar="DIR", help="The site's folder.")
@click.option(
    "--history",
    "history_file",
    type=OutputPlace(),
    metavar="FILE",
    help=f"Keep the history in this file, in place of {HISTORY} in the site's folder.",
)
@click.option(
    "--url",
    metavar="URL",
    callback=_public_address,
    help="The site's public address, for the badges' Markdown.",
)
@plugins_config_flag
def site(
    runs: tuple[str, ...], out: Path, history_file: Path | None, url: str, config: Path | None
) -> int:
    """Make a static site from runs, with scores, their history and badges.

    Each run is a JSON report or a bundle, and must hold all the vectors of its suites. Write NAME=
    before a run to name its implementation. Several runs of one implementation, oldest first,
    start its history. Exits 0 whatever the scores are, 1 when a bundle contradicts itself, and 2
    when the site cannot be made.

    \b
    Example:
      vecrun site python.json rust=evidence.zip --out site
    """
    named = [_split(argument) for argument in expand_patterns(runs)]
    if out == Path("-") or (os.path.lexists(out) and not out.is_dir()):
        raise VecrunError(f"{label_of(out)} is not a folder", "--out takes the site's folder")
    date, history_file = date_of_build(), history_file or out / HISTORY
    history_place = Destination("--history", history_file, _HISTORY)
    if history_place.is_stream or history_file.is_dir():
        raise VecrunError(f"{label_of(history_file)} is not a file", "--history takes a file")
    *earlier, latest = in_generations([_read(name, path, config) for name, path in named])
    joined, paths = join_runs(latest), [path for _, path in named]
    outputs = Outputs([], Inputs(paths, [config] if config else []), bundles=paths)
    outputs.inputs.learn([], paths)
    Outputs([history_place], outputs.inputs, bundles=paths).check()
    waiting = f"waiting for another build to finish with {label_of(history_file)}"
    with locked(history_file, lambda: say(waiting, to_stderr=True)):
        history = History.read(history_file)
        length, starts = history.length, earlier_sites(earlier, history)
        notes = [*_unused(earlier, history)]
        published = {name.rpartition(".")[0] for name in written_in(out, "--out")} | history.badges
        badges = badge_paths(joined.cells, published)
        for each in (*starts, joined):
            record(each, badges, history, date)
        files = files_of(joined, badges, history, date.date(), url)
        contents = {absolute(out) / name: data for name, data in files.items()}
        also = {history_place: [history.content]} if history.length > length else {}
        write_into(out, contents, "--out", _FILE_OF_A_SITE, outputs, BADGES, also)

    say_lines(notes)
    lines = [_score(cell, history, length) for cell in joined.cells.values()]
    added = counted(history.length - length, "line")
    did = "no change to" if not also else f"added {added} to" if length else "started"
    closing = f"wrote {label_of(out / INDEX)}, and {counted(len(joined.cells), 'badge')}"
    say_written([*lines, f"{did} {label_of(history_file)}"], closing, verbose=True)
    return 0


def _unused(earlier: list[list[GivenRun]], history: History) -> Iterator[str]:
    for run in itertools.chain(*earlier):
        for name, suite in filter(history.points.__contains__, map(run.key_of, run.report.rows)):
            yield (
                f'note: {run.file} is not used for "{cut(name)}" on "{cut(suite)}": '
                "an earlier run only starts a history, and there is one already"
            )


def _score(cell: Cell, history: History, earlier_length: int) -> str:
    point, why = history.points[cell.name, cell.row.suite][-1], cell.why_unscored
    score = f"no score ({why})" if why else percent(cell.counts)
    if point.number > earlier_length and (change := point.change) and any(change):
        score += f" ({len(change.fixed)} fixed, {len(change.broke)} broke)"
    return f"{cut(cell.name)} on {cut(cell.row.suite)}{cell.extent}: {score}"


def _split(argument: str) -> tuple[str | None, Path]:
    """A file whose own name holds `=` is taken as that file."""
    name, equals, file = argument.partition("=")
    if argument and (not equals or os.path.lexists(argument)):
        return None, Path(argument)
    if not name.strip() or not file:
        raise click.UsageError(f'"{cut(argument)}" is neither a file nor NAME=FILE')
    return name, Path(file)


def _read(name: str | None, path: Path, config: Path | None) -> GivenRun:
    if path.is_dir() or (path.is_file() and zipfile.is_zipfile(path)):
        with analysis.naming(str(path)), open_bundle(path) as bundle:
            report, _, unconfirmed = analysis.analyze(bundle, __version__, comparators_in(config))
        say_lines([f"note: {path}: {line}" for line in unconfirmed])
    else:
        report = read_report_file(path)
    # A run that states no command gets none, as a guess might test another library.
    report.command = stated_command(report)
    return GivenRun.of(str(path), report, name)
