"""The command line: which module has each command, and what an error exits with."""

import gc
import sys
from typing import NamedTuple

import click

from ..base.errors import RunError, suggest
from ..base.secrets import SECRETS
from ..base.table import Imported
from . import __version__
from .console import ClosedPipe, Interrupted, complain, describe, stop_on_signals, true_cause


class _Entry(NamedTuple):
    target: str
    failure_code: int
    """The exit code of a command that cannot do its work. It is 1 where 2 means "known gaps"."""
    reports_a_run: bool = False
    """Whether its outputs are a run's reports, which are written red when it cannot start."""
    only_prints: bool = False
    """Whether a reader that stops early, as `head` does, leaves nothing undone to complain of."""


COMMAND_GROUPS = {
    "Set up": {
        "demo": _Entry("run:demo", 1, reports_a_run=True),
        "init": _Entry("init:init", 1),
        "formats": _Entry("formats:formats", 1, only_prints=True),
        "add": _Entry("init:add", 1),
        "fetch": _Entry("sources:fetch", 1),
        "update": _Entry("sources:update", 2),
    },
    "Run suites": {
        "run": _Entry("run:run", 1, reports_a_run=True),
        "merge": _Entry("merge:merge", 1, reports_a_run=True),
        "gaps": _Entry("gaps:gaps", 1),
    },
    "Look into a problem": {
        "doctor": _Entry("doctor:doctor", 1, only_prints=True),
        "list": _Entry("listing:list_command", 1, only_prints=True),
        "explain": _Entry("explain:explain", 1, only_prints=True),
    },
    "Look beyond the suite": {
        "explore": _Entry("explore:explore", 2),
        "mutate": _Entry("mutate:mutate", 2),
    },
    "Compare and publish results": {
        "compare": _Entry("evidence:compare", 2),
        "crosscheck": _Entry("crosscheck:crosscheck", 1, reports_a_run=True),
        "analyze": _Entry("evidence:analyze", 2, reports_a_run=True),
        "pack": _Entry("evidence:pack", 2),
        "site": _Entry("site:site", 2),
    },
    "Write and maintain vectors": {
        "lint": _Entry("lint:lint", 2, only_prints=True),
        "diff": _Entry("diff:diff", 2, only_prints=True),
        "record": _Entry("record:record", 2),
        "regenerate": _Entry("regenerate:regenerate", 2),
        "export": _Entry("export:export", 2),
        "schema": _Entry("schema:schema", 1, only_prints=True),
    },
}
"""The commands, by what the user is doing. `--help` and the manual list them in this order."""
_COMMANDS = {name: entry for group in COMMAND_GROUPS.values() for name, entry in group.items()}
_PUBLISHED = ("--link", "--reason")


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in _COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))  # The summaries of all the groups start in one column.
        for heading, names in COMMAND_GROUPS.items():
            rows = [(name.ljust(width), _load(name).get_short_help_str()) for name in names]
            with formatter.section(heading):
                formatter.write_dl(rows)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            from .commands.parsing import refuse_repeated_flags

            refuse_repeated_flags(command, rest, ctx)
        return name, command, rest


def _load(name: str) -> click.Command:
    command = Imported(f"{__package__}.commands", _COMMANDS[name].target).load()
    command.short_help = command.help.partition("\n\n")[0]  # click would cut the summary short.
    return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="vecrun", message="%(prog)s %(version)s")
def vecrun() -> None:
    """Feed test vectors to an implementation, and never be falsely green.

    \b
    Example:
      vecrun run vectors.json --python adapter.py:decode

    \b
    Shell completion (also zsh_source, fish_source):
      eval "$(_VECRUN_COMPLETE=bash_source vecrun)"
    """


def main() -> None:
    """Run the command that the arguments name, and exit with the code that it returns."""
    # Parsed vectors hold no cycles, and the garbage collector would take a third of a large run.
    gc.set_threshold(1_000_000, 50, 100)
    sys.setswitchinterval(0.001)  # A worker's thread must not wait long to send its next batch.
    arguments = sys.argv[1:]
    # A gap's link and reason are written to be read, whatever query they hold.
    flagged = zip(["", *arguments], arguments, strict=False)
    SECRETS.add_from_urls(
        word for flag, word in flagged if {flag, word.partition("=")[0]}.isdisjoint(_PUBLISHED)
    )
    name = arguments[0] if arguments else ""
    code = _COMMANDS[name].failure_code if name in _COMMANDS else 1
    try:
        stop_on_signals()
        code = vecrun.main(arguments, prog_name="vecrun", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
    except click.ClickException as error:
        _refuse(f"{error.format_message()}\nhint: {_usage_hint(error, name)}", arguments)
    except (Exception, Interrupted) as raised:
        from ..evidence.bundles.manifest import Contradiction

        only_prints = name in _COMMANDS and _COMMANDS[name].only_prints
        if isinstance(error := true_cause(raised), Interrupted):
            _refuse(describe(error), arguments, error.number)
            code = 128 + error.number
        elif not (isinstance(error, ClosedPipe) and only_prints):
            complain(describe(error))
            code = 1 if isinstance(error, Contradiction) else code
    gc.freeze()  # Python would search all that is left for cycles before it exits.
    sys.exit(code)


def _usage_hint(error: click.ClickException, name: str) -> str:
    if name in _COMMANDS:
        context = error.ctx if isinstance(error, click.UsageError) else None
        return f"see `{context.command_path if context else f'vecrun {name}'} --help`"
    return "see `vecrun --help`" if name.startswith("-") else suggest(name, _COMMANDS)


def _refuse(message: str, arguments: list[str], signal: int | None = None) -> None:
    """Say why the command did not start, and leave no earlier report to pass for its own."""
    complain(message)
    if not arguments or arguments[0] not in _COMMANDS:
        return
    from ..reporter.report import Report
    from .commands.parsing import outputs_in_unparsed
    from .running.delivery import Delivery

    outputs = outputs_in_unparsed(_load(arguments[0]), arguments[1:])
    if _COMMANDS[arguments[0]].reports_a_run:
        report = Report(run_errors=[RunError(message)], interrupted_by=signal)
        Delivery(outputs).deliver_failure(report)
    else:
        outputs.discard_earlier()
