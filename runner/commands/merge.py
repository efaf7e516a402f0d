"""`vecrun merge`."""

from pathlib import Path
from typing import Any

import click

from ...base.command_lines import expand_patterns
from ...base.paths import label_of
from ...reporter.merge import merge_shards
from ...reporter.render.json_report import JSON, is_of_a_shard, read_report_file
from ...reporter.report import Report
from ..project.config import find_config
from ..project.opening import Project
from ..running.delivery import Delivery
from . import flags as shared
from .parsing import guarded_outputs
from .rerun import rerun_of_stored, stated_command


def _why_kept(report: Path) -> str | None:
    """In `merge --json shard-*.json`, the shell hands the first shard to the flag."""
    return "it is the report of a shard" if is_of_a_shard(report) else None


def _expanded(_context: click.Context, _param: click.Parameter, paths: list[Path]) -> list[Path]:
    return [*map(Path, expand_patterns(map(str, paths)))]


@click.command()
@click.argument(
    "reports", nargs=-1, required=True, metavar="REPORT...", type=shared.FILE, callback=_expanded
)
@shared.judging_flags
@shared.report_flags(json=JSON.kind._replace(why_kept=_why_kept))
def merge(reports: list[Path], **flags: Any) -> int:
    """Join the JSON reports of all shards into the whole run.

    It judges gaps, skips and the exit code as one run would have. It is an error if a shard is
    missing, is given twice, or belongs to another run.

    \b
    Example:
      vecrun merge shard-*.json --allow-gaps --junit junit.xml
    """
    delivery = Delivery(guarded_outputs(), flags["verbose"])

    def make() -> Report:
        delivery.outputs.clear()
        allow_gaps = flags["allow_gaps"]
        if config := find_config(Path.cwd()):
            allow_gaps = allow_gaps or Project(config, may_import=False).config.allow_gaps
            delivery.project = config.parent
        shards = [(label_of(path), read_report_file(path)) for path in reports]
        whole = merge_shards(shards, flags["strict"], allow_gaps)
        # The shards of release 1.1 state no command.
        guess = rerun_of_stored(whole) if config and not whole.command else ()
        delivery.rerun = stated_command(whole) or guess
        return whole

    return delivery.make_and_deliver(make)
