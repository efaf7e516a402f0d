"""What a run asked and was answered, as a bundle stores it. These types are a released format."""

import base64
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType, field

from ...adapters.model import Attempt, Fault, FaultKind
from ...adapters.process.record import ProcessRecord
from ...base.secrets import SECRETS
from ...base.values import with_each_text
from ...vectors.model import Case, Clue, Expected, OperationName, Origin
from .manifest import Entry, blocks, entry_of
from .stored_settings import recast

ANSWERS = "answers.jsonl"
PROCESSES = "processes.jsonl"
STDERR = "stderr.txt"


class StoredCase(Struct, omit_defaults=True, gc=False):
    id: str
    file: str
    line: int | None = None
    input: Any = UNSET
    input_hex: str | None = None
    expected: Expected | UnsetType = UNSET
    tags: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    skip: str | UnsetType = UNSET
    given: list[Any] | UnsetType = UNSET
    canonical_hex: str | None = None
    operation: OperationName | UnsetType = UNSET
    description: str = ""

    @staticmethod
    def of(case: Case) -> "StoredCase":
        binary = type(case.input) is bytes
        return StoredCase(
            case.id,
            case.origin.file,
            case.line,
            UNSET if binary else case.input,
            case.input.hex() if binary else None,
            case.expected,
            case.tags,
            case.requires,
            case.skip,
            case.given,
            case.clue and case.clue.hex,
            case.operation,
            case.description,
        )

    def case(self) -> Case:
        return Case(
            id=self.id,
            input=self.input if self.input_hex is None else bytes.fromhex(self.input_hex),
            expected=self.expected,
            origin=Origin(self.file, self.file),
            anchor=self.line,
            tags=self.tags,
            requires=self.requires,
            skip=self.skip,
            given=self.given,
            clue=Clue("canonical_hex", self.canonical_hex) if self.canonical_hex else None,
            operation=self.operation,
            description=self.description,
        )


class StoredFault(Struct, frozen=True, omit_defaults=True):
    kind: FaultKind
    message: str
    stderr: str = ""
    summary: str = ""


class StoredAttempt(Struct, omit_defaults=True, gc=False):
    vector: str
    request: int
    process: int | None
    reply: str | None = None
    reply_base64: str | None = None
    """In place of `reply`, where that is not UTF-8."""
    fault: StoredFault | None = None
    exit_status: int | None = None
    stderr: str = ""
    passed: bool = False
    """Whether the reply passed as it came, and no longer would now that a secret is blanked."""

    @staticmethod
    def of(vector: str, attempt: Attempt) -> "StoredAttempt":
        text = encoded = None
        if attempt.reply is not None:
            try:
                text = attempt.reply.decode()
            except UnicodeDecodeError:
                encoded = base64.b64encode(attempt.reply).decode()
        return StoredAttempt(
            vector,
            attempt.request,
            attempt.process,
            text,
            encoded,
            attempt.fault and recast(attempt.fault, StoredFault),
            attempt.exit_status,
            attempt.stderr,
            attempt.passed,
        )

    def attempt(self) -> Attempt:
        reply = None if self.reply is None else self.reply.encode()
        if self.reply_base64 is not None:
            reply = base64.b64decode(self.reply_base64, validate=True)
        fault = self.fault and recast(self.fault, Fault)
        return Attempt(
            self.request, self.process, reply, fault, self.exit_status, self.stderr, self.passed
        )


class StoredProcess(Struct):
    number: int
    command: list[str]
    cwd: str
    variables: list[str]
    timeout: float
    executable: str | None = None
    greeting: str | None = None
    start_fault: str | None = None
    not_installed: bool = False
    ending: Literal["finished", "died", "killed"] = "killed"
    exit_status: int | None = None
    timed_out: bool = False
    incidents: list[str] = field(default_factory=list[str])
    seconds: float = 0.0
    stderr: str = ""
    executable_size: int | None = None
    executable_sha256: str | None = None

    @staticmethod
    def of(record: ProcessRecord, executable: Entry | None) -> "StoredProcess":
        size, digest = (executable.size, executable.sha256) if executable else (None, None)
        said = ("command", "cwd", "executable", "start_fault", "incidents")
        texts = {name: with_each_text(getattr(record, name), SECRETS.blank) for name in said}
        return recast(
            record, StoredProcess, executable_size=size, executable_sha256=digest, **texts
        )

    def record(self) -> ProcessRecord:
        return recast(self, ProcessRecord)


def standard_errors(processes: Iterable[ProcessRecord]) -> Iterator[bytes]:
    """The content of stderr.txt."""
    for process in processes:
        if process.stderr:
            text = process.stderr.removesuffix("\n")
            yield f"--- process {process.number} ---\n{text}\n".encode(errors="backslashreplace")


def fingerprint(executable: str | None) -> Entry | None:
    """The size and digest of a program's file, or None if it cannot be read."""
    if executable is None or not Path(executable).is_file():
        return None
    try:
        with Path(executable).open("rb") as stream:
            return entry_of(executable, blocks(stream))
    except OSError:
        return None
