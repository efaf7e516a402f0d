"""What the comments of a gaps file say to a reviewer. No comment decides what a gap excuses."""

import re
from collections.abc import Mapping
from typing import Any

from msgspec import UNSET

from ...base.jsontext import dumps, show
from ...base.text import cut, first_difference, unhidden
from ...vectors.model import INVALID, VALID
from ..grouping import wanted_verdicts
from ..results import Result

CAUSE, ANSWER = "# cause: ", "# got "
_PIN = r"""["']([0-9a-f]{32}(?:-[0-9a-f]{8})?)["']"""
# A `#` outside quotes begins a comment that somebody has added after the answer. A comment that is
# spaced in another way is somebody's own, too.
_REMARK = rf"""  {ANSWER}((?>"(?:[^"\\\n]|\\.)*"|[^#\n])*?)"""
_PIN_LINE = re.compile(rf"(?m)^((?![ \t]*#).*?= {_PIN})(?:{_REMARK})?(?=[ \t]*(?:#|\r?$))")
_UNQUOTED_HASH = re.compile(r"""("(?:[^"\\]|\\.)*")|#""")
_BEFORE, _WIDTH = 16, 48
_ERRORS = {
    "crash": "a crash",
    "timeout": "a time-out",
    "exception": "an exception",
    "protocol": "a reply that breaks the protocol",
    "producer": "a failure of the producer",
    "unstable": "any failure that comes and goes",
}


def pinned_answers(text: str) -> dict[str, str]:
    """By pin, the excerpt that a gaps file has beside it."""
    return {pin: cut(answer, 300) for _, pin, answer in _PIN_LINE.findall(text) if answer}


def with_answers(text: str, answers: Mapping[str, str]) -> str:
    """A gaps file in which these pins have these answers beside them, and other pins have none."""

    def remarked(line: re.Match[str]) -> str:
        return line[1] + (f"  {ANSWER}{answers[line[2]]}" if line[2] in answers else "")

    return _PIN_LINE.sub(remarked, text)


def without_remarks(text: str) -> str:
    return re.sub(rf"(?m)^[ \t]*{CAUSE}.*\n", "", with_answers(text, {}))


def answer_of(failure: Result) -> str:
    """A wrong answer in one short line, with the right one where there is room."""
    observed, mismatch = failure.observed or {}, failure.mismatch
    if "error" in observed:
        said = f"{observed['error']}: {observed['message']}"
    elif mismatch and failure.output_excerpt:
        said = cut(failure.output_excerpt, 2 * _WIDTH)
    elif mismatch:
        came, wanted = _around_the_difference(mismatch.observed, mismatch.expected)
        said = came + f" at {cut(mismatch.path, _WIDTH)}" * bool(mismatch.path)
        said += ", which is extra" if mismatch.expected is UNSET else f", not {wanted}"
    else:
        wanted = " or ".join(wanted_verdicts(failure))
        output = observed.get("output")
        said = observed["verdict"] + f" with {show(output, _WIDTH)}" * (output is not None)
        _, _, why = (failure.cause or "").partition(": ")
        said += f", not {wanted}" + f" ({why})" * bool(why)
    return _UNQUOTED_HASH.sub(lambda found: found[1] or "\\u0023", unhidden(cut(said, 160)))


def _around_the_difference(left: Any, right: Any) -> list[str]:
    if not (isinstance(left, str) and isinstance(right, str)):
        return [show(side, _WIDTH) for side in (left, right)]
    is_short = max(len(left), len(right)) <= _WIDTH
    start = 0 if is_short else max(first_difference(left, right) - _BEFORE, 0)
    return [
        "..." * bool(start)
        + dumps(side[start : start + _WIDTH]).decode()
        + "..." * (start + _WIDTH < len(side))
        for side in (left, right)
    ]


def in_words(observed: dict[str, Any]) -> str:
    """The failure that a gap's `observed` describes."""
    if error := observed.get("error"):
        words = _ERRORS[error] + f" ({observed.get('type')})" * ("type" in observed)
        words += f" with the status {observed.get('status')}" * ("status" in observed)
        return words + f" that says {show(observed.get('message'))}" * ("message" in observed)
    verdict, output = observed["verdict"], observed.get("output", UNSET)
    if output is not UNSET:
        return f"the wrong output {show(output)}"
    if verdict == VALID:
        return "accepting a bad input, or giving a wrong output"
    return "rejecting the input" + f" as {verdict}" * (verdict != INVALID)
