"""The flags that several commands share, and what they mean."""

import re
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from ...adapters.spec import Implementation
from ...base.errors import VecrunError
from ...base.shapes import convert
from ...reporter.render import FORMATS
from ...reporter.selection import Selection, Shard
from ..output import Output
from ..plan import Options

F = TypeVar("F", bound=Callable[..., Any])
Flags = dict[str, Any]
_RERUN_WITH = (
    "config",
    "format",
    "python",
    "stream",
    "exec",
    "returns",
    "rejects",
    "gaps",
    "timeout",
    "reference",
)


class _PathType(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        # In `--json $UNSET --strict`, the next flag would become the file and lose its effect.
        if value == "" or str(value).startswith("--"):
            self.fail(f'a path is needed, not "{value}"', param, ctx)
        return super().convert(value, param, ctx)


FILE = _PathType(path_type=Path, readable=False)
FILE_OR_STDOUT = _PathType(readable=False)


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def _several(flag: str, metavar: str, text: str) -> Callable[[Any], Any]:
    return click.option(flag, multiple=True, metavar=metavar, help=f"{text} Repeatable.")


def _once(flag: str, metavar: str, text: str) -> Callable[[Any], Any]:
    """For a flag whose earlier value must not be dropped unseen."""

    def only(_context: click.Context, _flag: click.Parameter, values: list[str]) -> str | None:
        if len(values) > 1:
            raise click.BadParameter("give it once; the config can name several implementations")
        return values[0] if values else None

    return click.option(flag, multiple=True, callback=only, metavar=metavar, help=text)


def _shard(_context: click.Context, _flag: click.Parameter, text: str | None) -> Shard | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter(f'"{text}" is not I/N with I from 1 to N, as in 2/4')
    return Shard(int(found[1]), int(found[2]))


config_flag = click.option(
    "--config", type=FILE, metavar="FILE", help="Default: the nearest vecrun.toml."
)
gaps_flag = click.option(
    "--gaps", type=FILE, metavar="FILE", help="The known gaps. Default: known-gaps.toml."
)
suite_flags = together(
    click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False)),
    config_flag,
    click.option("--format", metavar="NAME", help="The format of each PATH; see `vecrun formats`."),
    _several("--suite", "NAME", "Only this suite."),
)
filter_flags = together(
    _several("--only", "PATTERN", "Only the vectors whose id matches; * is any text."),
    _several("--tag", "TAG", "Only the vectors with this tag."),
)
implementation_flags = together(
    _once("--python", "TARGET", "Test file.py:function or module:function."),
    _once("--stream", "'ARGV'", "Test a process that speaks JSON lines."),
    _once("--exec", "'ARGV'", "Test a command, run once a vector."),
    click.option(
        "--returns", type=click.Choice(["output", "bool", "reply"]), help="What --python returns."
    ),
    _several("--rejects", "EXC", "An exception by which --python rejects."),
    _several("--implementation", "NAME", "Only this implementation of the config."),
    click.option(
        "--timeout",
        type=click.FloatRange(0, 1e6, min_open=True),
        metavar="S",
        help="Seconds a vector.",
    ),
)
jobs_flag = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Processes. Default: up to one a core.",
)
judging_flags = together(
    click.option("--allow-gaps", is_flag=True, help="Exit 0, not 2, when only known gaps diverge."),
    click.option("--strict", is_flag=True, help="Fail on stale gaps and unannounced skips."),
)
pace_flags = together(
    jobs_flag,
    click.option(
        "--shard", metavar="I/N", callback=_shard, help="Run one part of N; see `vecrun merge`."
    ),
    click.option(
        "--fail-fast", is_flag=True, help="Stop at the first failure; the rest are not_run."
    ),
)
report_flags = together(
    *(
        click.option(
            f"--{name}",
            type=FILE_OR_STDOUT,
            metavar="FILE",
            help=f"Write the {title} report; - is standard output.",
        )
        for name, title in zip(FORMATS, ("JSON", "JUnit XML", "Markdown", "HTML"), strict=True)
    ),
    click.option("--verbose", "-v", is_flag=True, help="Show every divergence in the log."),
)
out_flag = click.option(
    "--out", type=FILE, metavar="DIR", help="Seal the run as a bundle in this new folder."
)


def output_from(flags: Flags) -> Output:
    return Output(
        {n: flags[n] for n in FORMATS if flags.get(n) is not None}, bool(flags.get("verbose"))
    )


def options_from(flags: Flags) -> Options:
    """A flag that the command does not have counts as not given."""
    lists = [list(flags.get(name, ())) for name in ("suite", "implementation", "only", "tag")]
    suites, implementations, only, tags = lists
    return Options(
        paths=flags.get("paths", ()),
        format=flags.get("format"),
        selection=Selection(
            suites, implementations, only, tags, flags.get("shard"), flags.get("reference")
        ),
        implementations=_flag_implementation(flags),
        gaps=flags.get("gaps"),
        strict=flags.get("strict", False),
        allow_gaps=flags.get("allow_gaps", False),
        fail_fast=flags.get("fail_fast", False),
        timeout=flags.get("timeout"),
        jobs=flags.get("jobs"),
    )


def _flag_implementation(flags: Flags) -> dict[str, Implementation] | None:
    names = ("python", "stream", "exec", "returns", "rejects")
    table = {name: flags[name] for name in names if flags.get(name) not in (None, ())}
    if not table:
        return None
    if len(table.keys() & {"python", "stream", "exec"}) > 1:
        raise VecrunError(
            "give only one of --python, --stream and --exec", code="VERIFIER_WIRING_AMBIGUOUS"
        )
    if "python" not in table and table.keys() & {"returns", "rejects"}:
        raise VecrunError("--returns and --rejects go with --python")
    for kind in table.keys() & {"stream", "exec"}:
        try:
            table[kind] = shlex.split(table[kind])
        except ValueError as error:
            raise VecrunError(f"--{kind}: {error}") from None
    return {"default": convert(table, Implementation, "the command line")}


def rerun_command(command: str, flags: Flags) -> tuple[str, ...]:
    """The words that make the same run again, to which a filter can be added."""
    words = ["vecrun", command, *flags.get("paths", ())]
    for name in _RERUN_WITH:
        values = flags.get(name)
        for value in (
            flags.get(name, ()) if name == "rejects" else [] if values is None else [values]
        ):
            words += [f"--{name}", str(value)]
    return tuple(words)
