"""The `stream` kind: a long-lived process of the user's that speaks JSON lines."""

import time
from collections.abc import Sequence
from pathlib import Path

from ...base.errors import VecrunError
from ...base.limits import Limits
from ...base.shapes import Command
from ..model import Request
from ..process.launcher import Launcher, Program, expand_words
from ..replies import decode_greeting, decode_reply
from .interface import Probe, Replay
from .pipeline import PipelinedSpec, request_lines
from .shell import command_line, fed, in_folder, request_places


class StreamSpec(PipelinedSpec, frozen=True, kw_only=True):
    kind = "stream"
    flag_help = "Test a process that speaks JSON lines."
    greets_with_features = True

    stream: Command

    def program(self, project: Path, import_path: Sequence[str]) -> Program:
        return self._program(expand_words(self.stream), project)

    def replay(self, launcher: Launcher, request: Request, folder: Path | None) -> Replay:
        content = request_lines([request])
        saved = list(request_places({"request.json": content}, folder).values())
        line = fed(command_line(launcher), content, next(iter(saved), None))
        return Replay(in_folder(launcher, line), dict.fromkeys(saved, content))

    def probe(self, launcher: Launcher, request: Request, limits: Limits) -> Probe:
        began = time.monotonic()
        _, child = launcher.start()
        if child is None:
            return Probe()
        child.send(request_lines([request]))
        child.end_input()
        printed = child.read(began + self.seconds_to_start)
        if printed:
            rest = child.read_to_end(limits.reply_bytes, work_done=False)
            printed += b"" if child.record.timed_out else rest
        else:
            child.finish()
        lines = [line for line in (printed or b"").split(b"\n") if line.strip()][:2]
        replies = [decode_reply(line, limits)[0] == request.id for line in lines]
        try:
            decode_greeting(b"".join(lines[:1]).decode(errors="surrogateescape"), limits)
        except VecrunError:
            return Probe(time.monotonic() - began, lacks_greeting=replies[:1] in ([], [True]))
        return Probe(time.monotonic() - began, greeted=True, answered=any(replies))
