"""A score: passes over all vectors. `compare` and the site give the same one."""

from ..base.text import cut
from ..reporter.report import Report
from ..reporter.results import Counts


def why_unscored(counts: Counts, report: Report) -> str | None:
    """`counts` are of some of the report's results. None means that they have a score."""
    if errors := report.errors_against_a_score:
        return cut(errors[0].message.partition("\n")[0], 200)
    return "nothing was judged" if counts.total == counts.skip else None


def percent(counts: Counts) -> str:
    """It is rounded down, so only an implementation that passes every vector has 100%."""
    whole, tenths = divmod(1000 * counts.passed // counts.total, 10)
    return f"{whole}.{tenths}%" if tenths else f"{whole}%"
