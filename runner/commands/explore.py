"""`vecrun explore`."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import click

from ...adapters.model import Fault
from ...authoring.export import refuse_to_join
from ...authoring.search.exploring import Exploration
from ...authoring.search.found import FOUND, Found, id_of, literal_vector
from ...authoring.search.panel import Finding, in_words
from ...authoring.search.starting import Ground
from ...base.errors import VecrunError, counted, sentence
from ...base.text import cut
from ..console import Interrupted, true_cause
from ..project.opening import Project
from ..running.plan import Plan
from ..running.progress import Progress
from . import flags as shared
from .parsing import guarded_outputs
from .printing import say_lines, verbose_flag
from .searching import FoundFiles, input_lines, search_flags, side_by_side, starting_grounds

_KINDS_SHOWN = 10
_HEADER = {
    "description": "Inputs on which implementations disagree, or on which one has a fault, as "
    "`vecrun explore` found them. `vecrun record` fills in the answers of an implementation that "
    "you trust."
}


class _Kind(NamedTuple):
    ground: Ground
    hits: int
    findings: list[tuple[Finding, bool]]
    """Each with whether it is known. The new ones come first."""

    @property
    def is_known(self) -> bool:
        return self.findings[0][1]

    @property
    def is_a_fault(self) -> bool:
        return any(isinstance(each, Fault) for each in self.findings[0][0].seen)


@click.command()
@shared.suite_flags
@shared.implementation_flags
@shared.output_flag("out", "the findings as vectors", FOUND)
@search_flags(10_000, "How many varied inputs to try in all.")
@shared.filter_flags
@shared.strict_flag
@shared.jobs_flag
@verbose_flag
def explore(**flags: Any) -> int:
    """Find inputs on which implementations disagree, crash or hang.

    It varies the suite's inputs, asks every implementation, and shrinks what it finds. The varied
    inputs go to your real programs and services. Exits 1 for a finding that no vector of the suite
    shows, 0 for none, and 2 when it cannot judge.

    \b
    Example:
      vecrun explore --out found.json
    """
    with guarded_outputs() as outputs:
        project = Project(flags["config"])
        plan = Plan(project, shared.options_from(flags), gaps=[])
        files = FoundFiles(outputs, plan.suites)
        if files.out and not files.out.is_stream:
            for suite in plan.suites:  # Vectors that expect nothing would fail its every run.
                refuse_to_join(suite, files.out.path, project.root)
        grounds, report = starting_grounds(plan, "nothing is explored")
        searches, stop = _search(grounds, flags["runs"], flags["seed"])
        kinds = [_Kind(each.ground, *kind) for each in searches for kind in each.kinds()]
        kinds.sort(key=lambda k: (k.is_known, k.is_a_fault, k.findings[0][0].trial.size))
        written = files.write(_found(grounds, kinds))
    errors = [error for each in searches for error in each.errors]
    new = sum(not kind.is_known for kind in kinds)
    code = 1 if new else 2 if errors else 0
    lines = [*_log(kinds, flags["verbose"]), *_remarks(searches, errors)]
    if stop:
        code = 128 + stop.number if isinstance(stop, Interrupted) else 2
        lines += f"error: {stop}".split("\n")
        if kinds:
            lines.append("note: the search was cut short, so a finding may not happen again")
    if kinds and written:
        lines.append(
            f"{written}; `vecrun record` fills in the answers of one that you trust, "
            'or write each "expected" by hand'
        )
    runs = counted(sum(each.runs for each in searches), "varied input")
    known = f", and {len(kinds) - new} that the suite shows already" * (len(kinds) > new)
    part = f", from {report.part.text}" if report.part else ""
    found = sentence(new, "new kind of finding", "new kinds of finding") if new else "nothing new"
    say_lines(
        [*lines, f"{found} in {runs}{part}{known} (exit {code})"], to_stderr=outputs.uses_stdout
    )
    return code


def _search(
    grounds: list[Ground], runs: int, seed: int
) -> tuple[list[Exploration], BaseException | None]:
    """Also gives what cut it short, if anything did. What was found until then is not lost."""
    searches: list[Exploration] = []
    seeds, before = sum(len(ground.seeds) for ground in grounds), 0
    try:
        with Progress() as progress:

            def show(text: str, done: int) -> None:
                done += sum(each.runs for each in searches[:-1])
                progress.show(f"{done} of {runs} inputs, {text}", done, runs)

            for ground in grounds:
                share = runs * (before + len(ground.seeds)) // seeds - runs * before // seeds
                before += len(ground.seeds)
                searches.append(Exploration(ground, show))
                searches[-1].search(share, f"{seed} {ground.suite.name}")
    except (Exception, Interrupted) as raised:
        if not isinstance(error := true_cause(raised), Interrupted | VecrunError):
            raise
        return searches, error
    return searches, None


def _found(grounds: list[Ground], kinds: list[_Kind]) -> list[Found]:
    """For each suite that has findings, or else for the first."""
    found = {ground.suite: Found(ground.suite, _HEADER, []) for ground in grounds}
    for kind in kinds:
        found[kind.ground.suite].vectors.extend(_vectors(kind))
    return [each for each in found.values() if each.vectors] or [found[grounds[0].suite]]


def _vectors(kind: _Kind) -> Iterator[dict[str, Any]]:
    for (trial, seen, _), is_known in kind.findings:
        answers = (
            f"{lane.connection.name} {in_words(lane, trial.case, each, is_exact=False)}"
            for lane, each in zip(kind.ground.lanes, seen, strict=True)
        )
        name = id_of(trial, "known" if is_known else "found")
        vector = literal_vector(trial, kind.ground.suite, name, "; ".join(answers))
        yield vector | {"tags": ["known"]} if is_known else vector


def _log(kinds: list[_Kind], verbose: bool) -> Iterator[str]:
    for kind in kinds if verbose else kinds[:_KINDS_SHOWN]:
        (first, _), *others = kind.findings
        lanes, trial = kind.ground.lanes, first.trial
        what = "a fault" if kind.is_a_fault else "they disagree"
        label, source = "KNOWN" if kind.is_known else "NEW", cut(trial.seed.case.id, 100)
        yield f"{label:6}{what} ({counted(kind.hits, 'hit')}), as on this, from {source}"
        rows = [("input", input_lines(trial))]
        for lane, seen in zip(lanes, first.seen, strict=True):
            rows.append((lane.connection.name, [cut(in_words(lane, trial.case, seen))]))
        rows += [
            ("also", input_lines(other.trial)) for other, _ in others[: None if verbose else 2]
        ]
        yield from side_by_side(rows)
    if len(kinds) > _KINDS_SHOWN and not verbose:
        yield f"and {counted(len(kinds) - _KINDS_SHOWN, 'more kind')}; -v shows all"
    yield from [""] * bool(kinds)


def _remarks(searches: list[Exploration], errors: list[str]) -> Iterator[str]:
    if unrepeated := sum(each.unrepeated for each in searches):
        yield f"note: {counted(unrepeated, 'finding')} did not happen again, and so do not count"
    for suite in dict.fromkeys(s.ground.suite.name for s in searches if not s.ground.lanes[1:]):
        yield f'note: where one implementation alone takes "{suite}", only faults can be found'
    yield from (line for error in errors for line in f"error: {error}".split("\n"))
