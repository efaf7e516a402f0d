"""The `exec` kind: one process for each vector, whose exit status is the verdict."""

import contextlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, structs

from ...base.jsontext import dumps
from ...base.limits import Limits
from ...base.shapes import Command
from ...base.values import ABSENT
from ...vectors.model import INVALID, VALID, OutputFormat
from ..model import Answer, Answers, Attempt, Fault, Observation, Request
from ..process.launcher import Launcher, Program, expand_words
from ..replies import crash, crash_shown_by, cut_short
from ..transport import CANNOT_START, FaultBudget, Transport, add_not_run
from .interface import Home, Replay, with_operation
from .shell import command_line, fed, in_folder, printf, request_places, shell_word
from .unframed import UnframedSpec, input_bytes, read_output

_OF_THE_SHELL = range(126, 193)
"""With these exit codes a shell says that a program could not run, or died of a signal."""
_REJECTS_BY_RAISING = (
    "catch the exception that rejects an input, and exit without a traceback; or, if every "
    "exception is a rejection, give the implementation a pattern that only a real crash prints:\n"
    'crash_pattern = "^Segmentation fault"'
)


class ExecSpec(UnframedSpec, frozen=True, kw_only=True):
    kind = "exec"
    flag_help = "Test a command, which is run once for each vector."
    keeps_running = False

    exec: Command
    """The command, as a list of words. `{input}` is the path of a file with the input. `{given}` is
    the path of a JSON list of the earlier inputs, and a vector that has some is not run without
    it."""
    stdout: OutputFormat | None = None
    """How to read standard output when a vector expects an output: as `json` (the default), as
    `text` (exactly, with any final newline), or as `hex` (the bytes, written as hex)."""
    reject_codes: list[Annotated[int, Meta(ge=1)]] | None = None
    """The exit codes that mean `invalid`. There is no default, except under a preset whose suite
    fixes the code, as `toml-test` does."""

    @staticmethod
    def read_rejects(words: Sequence[str]) -> dict[str, Any]:
        if wrong := [word for word in words if not (word.isdecimal() and int(word))]:
            raise ValueError(f'with --exec it takes an exit code from 1 up, not "{wrong[0]}"')
        return {"reject_codes": [*map(int, words)]}

    def with_reject_codes(self, codes: Sequence[int]) -> "ExecSpec":
        is_open = codes and self.reject_codes is None
        return structs.replace(self, reject_codes=list(codes)) if is_open else self

    def with_output_format(self, format: OutputFormat) -> "ExecSpec":
        return structs.replace(self, stdout=self.stdout or format)

    @property
    def templates(self) -> Sequence[str]:
        return self.exec

    @property
    def named_files(self) -> list[str]:
        """The names of the placeholders, `{input}` and `{given}`, that the command holds."""
        return [n for n in ("input", "given") if any(f"{{{n}}}" in word for word in self.exec)]

    def program(self, home: Home) -> Program:
        words = expand_words(self.exec)
        programs = [with_operation(words[0], name) for name in self.operations or ()]
        return self._program(words, home)._replace(first_words=programs, is_one_shot=True)

    def transport(self, launcher: Launcher, budget: FaultBudget, limits: Limits) -> Transport:
        return _CommandTransport(self, launcher, budget, limits)

    def request_files(self, request: Request) -> dict[str, bytes]:
        files = {"input": input_bytes(request)}
        return files | (
            {"given": dumps(request.given or [])} if "given" in self.named_files else {}
        )

    def sent(self, request: Request) -> dict[str, bytes]:
        given = {"given": dumps(request.given)} if request.given else {}
        return {"request": self.request_files(request)["input"], **given}

    def decode(self, attempt: Attempt, limits: Limits) -> Observation:
        status, printed = attempt.exit_status, attempt.reply or b""
        rejects = status in (self.reject_codes or ())
        # Under 2>&1, the signs of a crash are on standard output.
        for text in (attempt.stderr, printed.decode(errors="backslashreplace")):
            if sign := self.crash_signs.find(text, rejects):
                fault = crash_shown_by(sign, status, text)
                may_be_meant = rejects and not self.crash_signs.find(text)
                return structs.replace(fault, hint=_REJECTS_BY_RAISING) if may_be_meant else fault
        if status == 0:
            output = read_output(printed, self.stdout, limits, "standard output", "stdout")
            return Answer(attempt.request, VALID, output, printed=attempt.stderr)
        if rejects:
            return Answer(attempt.request, INVALID, detail=attempt.stderr.strip() or ABSENT)
        fault = crash(status, attempt.stderr)
        is_its_own = status in range(1, 256) and status not in _OF_THE_SHELL
        if not is_its_own or self.crash_signs.find(attempt.stderr, True):
            return fault
        codes = [*(self.reject_codes or ()), status]
        hint = f"if exit code {status} is how it rejects an input, add --rejects {status} to --exec"
        return structs.replace(
            fault, hint=f"{hint}, or give it in the config:\nreject_codes = {codes}"
        )

    def replay(self, launcher: Launcher, request: Request, folder: Path | None) -> Replay:
        contents, named = self.request_files(request), self.named_files
        saved = request_places(contents, folder)
        line = command_line(launcher, _command_for(request, launcher), _word_with_files)
        if "input" in named:
            line += " < /dev/null"
        else:
            line = fed(line, contents["input"], saved.get("input"))
        if named and saved:
            line = f"d={shell_word(str(saved['input'].parent))} && {line}"
        elif named:
            writes = [f'{printf(contents[name])} > "$d/{name}"' for name in named]
            line = " && ".join(["d=$(mktemp -d)", *writes, line])
        return Replay(in_folder(launcher, line), {saved[name]: contents[name] for name in saved})


