"""One process that speaks the stream protocol: its greeting, its replies, and its last words."""

import itertools
import time
from collections.abc import Callable

from msgspec import structs

from ...base.errors import VecrunError
from ...base.jsontext import dump_lines, dumps
from ...base.limits import Limits
from ...base.secrets import SECRETS
from ..model import Answers, Attempt, Fault, Request
from ..process.child import Child
from ..process.record import describe_exit, with_cause
from ..replies import WRONG_ID, decode_answers, decode_greeting, decode_reply, too_large
from ..transport import FaultBudget

FLUSH_HINT = "if it is not merely slow, check that it ends each line with a newline and flushes"
_LONGEST_PAUSE_SECONDS = 0.02


def request_lines(requests: list[Request]) -> bytes:
    """One line of JSON for each request.

    Some languages also split lines at U+0085, U+2028 and U+2029, so those are escaped.
    """
    lines = dump_lines(requests)
    for line_end in () if lines.isascii() else "\x85\u2028\u2029":
        lines = lines.replace(line_end.encode(), b"\\u%04x" % ord(line_end))
    return lines


class ReplyLines:
    """Cuts what a process prints into lines, none of which may pass the limit of a reply."""

    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self.whole: list[bytes] = []
        """The lines that have yet to be taken. Blank ones are left out."""
        self.unfinished = bytearray()

    @property
    def next_is_too_large(self) -> bool:
        return not self.whole and len(self.unfinished) > self._most_bytes

    def add(self, block: bytes) -> None:
        size = len(self.unfinished) + len(block)
        *lines, rest = block.split(b"\n")
        if lines:
            lines[0] = bytes(self.unfinished + lines[0])
            self.unfinished.clear()
        for index, line in enumerate(lines) if size > self._most_bytes else ():
            if len(line) > self._most_bytes:  # The replies before it still count.
                lines, rest = lines[:index], line
                break
        self.unfinished += rest
        self.whole += filter(bytes.strip, lines)

    def take(self, most: int) -> list[bytes]:
        taken, self.whole = self.whole[:most], self.whole[most:]
        return taken


class Conversation:
    def __init__(
        self, child: Child, budget: FaultBudget, limits: Limits, timeout_hint: str
    ) -> None:
        self.child, self.record, self._timeout_hint = child, child.record, timeout_hint
        self._budget, self._limits = budget, limits
        self._began, self._seconds_each = time.monotonic(), 0.0
        self.has_greeted = False
        self._lines = ReplyLines(limits.reply_bytes)
        self._last: tuple[Answers, int, int] | None = None
        """Its latest answer: its batch, its index there, and its request's id."""

    @property
    def is_fresh(self) -> bool:
        return self._last is None

    def take_greeting(self, seconds: float) -> bool:
        """Without a greeting, the process is ended, and its record says why."""
        record = self.record
        fault = self._wait_for_a_line(max(self._began + seconds, time.monotonic()))
        if fault is None:
            record.greeting = self._lines.take(1)[0].decode(errors="surrogateescape")
            try:
                greeting = decode_greeting(record.greeting, self._limits)
                declared = dumps(["vecrun version", structs.replace(greeting, version=None)])
                record.greeting = SECRETS.blank(record.greeting, public=declared)
                self.has_greeted = True
                return True
            except VecrunError as error:
                record.greeting = SECRETS.blank(record.greeting)
                record.start_fault = error.message
        self.child.finish()
        if fault and fault.kind == "crash":
            what = f"it {describe_exit(record.exit_status)} before its greeting"
            record.start_fault = with_cause(what, record.stderr)
            record.not_installed = record.lacks_a_file
        elif fault and fault.kind == "timeout":
            record.start_fault = f"no greeting within {seconds:g} s (start_timeout); {FLUSH_HINT}"
        elif fault:
            record.start_fault = fault.message
        return False

    def _wait_for_a_line(self, deadline: float, pause: float = 0.0) -> Fault | None:
        """Wait until a whole line has been read, or return the fault that prevented it."""
        while not self._lines.whole:
            if self._lines.next_is_too_large:
                return too_large("a reply's size", self._limits)
            block, pause = self.child.read(deadline, pause), 0.0
            if block is None:
                self.record.timed_out = True
                half = ", only part of a line" if self._lines.unfinished else ""
                hint = f"; {self._timeout_hint}"
                return Fault("timeout", f"no reply within {self.record.timeout:g} s{half}{hint}")
            if not block:
                if not self.child.wait(deadline):
                    return Fault("protocol", "it closed its standard output without answering")
                # The caller adds the message, once it has all of standard error.
                return Fault("crash", "")
            self._lines.add(block)
        return None

    def take_replies(
        self, requests: list[Request], answers: Answers, send_ahead: Callable[[], int]
    ) -> Fault | None:
        """Take replies until all are answered, or the process is unusable.

        `send_ahead` may send later requests, and says how many of those the process has.
        """
        began = time.monotonic()
        waiting = [request.id for request in requests]
        repeated, pause = False, 0.0
        while waiting:
            due = len(waiting) + send_ahead()
            if fault := self._wait_for_a_line(time.monotonic() + self.record.timeout, pause):
                if repeated and fault.kind == "crash":
                    self._answered_twice()
                return WRONG_ID if repeated and fault.kind != "crash" else fault
            lines = self._lines.take(len(waiting))
            pause = min((due - len(lines)) * self._seconds_each / 2, _LONGEST_PAUSE_SECONDS)
            plain = None if repeated else decode_answers(lines, self._limits)
            if plain and [answer.id for answer in plain] == waiting[: len(plain)]:
                answers.observations += plain
                answers.attempts += map(
                    Attempt, waiting, itertools.repeat(self.record.number), lines
                )
                self._answered(answers, waiting, len(plain))
                continue
            for line in lines:
                number, observation = decode_reply(line, self._limits)
                if number == waiting[0]:
                    if repeated:
                        self._answered_twice()
                    repeated = False
                    answers.observations.append(observation)
                    answers.attempts.append(Attempt(waiting[0], self.record.number, line))
                    self._answered(answers, waiting, 1)
                elif self._last and number == self._last[2] and not repeated:
                    # This is a second answer or a wrong id. The next line tells which.
                    repeated = True
                else:
                    answers.attempts.append(Attempt(waiting[0], self.record.number, line))
                    if number is None and isinstance(observation, Fault):
                        return observation
                    return WRONG_ID
        self._seconds_each = (self._seconds_each + (time.monotonic() - began) / len(requests)) / 2
        return None

    def _answered(self, answers: Answers, waiting: list[int], count: int) -> None:
        self._last = answers, len(answers.observations) - 1, waiting[count - 1]
        del waiting[:count]
        self._budget.answered()

    def _answered_twice(self) -> None:
        assert self._last
        answers, index, request = self._last
        fault = Fault("protocol", "it answered this request more than once")
        answers.observations[index] = fault
        answers.attempts.append(Attempt(request, self.record.number, fault=fault))
        self.record.incidents.append("it answered a request more than once")

    def close(self) -> None:
        """End its input. Whatever it says after its last answer is a fault."""
        record, rest = self.record, self.child.read_to_end(1 << 20)
        extra = b"\n".join([*self._lines.whole, bytes(self._lines.unfinished) + rest]).strip()
        if extra:
            number, _ = decode_reply(extra.partition(b"\n")[0], self._limits)
            if self._last and number == self._last[2]:
                self._answered_twice()
            else:
                record.incidents.append("it wrote to standard output after its last answer")
        if record.timed_out:
            record.incidents.append("it did not exit at the end of its input, and was killed")
