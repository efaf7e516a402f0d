"""`vecrun mutate`."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import click
from msgspec import structs

from ...adapters.kinds.interface import ImplementationSpec
from ...adapters.kinds.python import PythonSpec
from ...adapters.pool import cores
from ...authoring.mutation.mutants import SCHEMA, STATUSES, Mutant, MutantsReport
from ...authoring.mutation.mutating import Hole, Mutation
from ...authoring.search.found import FOUND
from ...authoring.search.panel import in_words
from ...base.errors import VecrunError, counted, listing
from ...base.jsontext import builtins, pretty
from ...base.secrets import SECRETS
from ...base.text import cut
from ...base.writing import json_kind
from ..project.opening import Project, require_among
from ..running.plan import Plan
from ..running.progress import Progress
from . import flags as shared
from .parsing import guarded_outputs
from .printing import say_lines, verbose_flag
from .searching import FoundFiles, input_lines, search_flags, side_by_side, starting_grounds

_HOLES_SHOWN, _ALIKE_SHOWN, _RANGES_SHOWN = 20, 3, 12


@click.command()
@shared.suite_flags
@shared.implementation_flags
@click.option(
    "--module",
    multiple=True,
    metavar="NAME",
    help="A module or package of a `python` implementation to put faults into. Repeatable.",
)
@shared.output_flag("out", "the missing vectors", FOUND)
@shared.output_flag("json", "every mutant with its status", json_kind("list of mutants", SCHEMA))
@search_flags(2000, "How many varied inputs to try on each mutant that no vector catches.")
@shared.filter_flags
@shared.strict_flag
@shared.jobs_flag
@verbose_flag
def mutate(**flags: Any) -> int:
    """Find the faults that a suite would let pass, and write vectors for them.

    It works on one implementation. With --module it puts one small fault at a time into its Python
    code, in memory. It also tries each copy that names it in `mutant_of`. Each broken version is a
    mutant. One that passes the suite is `missed` if an input tells it from the original, and else
    `unproven`. Exits 1 if one is missed, or if one with `mutant_of` is not caught; 0 if not; and 2
    when it cannot judge.

    \b
    Example:
      vecrun mutate --module mylib --out missing.json
    """
    with guarded_outputs() as outputs:
        project, options = Project(flags["config"]), shared.options_from(flags)
        known = options.implementations or project.implementations
        name, copies = _original_and_copies(known, flags["implementation"], flags["module"])
        selection = structs.replace(options.selection, implementations=[name])
        plan = Plan(project, structs.replace(options, selection=selection), gaps=[])
        files = FoundFiles(outputs, plan.suites)
        grounds, start = starting_grounds(plan, "nothing is mutated")
        with Progress() as progress:
            mutation = Mutation(grounds, flags["runs"], flags["seed"], progress.show)
            mutation.of_copies([plan.pool(copy, known[copy]) for copy in copies], plan.settings)
            if flags["module"]:
                mutation.of_modules(plan.pools[0], flags["module"], flags["jobs"] or cores())
        holes = mutation.holes
        code = 1 if holes or any(copy.status != "caught" for copy in mutation.copies) else 0
        report = MutantsReport(SCHEMA, code, [mutant.reported() for mutant in mutation.mutants])
        written = files.write(mutation.found(), SECRETS.blank(pretty(builtins(report))).encode())
    lines = [*_holes(holes, flags["verbose"])]
    for copy in (copy for copy in mutation.copies if copy.status == "unproven"):
        lines.append(f'UNPROVEN "{copy.name}" passes every vector, and no input shows its fault')
    unproven = [m for m in mutation.mutants if m.status == "unproven" and m not in mutation.copies]
    lines += (line for mutant in unproven if flags["verbose"] for line in _described(mutant))
    lines += [*[""] * bool(lines), *_files(mutation, flags["verbose"]), ""]
    if mutation.untouched:
        names = listing(mutation.untouched)
        lines.append(f"note: not mutated, as no vector imports its .py file: {names}")
    if others := sum(len(ground.seeds) for ground in grounds) - len(mutation.passing):
        failed = counted(others, "vector")
        lines.append(f"note: the original does not pass {failed}, so no mutant got them")
    if untried := [n for n, spec in known.items() if spec.mutant_of not in (None, name)]:
        why = f'note: only "{name}" was mutated'
        lines.append(f"{why}; --implementation tries a copy of another: {listing(untried)}")
    if unproven and not flags["verbose"]:
        lines.append("hint: an unproven mutant may still be a hole; -v shows each")
    if holes:
        check = "check each answer against the specification, as it came from the implementation"
        if any(hole.proof.ground.suite.requirements for hole in holes):
            check += "; then give each vector the `tags` of its requirements"
        lines.append(f"{written}: {check}" if written else "hint: --out FILE writes the vectors")
    counts = Counter(mutant.status for mutant in mutation.mutants)
    tally = ", ".join(f"{counts[status]} {status}" for status in STATUSES)
    part = f", under {start.part.text}" if start.part else ""
    outcome = f"{counted(len(holes), 'vector')} missing" if holes else "no hole proved"
    lines.append(f"{outcome}; of {counted(counts.total(), 'mutant')}{part}: {tally} (exit {code})")
    say_lines(lines, to_stderr=outputs.uses_stdout)
    return code


def _original_and_copies(
    known: dict[str, ImplementationSpec], named: Sequence[str], modules: Sequence[str]
) -> tuple[str, list[str]]:
    for name in named:
        require_among(known, name, "implementation")
    originals = {known[name].mutant_of or name: None for name in named or known}
    if modules:
        able = [name for name in originals if isinstance(known[name], PythonSpec)]
    else:
        able = [name for name in originals if any(s.mutant_of == name for s in known.values())]
    if not able:
        raise VecrunError(
            "--module needs a `python` implementation" if modules else "there is nothing to mutate",
            "pass --module with the library of a `python` implementation; or, in any language, "
            "give a broken copy `mutant_of` in the config",
        )
    if able[1:]:
        hint = f"pass --implementation with one of: {listing(able)}"
        raise VecrunError("name the one implementation to mutate", hint)
    copies = [name for name, spec in known.items() if spec.mutant_of == able[0]]
    return able[0], [name for name in copies if name in named] or copies


def _holes(holes: list[Hole], verbose: bool) -> Iterator[str]:
    for proof, (first, *others) in holes if verbose else holes[:_HOLES_SHOWN]:
        (trial, seen, _), lane = proof.finding, proof.ground.lanes[0]
        yield from _described(first)
        original, mutant = ([cut(in_words(lane, trial.case, each))] for each in seen)
        also = f", which also catches the next {len(others)}" if others else ""
        rows = [("input", input_lines(trial)), ("original", original), ("mutant", mutant)]
        yield from side_by_side([*rows, ("vector", [proof.vector + also])])
        shown = others if verbose else others[:_ALIKE_SHOWN]
        yield from (line for other in shown for line in _described(other))
        if len(shown) < len(others):
            yield f"      and {len(others) - len(shown)} more"
    if len(holes) > _HOLES_SHOWN and not verbose:
        yield f"and {len(holes) - _HOLES_SHOWN} more; -v shows all"


def _described(mutant: Mutant) -> list[str]:
    heading, *lines = mutant.described()
    return [f"{mutant.status.upper()} {heading}", *(f"      {line}" for line in lines)]


def _files(mutation: Mutation, verbose: bool) -> list[str]:
    from tabulate import tabulate

    unreached = {source.name: source.unreached for source in mutation.sources}
    counts = Counter((mutant.name, mutant.status) for mutant in mutation.mutants)
    rows = [
        [
            name,
            *(counts[name, status] for status in STATUSES),
            _ranges(unreached.get(name, []), verbose),
        ]
        for name in dict.fromkeys(mutant.name for mutant in mutation.mutants)
    ]
    headings = ["file", *STATUSES, "lines that no vector reaches"]
    return tabulate(rows, headings, "plain", disable_numparse=[0, 4]).split("\n")


def _ranges(numbers: list[int], verbose: bool) -> str:
    runs = (
        [n for _, n in run]
        for _, run in itertools.groupby(enumerate(numbers), lambda p: p[1] - p[0])
    )
    ranges = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    return listing(ranges, len(ranges) if verbose else _RANGES_SHOWN) if ranges else ""
