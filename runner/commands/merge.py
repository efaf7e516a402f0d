"""`vecrun merge`."""

from pathlib import Path
from typing import Any

import click

from ...base import jsontext
from ...base.errors import VecrunError
from ...base.snapshot import Snapshot
from ...reporter.merge import merge_shards
from ...reporter.render.json_report import read_report
from ...reporter.report import Report
from ...reporter.results import WIDEST
from ..config import find_config
from . import flags as shared


@click.command()
@click.argument("reports", nargs=-1, required=True, metavar="REPORT...", type=shared.FILE)
@shared.judging_flags
@shared.report_flags
def merge(reports: tuple[Path, ...], **flags: Any) -> int:
    """Join the JSON reports of all shards into the whole run.

    It judges gaps, skips and the exit code as one run would have. A missing, repeated or foreign
    shard is an error.

    \b
    Example:
      vecrun merge shard-*.json --strict --allow-gaps --junit junit.xml
    """
    output = shared.output_from(flags)

    def make() -> Report:
        output.protect(reports)
        output.clear()
        if config := find_config(Path.cwd()):
            output.project, output.rerun = config.parent, ("vecrun", "run")
        WIDEST.make_room()
        return merge_shards([_read(path) for path in reports], flags["strict"], flags["allow_gaps"])

    return output.conduct(make)


def _read(path: Path) -> tuple[str, Report]:
    snapshot = Snapshot(path, WIDEST)
    try:
        document = jsontext.loads(snapshot.utf8(), WIDEST)
    except VecrunError as error:
        raise error.at(snapshot.label) from None
    return snapshot.label, read_report(document, snapshot.label)
