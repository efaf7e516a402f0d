"""The service behind an `http` implementation, which all of a pool's workers share."""

import contextlib
import socket
import threading
import time
from collections.abc import Generator

from ....base.paths import expand_variables
from ....base.secrets import without_credentials
from ...process.child import Child
from ...process.launcher import Launcher, expand_values
from ...process.record import ProcessRecord, describe_exit, with_cause
from ...transport import CANNOT_START, FaultBudget
from ..interface import ImplementationSpec
from .client import Address, Connection

_UNREACHABLE = "the service cannot be reached"
_LOGGED_A_CRASH = (
    "it logged a traceback, so its rejections may be crashes\n"
    "hint: if it logs what it has handled, set `crash_pattern` to what a real crash prints"
)


def with_port(text: str, port: int) -> str:
    return text.replace("{port}", str(port))


def address_of(url: str, port: int) -> Address:
    return Address.of(with_port(expand_variables(url), port))


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _cause_of(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)


class Instance:
    """One process of `serve` or, without a child, the service that the user runs."""

    def __init__(self, address: Address, record: ProcessRecord, child: Child | None) -> None:
        self.address, self.record, self.child = address, record, child
        self.is_up = False
        self.answers: set[str] = set()
        """Which of `rejection` and `fault` it has given."""
        self.is_at_fault = False
        """Whether it died or hung in a way that has been reported, and so is to be replaced."""

    def dies_within(self, seconds: float) -> bool:
        """A dying process loses its sockets a moment before its end can be seen."""
        return self.child is not None and self.child.wait(time.monotonic() + seconds)


class Service:
    """Starts the service, and starts it again once it has died or hung."""

    def __init__(
        self, spec: ImplementationSpec, url: str, launcher: Launcher, budget: FaultBudget
    ) -> None:
        self._spec, self._url, self._launcher, self._budget = spec, url, launcher, budget
        self._label = without_credentials(url)
        self._instance: Instance | None = None
        self._changed = threading.Condition()
        self._in_flight = 0
        self.workers = 0

    def launch(self) -> None:
        """Start it, without waiting for it to listen."""
        with self._changed:
            self._instance = self._instance or self._new_instance()

    def _new_instance(self) -> Instance:
        launcher, spec = self._launcher, self._spec
        port = free_port() if launcher.program.words else 0
        address = address_of(self._url, port)
        if not launcher.program.words:
            record = ProcessRecord(0, [self._label], str(launcher.cwd), [], spec.timeout)
            return Instance(address, launcher.add(record), None)
        first, *rest = launcher.program.words
        words = [first, *(with_port(word, port) for word in rest)]
        if self._connect_error(address) is None:
            record = launcher.new_record(words)
            record.start_fault = f"another program already listens at {self._label}"
            return Instance(address, record, None)
        variables = {name: with_port(v, port) for name, v in expand_values(spec.env).items()}
        return Instance(address, *launcher.start(words, variables))

    def _connect_error(self, address: Address) -> OSError | None:
        try:
            Connection(address, self._spec.timeout).close()
        except OSError as error:
            return error
        return None

    @contextlib.contextmanager
    def in_use(self) -> Generator[Instance | None]:
        """An instance that listens, and is not replaced meanwhile. None if there can be none."""
        with self._changed:
            # The requests of other workers get their time before their instance is stopped.
            while self._in_flight and self._instance and self._instance.is_at_fault:
                self._changed.wait()
            instance = self._working_instance()
            self._in_flight += 1
        try:
            yield instance
        finally:
            with self._changed:
                self._in_flight -= 1
                self._changed.notify_all()

    def _working_instance(self) -> Instance | None:
        if self._budget.gave_up or self._launcher.stopped:
            return None
        if self._instance and self._instance.is_at_fault:
            self._stop()
        instance = self._instance = self._instance or self._new_instance()
        if not instance.is_up:
            record = instance.record
            record.start_fault = record.start_fault or self._wait_until_it_listens(instance)
            if record.start_fault:
                self._budget.give_up(CANNOT_START)
                return None
            instance.is_up = True
        return instance

    def _wait_until_it_listens(self, instance: Instance) -> str | None:
        """Returns why it does not, if it does not."""
        child, record, seconds = instance.child, instance.record, self._spec.seconds_to_start
        deadline = time.monotonic() + seconds
        while error := self._connect_error(instance.address):
            not_yet = isinstance(error, ConnectionError | TimeoutError)
            if child and not_yet and time.monotonic() < deadline and not child.wait(0):
                continue
            if not child:
                record.not_installed = isinstance(error, ConnectionRefusedError)
            elif child.finish().ending == "died":
                what = f"it {describe_exit(record.exit_status)} before it listened"
                record.not_installed = record.lacks_a_file
                return with_cause(what, record.stderr)
            elif not_yet:
                record.timed_out = True
                return f"nothing listens at {self._label} within {seconds:g} s (start_timeout)"
            return f"no connection to {self._label}: {_cause_of(error)}"
        return None

    def retire(self, instance: Instance) -> None:
        """A vector has been failed for its death or its silence, so the next gets a new one."""
        instance.is_at_fault = instance.child is not None

    def finished(self, instance: Instance) -> ProcessRecord:
        """The complete record of an instance, whose process is stopped if it still runs."""
        with self._changed:
            child = instance.child
            return child.finish() if child and not child.is_finished else instance.record

    def unreachable(self, instance: Instance, error: OSError) -> None:
        """It takes no connection. No request has reached it, so no vector is to blame."""
        with self._changed:
            if instance.is_at_fault or self._budget.gave_up:
                return
            if instance.dies_within(1):
                self._report_death(instance)
            else:
                what = f"no more connections to {self._label}: {_cause_of(error)}"
                instance.record.incidents.append(what)
            if instance.child:
                self.retire(instance)
                self._budget.unrepeated(instance.record)
            else:
                self._budget.give_up(_UNREACHABLE)

    def _report_death(self, instance: Instance) -> None:
        record = self.finished(instance)
        what = f"it {describe_exit(record.exit_status)} while it had no request to answer"
        record.incidents.append(with_cause(what, record.stderr))

    def leave(self, was_hung_up_on: bool) -> None:
        """A worker is done. The last one stops the service."""
        with self._changed:
            self.workers -= 1
            if self.workers:
                return
            # Stopping it at once would hide a crash that follows its last answer.
            if self._instance and self._instance.is_up and not self._instance.is_at_fault:
                self._instance.dies_within(0.5 if was_hung_up_on else 0.1)
            self._stop()

    def _stop(self) -> None:
        instance, self._instance = self._instance, None
        if instance:
            ended = self.finished(instance).ending == "died"
            if ended and instance.is_up and not instance.is_at_fault:
                self._report_death(instance)
            # A fault would explain the traceback, and is reported by itself.
            elif instance.answers == {"rejection"} and not instance.is_at_fault:
                signs, log = self._spec.crash_signs, instance.record.stderr
                if not signs.find(log) and signs.find(log, with_a_rejection=True):
                    instance.record.incidents.append(_LOGGED_A_CRASH)
