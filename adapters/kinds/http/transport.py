"""Asking the service behind an `http` implementation, with a POST for each request."""

import codecs
import os
from collections.abc import Callable
from typing import NamedTuple

from ....base.limits import Limits
from ....vectors.model import VALID
from ...model import Answer, Answers, Attempt, Fault, Request
from ...process.launcher import Launcher
from ...replies import crash, protocol_fault, too_large
from ...transport import FaultBudget, Transport, add_not_run
from ..interface import ImplementationSpec, with_operation
from ..unframed import input_bytes
from .client import BadResponse, Connection, Response, TooLarge
from .service import Instance, Service

_GIVEN = "the vector has `given`, for which a request has no place"


class Endpoint(NamedTuple):
    """What the config says of the requests and the responses."""

    url: str
    """As it is written, with any `{port}`, `{operation}` and `${NAME}`."""
    headers_for: Callable[[Request], dict[str, str]]
    answers_with_text: bool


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
