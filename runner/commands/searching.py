"""What `explore` and `mutate` share: two flags, their start, showing an input, and `--out`."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import click

from ...authoring.export import check_name
from ...authoring.search.found import FOUND, Found
from ...authoring.search.starting import Ground, grounds_of
from ...authoring.search.trials import Trial
from ...base.errors import listing
from ...base.text import cut
from ...reconstruct.suite import FileSuite
from ...reporter.render.excerpts import BRIEF, text_of_hex, value_lines
from ...reporter.render.explanation import beside
from ...reporter.report import Report
from ..guard.destination import Destination
from ..guard.outputs import Outputs
from ..running.plan import Plan
from ..running.progress import Progress
from . import flags as shared
from .printing import refuse_doubts, say_doubts, say_notes


def search_flags(runs: int, text: str) -> Callable[[Any], Any]:
    return shared.together(
        click.option(
            "--runs",
            cls=shared.BoundedOption,
            type=click.IntRange(0),
            default=runs,
            metavar="N",
            help=f"{text} Default: {runs}.",
        ),
        click.option(
            "--seed",
            type=int,
            default=0,
            metavar="S",
            help="The seed of the random inputs. The same seed gives the same result. Default: 0.",
        ),
    )


def starting_grounds(plan: Plan, otherwise: str) -> tuple[list[Ground], Report]:
    """Ask the suites' own vectors. `otherwise` says what is not done if that leaves doubts."""
    with plan.run() as run, Progress():
        grounds, doubts = grounds_of(run)
    say_notes(dict.fromkeys(run.report.notes), to_stderr=True)
    say_doubts(doubts)
    refuse_doubts(plan.project, plan.options.strict, doubts, otherwise)
    return grounds, run.report


def input_lines(trial: Trial) -> list[str]:
    if trial.seed.entry and trial.changes:
        first, *rest = value_lines(trial.changes, BRIEF)
        return [f"{cut(trial.seed.entry.vector.id, 80)} with the {trial.member} {first}", *rest]
    value, operation = trial.case.input, f"{trial.case.operation} of " * bool(trial.case.operation)
    if isinstance(value, bytes):
        text, seed = value.decode(errors="replace"), trial.seed.case.input
        is_of_text = isinstance(seed, bytes) and text_of_hex(seed.hex()) is not None
        if not is_of_text or text.encode() != value:
            return [f"{operation}bytes {cut(value.hex(), BRIEF.width) or 'none'}"]
        value = text
    first, *rest = value_lines(value, BRIEF)
    return [operation + first, *rest]


def side_by_side(rows: list[tuple[str, list[str]]]) -> Iterator[str]:
    """Each row's lines beside its label, indented under a heading."""
    width = max(len(label) for label, _ in rows) + 2
    for label, lines in rows:
        yield from beside(f"      {label:{width}}", lines)


class FoundFiles:
    """`--out`. Each suite has its own match rules, so the files of further suites go beside it.

    What would be refused is refused here, before the search has cost anything.
    """

    def __init__(self, outputs: Outputs, suites: Sequence[FileSuite]) -> None:
        self._outputs = outputs
        self.out = next((each for each in outputs.destinations if each.kind is FOUND), None)
        if self.out and not self.out.is_stream:
            check_name(self.out.path, "a found suite")
            for suite in suites if suites[1:] else ():
                _next_to(self.out, suite.name).check()
        outputs.clear(suites)

    def write(self, found: list[Found], other: bytes = b"") -> str:
        """`other` goes to any other output. Gives a few words on the files."""
        (first, *rest), out = found, self.out
        self._outputs.write(lambda place: [first.as_file(place.path) if place is out else other])
        if not out:
            return ""
        if out.is_stream and rest:
            names = listing(f'"{each.suite.name}"' for each in rest)
            return f"wrote {out.name} without the vectors of {names}, which --suite gives"
        further = {_next_to(out, each.suite.name): [each.as_file(out.path)] for each in rest}
        self._outputs.write_also(further)
        return f"wrote {listing(each.name for each in (out, *further))}"


def _next_to(out: Destination, suite: str) -> Destination:
    word = re.sub(r"[^A-Za-z0-9_-]", "_", suite)
    return Destination(out.flag, out.path.with_suffix(f".{word}{out.path.suffix}"), FOUND)
