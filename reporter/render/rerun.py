"""The command that runs one vector again, written so that it survives being printed and pasted."""

import re
import shlex
from collections.abc import Sequence

from ..report import Report
from ..results import Result
from .outcome import has_several
from .view import View

_LONGEST_ID = 400


def rerun_of(examples: Sequence[Result], report: Report, view: View) -> str:
    """The command for one of `examples`, if there is one. An id that needs no `*` is preferred."""
    if not view.rerun:
        return ""
    exact = (r for r in examples if "*" not in _pattern(r.id))
    result = next(exact, examples[0])
    command = command_for(result.suite, result.implementation, report, view)
    return f"{command} {word_for(result.id, view)}"


def command_for(suite: str, implementation: str, report: Report, view: View) -> str:
    """The rerun command up to `--only`, to which a vector's pattern is added."""
    words = list(view.rerun)
    if report.selection.suites:
        words += ["--suite", suite]
    if report.selection.implementations or has_several(report):
        words += ["--implementation", implementation]
    return " ".join(_quoted(word, view.encoding) for word in [*words, "--only"])


def word_for(vector: str, view: View) -> str:
    return _quoted(_pattern(vector), view.encoding)


def _pattern(vector: str) -> str:
    """An id as a pattern. `*` replaces what not every shell can take, such as NUL or a tab."""
    if len(vector) > _LONGEST_ID:
        vector = f"{vector[: _LONGEST_ID // 2]}*{vector[-_LONGEST_ID // 2 :]}"
    if vector.isprintable():
        return vector
    return re.sub(r"\*+", "*", "".join(c if c.isprintable() else "*" for c in vector))


def _quoted(word: str, encoding: str) -> str:
    if word.isprintable() and word.encode(encoding, "replace").decode(encoding) == word:
        # The log cannot hold `##[`, but a shell joins the two quoted halves again.
        return re.sub(r"##(vso)?\[", r"##\1''[", shlex.quote(word))
    data = word.encode(errors="surrogateescape")
    escaped = re.sub(rb"[^\w ./=,-]", lambda found: b"\\x%02x" % found[0][0], data)
    return f"$'{escaped.decode()}'"
