"""What the command line says of files, even where it does not parse, and flags given twice."""

import copy
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from ...base.values import is_array
from ...base.writing import FileKind
from ..guard.destination import Destination
from ..guard.inputs import Inputs
from ..guard.outputs import Outputs


class PathType(click.Path):
    """A path that the command reads. Its subclasses are the paths that have another role."""

    def __init__(self, path_type: type | None = Path) -> None:
        super().__init__(path_type=path_type, readable=False)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        # In `--json $UNSET --strict`, the next flag would become the file and lose its effect.
        if value == "" or str(value).startswith("--"):
            self.fail(f'a path is needed, not "{value}"', param, ctx)
        return super().convert(value, param, ctx)


class OutputFile(PathType):
    """A file that the command writes."""

    def __init__(self, kind: FileKind) -> None:
        super().__init__(path_type=None)
        self.kind = kind


class OutputPlace(PathType):
    """A file or folder whose content the command must know before it can ask the guard."""


class BundlePath(PathType):
    """A bundle that the command reads. Nothing may be written inside it."""


class NewBundlePath(PathType):
    """A bundle that the command makes. No other output may go inside it."""


def guarded_outputs() -> Outputs:
    """Those of the running command. It needs only to give its parameters the types above."""
    context = click.get_current_context()
    values: dict[click.Parameter, Any] = {
        param: context.params.get(param.name or "") for param in context.command.params
    }
    return _outputs({p: v if p.multiple or p.nargs != 1 else [v] for p, v in values.items() if v})


def _outputs(
    values: Mapping[click.Parameter, Sequence[Any]], others: Sequence[str] = ()
) -> Outputs:
    """`others` are further words that may be the paths of inputs."""

    def paths(role: type) -> list[Path]:
        return [Path(v) for p in values if type(p.type) is role for v in values[p] if v]

    destinations = [
        Destination(param.opts[0], name, param.type.kind)
        for param, names in values.items()
        if isinstance(param.type, OutputFile)
        for name in names
    ]
    configs = [Path(v) for param in values if param.name == "config" for v in values[param]]
    named = [
        *paths(click.Path),
        *paths(PathType),
        *paths(BundlePath),
        *map(Path, filter(None, others)),
    ]
    return Outputs(destinations, Inputs(named, configs), paths(BundlePath), paths(NewBundlePath))


def outputs_in_unparsed(command: click.Command, arguments: Sequence[str]) -> Outputs:
    """The outputs that a command line names, although click has refused it."""
    flags = {
        name: p
        for p in command.params
        if isinstance(p.type, PathType)
        for name in p.opts
        if name.startswith("--")
    }
    values: dict[click.Parameter, list[str]] = {}
    others: list[str] = []
    words = list(reversed(arguments))
    while words and (word := words.pop()) != "--":
        name, equals, value = word.partition("=")
        if name not in flags:
            others.append(word)
            continue
        if not equals and words and not words[-1].startswith("--"):
            value = words.pop()
        if value and value not in values.get(flags[name], ()):
            values.setdefault(flags[name], []).append(value)
    return _outputs(values, others + words)


def refuse_repeated_flags(
    command: click.Command, arguments: Sequence[str], parent: click.Context
) -> None:
    """click keeps only the last value of a flag that takes one, and says nothing of the others."""
    single = [
        p
        for p in command.params
        if isinstance(p, click.Option) and not (p.multiple or p.is_flag or p.count)
    ]
    collecting = copy.copy(command)
    collecting.params = [copy.copy(param) if param in single else param for param in command.params]
    for param in collecting.params:
        param.multiple = param.multiple or param not in command.params
    context = click.Context(command, parent, command.name)
    given, rest, _ = collecting.make_parser(context).parse_args(list(arguments))
    for param in single:
        texts = given.get(param.name or "")
        if is_array(texts) and len(set(texts)) > 1:
            values = {param.type(text, param, context): text for text in texts}
            if len(values) > 1:
                first, second, *_ = values.values()
                message = f'{param.opts[0]} is given as "{first}" and as "{second}": give it once'
                raise click.UsageError(message, context)
    if (
        isinstance(command, click.Group)
        and rest
        and (inner := command.get_command(context, rest[0]))
    ):
        refuse_repeated_flags(inner, rest[1:], context)
