"""The flags that several commands share, and what they mean."""

import itertools
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from ...adapters.kinds import KINDS, read_spec, why_no_kind_fits
from ...adapters.kinds.interface import ImplementationSpec
from ...adapters.transport import Debugger
from ...base.command_lines import can_be_quoted
from ...base.errors import VecrunError
from ...base.writing import FileKind
from ...reporter.render import REPORTS
from ...reporter.report import Report
from ...reporter.selection import Selection, Shard
from ..running.plan import Options
from .parsing import NewBundlePath, OutputFile, PathType

F = TypeVar("F", bound=Callable[..., Any])
Flags = dict[str, Any]
_RERUN_WITH = (
    "config",
    "format",
    *KINDS,
    "returns",
    "rejects",
    "gaps",
    "timeout",
    "reference",
    "repeat",
)


FILE = PathType()


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def _several(flag: str, metavar: str, text: str) -> Callable[[Any], Any]:
    return click.option(flag, multiple=True, metavar=metavar, help=f"{text} Repeatable.")


def output_flag(name: str, what: str, kind: FileKind) -> Callable[[Any], Any]:
    text = f"Write {what}; - is standard output."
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
        help="The format of each PATH. With no PATH, a public suite. See `vecrun formats`.",
    ),
    suite_flag,
)
filter_flags = together(
    _several("--id", "ID", "Exactly this vector; no character is special."),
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
        help="What the return value of the --python function means.",
    ),
    _several(
        "--rejects",
        "HOW",
        "How it rejects an input: an exception of --python, or an exit code of --exec.",
    ),
    _several("--implementation", "NAME", "Only this implementation of the config."),
    click.option(
        "--timeout",
        type=click.FloatRange(0, 1e6, min_open=True),
        metavar="S",
        help="Seconds allowed for each vector.",
    ),
)
jobs_flag = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Processes for each implementation. Default: up to about one for each core.",
)
repeat_flag = click.option(
    "--repeat",
    type=click.IntRange(1, 1000),
    metavar="N",
    help="Ask each vector N times, in fresh processes and other orders.",
)
strict_flag = click.option(
    "--strict/--no-strict",
    default=None,
    help="Whether doubts, stale gaps and undeclared skips are errors. Default: the config's "
    "`strict`, which is on unless it says otherwise.",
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
        "--shard", metavar="I/N", callback=_shard, help="Run one part of N; see `vecrun merge`."
    ),
    click.option(
        "--fail-fast", is_flag=True, help="Stop at the first failure; the rest are not_run."
    ),
)
out_flag = click.option(
    "--out",
    type=NewBundlePath(),
    metavar="DIR",
    help="Save the run as a bundle in this new folder.",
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


def unlike_a_flag(path: str) -> str:
    return f"./{path}" if path.startswith("-") else path


def rerun_command(command: str, flags: Flags) -> tuple[str, ...]:
    """The words that make the same run again, to which a filter can be added."""
    words = ["vecrun", command, *map(unlike_a_flag, flags.get("paths", ()))]
    for name in _RERUN_WITH:
        values = flags.get(name, ()) if name == "rejects" else [flags.get(name)]
        words += (word for v in values if v is not None for word in (f"--{name}", str(v)))
    return (*words, *["--no-strict"] * (flags.get("strict") is False))


def stated_command(report: Report) -> tuple[str, ...]:
    """The command that a report states, unless no run of vecrun would have written it so."""
    words, flags = report.command, _flags_in(report.command)
    is_a_run = any(words == rerun_command(command, flags) for command in ("run", "demo"))
    return words if is_a_run and all(can_be_quoted(word, "utf-8") for word in words) else ()


def _flags_in(command: tuple[str, ...]) -> Flags:
    paths = [*itertools.takewhile(lambda word: not word.startswith("-"), command[2:])]
    rest = command[2 + len(paths) :]
    pairs = [
        (flag.removeprefix("--"), value) for flag, value in zip(rest[::2], rest[1::2], strict=False)
    ]
    rejects = [value for name, value in pairs if name == "rejects"]
    return dict(pairs) | {"paths": paths, "rejects": rejects, "strict": len(rest) % 2 == 0}


def rerun_of_stored(report: Report, config: Path | None = None) -> tuple[str, ...]:
    """The command for a run of the config, with no path and no program from the report.

    There is none if the run chose its own, as the config's might be another library, and pass.
    """
    stated, repeat = _flags_in(report.command), report.selection.repeat
    if any(map(stated.get, ("paths", "format", *KINDS))) or (stated.get("config") and not config):
        return ()
    flags = {"config": config, "reference": report.selection.reference, "strict": report.strict}
    return rerun_command("run", flags | {"repeat": repeat if repeat > 1 else None})
