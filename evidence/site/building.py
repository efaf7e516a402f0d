"""From the given runs to the lines that they add to a history."""

import datetime
from collections.abc import Sequence

from ...reporter.results import renamed
from ..renumbering import Vectors
from .changes import Outcome, digest_of_question
from .history import Build, History, Key, Score
from .joining import GivenRun, Site, join_runs, with_only


def earlier_sites(generations: Sequence[list[GivenRun]], history: History) -> list[Site]:
    """Earlier runs only start a history, so that the same command can be given again."""
    sites: list[Site] = []
    for generation in generations:
        runs = [
            with_only(run, rows)
            for run in generation
            if (rows := [row for row in run.report.rows if run.key_of(row) not in history.points])
        ]
        sites += [join_runs(runs)] if runs else []
    return sites


def record(
    site: Site, badges: dict[Key, list[str]], history: History, date: datetime.datetime
) -> None:
    vectors: dict[str, Vectors] = {suite: {} for suite in site.suites}
    outcomes = {key: Outcome({}, {}) for key, cell in site.cells.items() if not cell.why_unscored}
    for run in site.runs:
        for result in run.report.results:
            if not vectors[result.suite].get(result.id):
                vectors[result.suite][result.id] = digest_of_question(result)
            if outcome := outcomes.get((renamed(result.implementation, run.name), result.suite)):
                outcome.vectors[result.id] = ""
                if result.status != "pass":
                    outcome.others[result.id] = result.status
    for (_, suite), outcome in outcomes.items():
        outcome.vectors.update({vector: vectors[suite][vector] for vector in outcome.vectors})
    scores = [
        Score(*key, badges[key][0], cell.version, cell.counts if key in outcomes else None)
        for key, cell in site.cells.items()
    ]
    versions = {suite: row.suite_version or None for suite, row in site.suites.items()}
    history.add(Build(scores, outcomes, versions), date)
