"""The `stream` kind: a long-lived process of the user's that speaks JSON lines."""

import time
from pathlib import Path

from ...base.errors import VecrunError
from ...base.limits import Limits
from ...base.shapes import Command
from ..model import Greeting, Request
from ..process.launcher import Launcher, Program, expand_words
from ..replies import decode_greeting, decode_reply
from .conversation import request_lines
from .interface import Home, Probe, Replay
from .pipeline import PipelinedSpec
from .shell import command_line, fed, in_folder, request_places


class StreamSpec(PipelinedSpec, frozen=True, kw_only=True):
    kind = "stream"
    flag_help = "Test a program that keeps running, and answers each line of JSON with another."
    prints_apart_from_answers = True
    how_to_declare_operations = "list them as `operations` in its greeting or in the config"

    stream: Command
    """The command that starts the adapter, as a list of words."""

    @property
    def greets_with_operations(self) -> bool:
        return True

    def program(self, home: Home) -> Program:
        return self._program(expand_words(self.stream), home)

    def replay(self, launcher: Launcher, request: Request, folder: Path | None) -> Replay:
        content = request_lines([request])
        saved = list(request_places({"request.json": content}, folder).values())
        line = fed(command_line(launcher, launcher.program.words), content, next(iter(saved), None))
        return Replay(in_folder(launcher, line), dict.fromkeys(saved, content))

    def probe(self, launcher: Launcher, requests: list[Request], limits: Limits) -> Probe:
        sendable = [request for request in requests if not request.operation]
        if not sendable:  # An operation may be sent only once the greeting is known.
            probe, greeting = self._probe(launcher, [], limits)
            declared = self.declared_operations(greeting) if probe.greeted else []
            if not (sendable := [request for request in requests if request.operation in declared]):
                return probe
        return self._probe(launcher, sendable[:1], limits)[0]

    def _probe(
        self, launcher: Launcher, requests: list[Request], limits: Limits
    ) -> tuple[Probe, Greeting]:
        began = time.monotonic()
        _, child = launcher.start()
        if child is None:
            return Probe(), Greeting()
        child.send(request_lines(requests))
        child.end_input()
        printed = child.read(began + self.seconds_to_start)
        if printed:
            rest = child.read_to_end(limits.reply_bytes, work_done=False)
            printed += b"" if child.record.timed_out else rest
        else:
            child.finish()
        seconds, sent = time.monotonic() - began, [request.id for request in requests]
        lines = [line for line in (printed or b"").split(b"\n") if line.strip()][:2]
        replies = [decode_reply(line, limits)[0] in sent for line in lines]
        try:
            greeting = decode_greeting(b"".join(lines[:1]).decode(errors="surrogateescape"), limits)
        except VecrunError:
            return Probe(seconds, lacks_greeting=replies[:1] in ([], [True])), Greeting()
        return Probe(seconds, greeted=True, answered=any(replies)), greeting
