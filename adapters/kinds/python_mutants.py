"""Asking a `python` implementation with a fault put in. worker/mutating.py is the other side."""

import contextlib
import json
import os
import signal
import time
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from msgspec import Struct

from ...base.errors import VecrunError
from ...base.jsontext import dumps
from ...base.limits import MIB
from ..connection import Connection, Exchange
from ..model import Answers, Attempt, Fault, Question, Request
from ..pool import Pool
from ..process.launcher import Launcher
from ..process.record import with_cause
from ..replies import crash, decode_answers, decode_reply, too_large
from .conversation import ReplyLines, request_lines

_OUT_OF_TIME = Fault("timeout", "no reply in many times what the original takes")
_LEAST_SECONDS, _LEAST_WALL_SECONDS, _SLOWDOWN, _PATIENCE = 0.02, 1.0, 3, 5
"""The survey's times are those of a traced run, which is itself several times slower."""
_SPARE_MEMORY = 512 * MIB


class Change(Struct):
    """A fault, as the text that replaces a span of the source."""

    what: str
    span: tuple[int, int]
    new: str
    reach: list[tuple[int, int]]
    """The first and last line of its statement, and then of each statement around that."""
    hints: list[Any]


class SourceFile(Struct):
    module: str
    path: str
    text: str
    faults: list[Change]
    lines: list[int]
    """Those that have code."""
    always: set[int]
    """Those that run at import, or behind a cache."""
    reach: dict[int, list[int]]
    """For each line, the numbers of the questions that reach it."""


class Survey(Struct):
    files: list[SourceFile]
    without_source: list[str]
    installed: list[str]
    """The other modules that it uses, which can be imported once for all mutants."""
    libraries: list[str]
    """The modules that it uses, and that are not Python's own."""
    seconds: float
    wall_seconds: float
    seconds_to_import: float
    memory: int


