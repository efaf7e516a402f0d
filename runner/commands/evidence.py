"""`vecrun analyze`, `vecrun compare` and `vecrun pack`."""

import contextlib
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ...base import jsontext
from ...base.errors import RunError, VecrunError, counted
from ...base.paths import absolute
from ...base.table import Table
from ...evidence.bundles import analysis
from ...evidence.bundles.manifest import Contradiction
from ...evidence.bundles.reading import open_bundle
from ...reporter.report import Report
from .. import __version__
from ..console import complain, say
from ..output import Output
from ..project import Project
from ..sealing import keep_reports_out, refuse_inside
from . import flags as shared
from .printing import deliver, json_flag


def _exit_1_on_contradiction(command: Callable[..., int]) -> Callable[..., int]:
    @functools.wraps(command)
    def guarded(**flags: Any) -> int:
        try:
            return command(**flags)
        except Contradiction as error:
            complain(str(error))
            return 1

    return guarded


_config_flag = click.option(
    "--config", type=shared.FILE, metavar="FILE", help="A config with the bundle's plug-ins."
)


def _comparators(config: Path | None) -> Table[Any]:
    """No config is looked for: a bundle's folder, or one above it, could hold a stranger's."""
    return Project(config, discover=False).parts.comparators


def _cleared_output(flags: shared.Flags, *bundles: Path) -> Output:
    output = shared.output_from(flags)
    keep_reports_out(output, *bundles)
    output.protect([*bundles, *filter(None, [flags["config"]])])
    output.clear()
    return output


@click.command()
@click.argument("path", type=shared.FILE, metavar="BUNDLE")
@shared.report_flags
@_config_flag
@_exit_1_on_contradiction
def analyze(path: Path, **flags: Any) -> int:
    """Check a bundle, a folder or a zip, without its implementation.

    Exits 0 when the evidence holds, even that of a red run; 1 when it contradicts itself; and 2
    when it cannot be judged.

    \b
    Example:
      vecrun analyze evidence/ --html report.html
    """
    output = _cleared_output(flags, path)
    try:
        with analysis.naming(str(path)), open_bundle(path) as bundle:
            report = analysis.analyze(bundle, __version__, _comparators(flags["config"]))
    except VecrunError as error:
        output.write_each(Report(run_errors=[RunError(str(error))]))
        raise
    recorded_code, recorded_errors = report.exit_code, len(report.errors)
    output.conduct(lambda: report)
    if len(report.errors) > recorded_errors:  # the reports could not be delivered
        return report.exit_code if report.interrupted_by else 2
    say(
        f"{path}: the evidence holds: {counted(len(bundle.sizes), 'file')}, "
        f"of a run that exited {recorded_code} (exit 0)",
        output.log_to_stderr,
    )
    return 0


@click.command()
@click.argument("left", type=shared.FILE)
@click.argument("right", type=shared.FILE)
@click.option("--implementation", metavar="NAME", help="Which one, where a bundle has several.")
@click.option("--left-implementation", metavar="NAME", help="The same, for LEFT alone.")
@click.option("--right-implementation", metavar="NAME", help="The same, for RIGHT alone.")
@click.option("--fail-on-regression", is_flag=True, help="Exit 1 if a pass became anything else.")
@json_flag
@click.option("--verbose", "-v", is_flag=True, help="Show every difference in the log.")
@_config_flag
@_exit_1_on_contradiction
def compare(**flags: Any) -> int:
    """Compare two bundles of one task: regressions, fixes and scores.

    Exits 0 whoever won, 1 when a bundle contradicts itself, and 2 when one cannot be read or the
    tasks differ.

    \b
    Example:
      vecrun compare before/ after/ --fail-on-regression
    """
    from ...evidence.compare import comparison as comparing
    from ...evidence.compare.log import describe_comparison

    output = _cleared_output(flags, flags["left"], flags["right"])
    comparators = _comparators(flags["config"])
    with contextlib.ExitStack() as cleanup:
        sides: list[comparing.Side] = []
        for name in ("left", "right"):
            side = comparing.Side(flags[f"{name}_implementation"] or flags["implementation"])
            sides.append(cleanup.enter_context(contextlib.closing(side)))
            with analysis.naming(f"{name} ({flags[name]})"), open_bundle(flags[name]) as bundle:
                side.settle(analysis.analyze(bundle, __version__, comparators, side))
        comparison = comparing.compare(*sides)
    say(describe_comparison(comparison, flags["verbose"]), output.log_to_stderr)
    for file in output.files.values():
        deliver(file, jsontext.pretty(comparison).encode())
    return 1 if flags["fail_on_regression"] and comparison.regressions else 0


@click.command()
@click.argument("path", type=shared.FILE, metavar="BUNDLE")
@click.argument("file", type=shared.FILE, required=False)
@_config_flag
@_exit_1_on_contradiction
def pack(path: Path, file: Path | None, config: Path | None) -> int:
    """Write a bundle that holds as a zip, BUNDLE.zip by default. Its bytes are reproducible.

    \b
    Example:
      vecrun pack evidence/ evidence.zip
    """
    from ...evidence.bundles import packing

    file = file or Path(f"{absolute(path) if path.name in ('', '..') else path}.zip")
    refuse_inside(file, path)
    with contextlib.ExitStack() as cleanup:
        with analysis.naming(str(path)):
            bundle = cleanup.enter_context(open_bundle(path))
            analysis.analyze(bundle, __version__, _comparators(config))
        packed = packing.pack(bundle, file)
    say(f"{file}: {counted(packed.size, 'byte')}, SHA-256 {packed.sha256}")
    return 0
