"""One process a vector: the `exec` kind."""

import contextlib
import tempfile
from pathlib import Path

from ...base.jsontext import dumps
from ..model import Answers, Attempt, Fault, Request
from ..process.launcher import Launcher
from ..replies import cut_short, decode_attempt
from ..transport import CANNOT_START, Patience, add_not_run


def input_bytes(request: Request) -> bytes:
    value = request.value
    if isinstance(value, str):
        return value.encode(errors="surrogatepass")
    return value if isinstance(value, bytes) else dumps(value)


class CommandTransport:
    def __init__(self, launcher: Launcher, patience: Patience) -> None:
        self._launcher, self._patience = launcher, patience
        words = launcher.command
        self._files = [n for n in ("input", "given") if any(f"{{{n}}}" in word for word in words)]

    def ask(self, requests: list[Request]) -> Answers:
        answers = Answers()
        for request in requests:
            if self._patience.gave_up:
                add_not_run(answers, [request], self._patience.gave_up)
            elif request.given and "given" not in self._files:
                message = "the vector has `given`, which the command takes only as the file {given}"
                add_not_run(answers, [request], message)
            else:
                attempt = self._attempt(request)
                answers.attempts.append(attempt)
                spec, limits = self._launcher.spec, self._launcher.limits
                answers.observations.append(decode_attempt(attempt, spec, limits))
        return answers

    def _attempt(self, request: Request) -> Attempt:
        contents = {"input": input_bytes(request), "given": dumps(request.given or [])}
        command = self._launcher.command
        with contextlib.ExitStack() as cleanup:
            for name in self._files:
                folder = tempfile.TemporaryDirectory(prefix="vecrun-", ignore_cleanup_errors=True)
                file = Path(cleanup.enter_context(folder), name)
                file.write_bytes(contents[name])
                command = [word.replace(f"{{{name}}}", str(file)) for word in command]
            return self._run(request, command, b"" if "input" in self._files else contents["input"])

    def _run(self, request: Request, command: list[str], stdin: bytes) -> Attempt:
        limits = self._launcher.limits
        record, child = self._launcher.start(command)
        if not child:
            self._patience.give_up(CANNOT_START)
            return Attempt(request.id, record.number, fault=Fault("not_run", CANNOT_START))
        child.send(stdin)
        printed = child.read_to_end(limits.reply_bytes)
        if fault := cut_short(record, printed, limits):
            if record.timed_out:
                self._patience.faulted(fault, record)
            return Attempt(request.id, record.number, fault=fault)
        self._patience.answered()
        return Attempt(request.id, record.number, printed, None, record.exit_status, record.stderr)

    def close(self) -> None:
        pass
