"""`vecrun list`."""

import itertools
from collections import Counter
from collections.abc import Iterator
from typing import Any

import click
from msgspec import UNSET, structs

from ...base.account import AccountEntry
from ...base.errors import VecrunError, counted
from ...base.jsontext import builtins, dump_lines, dumps, pretty
from ...base.text import one_line
from ...reconstruct.suite import FileSuite, refuse_shared_ids
from ...reporter.render.explanation import beside
from ...reporter.selection import Filter
from ...vectors.model import Case
from ..console import say, write
from ..project.opening import Project
from . import flags as shared
from .printing import say_doubts, say_lines, say_notes

_ONE_LINE = 88


@click.command("list")
@shared.suite_flags
@shared.filter_flags
@click.option("--verbose", "-v", is_flag=True, help="Show every vector in full.")
@click.option("--jsonl", is_flag=True, help="Print every vector in full, as a line of JSON.")
@click.option("--left-out", is_flag=True, help="Show what did not become a vector, and why.")
def list_command(**flags: Any) -> int:
    """List the vectors of the suites, without running them.

    Prints one id a line. Where --id or --only picks one vector, it is shown in full: its place in
    the file, its input, and what is expected.

    \b
    Example:
      vecrun list cts.json --format jsonpath-cts --only 'cts/basic, root'
    """
    project = Project(flags["config"])
    specs = project.choose_suites(flags["paths"], flags["format"], flags["suite"])
    suites = [project.open_suite(name, spec) for name, spec in specs.items()]
    refuse_shared_ids(suites)
    selection = shared.selection_from(flags)
    if flags["left_out"] and selection.filters_vectors:
        raise click.UsageError(
            "--left-out is about whole suites, so it takes no --only or the like"
        )
    if flags["left_out"]:
        return _list_left_out(suites, flags)
    files = project.files_chosen(suites, flags["paths"], flags["format"])
    chosen = Filter(structs.replace(selection, files=files))
    batches = _selected(suites, chosen)
    first = list(itertools.islice(batches, 2))
    in_full = flags["verbose"] or ((selection.only or selection.ids) and sum(map(len, first)) == 1)
    total = 0
    for cases in itertools.chain(first, batches):
        total += len(cases)
        if flags["jsonl"]:
            _write_json_lines([_record(case) for case in cases])
        else:
            say("\n".join(_in_full(case) if in_full else one_line(case.id) for case in cases))
    for suite in suites:
        say_notes(suite.account.notes, to_stderr=True)
        say_doubts(suite.doubts)
    if errors := chosen.errors():
        raise VecrunError(str(errors[0]))
    if not total:
        raise VecrunError("no vector is left by all the filters together")
    say(counted(total, "vector"), to_stderr=True)
    return 0


def _list_left_out(suites: list[FileSuite], flags: shared.Flags) -> int:
    for suite in suites:
        suite.account.lists_records = True
        vectors = sum(map(len, suite.batches()))
        entries = suite.account.entries
        if flags["jsonl"]:
            members = ("standing", "place", "why", "id")
            rows = [{"suite": suite.name} | {n: getattr(e, n) for n in members} for e in entries]
            _write_json_lines(rows)
        else:
            say_lines([_described(entry) for entry in entries])
        standings = Counter(entry.standing for entry in entries)
        tally = f"{standings['left out']} left out, {counted(standings['doubt'], 'doubt')}"
        tally += f", {standings['settled']} settled"
        notes = [f"note: {note}" for note in suite.account.notes]
        say_lines(
            [*notes, f'suite "{suite.name}": {counted(vectors, "vector")}; {tally}'], to_stderr=True
        )
    return 0


def _write_json_lines(rows: list[dict[str, Any]]) -> None:
    """A CI service would obey `##[` in a vector's text."""
    write(dump_lines(rows).replace(b"##", b"#\\u0023"))


def _described(entry: AccountEntry) -> str:
    text = f"{entry.standing:10}{': '.join(filter(None, [entry.place, entry.why]))}"
    return f"{text} (id {dumps(entry.id).decode()})" if entry.id else text


def _selected(suites: list[FileSuite], chosen: Filter) -> Iterator[list[Case]]:
    for suite in suites:
        suite.preload()
    return filter(
        None, (chosen.apply(suite.name, batch) for suite in suites for batch in suite.batches())
    )


def _record(case: Case) -> dict[str, Any]:
    stated = {
        "expected": case.expected and builtins(case.expected),
        "then": case.then and builtins(case.then),
        "description": case.description,
        "based_on": case.based_on,
        "tags": case.tags,
        "requires": case.requires,
        "skip": case.skip,
    }
    place = {"id": case.id, "file": case.origin.file, "line": case.line}
    return place | case.question() | {name: value for name, value in stated.items() if value}


def _in_full(case: Case) -> str:
    record = _record(case)
    rows = {"place": one_line(case.place)}
    rows |= {name: _value(record[name]) for name in record if name not in ("id", "file", "line")}
    if case.expected is UNSET:
        rows["expected"] = "nothing yet"
    if isinstance(case.input, bytes) and (text := case.input.decode(errors="ignore")).strip():
        rows["as text"] = _value(text) if text.encode() == case.input else "it is not UTF-8"
    lines = (row for name, text in rows.items() for row in beside(f"  {name:9} ", text.split("\n")))
    return "\n".join([one_line(case.id), *lines])


def _value(value: Any) -> str:
    compact = dumps(value).decode()
    return compact if len(compact) <= _ONE_LINE else pretty(value).rstrip("\n")
