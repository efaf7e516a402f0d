"""The `exec` kind: one process for each vector, whose exit status is the verdict."""

import contextlib
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from ...base.jsontext import dumps
from ...base.limits import Limits
from ...base.shapes import Command
from ...base.values import ABSENT
from ...vectors.model import INVALID, VALID
from ..crash_signs import SANITIZER_REPORT, UNCAUGHT_EXCEPTION, sanitizer_in
from ..model import Answer, Answers, Attempt, Fault, Observation, Request
from ..process.launcher import Launcher, Program, expand_words
from ..process.record import describe_exit
from ..replies import crash, cut_short, with_ending
from ..transport import CANNOT_START, FaultBudget, Transport, add_not_run
from .interface import Replay, with_operation
from .shell import command_line, fed, in_folder, printf, request_places, shell_word
from .unframed import OutputFormat, UnframedSpec, input_bytes, read_output


class ExecSpec(UnframedSpec, frozen=True, kw_only=True):
    kind = "exec"
    flag_help = "Test a command, which is run once for each vector."
    keeps_running = False

    exec: Command
    stdout: OutputFormat | None = None
    reject_codes: list[Annotated[int, Meta(ge=1)]] | None = None
    crash_pattern: str | None = None

    def __post_init__(self) -> None:
        try:
            re.compile(self.crash_pattern or "")
        except re.error as error:
            raise ValueError(f"crash_pattern is not a regular expression: {error}") from None
        self._check_templates()

    @property
    def templates(self) -> Sequence[str]:
        return self.exec

    @property
    def _crash_pattern(self) -> str:
        return UNCAUGHT_EXCEPTION if self.crash_pattern is None else self.crash_pattern

    @property
    def named_files(self) -> list[str]:
        """The names of the placeholders, `{input}` and `{given}`, that the command holds."""
        return [n for n in ("input", "given") if any(f"{{{n}}}" in word for word in self.exec)]

    def program(self, project: Path, import_path: Sequence[str]) -> Program:
        signs = (self._crash_pattern, SANITIZER_REPORT) if self._crash_pattern else ()
        words = expand_words(self.exec)
        programs = [with_operation(words[0], name) for name in self.operations or ()]
        return self._program(words, project, signs)._replace(first_words=programs, is_one_shot=True)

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
        status, pattern = attempt.exit_status, self._crash_pattern
        # A sanitizer may let the program go on, so its report counts whatever the status is.
        if pattern and (sanitizer := sanitizer_in(attempt.stderr)):
            what = f"it {describe_exit(status)} after a report by {sanitizer}"
            # The rest of the report holds process ids and addresses, which differ in each run.
            finding = re.search(r"SUMMARY: \w+Sanitizer(: [^\n\x1b]{1,300})", attempt.stderr)
            message = what + (finding[1].rstrip() if finding else "")
            return with_ending(Fault("crash", message, attempt.stderr, what), status)
        return self._by_exit_status(attempt, limits)

    def _by_exit_status(self, attempt: Attempt, limits: Limits) -> Observation:
        status, pattern = attempt.exit_status, self._crash_pattern
        if status == 0:
            printed = attempt.reply or b""
            output = read_output(printed, self.stdout, limits, "standard output", "stdout")
            return Answer(attempt.request, VALID, output, printed=attempt.stderr)
        if status not in ([1] if self.reject_codes is None else self.reject_codes):
            return crash(status, attempt.stderr)
        if pattern and re.search(pattern, attempt.stderr, re.MULTILINE):
            return crash(status, attempt.stderr, "after an uncaught exception")
        return Answer(attempt.request, INVALID, detail=attempt.stderr.strip() or ABSENT)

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
