"""`vecrun analyze`, `vecrun compare` and `vecrun pack`."""

import contextlib
from pathlib import Path
from typing import Any

import click

from ...base import jsontext
from ...base.errors import RunError, VecrunError, counted
from ...base.paths import absolute, label_of
from ...base.table import Table
from ...base.writing import FileKind, json_kind, real_path
from ...evidence.bundles import analysis
from ...evidence.bundles.manifest import Contradiction, blocks, entry_of, entry_of_file
from ...evidence.bundles.reading import open_bundle, zipped
from ...evidence.bundles.shortfalls import shortfalls
from ...evidence.compare import comparison as comparing
from ...evidence.compare.log import describe_comparisons
from ...reconstruct.suite import FileSuite
from ...reporter.report import Report
from .. import __version__
from ..console import say
from ..guard.destination import Destination
from ..project.config import find_config
from ..project.opening import Project
from ..running.delivery import Delivery
from . import flags as shared
from .parsing import BundlePath, OutputPlace, guarded_outputs
from .printing import say_lines, say_notes
from .rerun import rerun_of_stored

_COMPARISON = json_kind("comparison", comparing.SCHEMA, comparing.SCHEMA_OF_SEVERAL)
plugins_config_flag = click.option(
    "--config",
    type=shared.FILE,
    metavar="FILE",
    help="A config that names the plug-ins which the bundle needs.",
)


def comparators_in(config: Path | None) -> Table[Any]:
    """Only `--config` supplies plug-ins, because a config near a bundle may be a stranger's."""
    return Project(config, discover=False).parts.comparators


def _project_for_whole(config: Path | None, bundle: Path) -> Project:
    """The user's config says what is whole, so a bundle's own copy cannot stand for it."""
    config = config or find_config(Path.cwd())
    if config and real_path(config).is_relative_to(real_path(bundle)):
        raise VecrunError(f"--whole needs a config from outside the bundle, not {label_of(config)}")
    project = Project(config, discover=False)
    if not project.specs:
        hint = "run it in the project's folder, or pass --config"
        raise VecrunError("--whole needs a config that has suites", hint)
    return project


def _require_whole(path: Path, report: Report, project: Project, suites: list[FileSuite]) -> None:
    def takes(implementation: str, suite: str) -> bool:
        spec = project.implementations.get(implementation)
        return spec is not None and spec.takes(suite)

    if found := list(shortfalls(report, suites, takes)):
        opening = f"{path}: the evidence holds, but it is no complete run of the config's suites"
        raise Contradiction("\n  ".join([f"{opening}:", *found]))


@click.command()
@click.argument("path", type=BundlePath(), metavar="BUNDLE")
@click.option(
    "--whole", is_flag=True, help="Exit 1 unless it is a complete run of the config's suites."
)
@shared.report_flags()
@plugins_config_flag
def analyze(path: Path, **flags: Any) -> int:
    """Check a saved run, without its implementation.

    BUNDLE is a folder from `vecrun run --out`, or a zip from `vecrun pack`.

    Exits 0 when the evidence holds, even if the run failed, 1 when the bundle contradicts itself,
    and 2 when it cannot be judged. With --whole, it also exits 1 unless the bundle is a complete
    run of the config's suites as they are now.

    \b
    Example:
      vecrun analyze evidence/ --html report.html
    """
    outputs = guarded_outputs()
    delivery = Delivery(outputs, flags["verbose"])
    try:
        outputs.check()
        project = _project_for_whole(flags["config"], path) if flags["whole"] else None
        suites = [project.open_suite(n, s) for n, s in project.specs.items()] if project else []
        outputs.clear(suites)
        delivery.project = absolute(flags["config"]).parent if flags["config"] else Path.cwd()
        comparators = project.parts.comparators if project else comparators_in(flags["config"])
        with analysis.naming(str(path)), open_bundle(path) as bundle:
            report, recorded_code, unconfirmed = analysis.analyze(bundle, __version__, comparators)
        if project:
            _require_whole(path, report, project, suites)
    except VecrunError as error:
        delivery.deliver_failure(Report(run_errors=[RunError(str(error))]))
        raise
    # The bundle's own paths and commands are data, so they are never offered to be run.
    if not report.crosscheck and any(name.startswith("inputs/config/") for name in bundle.sizes):
        delivery.rerun = rerun_of_stored(report, flags["config"])
    recorded_errors = len(report.errors)
    delivery.make_and_deliver(lambda: report)
    if len(report.errors) > recorded_errors:  # The reports could not be written.
        return report.exit_code if report.interrupted_by else 2
    if unconfirmed:
        why = "its files are as they were sealed, but today's rules cannot confirm its summary"
        say(f"{path}: {why} (exit 2)", outputs.uses_stdout)
        return 2
    extent = f" of {report.part.text}" if report.part else ""
    say(
        f"{path}: the evidence holds: {counted(len(bundle.sizes), 'file')}, "
        f"of a {'complete ' * flags['whole']}run{extent} that exited {recorded_code} (exit 0)",
        outputs.uses_stdout,
    )
    return 0


