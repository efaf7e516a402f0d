"""Asking the service behind an `http` implementation, which all of a pool's workers share."""

import codecs
import contextlib
import os
import socket
import threading
import time
from collections.abc import Callable, Generator
from typing import NamedTuple

from ....base.limits import Limits
from ....base.paths import expand_variables
from ....base.secrets import without_credentials
from ....vectors.model import VALID
from ...model import Answer, Answers, Attempt, Fault, Request
from ...process.child import Child
from ...process.launcher import Launcher, expand_values
from ...process.record import ProcessRecord, describe_exit, with_cause
from ...replies import crash, protocol_fault, too_large
from ...transport import CANNOT_START, FaultBudget, Transport, add_not_run
from ..interface import ImplementationSpec, with_operation
from ..unframed import input_bytes
from .client import Address, BadResponse, Connection, Response, TooLarge

_UNREACHABLE = "the service cannot be reached"
_GIVEN = "the vector has `given`, for which a request has no place"
_LOGGED_A_CRASH = (
    "it logged a traceback, so its rejections may be crashes\n"
    "hint: if it logs what it has handled, set `crash_pattern` to what a real crash prints"
)


class Endpoint(NamedTuple):
    """What the config says of the requests and the responses."""

    url: str
    """As it is written, with any `{port}`, `{operation}` and `${NAME}`."""
    headers_for: Callable[[Request], dict[str, str]]
    answers_with_text: bool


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


class HttpTransport(Transport):
    """One worker's connection to the service."""

    # Many small servers take one connection at a time, so a second must be asked for.
    most_workers_by_default = 1

    def __init__(
        self,
        spec: ImplementationSpec,
        endpoint: Endpoint,
        launcher: Launcher,
        budget: FaultBudget,
        limits: Limits,
    ) -> None:
        self._spec, self._endpoint, self._budget, self._limits = spec, endpoint, budget, limits
        self._service = Service(spec, endpoint.url, launcher, budget)
        self._service.workers += 1
        self._connected: tuple[Instance, Connection] | None = None

    def work_beside(self, first: Transport) -> None:
        assert isinstance(first, HttpTransport)
        self._service, self.is_spare = first._service, False
        self._service.workers += 1

    def launch(self) -> None:
        self._service.launch()

    def ready(self) -> bool:
        with self._service.in_use() as instance:
            return instance is not None

    def ask(self, requests: list[Request]) -> Answers:
        answers = Answers()
        for request in requests:
            if request.given:
                add_not_run(answers, [request], _GIVEN)
            elif attempted := self._attempt(request):
                instance, attempt = attempted
                seen = attempt.fault or self._spec.decode(attempt, self._limits)
                answers.attempts.append(attempt)
                answers.observations.append(seen)
                if isinstance(seen, Fault) and seen.status in (None, 500):
                    instance.answers.add("fault")
                elif isinstance(seen, Answer) and seen.verdict != VALID:
                    instance.answers.add("rejection")
            else:
                add_not_run(answers, [request], self._budget.gave_up or "the run was stopped")
        return answers

    def _attempt(self, request: Request) -> tuple[Instance, Attempt] | None:
        """None if the service cannot be reached, even after it has been started again."""
        while True:
            with self._service.in_use() as instance:
                if instance is None:
                    return None
                try:
                    connection = self._connection_to(instance)
                except OSError as error:
                    self._service.unreachable(instance, error)
                    continue
                return instance, self._post(request, instance, connection)

    def _connection_to(self, instance: Instance) -> Connection:
        kept = self._connected
        if not (kept and kept[0] is instance and kept[1].is_reusable):
            self._disconnect()
            kept = self._connected = instance, Connection(instance.address, self._spec.timeout)
        return kept[1]

    def _post(self, request: Request, instance: Instance, connection: Connection) -> Attempt:
        target = with_operation(instance.address.target, request.operation)
        headers = {n: os.fsencode(v) for n, v in self._endpoint.headers_for(request).items()}
        most, record = self._limits.reply_bytes, instance.record
        try:
            response = connection.post(target, headers, input_bytes(request), most)
            reply = _stored(response, self._endpoint.answers_with_text)
            self._budget.answered()
            return Attempt(request.id, record.number, reply)
        except TooLarge:
            fault = too_large("the size of its response", self._limits)
        except TimeoutError:
            fault = Fault("timeout", self._timeout_message())
            self._service.retire(instance)
        except BadResponse as error:
            fault = self._death_of(instance) or protocol_fault(str(error))
        self._disconnect()
        self._budget.faulted(fault, record)
        return Attempt(request.id, record.number, fault=fault)

    def _timeout_message(self) -> str:
        message = f"no whole response within {self._spec.timeout:g} s; `timeout` allows more"
        if self._service.workers > 1:
            message += "; a server that takes one connection at a time needs --jobs 1"
        return message

    def _death_of(self, instance: Instance) -> Fault | None:
        # The wait is short, because many servers live on after they drop a connection.
        if not instance.dies_within(0.2):
            return None
        self._service.retire(instance)
        record = self._service.finished(instance)
        return crash(record.exit_status, record.stderr, "without answering")

    def _disconnect(self) -> None:
        if self._connected:
            self._connected[1].close()
        self._connected = None

    def close(self) -> None:
        was_hung_up_on = self._connected is not None and not self._connected[1].is_reusable
        self._disconnect()
        self._service.leave(was_hung_up_on)


def _stored(response: Response, is_text: bool) -> bytes:
    """A response as a bundle stores it.

    Its headers are left out, as they may hold secrets. So its text is stored as UTF-8, whatever
    charset they declare.
    """
    status, body, charset = response
    try:
        if is_text and charset and codecs.lookup(charset).name != "utf-8":
            body = body.decode(charset).encode()
    except LookupError:
        pass  # A name such as "binary" says nothing of the bytes.
    except UnicodeError:
        if status < 300:  # Any other body is no output, and is only shown.
            raise BadResponse("its response is not in the charset that it declares") from None
    return b"HTTP %d\n%b" % (status, body)
