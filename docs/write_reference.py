"""Writes the manual's generated text from the code. Run `python docs/write_reference.py`.

It writes two whole pages. In the other pages, it writes the table below each comment that has the
form `<!-- keys of MODULE:CLASS ... -->`, from the docstrings of those classes' fields.
"""

import inspect
import json
import pkgutil
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

import click
import msgspec
from vecrun.base.limits import MIB
from vecrun.runner.cli import COMMAND_GROUPS, vecrun
from vecrun.runner.commands.schema import meanings
from vecrun.runner.project.opening import Project
from vecrun.runner.setup.catalogue import Preset, facts_of
from vecrun.vectors.presets import PRESETS

DOCS = Path(__file__).parent
TABLE_OF_KEYS = re.compile(r"(?m)^(<!-- keys of (.*) -->\n)(?:\n\| Key \|.*\n(?:\|.*\n)+)?")

CATALOGUE_INTRODUCTION = """\
# The catalogue

```sh
vecrun run --format commonmark --python adapter.py:render
vecrun add commonmark   # keeps it in vecrun.toml, and writes an adapter to fill in
```

Look here when your library implements a public standard. Each entry is a *preset*, which knows
where the standard's test suite is and what its fields mean, so you write only the adapter.

Most presets fetch their files from a fixed commit of their [source](sources.md). Those with no
number under "Vectors" have no source, so give them your own copy of the files:
`vecrun run PATH --format NAME`.

In the config, a suite's table can set the preset's `options` and override any of its keys. Some
presets have several [operations](implementations.md#operations). If your library does only some of
them, list those in the implementation's `operations`.

The suites belong to their authors, and none is part of vecrun. In an example, `…` stands for text
that is left out. `vecrun formats NAME` prints an entry in the terminal, and
`python docs/write_reference.py` writes this page from the presets.
"""

COMMANDS_INTRODUCTION = """\
# Commands and flags

```sh
vecrun --help       # the commands
vecrun run --help   # the flags of one command
```

Use this page to look up a flag or an exit code. Its text is that of `--help`, and
`python docs/write_reference.py` writes it from the code. To learn how to do a task, start from
[the guides](index.md).

Only a flag that is marked as repeatable takes several values. Giving any other flag twice, with
different values, is an error. `vecrun --version` prints the version.
"""


def prose(text: str) -> str:
    """Markdown that shows the text as it is, apart from its `code`."""
    parts = " ".join(text.split()).split("`")
    parts[::2] = [re.sub(r"[*<\\|~]|(?<!\w)_", r"\\\g<0>", part) for part in parts[::2]]
    return "`".join(parts)


def entry(preset: Preset) -> Iterator[str]:
    yield f"\n## {preset.name}\n\n{prose(preset.about.description).removesuffix('.')}.\n"
    for label, text in preset.facts().items():
        yield f"- **{label.capitalize()}:** {prose(text)}"
    for name, text in preset.options().items():
        yield f"- **The option `{name}`:** {prose(text)}"
    for task in preset.tasks:
        title = f"The operation `{task.name}`" if preset.spec.operations else "The adapter"
        facts = facts_of(task)
        yield f"\n{title}:\n"
        yield from (f"- **{n.capitalize()}:** {prose(facts.pop(n))}" for n in ("takes", "gives"))
        if facts:
            yield from ["\n```text", *(f"{n:<14} {text}" for n, text in facts.items()), "```"]


def catalogue_page() -> str:
    project = Project(discover=False)
    presets = [Preset.named(name, project) for name in sorted(PRESETS)]
    lines = [CATALOGUE_INTRODUCTION, "| Name | Vectors | Suite |", "|---|--:|---|"]
    for preset in presets:
        count, description = preset.spec.count or "", prose(preset.about.description)
        lines.append(f"| [{preset.name}](#{preset.name}) | {count} | {description} |")
    return "\n".join([*lines, *(line for preset in presets for line in entry(preset)), ""])


def flag_row(flag: click.Option, context: click.Context) -> str:
    spelling, meaning = flag.get_help_record(context)
    if isinstance(flag.type, click.Choice):  # Its bars would end the table's cell.
        spelling = ", ".join(flag.opts) + " WORD"
        meaning += " One of " + ", ".join(f"`{word}`" for word in flag.type.choices) + "."
    return f"| `{spelling}` | {prose(meaning)} |"


def command_entry(name: str, parent: click.Context) -> Iterator[str]:
    command = parent.command.get_command(parent, name)
    context = click.Context(command, parent, name)
    description, _, examples = inspect.cleandoc(command.help).partition("\b\n")
    yield f"\n### {context.command_path}\n"
    yield f"```sh\n{textwrap.dedent(examples.partition(':')[2]).strip()}\n```\n"
    yield from (prose(paragraph) + "\n" for paragraph in description.strip().split("\n\n"))
    yield f"Usage: `{' '.join([context.command_path, *command.collect_usage_pieces(context)])}`"
    if flags := [p for p in command.params if isinstance(p, click.Option) and not p.hidden]:
        yield "\n| Flag | Meaning |\n|---|---|"
        yield from (flag_row(flag, context) for flag in flags)
    for subcommand in getattr(command, "commands", ()):
        yield from command_entry(subcommand, context)


def commands_page() -> str:
    context = click.Context(vecrun, info_name="vecrun")
    lines = [COMMANDS_INTRODUCTION, "| To | Use |", "|---|---|"]
    for heading, names in COMMAND_GROUPS.items():
        lines.append(f"| {heading} | {', '.join(f'[{n}](#vecrun-{n})' for n in names)} |")
    for heading, names in COMMAND_GROUPS.items():
        lines.append(f"\n## {heading}")
        lines.extend(line for name in names for line in command_entry(name, context))
    return "\n".join([*lines, ""])


def default_of(field: msgspec.structs.FieldInfo) -> str:
    """A sentence on what holds without the key, unless that is nothing or the meaning says it."""
    if field.required:
        return " Required."
    if not field.default or field.default is msgspec.NODEFAULT:
        return ""
    if isinstance(field.default, int) and field.default % MIB == 0:
        return f" Default: {field.default // MIB:,} MiB."
    return f" Default: `{json.dumps(field.default)}`."


def table_of_keys(comment: re.Match[str]) -> str:
    lines = [comment[1], "| Key | Meaning |", "|---|---|"]
    for shape in (pkgutil.resolve_name(f"vecrun.{name}") for name in comment[2].split()):
        fields = {field.encode_name: field for field in msgspec.structs.fields(shape)}
        for key, meaning in meanings(shape).items():
            lines.append(f"| `{key}` | {prose(meaning)}{default_of(fields[key])} |")
    return "\n".join([*lines, ""])


def current_text(page: Path) -> str:
    whole = {"catalogue.md": catalogue_page, "commands.md": commands_page}.get(page.name)
    return whole() if whole else TABLE_OF_KEYS.sub(table_of_keys, page.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(current_text(page), encoding="utf-8", newline="\n")
