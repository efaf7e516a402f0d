"""The one decoder of what implementations say. A live run and an offline analysis both use it."""

import re
import signal
from typing import Any

import msgspec

from ..base import jsontext
from ..base.errors import VecrunError, listing, suggest
from ..base.limits import Limits
from ..base.shapes import convert
from ..base.values import ABSENT, is_object, read_fraction
from ..vectors.model import INVALID, VALID
from .model import (
    Answer,
    Attempt,
    Fault,
    Greeting,
    Observation,
    ProcessRecord,
    Unreadable,
    Unsupported,
)
from .spec import Implementation

_ANSWER = msgspec.json.Decoder(Answer, float_hook=read_fraction)
_STATEMENTS = ("verdict", "unsupported", "error", "malformed")
# `malformed`, `unreadable` and `traceback` are how the Python worker says what it saw.
_MEMBERS = ("id", "output", "detail", "unreadable", "traceback", *_STATEMENTS)
WRONG_ID = Fault("protocol", "the reply has another id; answer in order, with each request's `id`")
UNCAUGHT_EXCEPTION = (
    r"Traceback \(most recent call last\)|^Fatal Python error"
    r'|^  File ".*", line \d+\r?\n(.*\n){0,3}(Syntax|Indentation|Tab)Error'
    r"|^\S*python[\d.]*(\.exe)?: |^SyntaxError: (Non-UTF-8|encoding problem|source code)"
    r'|^  File ".*", line \d+, in '
    r"|^Node\.js v\d|^\s+at .*\(node:internal/"
    r'|^Exception in thread "|^Error: (Could not find or load main class|Unable to access jarfile)'
    r"|^panic: |^fatal error: |^goroutine \d+ \[|^thread '.*' (\(\d+\) )?panicked at"
)


def decode_attempt(attempt: Attempt, spec: Implementation, limits: Limits) -> Observation:
    if attempt.fault:
        return attempt.fault
    if attempt.exit_status is not None:
        return _decode_exit(attempt, attempt.exit_status, spec, limits)
    number, observation = decode_reply(attempt.reply or b"", limits)
    if number not in (None, attempt.request):
        return WRONG_ID
    return observation


def decode_answers(lines: list[bytes], limits: Limits) -> list[Answer] | None:
    """All of the lines at once, if each is a plain answer."""
    return jsontext.decode_quickly(_ANSWER, lines, limits)


def decode_reply(line: bytes, limits: Limits) -> tuple[int | None, Observation]:
    """The id that a line carries, if any, and what the line says."""
    try:
        reply = jsontext.loads(line, limits)
    except VecrunError as error:
        message = f"standard output has a line that is no reply: {_excerpt(line)} ({error.message})"
        return None, Fault("protocol", f"{message}; print anything else to standard error")
    if not is_object(reply) or type(reply.get("id")) is not int:
        return None, Fault(
            "protocol", f"a reply is an object with the request's id: {_excerpt(line)}"
        )
    return reply["id"], _observation(reply)


def _observation(reply: dict[str, Any]) -> Observation:
    if unknown := [name for name in reply if name not in _MEMBERS]:
        if "input" in unknown or "input_base64" in unknown:
            return Fault("protocol", "the reply echoes the request")
        hint = suggest(unknown[0], ("verdict", "output", "detail", "unsupported", "error"))
        return Fault("protocol", f'the reply has the unknown member "{unknown[0]}"; {hint}')
    stated = [name for name in _STATEMENTS if reply.get(name) is not None]
    if len(stated) != 1:
        has = listing(stated) or "none"
        return Fault(
            "protocol", f"a reply has one of verdict, unsupported and error; this has {has}"
        )
    if not isinstance(text := reply[stated[0]], str):
        return Fault("protocol", f"the reply's {stated[0]} is {jsontext.show(text, 60)}, not text")
    if stated == ["unsupported"]:
        return Unsupported(text)
    if stated != ["verdict"]:
        kind = "exception" if stated == ["error"] else "protocol"
        return Fault(kind, text, str(reply.get("traceback", "")))
    output = (
        Unreadable(str(reply["unreadable"]))
        if "unreadable" in reply
        else reply.get("output", ABSENT)
    )
    return Answer(reply["id"], text, output, reply.get("detail", ABSENT))


def _excerpt(line: bytes) -> str:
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
            f"its first line on standard output is not the greeting: {_excerpt(line)}; "
            'print {"vecrun": 1, "name": "...", "version": "..."} first, '
            "and anything else to standard error"
        )
    if type(greeting["vecrun"]) is not int or greeting["vecrun"] != 1:
        raise VecrunError(f"it greets with protocol {jsontext.show(greeting['vecrun'])}, not 1")
    return convert(greeting, Greeting, "its greeting", "member")


def cut_short(record: ProcessRecord, printed: bytes, limits: Limits) -> Fault | None:
    """Why a command was not let run to its end, if it was not."""
    if record.timed_out:
        message = f"it did not exit within {record.timeout:g} s; `timeout` allows more"
        return Fault("timeout", message, record.stderr)
    if len(printed) > limits.reply_bytes:
        error = limits.exceeded("reply_bytes", "capture is capped: the size of its output")
        return Fault("protocol", f"{error.message}; {error.hint}", record.stderr)
    return None


def crash_pattern(spec: Implementation) -> str:
    return UNCAUGHT_EXCEPTION if spec.crash_pattern is None else spec.crash_pattern


def _decode_exit(
    attempt: Attempt, status: int, spec: Implementation, limits: Limits
) -> Observation:
    if status == 0:
        return Answer(attempt.request, VALID, _read_output(attempt.reply or b"", spec, limits))
    pattern = crash_pattern(spec)
    if status not in ([1] if spec.reject_codes is None else spec.reject_codes):
        return crash(describe_exit(status), attempt.stderr)
    if pattern and re.search(pattern, attempt.stderr, re.MULTILINE):
        return crash(f"{describe_exit(status)} after an uncaught exception", attempt.stderr)
    return Answer(attempt.request, INVALID, detail=attempt.stderr.strip() or ABSENT)


def _read_output(printed: bytes, spec: Implementation, limits: Limits) -> Any:
    try:
        if spec.stdout == "hex":
            return printed.hex()
        return printed.decode() if spec.stdout == "text" else jsontext.loads(printed, limits)
    except UnicodeDecodeError:
        return Unreadable('standard output is not UTF-8; stdout = "hex" reads bytes')
    except VecrunError as error:
        hint = 'stdout = "text" or "hex" reads other output'
        return Unreadable(f"standard output is {error.message}; {hint}")


def describe_exit(status: int | None) -> str:
    if status is None or status >= 0:
        return f"exited with status {status}"
    names = {member.value: member.name for member in signal.Signals}
    return f"was killed by {names.get(-status, f'signal {-status}')}"


def crash(what: str, stderr: str) -> Fault:
    return Fault("crash", with_cause(f"it {what}", stderr), stderr)


def with_cause(message: str, stderr: str) -> str:
    """`message`, with the line of standard error that best says why."""
    lines = [line.strip()[:300] for line in stderr.splitlines()[-200:] if line.strip()]
    telling = [
        line for line in lines if re.match(r"[\w.]*(Error|Exception)\b|panic|[Ff]atal", line)
    ]
    return f"{message}: {(telling or lines)[-1]}" if lines else message
