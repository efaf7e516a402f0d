"""The flags that several commands share, and what they mean."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from ...adapters.kinds import KINDS, read_spec, why_no_kind_fits
from ...adapters.kinds.interface import ImplementationSpec
from ...adapters.transport import Debugger
from ...base.errors import VecrunError
from ...base.writing import FileKind
from ...reporter.render import REPORTS
from ...reporter.selection import Selection, Shard
from ..running.plan import Options
from .parsing import NewBundlePath, OutputFile, PathType

F = TypeVar("F", bound=Callable[..., Any])
Flags = dict[str, Any]


FILE = PathType()


class BoundedOption(click.Option):
    """Its help leaves out click's note of the bounds. A value past them is still told of them."""

    def get_help_extra(self, ctx: click.Context) -> "click.types.OptionHelpExtra":
        extra = super().get_help_extra(ctx)
        extra.pop("range", None)
        return extra


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def _several(flag: str, metavar: str, text: str) -> Callable[[Any], Any]:
    return click.option(flag, multiple=True, metavar=metavar, help=f"{text} Repeatable.")


def output_flag(name: str, what: str, kind: FileKind) -> Callable[[Any], Any]:
    text = f"Write {what} to FILE, or with - to standard output."
    return click.option(f"--{name}", type=OutputFile(kind), metavar="FILE", help=text)


def _shard(_context: click.Context, _flag: click.Parameter, text: str | None) -> Shard | None:
    if text is None:
        return None
    found = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise click.BadParameter(f'"{text}" is not I/N with I from 1 to N, as in 2/4')
    return Shard(int(found[1]), int(found[2]))


config_flag = click.option(
    "--config", type=FILE, metavar="FILE", help="The config. Default: the nearest vecrun.toml."
)
gaps_flag = click.option(
    "--gaps", type=FILE, metavar="FILE", help="The known gaps. Default: known-gaps.toml."
)
suite_flag = _several("--suite", "NAME", "Only this suite.")
suite_flags = together(
    click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False)),
    config_flag,
    click.option(
        "--format",
        metavar="NAME",
        help="The format of each PATH, or with no PATH the name of a public suite. "
        "`vecrun formats` lists them.",
    ),
    suite_flag,
)
filter_flags = together(
    _several("--id", "ID", "Only the vector with exactly this id, as in SUITE/ID."),
    _several("--only", "PATTERN", "Only the vectors whose id matches; * is any text."),
    _several("--tag", "TAG", "Only the vectors with this tag."),
    _several("--exclude", "PATTERN", "Leave out the vectors whose id matches."),
    _several("--exclude-tag", "TAG", "Leave out the vectors with this tag."),
    # It is no `FILE`, because an output may replace this report once it has been read.
    click.option(
        "--failed", metavar="REPORT", help="Only the vectors that failed in this JSON report."
    ),
)
implementation_flags = together(
    *(
        click.option(f"--{name}", metavar=kind.flag_metavar, help=kind.flag_help)
        for name, kind in KINDS.items()
    ),
    click.option(
        "--returns",
        type=click.Choice(["output", "bool", "reply"]),
        help="What the --python function returns: the output (the default), whether the input is "
        "valid, or a dict with a verdict.",
    ),
    _several(
        "--rejects",
        "HOW",
        "The exception of --python, or the exit code of --exec, that means an input is invalid.",
    ),
    _several("--implementation", "NAME", "Only this implementation of the config."),
    click.option(
        "--timeout",
        cls=BoundedOption,
        type=click.FloatRange(0, 1e6, min_open=True),
        metavar="S",
        help="Seconds allowed for each vector. Default: the config's `timeout`, or 10.",
    ),
)
jobs_flag = click.option(
    "--jobs",
    "-j",
    cls=BoundedOption,
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Processes for each implementation. Default: up to about one for each core.",
)
repeat_flag = click.option(
    "--repeat",
    cls=BoundedOption,
    type=click.IntRange(1, 1000),
    metavar="N",
    help="Ask each vector N times, in fresh processes and other orders.",
)
strict_flag = click.option(
    "--strict/--no-strict",
    default=None,
    help="Whether to fail if a vector or a check may have been lost, a known gap no longer fits, "
    "or a skip is not declared. Default: on, unless the config turns it off.",
)
judging_flags = together(
    click.option(
        "--allow-gaps", is_flag=True, help="Exit 0, not 2, when the only failures are known gaps."
    ),
    strict_flag,
)
pace_flags = together(
    jobs_flag,
    repeat_flag,
    click.option(
        "--shard",
        metavar="I/N",
        callback=_shard,
        help="Run part I of N, as in 2/4. `vecrun merge` joins the parts.",
    ),
    click.option("--fail-fast", is_flag=True, help="Stop at the first failure."),
)
out_flag = click.option(
    "--out",
    type=NewBundlePath(),
    metavar="DIR",
    help="Save the run in this new folder, as a bundle for `vecrun analyze` and `compare`.",
)


