"""`vecrun formats`."""

import textwrap
from collections.abc import Iterator
from pathlib import Path

import click

from ...base.errors import VecrunError
from ...base.plugins import Plugin
from ...vectors.presets import preset_file, read_preset
from ...vectors.readers.interface import Reader
from ..project.opening import Project
from ..setup.catalogue import Preset, facts_of
from .printing import say_lines

_WIDTH = 100
_LABEL_WIDTH = 17


@click.command()
@click.argument("name", required=False)
def formats(name: str | None) -> int:
    """List the public suites and file formats, or describe one.

    With a NAME it shows the suite's source, licence and options, what an adapter takes and gives,
    and one of the suite's vectors.

    \b
    Example:
      vecrun formats commonmark
    """
    try:
        project = Project()
    except VecrunError:  # The errors of a config send their readers here.
        project = Project(discover=False)
    readers = project.parts.readers
    if name is None:
        say_lines([*_overview(project)])
    elif name in readers.own_rows or (name in readers and name not in project.parts.presets):
        say_lines([f"{name} is a reader: {_describe_reader(readers[name])}"])
    else:
        say_lines([*_in_full(Preset.named(name, project))])
    return 0


def _overview(project: Project) -> Iterator[str]:
    from tabulate import tabulate

    by_name, by_path = dict[str, str](), dict[str, str]()
    for name, row in project.parts.presets.items():
        has_source, text = _describe_preset(row)
        (by_name if has_source else by_path)[name] = text
    sections = {
        "Public suites, which need no PATH, and their numbers of vectors": by_name,
        "Presets for files that you have": by_path,
        "Readers (all but native need a mapping in the config)": {
            name: _describe_reader(row) for name, row in project.parts.readers.items()
        },
    }
    for title, entries in sections.items():
        table = tabulate(entries.items(), tablefmt="plain", disable_numparse=True)
        yield from [f"{title}:", *textwrap.indent(table, "  ").splitlines(), ""]
    yield "`vecrun formats NAME` describes one, and `vecrun add NAME` puts it in the config."
    yield 'A preset of your own is a TOML file of mapping keys: format = "mine.toml".'


def _describe_reader(row: type[Reader] | Plugin) -> str:
    return "a plug-in" if isinstance(row, Plugin) else row.description


def _describe_preset(row: Path | Plugin) -> tuple[bool, str]:
    """Whether it has a source, and its line. One broken package must not hide the other presets."""
    try:
        keys, about = read_preset(preset_file(row))
    except VecrunError as error:
        return False, f"broken: {error.message}"
    if "source" not in keys:
        return False, about.description
    return True, f"{about.description} ({keys.get('count', 'uncounted')})"


def _in_full(preset: Preset) -> Iterator[str]:
    yield ": ".join(filter(None, [preset.name, preset.about.description]))
    yield from _section("", preset.facts())
    yield from _section("options", preset.options())
    for task in preset.tasks:
        title = f"the operation {task.name}" if preset.spec.operations else "the adapter"
        yield from (
            _section(title, facts_of(task))
            if facts_of(task)
            else ["", title] * bool(preset.spec.operations)
        )
    yield from ["", f"to run it:  {preset.command}"]
    yield from [f"to keep it: vecrun add {preset.format}"] * bool(preset.spec.source)


def _section(title: str, facts: dict[str, str]) -> Iterator[str]:
    if facts:
        yield from ["", title] if title else [""]
    for label, text in facts.items():
        yield from textwrap.wrap(
            text,
            _WIDTH,
            initial_indent=f"  {label} ".ljust(_LABEL_WIDTH),
            subsequent_indent=" " * _LABEL_WIDTH,
            break_long_words=False,
            break_on_hyphens=False,
        )
