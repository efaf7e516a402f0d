"""The command that makes a run again, and how far one that a report states can be trusted."""

import itertools
from pathlib import Path

from ...adapters.kinds import KINDS
from ...base.command_lines import can_be_quoted
from ...reporter.report import Report
from .flags import Flags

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