@click.command()
@click.argument("left", type=BundlePath())
@click.argument("right", type=BundlePath())
@click.option(
    "--implementation",
    metavar="NAME",
    help="The implementation to compare, if a bundle has several.",
)
@click.option("--left-implementation", metavar="NAME", help="The same, for LEFT alone.")
@click.option("--right-implementation", metavar="NAME", help="The same, for RIGHT alone.")
@click.option("--common", is_flag=True, help="Use only the vectors that mean the same in both.")
@click.option(
    "--fail-on-regression",
    is_flag=True,
    help="Exit 1 on a regression, or on an error that could hide one.",
)
@shared.output_flag("json", "JSON", _COMPARISON)
@click.option("--verbose", "-v", is_flag=True, help="Show every difference in the log.")
@plugins_config_flag
def compare(**flags: Any) -> int:
    """Compare two saved runs, and list the regressions and the fixes.

    LEFT and RIGHT are the bundles of `vecrun run --out`, the earlier one first.

    If both bundles have several implementations, each is compared with the one of the same name.
    Exits 0 whichever side is better, 1 when a bundle contradicts itself, and 2 when one cannot be
    read or the two hold different vectors.

    \b
    Example:
      vecrun compare before/ after/ --fail-on-regression
    """
    with guarded_outputs() as outputs:
        outputs.clear()
        comparators, reports, sides = comparators_in(flags["config"]), list[Report](), list[Any]()
        for name in ("left", "right"):
            wanted = flags[f"{name}_implementation"] or flags["implementation"]
            with analysis.naming(f"{name} ({flags[name]})"), open_bundle(flags[name]) as bundle:
                report, _, unconfirmed = analysis.analyze(bundle, __version__, comparators, True)
                reports.append(report)
                sides.append(comparing.sides_of(report, wanted, flags["common"]))
            say_lines([f"note: {name}: {c}" for c in unconfirmed], to_stderr=outputs.uses_stdout)
        pairs = [comparing.compare(*pair, flags["common"]) for pair in comparing.paired(*sides)]
    for name, report in zip(("left", "right"), reports, strict=True):
        if part := report.part:
            say(f"note: the {name} run holds {part.text}", outputs.uses_stdout)
    say(describe_comparisons(pairs, flags["verbose"]), outputs.uses_stdout)
    document = comparing.Comparisons(comparing.SCHEMA_OF_SEVERAL, pairs) if pairs[1:] else pairs[0]
    outputs.write(lambda _: [jsontext.pretty(document).encode()])
    if not flags["fail_on_regression"]:
        return 0
    if broken := comparing.side_that_broke(reports[0], reports[1], pairs):
        why = f"the {broken} run has errors or did not finish"
        say(f"{why}, so a regression cannot be ruled out (exit 1)", outputs.uses_stdout)
    return int(bool(broken) or any(pair.regressions for pair in pairs))


@click.command()
@click.argument("path", type=BundlePath(), metavar="BUNDLE")
@click.argument("file", type=OutputPlace(), required=False)
@plugins_config_flag
def pack(path: Path, file: Path | None, config: Path | None) -> int:
    """Check a saved run, and write it as a zip.

    BUNDLE is a folder from `vecrun run --out`. FILE defaults to BUNDLE.zip, and one bundle always
    gives the same bytes. The exit codes are those of `vecrun analyze`.

    \b
    Example:
      vecrun pack evidence/ evidence.zip
    """
    file = file or Path(f"{absolute(path) if path.name in ('', '..') else path}.zip")
    with contextlib.ExitStack() as cleanup:
        with analysis.naming(str(path)):
            bundle = cleanup.enter_context(open_bundle(path))
            unconfirmed = analysis.analyze(bundle, __version__, comparators_in(config)).unconfirmed
        archive = cleanup.enter_context(zipped(bundle))
        packed = entry_of("", blocks(archive))
        archive.seek(0)

        def is_this_zip(earlier: Path) -> bool:
            """The zip of another bundle may be the only copy of that evidence."""
            return entry_of_file(earlier) == packed

        target = Destination("FILE", file, FileKind("zip of this bundle", is_this_zip))
        guarded_outputs().write_also({target: blocks(archive)})
    say_notes(unconfirmed, to_stderr=target.is_stdout)
    say(f"{file}: {counted(packed.size, 'byte')}, SHA-256 {packed.sha256}", target.is_stdout)
    return 0