class Mutants(Connection):
    """The implementation of `pool`, as the original or as the mutant that it has last become."""

    def __init__(self, pool: Pool, modules: Sequence[str]) -> None:
        super().__init__(pool.name, pool.spec, pool.limits)
        *command, written = pool.launcher.program.words
        mutate = {"modules": modules, "command": command}
        settings = json.loads(written) | {"coverage": None, "mutate": mutate}
        words = [*command, json.dumps(settings)]
        self._launcher = Launcher(pool.launcher.program._replace(words=words, afterwards=None))
        record, child = self._launcher.start()
        if not child:
            raise VecrunError(f'implementation "{self.name}" cannot start: {record.start_fault}')
        self._child, self._lines = child, ReplyLines(self.limits.reply_bytes)
        self._order: dict[str, Any] = {"survey": True}
        self._pid: int | None = None
        self.seconds = 0.0
        """How long it has taken to answer since it last became another."""
        self._wait, self._asked, self._is_prepared = 100 * self.spec.timeout, 0, False

    def survey(self, questions: list[Question]) -> Survey:
        for question, seen in zip(questions, self.ask(questions), strict=True):
            if isinstance(seen, Fault) and seen.kind != "exception":
                self.stop()
                why = with_cause(seen.message, self._child.finish().stderr)
                vector = question.case.id if question.case else ""
                raise VecrunError(f'"{vector}" fails when the lines that it runs are traced: {why}')
        self._lines = ReplyLines(self.limits.file_bytes)
        self._child.send(request_lines([Request(0, "")]))
        if isinstance(line := self._next_line(self._wait), Fault):
            self.stop()
            raise VecrunError(with_cause("its code cannot be read", self._child.finish().stderr))
        return msgspec.convert(json.loads(line)["survey"], Survey, str_keys=True)

    def become(
        self, survey: Survey, fault: tuple[SourceFile, Change] | None, is_patient: bool = False
    ) -> "Mutants":
        """Whatever is asked next goes to a new process, which has this fault or none."""
        self._end_child()
        times = _PATIENCE if is_patient else 1
        to_import = 10 * _LEAST_SECONDS + _SLOWDOWN * survey.seconds_to_import
        self._order = {
            "seconds": times * (_LEAST_SECONDS + _SLOWDOWN * survey.seconds),
            "seconds_to_import": times * to_import,
            "memory": survey.memory and 2 * survey.memory + _SPARE_MEMORY,
        }
        if fault:
            self._order |= {"file": fault[0].path, "span": fault[1].span, "new": fault[1].new}
        if not self._is_prepared:
            self._order["prepare"] = [file.path for file in survey.files], survey.installed
        wait = max(_LEAST_WALL_SECONDS, 2 * _SLOWDOWN * survey.wall_seconds)
        self._wait, self._asked, self.seconds, self._is_prepared = times * wait, 0, 0.0, True
        return self

    def batch_size(self) -> int:
        """Most mutants fail one of their first vectors."""
        return min(4 + 2 * self._asked, 256)

    def exchange(self, batches: Iterator[Exchange], last: bool) -> Iterator[Exchange]:
        for questions, requests, _ in batches:
            self._asked += len(requests)
            while requests:
                count = len((answers := self._until_a_fault(requests)).observations)
                yield Exchange(questions[:count], requests[:count], answers)
                questions, requests = questions[count:], requests[count:]

    def _until_a_fault(self, requests: list[Request]) -> Answers:
        answers, lines = Answers(), list[bytes]()
        if not (fault := None if self._pid else self._start_child()):
            self._child.send(request_lines(requests))
        began = time.monotonic()
        while not fault and len(lines) < len(requests):
            line = self._next_line(self._wait, pause=0.001 * (len(requests) - len(lines) > 16))
            if isinstance(line, Fault):
                fault = line
            else:
                lines.append(line)
        self.seconds += time.monotonic() - began
        plain = decode_answers(lines, self.limits) if lines else None
        answers.observations += plain or (decode_reply(line, self.limits)[1] for line in lines)
        answers.attempts += map(Attempt, (r.id for r in requests), [None] * len(lines), lines)
        if fault:
            self._end_child()
            answers.observations.append(fault)
        return answers

    def _start_child(self) -> Fault | None:
        self._child.send(b"\0" + dumps(self._order) + b"\n")
        self._order.pop("prepare", None)
        # No other process may ever be killed, so a status must not pass for an id.
        if not (first := self._line_within(self.spec.seconds_to_start)) or first[1:4] != b"pid":
            raise self._broken()
        self._pid = int(first[4:])
        greeting = self._next_line(max(self._wait, self.spec.timeout))
        return greeting if isinstance(greeting, Fault) else None

    def _next_line(self, seconds: float, pause: float = 0.0) -> bytes | Fault:
        """The child's next line, or else how it has failed."""
        if not (line := self._line_within(seconds, pause)):
            return _OUT_OF_TIME if line is None else too_large("a reply's size", self.limits)
        if not line.startswith(b"\0"):
            return line
        self._pid, status = None, int(line[1:])
        return _OUT_OF_TIME if -status == getattr(signal, "SIGPROF", None) else crash(status, "")

    def _line_within(self, seconds: float, pause: float = 0.0) -> bytes | None:
        """None if none comes, and empty for one that is too long."""
        deadline = time.monotonic() + seconds
        while not self._lines.whole:
            if self._lines.next_is_too_large:
                self._lines.unfinished.clear()
                return b""
            if (block := self._child.read(deadline, pause)) is None:
                return None
            if not block:
                raise self._broken()
            self._lines.add(block)
        return self._lines.whole.pop(0)

    def _end_child(self) -> None:
        if self._pid:
            with contextlib.suppress(OSError):
                os.kill(self._pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        while self._pid:
            if self._next_line(self.spec.seconds_to_start) is _OUT_OF_TIME and self._pid:
                raise self._broken()

    def _broken(self) -> VecrunError:
        what = f'the process that starts the mutants of "{self.name}" does not answer'
        return VecrunError(with_cause(what, self._child.finish().stderr))

    def stop(self) -> None:
        self._launcher.stop()
