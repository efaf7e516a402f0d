"""What the commands `explore` and `mutate` share: two flags, showing an input, and `--out`."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import click

from ...authoring.search.found import FOUND
from ...authoring.search.trials import Trial
from ...base.errors import listing
from ...base.text import cut
from ...reporter.render.excerpts import BRIEF, text_of_hex, value_lines
from ..guard.destination import Destination
from ..guard.outputs import Outputs
from . import flags as shared


def search_flags(runs: int, text: str) -> Callable[[Any], Any]:
    return shared.together(
        click.option(
            "--runs",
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
        yield from (f"      {label * (not n):{width}}{line}" for n, line in enumerate(lines))


def write_found(outputs: Outputs, files: dict[str, bytes], other: bytes = b"") -> str:
    """Write each suite's file, and `other` to any other output. Gives a few words on the files.

    Each suite has its own match rules, so the files of further suites go beside `--out`.
    """
    (_, first), *rest = files.items()
    places = [each for each in outputs.destinations if each.kind is FOUND]
    beside: dict[Destination, list[bytes]] = {}
    for out, (suite, content) in ((out, pair) for out in places for pair in rest):
        name = out.path.with_suffix(f".{re.sub(r'[^A-Za-z0-9_-]', '_', suite)}{out.path.suffix}")
        beside[Destination(out.flag, name, FOUND)] = [content]
    outputs.write(lambda destination: [first if destination.kind is FOUND else other])
    outputs.write_also(beside)
    return f"wrote {listing(each.name for each in (*places, *beside))}" * bool(places)
