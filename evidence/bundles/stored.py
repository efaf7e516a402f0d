"""A run's settings, cases and answers as its bundle holds them. These are a released format."""

import base64
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

from msgspec import UNSET, Meta, Struct, UnsetType, field, structs

from ...adapters.kinds.interface import ImplementationSpec
from ...adapters.model import Attempt, Fault
from ...adapters.process.record import ProcessRecord
from ...base.errors import Doubt
from ...base.jsontext import builtins
from ...base.limits import Limits
from ...base.plugins import Plugin, PluginError
from ...base.secrets import SECRETS, without_url_secrets
from ...base.table import Table
from ...base.values import is_array, with_each_text
from ...reconstruct.handover import Handover
from ...reconstruct.suite import LeftOut
from ...reporter.judge.comparators import COMPARATORS
from ...reporter.settings import Settings
from ...vectors.model import Case, Clue, Expected, OperationName, Origin
from ...vectors.rules import Rule, RuleSpec, Tolerance, resolve_rules
from .manifest import SETTINGS, Entry, entry_of_file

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
    based_on: str | None = None
    change: dict[str, Any] | None = None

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
            case.based_on,
            case.change,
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
            based_on=self.based_on,
            change=self.change,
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
    passed: bool = False
    """Whether the reply passed as it came, and no longer would now that a secret is blanked."""
    producer: str | None = None
    """Under `then`, the implementation whose output it was given."""

    @staticmethod
    def of(vector: str, attempt: Attempt, producer: str | None = None) -> "StoredAttempt":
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
            attempt.passed,
            producer,
        )

    def attempt(self) -> Attempt:
        reply = None if self.reply is None else self.reply.encode()
        if self.reply_base64 is not None:
            reply = base64.b64decode(self.reply_base64, validate=True)
        return Attempt(
            self.request,
            self.process,
            reply,
            self.fault,
            self.exit_status,
            self.stderr,
            self.passed,
        )


def stored_process(record: ProcessRecord, executable: Entry | None) -> ProcessRecord:
    """The record without secrets, and with the size and the digest of its executable."""
    said = ("command", "cwd", "executable", "start_fault", "incidents")
    return structs.replace(
        record,
        executable_size=executable and executable.size,
        executable_sha256=executable and executable.sha256,
        **{name: with_each_text(getattr(record, name), SECRETS.blank) for name in said},
    )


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
        return entry_of_file(Path(executable))
    except OSError:
        return None


def comparators_as_sealed(plugins: Iterable[str], offered: Table[Any]) -> Table[Any]:
    """The comparators for a bundle: the built-in ones, and the `plugins` that it names.

    A bundle only chooses among the plug-ins that are `offered`. It never says where code is.
    """
    found: dict[str, Plugin] = {}
    for name in plugins:
        if not (plugin := offered.plugin(name)):
            raise PluginError(
                f'it was judged with the comparator "{name}", a plug-in that is not here',
                "install its package, or pass --config with a config that has it in [comparators]",
            )
        found[name] = plugin
    return COMPARATORS.extended(found, dict)


class StoredRule(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    at: str
    kind: str | None = field(default=None, name="as")
    tolerance: str | None = None
    bounds: Tolerance | None = None
    plugin: bool = False
    operation: str | None = None

    @staticmethod
    def of(rule: Rule) -> "StoredRule":
        return StoredRule(
            rule.at, rule.kind, rule.tolerance, rule.bounds, bool(rule.plugin), rule.operation
        )

    def rule(self, offered: Table[Any]) -> Rule:
        written = RuleSpec(self.at, self.kind, self.tolerance)
        tolerances = {self.tolerance: self.bounds} if self.tolerance and self.bounds else {}
        comparators = comparators_as_sealed([self.kind or ""] * self.plugin, offered)
        [rule] = resolve_rules([written], tolerances, comparators, SETTINGS, is_stored=True)
        return rule._replace(operation=self.operation)


def stored_spec(spec: ImplementationSpec) -> dict[str, Any]:
    """An implementation's table in the config, without what may be a secret."""
    table = {key: v for key, v in builtins(spec).items() if key not in spec.secret_keys}
    for key in (key for key in (spec.kind, "serve") if is_array(table.get(key))):
        table[key] = with_each_text(table[key], SECRETS.blank)
    return with_each_text(table, without_url_secrets)


class StoredSuite(Struct, frozen=True, omit_defaults=True):
    name: str
    cases: str
    match: list[StoredRule]
    doubts: tuple[Doubt | str, ...] = ()
    verdicts_with_outputs: tuple[tuple[str, ...], ...] = ()
    source: dict[str, str] | None = None
    version: str | None = None
    description: str = ""
    requirements: dict[str, str] = {}
    settled: list[str] = []
    own_settled: list[str] = []
    reject_codes: tuple[int, ...] = ()
    left_out: LeftOut | None = None
    file_digests: dict[str, str] = {}
    """The SHA-256 of each file that is not copied, as it may hold vectors that were left out."""
    handover: Handover | None = None


class StoredImplementation(Struct, frozen=True):
    name: str
    raw: str
    spec: dict[str, Any]
    program: dict[str, str] = {}


class StoredRun(Struct, frozen=True, omit_defaults=True):
    settings: Settings
    limits: Limits
    suites: list[StoredSuite]
    implementations: list[StoredImplementation]
    copies: dict[str, str]
    earlier_rounds: Annotated[
        list[list[StoredImplementation]],
        Meta(description="Under --repeat, the rounds before the last, which is `implementations`"),
    ] = []
