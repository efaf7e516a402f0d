"""`vecrun crosscheck`."""

from typing import Any

import click
from msgspec import structs

from ...base.errors import VecrunError, suggest
from ...base.paths import absolute, expand_variables
from ...base.plugins import Plugin
from ...base.shapes import convert
from ...base.snapshot import Snapshot
from ...evidence.bundles.analysis import summarize
from ...evidence.bundles.manifest import SETTINGS
from ...evidence.bundles.staging import Staging
from ...evidence.crosscheck.policy import Policy, StoredCrosscheck
from ...evidence.crosscheck.producers import check_variables, produce
from ...evidence.crosscheck.spec import REFERENCE, CrosscheckSpec
from ...evidence.crosscheck.trial import overview
from ...reporter.gaps.file import platform_for
from ...reporter.report import Report
from ...reporter.selection import Selection
from ...reporter.settings import HostPaths, Settings, today
from .. import __version__
from ..project.opening import Project
from ..running.delivery import Delivery
from . import flags as shared
from .parsing import NewBundlePath, guarded_outputs
from .printing import say_lines


@click.command()
@click.argument("name")
@click.option(
    "--out",
    type=NewBundlePath(),
    metavar="DIR",
    required=True,
    help="The new folder for its bundle.",
)
@shared.config_flag
@shared.gaps_flag
@shared.judging_flags
@shared.report_flags()
def crosscheck(**flags: Any) -> int:
    """Compare programs that each print one JSON document.

    The config's table [crosschecks.NAME] names the programs.

    Exits 0 when the reference matches its anchors and each candidate matches the reference, 2 when
    the only failures are known gaps, and 1 for anything else.

    \b
    Example:
      vecrun crosscheck quadrature --out evidence/
    """
    delivery = Delivery(guarded_outputs(), flags["verbose"])
    return delivery.make_and_deliver(lambda: _perform(flags, delivery))


def _perform(flags: shared.Flags, delivery: Delivery) -> Report:
    name, project = flags["name"], Project(flags["config"])
    delivery.project = project.root
    spec = _spec(project, name)
    paths = {file: absolute(project.root / expand_variables(file)) for file in spec.files}
    delivery.outputs.clear(files=paths.values())
    snapshots = {file: Snapshot(path, project.limits) for file, path in paths.items()}
    gaps, gaps_snapshot = project.read_gaps(flags["gaps"])
    settings = Settings(
        today(),
        Selection(reference=REFERENCE),
        gaps,
        project.is_strict(flags["strict"]),
        flags["allow_gaps"] or project.config.allow_gaps,
        all_suites=sorted({*project.specs, *project.config.crosschecks}),
        host=HostPaths.around(project.root, paths.values()),
        platform=platform_for(gaps),
    )
    with Staging(flags["out"]) as staging:
        files = {
            file: staging.copy(snapshot, "inputs/sources") for file, snapshot in snapshots.items()
        }
        staging.copy_settings_files(project.snapshot, gaps_snapshot)
        raw = {producer: staging.place("raw", producer) for producer in spec.producers}
        comparators = project.parts.comparators
        named = sorted({rule.kind for rule in spec.match if rule.kind and rule.kind in comparators})
        plugins = [kind for kind in named if isinstance(comparators[kind], Plugin)]
        check = StoredCrosscheck(
            name,
            spec,
            settings,
            project.limits,
            project.tolerances,
            files,
            raw,
            staging.copies,
            plugins or None,
        )
        try:
            Policy(check, lambda file: snapshots[file].read(), comparators)
            check_variables(check)
        except VecrunError as error:
            raise error.at(project.place("crosschecks", name)) from None
        staging.write_json(SETTINGS, structs.replace(check, spec=spec.without_variables()))
        with staging.timing("implementations"):
            for producer in spec.producers:
                produce(staging, check, producer, snapshots, project.root)
        report = summarize(staging, "crosscheck", comparators)
        staging.publish("crosscheck", __version__)
    say_lines(overview(report), flags["verbose"], delivery.outputs.uses_stdout)
    report.notes.append(f"the evidence is sealed in {staging.label}")
    return report


def _spec(project: Project, name: str) -> CrosscheckSpec:
    tables = project.config.crosschecks
    if name not in tables:
        hint = suggest(name, tables) if tables else f"add [crosschecks.{name}] to vecrun.toml"
        raise VecrunError(f'there is no crosscheck "{name}"', hint)
    return convert(tables[name], CrosscheckSpec, project.place("crosschecks", name))