def _command_for(request: Request, launcher: Launcher) -> list[str]:
    return [with_operation(word, request.operation) for word in launcher.program.words]


def _word_with_files(word: str) -> str:
    """One word for the shell, in which `{input}` and `{given}` are files of the folder $d."""
    parts = enumerate(re.split(r"\{(input|given)\}", word))
    return "".join(f'"$d/{p}"' if n % 2 else shell_word(p) for n, p in parts if p) or "''"


class _CommandTransport(Transport):
    requests_for_a_worker, first_batch, batch_share = 2, 1, 64

    def __init__(
        self, spec: ExecSpec, launcher: Launcher, budget: FaultBudget, limits: Limits
    ) -> None:
        self._spec, self._launcher, self._budget, self._limits = spec, launcher, budget, limits
        self._named_files = spec.named_files

    def launch(self) -> None:
        launcher = self._launcher
        for first, executable in launcher.executables.items():
            if not executable or not launcher.cwd.is_dir():
                record = launcher.new_record([first, *launcher.program.words[1:]])
                # With the program of some other operation there, it is installed, and broken.
                record.not_installed &= not any(launcher.executables.values())
                self._budget.give_up(CANNOT_START)
                return

    def ask(self, requests: list[Request]) -> Answers:
        answers = Answers()
        for request in requests:
            if self._budget.gave_up:
                add_not_run(answers, [request], self._budget.gave_up)
            elif request.given and "given" not in self._named_files:
                message = "the vector has `given`, which the command takes only as the file {given}"
                add_not_run(answers, [request], message)
            else:
                answers.attempts.append(attempt := self._attempt(request))
                answers.observations.append(
                    attempt.fault or self._spec.decode(attempt, self._limits)
                )
        return answers

    def _attempt(self, request: Request) -> Attempt:
        contents, command = self._spec.request_files(request), _command_for(request, self._launcher)
        if not self._named_files:
            return self._run(request, command, contents["input"])
        import tempfile

        with contextlib.ExitStack() as cleanup:
            for name in self._named_files:
                folder = tempfile.TemporaryDirectory(prefix="vecrun-", ignore_cleanup_errors=True)
                file = Path(cleanup.enter_context(folder), name)
                file.write_bytes(contents.pop(name))
                command = [word.replace(f"{{{name}}}", str(file)) for word in command]
            return self._run(request, command, contents.get("input", b""))

    def _run(self, request: Request, command: list[str], stdin: bytes) -> Attempt:
        record, child = self._launcher.start(command)
        if not child:
            self._budget.give_up(CANNOT_START)
            return Attempt(request.id, record.number, fault=Fault("not_run", CANNOT_START))
        child.send(stdin)
        printed = child.read_to_end(self._limits.reply_bytes)
        if fault := cut_short(record, printed, self._limits):
            if record.timed_out:
                self._budget.faulted(fault, record)
            return Attempt(request.id, record.number, fault=fault)
        self._budget.answered()
        return Attempt(request.id, record.number, printed, None, record.exit_status, record.stderr)