def report_flags(**kinds: FileKind) -> Callable[[F], F]:
    """A flag for each report. `kinds` is for a command that may replace less than others do."""
    every = {name: kinds.get(name, report.kind) for name, report in REPORTS.items()}
    return together(
        *(output_flag(name, f"the {k.noun}", k) for name, k in every.items()),
        click.option(
            "--verbose",
            "-v",
            is_flag=True,
            help="Explain every failure in the log, and show more of each.",
        ),
    )


def options_from(flags: Flags) -> Options:
    """A run's options. A flag that the command does not have counts as not given."""
    return Options(
        paths=flags.get("paths", ()),
        format=flags.get("format"),
        selection=selection_from(flags),
        implementations=_flag_implementation(flags),
        gaps=flags.get("gaps"),
        strict=flags.get("strict"),
        allow_gaps=flags.get("allow_gaps", False),
        fail_fast=flags.get("fail_fast", False),
        timeout=flags.get("timeout"),
        jobs=flags.get("jobs"),
        debugger=Debugger() if flags.get("in_process") else None,
    )


def selection_from(flags: Flags) -> Selection:
    def several(name: str) -> list[str]:
        return list(flags.get(name, ()))

    failed = {}
    if flags.get("failed") is not None:
        from ..running.failed import failures_in

        failed = failures_in(Path(flags["failed"]), several("suite"))
    return Selection(
        suites=several("suite"),
        implementations=several("implementation"),
        only=several("only"),
        tags=several("tag"),
        shard=flags.get("shard"),
        reference=flags.get("reference"),
        ids=several("id"),
        exclude=several("exclude"),
        exclude_tags=several("exclude_tag"),
        failed=failed,
        repeat=flags.get("repeat") or 1,
    )


def _flag_implementation(flags: Flags) -> dict[str, ImplementationSpec] | None:
    names = (*KINDS, "returns", "rejects")
    table = {name: flags[name] for name in names if flags.get(name) not in (None, ())}
    if not table:
        return None
    kinds, rejects = [name for name in KINDS if name in table], table.pop("rejects", ())
    if len(kinds) > 1:
        *others, last = (f"--{name}" for name in KINDS)
        message = f"give only one of {', '.join(others)} and {last}"
        raise VecrunError(message, code="VERIFIER_WIRING_AMBIGUOUS")
    if why_no_kind_fits(table):
        raise VecrunError("--returns goes with --python, and --rejects with --python or --exec")
    kind = KINDS[flag := kinds[0]]
    try:
        table[flag] = kind.read_flag(table[flag])
        flag = "rejects"
        table |= kind.read_rejects(rejects) if rejects else {}
    except ValueError as error:
        raise VecrunError(f"--{flag}: {error}") from None
    return {"default": read_spec(table, "the command line")}
