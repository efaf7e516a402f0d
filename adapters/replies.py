"""The one decoder of what implementations say. A live run and an offline analysis both use it."""

import re
from typing import Any

import msgspec
from msgspec import structs

from ..base import jsontext
from ..base.errors import VecrunError, listing, suggest
from ..base.limits import Limits
from ..base.secrets import SECRETS
from ..base.shapes import convert
from ..base.values import ABSENT, is_object, read_fraction
from .crash_signs import Sign, sanitizer_in, uncaught_exception_in
from .model import Answer, Fault, Greeting, Observation, Unreadable, Unsupported
from .process.record import (
    ProcessRecord,
    describe_exit,
    last_error_line,
    status_or_signal,
    with_cause,
)

_ANSWER = msgspec.json.Decoder(Answer, float_hook=read_fraction)
_STATEMENTS = ("verdict", "unsupported", "error", "malformed", "breakpoint")
# The members that the manual does not name are how the Python worker says what it saw.
_MEMBERS = ("id", "output", "detail", "unreadable", "traceback", "hint", "printed", *_STATEMENTS)
_EXCEPTION_NAME = re.compile(r"[A-Za-z_][\w.$]*(?=: |$)", re.MULTILINE)
_TYPE_AND_MESSAGE = re.compile(r"([^\W\d](?:[\w.$]|::)*)(?: \[\w+\])?(?:(: )|:?\r?$)", re.MULTILINE)
_PARTICULARS = re.compile(r'"[^"]*"|\'[^\']*\'|\b\d+\b')


def protocol_fault(summary: str, particulars: str = "", stderr: str = "") -> Fault:
    """A breach of the protocol.

    Its message is `summary` followed by `particulars`. Reports group by `summary`, so what differs
    between vectors belongs in `particulars`.
    """
    return Fault("protocol", summary + particulars, stderr, summary)


WRONG_ID = protocol_fault("the reply has another id", "; answer in order, with each request's `id`")


def decode_answers(lines: list[bytes], limits: Limits) -> list[Answer] | None:
    """Decode all the lines in one step. Returns None unless each is a plain answer."""
    return jsontext.decode_quickly(_ANSWER, lines, limits)


def decode_reply(line: bytes, limits: Limits) -> tuple[int | None, Observation]:
    """The id that a line carries, if any, and what the line says."""
    try:
        reply = jsontext.loads(line, limits)
    except VecrunError as error:
        what = f": {excerpt(line)} ({error.message}); print anything else to standard error"
        return None, protocol_fault("standard output has a line that is no reply", what)
    if not is_object(reply) or type(reply.get("id")) is not int:
        return None, protocol_fault(
            "a reply is an object with the request's id", f": {excerpt(line)}"
        )
    observation = _observation(reply)
    if printed := reply.get("printed"):
        observation = structs.replace(observation, printed=str(printed))
    return reply["id"], observation


def _observation(reply: dict[str, Any]) -> Observation:
    if unknown := [name for name in reply if name not in _MEMBERS]:
        if "input" in unknown or "input_base64" in unknown:
            return Fault("protocol", "the reply echoes the request")
        hint = suggest(unknown[0], ("verdict", "output", "detail", "unsupported", "error"))
        return protocol_fault("the reply has the unknown member", f' "{unknown[0]}"; {hint}')
    stated = [name for name in _STATEMENTS if reply.get(name) is not None]
    if len(stated) != 1:
        has = listing(stated) or "none"
        return protocol_fault(
            "a reply has one of verdict, unsupported and error", f"; this has {has}"
        )
    if not isinstance(text := reply[stated[0]], str):
        return Fault(
            "protocol",
            f"the reply's {stated[0]} is {jsontext.show(text, 60)}, not text",
            summary=f"the reply's {stated[0]} is not text",
        )
    if stated == ["unsupported"]:
        return Unsupported(text)
    if stated == ["breakpoint"]:
        return Fault("breakpoint", f"it was reached at {text}", summary="no debugger can stop here")
    if stated != ["verdict"]:
        traceback = str(reply.get("traceback", ""))
        if stated == ["error"]:
            hint = str(reply.get("hint", ""))
            return Fault("exception", text, traceback, gist(text), _type_named_by(text), hint=hint)
        return Fault("protocol", text, traceback, gist(text))
    output = (
        Unreadable(str(reply["unreadable"]))
        if "unreadable" in reply
        else reply.get("output", ABSENT)
    )
    return Answer(reply["id"], text, output, reply.get("detail", ABSENT))


