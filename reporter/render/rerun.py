"""The command that runs vectors again, written so that it survives being printed and pasted."""

from collections.abc import Sequence

from ...base.command_lines import can_be_quoted, quoted
from ..report import Report
from ..results import Result
from ..selection import plain_id, typable_id
from .explanation import reached_a_breakpoint
from .outcome import has_several
from .view import View

_MOST_IDS = 10


def rerun_of(examples: Sequence[Result], report: Report, view: View) -> str:
    """The command for one of `examples`, if there is one. An id that can be typed is preferred."""
    if not view.rerun:
        return ""
    result = next((r for r in examples if _typed(r.id, view) == r.id), examples[0])
    command = command_for(result.suite, result.implementation, report, view)
    can_stop = reached_a_breakpoint(result) and view.debuggable(result.implementation)
    return f"{command} {word_for(result.id, view)}" + " --in-process" * can_stop


def command_for(suite: str, implementation: str, report: Report, view: View) -> str:
    """The rerun command up to `--id`, to which a vector's word is added."""
    words = list(view.rerun)
    if report.selection.suites:
        words += ["--suite", suite]
    if report.selection.implementations or has_several(report):
        words += ["--implementation", implementation]
    return _line([*words, "--id"], view)


def word_for(vector: str, view: View) -> str:
    return _line([_typed(vector, view)], view)


def rerun_of_failures(report: Report, view: View) -> str | None:
    """The command for all the failures. None if they are too many, and no report lists them."""
    words = list(view.rerun)
    words += [word for name in report.selection.suites for word in ("--suite", name)]
    words += [w for name in report.selection.implementations for w in ("--implementation", name)]
    if view.json_file:
        return _line([*words, "--failed", view.json_file], view)
    if report.summary.fail > _MOST_IDS:
        return None
    ids = {_typed(result.id, view): None for result in report.results if result.status == "fail"}
    return _line([*words, *(word for vector in ids for word in ("--id", vector))], view)


def _line(words: list[str], view: View) -> str:
    return " ".join(quoted(word, view.encoding) for word in words)


def _typed(vector: str, view: View) -> str:
    typed = typable_id(vector)
    return typed if can_be_quoted(typed, view.encoding) else plain_id(vector)
