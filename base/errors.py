"""The one exception that users see: what is wrong, where, and what to try."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

_PASTED = {
    ("```",): "remove the ``` lines around the text",
    ("\u00a0",): "there is a no-break space (U+00A0) here: type a plain one",
    ("\u201c", "\u201d"): 'there are curly quotes here: type plain ones (")',
}


class VecrunError(Exception):
    """A fault in what vecrun was given, with an optional hint and a stable code."""

    def __init__(self, message: str, hint: str | None = None, code: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.code = code

    def __str__(self) -> str:
        text = f"{self.code}: {self.message}" if self.code else self.message
        return f"{text}\nhint: {self.hint}" if self.hint else text

    def at(self, place: str) -> "VecrunError":
        return VecrunError(f"{place}: {self.message}", self.hint, self.code)


def suggest(word: str, choices: Iterable[str]) -> str:
    """A hint for a name that is not among `choices`."""
    import difflib
    import itertools

    known = list(itertools.islice(choices, 20_000))  # difflib is too slow for a million ids
    close = [choice for choice in known if choice.lower() == word.lower()]
    close = close or difflib.get_close_matches(word, known, n=1)
    if close:
        return f'did you mean "{close[0]}"?'
    return f"there are: {listing(known, 25)}" if known else "there are none"


def listing(names: Iterable[str], most: int = 12) -> str:
    shown = list(names)
    more = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def sentence(number: int, one: str, several: str) -> str:
    """A number with the words that agree with it, as in "1 gap is fixed" and "2 gaps are fixed"."""
    return f"{number} {one if number == 1 else several}"


def pasting_hint(text: str, line: int) -> str | None:
    """What is hard to see in a line that does not parse, or in the one above it."""
    near = "\n".join(text.split("\n", line)[max(line - 2, 0) : line])
    for marks, hint in _PASTED.items():
        if any(mark in near for mark in marks):
            return hint
    return None


ErrorKind = Literal[
    "stale_gaps",
    "undeclared_skips",
    "doubts",
    "nothing_judged",
    "cannot_start",
    "misbehaviour",
    "idle_filter",
    "idle_comparison",
    "mixed_runs",
    "other",
]


class RunError(NamedTuple):
    """A fault of a run as a whole, which no single vector accounts for. It makes the run red."""

    message: str
    hint: str | None = None
    stderr: str = ""
    """What the implementation printed before it. This is for people, and not for a JSON report."""
    kind: ErrorKind = "other"

    def __str__(self) -> str:
        return f"{self.message}\nhint: {self.hint}" if self.hint else self.message


class Doubt(NamedTuple):
    """A sign that a vector or a check was lost. It fails the run, unless `strict` is off.

    Reports hold it, so its message names no path of this machine.
    """

    message: str
    suite: str | None = None
    id: str | None = None
    """The word by which the suite's `settled` silences it, if it can."""

    def __str__(self) -> str:
        text = self.message if self.suite is None else f'suite "{self.suite}": {self.message}'
        return f"{text} ({self.id})" if self.id else text


class LocatedError(VecrunError):
    """An error whose message already starts with its place in the file `label`."""

    def __init__(self, error: VecrunError, label: str) -> None:
        super().__init__(error.message, error.hint)
        self.label = label


class Stop(BaseException):
    """vecrun itself is being stopped. No guard around a user's code may swallow this."""
