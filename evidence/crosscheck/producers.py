"""Running a cross-check's producers, and reading back what each one printed."""

import json
import re
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import structs

from ...adapters.model import Fault
from ...adapters.process.launcher import Launcher, Program, expand_words
from ...adapters.process.record import ProcessRecord
from ...adapters.replies import crash, cut_short, protocol_fault
from ...base import jsontext
from ...base.errors import VecrunError
from ...base.paths import expand_variables
from ...base.secrets import SECRETS
from ...base.snapshot import Snapshot
from ...base.values import is_object
from ..bundles.reading import Bundle
from ..bundles.staging import Staging
from ..bundles.stored import STDERR, fingerprint, stored_process
from .policy import Policy, StoredCrosscheck
from .spec import variable_of

PROCESS = "process.json"
STDOUT = "stdout.txt"


class Product(NamedTuple):
    process: ProcessRecord
    document: dict[str, Any] | None
    fault: Fault | None
    raw: str
    """The file that best shows what happened."""


def produce(
    staging: Staging,
    check: StoredCrosscheck,
    name: str,
    snapshots: dict[str, Snapshot],
    project: Path,
) -> None:
    """Run one producer. It gets its own copies of the inputs, so it cannot change another's."""
    with tempfile.TemporaryDirectory(prefix="vecrun-", ignore_cleanup_errors=True) as scratch:
        copies: dict[str, str] = {}
        for input_name, file in check.spec.inputs.items():
            copy = Path(scratch, input_name, snapshots[file].path.name)
            copy.parent.mkdir()
            with copy.open("wb") as stream:
                stream.writelines(snapshots[file].blocks())
            copies[input_name] = str(copy)
        with Launcher(_program(check, name, copies, project)) as launcher:
            executable = fingerprint(*launcher.executables.values())
            record, child = launcher.start()
            printed = child.read_to_end(check.limits.reply_bytes) if child else b""
    folder = check.raw[name]
    process = stored_process(structs.replace(record, stderr=""), executable)
    members = {n: v for n, v in jsontext.builtins(process).items() if n != "stderr"}
    staging.write_json(f"{folder}/{PROCESS}", members)
    public = b"\n".join(snapshot.read() for snapshot in snapshots.values())
    staging.append(f"{folder}/{STDOUT}", [_without_secrets(printed, public)])
    staging.append(f"{folder}/{STDERR}", [record.stderr.encode()])


def _without_secrets(printed: bytes, public: bytes) -> bytes:
    """In a document, only strings are blanked, so that it stays JSON. `public` is its inputs."""
    if not SECRETS.occur_in(printed):
        return printed
    try:
        json.loads(printed)
    except (ValueError, RecursionError):
        return SECRETS.blank(printed, public)
    return re.sub(
        jsontext.STRING.encode(), lambda s: SECRETS.blank(s[0], public, apart=True), printed
    )


def _program(check: StoredCrosscheck, name: str, copies: dict[str, str], project: Path) -> Program:
    spec, producer = check.spec, check.spec.producers[name]

    def fill(word: str) -> str:
        return re.sub(r"(?<!\$)\{([\w-]+)\}", lambda found: copies.get(found[1], found[0]), word)

    variables = {variable_of(input_name): copy for input_name, copy in copies.items()}
    return Program(
        expand_words(map(fill, producer.exec)),
        project,
        timeout=producer.timeout or spec.timeout,
        cwd=producer.cwd or spec.cwd,
        env=(producer.env or {}) | variables,
        pass_env=producer.pass_env,
    )


def check_variables(check: StoredCrosscheck) -> None:
    """Refuse an unset `${VAR}` before any producer has spent its time."""
    for producer in check.spec.producers.values():
        for word in (*producer.exec, producer.cwd or check.spec.cwd):
            expand_variables(word)
        # Each one's secrets are known from the start, so that all documents are blanked alike.
        Launcher(Program(producer.exec, Path(), 0, env=producer.env, pass_env=producer.pass_env))


def read_product(bundle: Bundle, check: StoredCrosscheck, policy: Policy, name: str) -> Product:
    folder = check.raw[name]
    process = bundle.document(f"{folder}/{PROCESS}", ProcessRecord)
    stderr = bundle.read(f"{folder}/{STDERR}").decode(errors="backslashreplace")
    printed = bundle.read(f"{folder}/{STDOUT}")

    def failed(fault: Fault, file: str, document: dict[str, Any] | None = None) -> Product:
        scrub = check.settings.host.scrub
        public = structs.replace(
            fault, message=scrub(fault.message), stderr=stderr, summary=scrub(fault.summary)
        )
        return Product(process, document, public, f"{folder}/{file}")

    if process.start_fault:
        return failed(Fault("not_run", f"it cannot start: {process.start_fault}"), PROCESS)
    if fault := cut_short(process, printed, check.limits):
        return failed(fault, PROCESS if process.timed_out else STDOUT)
    if process.exit_status != 0:
        return failed(crash(process.exit_status, stderr), STDERR)
    try:
        document = jsontext.loads(printed, check.limits)
        if not is_object(document):
            raise VecrunError(f"it is {jsontext.show(document, 60)}")
    except VecrunError as error:
        summary = "standard output is not exactly one JSON object"
        return failed(protocol_fault(summary, f": {error.message}"), STDOUT)
    if breach := policy.breach(name, document):
        return failed(breach, STDOUT, document)
    return Product(process, document, None, f"{folder}/{STDOUT}")
