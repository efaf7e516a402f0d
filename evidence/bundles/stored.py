"""The stored forms of a run: its settings, its cases, its attempts and its processes."""

import base64
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec import UNSET, Struct, UnsetType, structs

from ...adapters.model import Attempt, Fault, ProcessRecord
from ...adapters.spec import Implementation
from ...base.limits import Limits
from ...reporter.settings import Settings
from ...vectors.model import Case, Expected, Origin
from ...vectors.rules import Rule
from .manifest import Entry, blocks, entry_of

ANSWERS = "answers.jsonl"
PROCESSES = "processes.jsonl"
STDERR = "stderr.txt"


class StoredSuite(Struct, frozen=True):
    name: str
    cases: str
    match: list[Rule]


class StoredImplementation(Struct, frozen=True):
    name: str
    raw: str
    spec: Implementation


class StoredRun(Struct, frozen=True):
    settings: Settings
    limits: Limits
    suites: list[StoredSuite]
    implementations: list[StoredImplementation]
    copies: dict[str, str]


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
            case.canonical_hex,
        )

    def case(self) -> Case:
        return Case(
            self.id,
            self.input if self.input_hex is None else bytes.fromhex(self.input_hex),
            self.expected,
            Origin(self.file, self.file),
            self.line,
            self.tags,
            self.requires,
            self.skip,
            self.given,
            self.canonical_hex,
        )


class StoredAttempt(Struct, omit_defaults=True, gc=False):
    vector: str
    request: int
    process: int | None
    reply: str | None = None
    reply_base64: str | None = None
    """In place of `reply`, where that is not UTF-8."""
    fault: Fault | None = None
    exit_status: int | None = None
    stderr: str = ""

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
            attempt.fault,
            attempt.exit_status,
            attempt.stderr,
        )

    def attempt(self) -> Attempt:
        reply = None if self.reply is None else self.reply.encode()
        if self.reply_base64 is not None:
            reply = base64.b64decode(self.reply_base64, validate=True)
        return Attempt(self.request, self.process, reply, self.fault, self.exit_status, self.stderr)


class StoredProcess(ProcessRecord):
    executable_size: int | None = None
    executable_sha256: str | None = None

    @staticmethod
    def of(record: ProcessRecord, executable: Entry | None) -> "StoredProcess":
        stored = StoredProcess(**structs.asdict(record))
        if executable:
            stored.executable_size, stored.executable_sha256 = executable.size, executable.sha256
        return stored


def standard_errors(processes: Iterable[ProcessRecord]) -> Iterator[bytes]:
    """The content of stderr.txt."""
    for process in processes:
        if process.stderr:
            text = process.stderr.removesuffix("\n")
            yield f"--- process {process.number} ---\n{text}\n".encode(errors="backslashreplace")


def fingerprint(executable: str | None) -> Entry | None:
    """None where there is no file that we may read."""
    if executable is None or not Path(executable).is_file():
        return None
    try:
        with Path(executable).open("rb") as stream:
            return entry_of(executable, blocks(stream))
    except OSError:
        return None