def _type_named_by(error: str) -> str | None:
    """The class that an error's text starts with. A lone word in lower case is just a message."""
    found = _TYPE_AND_MESSAGE.match(error)
    return found[1] if found and (found[2] or not found[1].islower()) else None


def gist(text: str) -> str:
    """An error's text without its values, so that errors of one kind can be grouped."""
    clause = text.partition("\n")[0].partition(": ")[0]
    if _EXCEPTION_NAME.fullmatch(clause):
        return clause
    return _PARTICULARS.sub("...", clause.partition(";")[0])[:100]


def excerpt(line: bytes) -> str:
    line = SECRETS.blank(line)  # A secret that was cut short would not be recognised.
    text = line[:100].decode(errors="backslashreplace").strip()
    return text + "..." * (len(line) > 100)


def decode_greeting(text: str, limits: Limits) -> Greeting:
    line = text.encode(errors="surrogateescape")
    try:
        greeting = jsontext.loads(line.removeprefix(b"\xef\xbb\xbf"), limits)
    except VecrunError:
        greeting = None
    if not is_object(greeting) or "vecrun" not in greeting:
        raise VecrunError(
            f"its first line on standard output is not the greeting: {excerpt(line)}; "
            'print {"vecrun": 1, "name": "...", "version": "..."} first, '
            "and anything else to standard error"
        )
    if type(greeting["vecrun"]) is not int or greeting["vecrun"] != 1:
        raise VecrunError(f"it greets with protocol {jsontext.show(greeting['vecrun'])}, not 1")
    return convert(greeting, Greeting, "its greeting", "member")


def cut_short(record: ProcessRecord, printed: bytes, limits: Limits) -> Fault | None:
    """The fault of a command that vecrun stopped for its time or its output, if it did."""
    if record.timed_out:
        has_exited = record.ending == "finished"
        what = "it, or a process that it started, did not end" if has_exited else "it did not exit"
        message = f"{what} within {record.timeout:g} s; `timeout` allows more"
        return Fault("timeout", message, record.stderr)
    if len(printed) > limits.reply_bytes:
        return too_large("the size of its output", limits, record.stderr)
    return None


def too_large(what: str, limits: Limits, stderr: str = "") -> Fault:
    error = limits.exceeded("reply_bytes", what)
    return protocol_fault("capture is capped", f": {error.message}; {error.hint}", stderr)


def crash(exit_status: int | None, stderr: str, when: str = "") -> Fault:
    """The fault of a process that ended wrongly. `when` is a phrase like "without answering"."""
    what = f"it {describe_exit(exit_status)} {when}".rstrip()
    named = _EXCEPTION_NAME.match(last_error_line(stderr))
    summary = f"{what}: {named[0]}" if named else what
    return with_ending(Fault("crash", with_cause(what, stderr), stderr, summary), exit_status)


def crash_shown_by(sign: Sign, exit_status: int | None, printed: str) -> Fault:
    """The fault of a command whose exit status does not show the crash that its output does."""
    fault = crash(exit_status, printed, f"after {sign.what}")
    if not sanitizer_in(printed):
        return fault
    what = f"it {describe_exit(exit_status)} after {sign.what}"
    return structs.replace(fault, message=what + sign.particulars, summary=what)


def with_ending(fault: Fault, exit_status: int | None) -> Fault:
    """A crash with its `status` and `type`. Both follow from what a bundle stores."""
    status = status_or_signal(exit_status)
    # An uncaught exception gives an exit status. If a signal ended the process, any exception on
    # standard error was only logged.
    raised = None if isinstance(status, str) else uncaught_exception_in(fault.stderr)
    return structs.replace(fault, status=status, type=sanitizer_in(fault.stderr) or raised)
