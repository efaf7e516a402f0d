"""The cause of a divergence: what it has in common with others, without its own vector's values.

A cause is part of the JSON report, so it must not hold what differs between two equal runs, such
as a time, a process id or a temporary file.
"""

import re
from collections.abc import Callable
from typing import Any

from ...adapters.model import Fault
from ...adapters.process.record import last_error_line
from ...base.jsontext import dumps
from ...base.text import unhidden
from ...base.values import is_object

_LONGEST_MESSAGE = 160
_MOST_CHARACTERS_READ = 2000
_MESSAGE_MEMBERS = ("message", "error", "reason")
_VALUE = "..."
_CLASS = re.compile(r"(?:[A-Za-z_][\w$]*(?:\.|::))*[A-Z][\w$]*(?=: |:?$)")
_ERROR_WORD = re.compile(r"error|exception|invalid|fail|unexpected", re.IGNORECASE)
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_MAY_VARY = re.compile(
    r"\d:\d\d:\d\d|\d{4}[-/]\d\d[-/]\d\d|\d ?[nµum]?s\b|\d\.\d{6}|[\da-f]{8}"  # times and ids
    r"|(?:pid|process|thread|node|goroutine)\W{1,2}\d|\[\d{3,}\]|==\d|\.\.\./|\btmp|\btemp\b"
)
# The first alternative that fits at a place wins, so a number inside quotes is part of a value.
_PARTICULAR = re.compile(
    r"""(?P<kept>
        (?P<quote>['"`])(?:\\[\w\\'"]|\\x\w\w|\\u\w{4}|[^\w\\]{1,2}?)(?P=quote)(?!\w)
        | (?i:\b(?:utf|sha|base|ipv|u?int|float)-?\d{1,3}\b) | \b[A-Z]\w*(?:Error|Exception)\b
    )
    | (?P<value>
        (?<!\w)b?'(?:[^'\\]|\\.)*'(?!\w) | (?<!\w)"(?:[^"\\]|\\.)*"
        | `[^`]*` | \u2018[^\u2019]*\u2019
        | (?<![\w/\\])(?:\.*/|[A-Za-z]:\\)[\w.~$-][^\s:,;'")]*
        | (?<![\w.-])[\w.-]+/[^\s:,;'")]*[./][^\s:,;'")]+
    )
    | (?P<number>
        \b(?:0[xX]|U\+)[0-9a-fA-F]+\b
        | \b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b | \b[0-9a-fA-F]{8,}\b
        | (?:(?<!\w)[-+])?\d+(?:(?:[.:/-]|,\ ?-?|[eE][-+]?)\d+)*
    )""",
    re.VERBOSE,
)


def without_particulars(message: str) -> str:
    """One line of a message, with N for each number and `...` for each quoted value or path.

    The class of an exception stays as it is. So does a quoted sign, as in "unexpected '?'".
    """
    line = _lines(message)[0]
    named = _CLASS.match(line)
    name = named[0] if named else ""
    rest = _PARTICULAR.sub(_placeholder, line[len(name) :])
    if name and not re.sub(r"\bN\b|\.\.\.|[\s:,()]", "", rest):
        return name
    text = unhidden(name + re.sub(" +", " ", rest))
    return text if len(text) <= _LONGEST_MESSAGE else text[:_LONGEST_MESSAGE] + _VALUE


def _lines(message: str) -> list[str]:
    """Other white space stays, because "unexpected character: \\r" ends with what it is about."""
    text = _COLOUR.sub("", message[:_MOST_CHARACTERS_READ]).replace("\r\n", "\n")
    return [line.strip(" ") for line in text.strip(" \n").split("\n")]


def _placeholder(found: re.Match[str]) -> str:
    return found["kept"] or (_VALUE if found["value"] else "N")


def cause_of_verdict(verdicts: str, detail: Any, scrub: Callable[[str], str]) -> str:
    """`verdicts` says what was expected and observed. The answer's `detail` may say why."""
    return _joined(verdicts, without_particulars(scrub(message_of(detail))))


def steady_message(detail: Any, scrub: Callable[[str], str], input: Any) -> str | None:
    """The message itself, unless it may hold a time, a process id or a temporary file.

    What it quotes from the input is the same in every run, whatever that looks like.
    """
    message = scrub(message_of(detail))
    if pieces := _MAY_VARY.findall(message.lower()):
        texts = [input.hex(), input.decode("latin-1")] if type(input) is bytes else input
        quotable = dumps(texts).decode().lower()
        return message if all(piece in quotable for piece in pieces) else None
    return message or None


def message_of(detail: Any) -> str:
    """The one line of an answer's `detail` that says why. It is empty if there is none."""
    if is_object(detail):
        detail = next((detail[name] for name in _MESSAGE_MEMBERS if name in detail), None)
    lines = _lines(detail if isinstance(detail, str) else "")
    # A command may print a banner or a warning before the reason for its rejection.
    return next(filter(_ERROR_WORD.search, lines), lines[0])


def cause_of_fault(fault: Fault, scrub: Callable[[str], str]) -> str:
    if fault.kind == "timeout":
        return fault.kind
    if fault.kind == "exception":
        return _joined(fault.kind, without_particulars(scrub(fault.message)))
    cause = _joined(fault.kind, scrub(fault.summary or fault.message))
    # The summary of a crash ends with the class of its uncaught exception, if it had one.
    if fault.kind == "crash" and fault.type and cause.endswith(fault.type):
        last_words = without_particulars(scrub(last_error_line(fault.stderr)))
        if last_words.startswith(fault.type):
            return cause + last_words.removeprefix(fault.type)
    return cause


def _joined(*parts: str) -> str:
    return ": ".join(filter(None, parts))
