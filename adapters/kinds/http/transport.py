"""One worker's requests to an `http` implementation. No request is ever sent twice."""

import http.client
import os

from ....base.limits import Limits
from ...model import Answers, Attempt, Fault, Request
from ...process.launcher import Launcher
from ...replies import crash, protocol_fault, too_large
from ...transport import FaultBudget, Transport, add_not_run
from ..interface import with_operation
from ..unframed import input_bytes
from .connection import Connection
from .headers import default_headers, expanded
from .service import Instance, Service
from .spec import HttpSpec, stored_reply

_GIVEN = "the vector has `given`, for which a request has no place"


class HttpTransport(Transport):
    # Many small servers take one connection at a time, so a second must be asked for.
    most_workers_by_default = 1

    def __init__(
        self, spec: HttpSpec, launcher: Launcher, budget: FaultBudget, limits: Limits
    ) -> None:
        self._spec, self._budget, self._limits = spec, budget, limits
        self._headers = {n: os.fsencode(v) for n, v in expanded(spec.headers or {}).items()}
        self._service = Service(spec, launcher, budget)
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
            elif attempt := self._attempt(request):
                answers.attempts.append(attempt)
                answers.observations.append(
                    attempt.fault or self._spec.decode(attempt, self._limits)
                )
            else:
                add_not_run(answers, [request], self._budget.gave_up or "the run was stopped")
        return answers

    def _attempt(self, request: Request) -> Attempt | None:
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
                return self._post(request, instance, connection)

    def _connection_to(self, instance: Instance) -> Connection:
        kept = self._connected
        if not (kept and kept[0] is instance and kept[1].is_reusable):
            self._disconnect()
            kept = self._connected = instance, Connection(instance.address, self._spec.timeout)
        return kept[1]

    def _post(self, request: Request, instance: Instance, connection: Connection) -> Attempt:
        target = with_operation(instance.address.target, request.operation)
        headers = {**default_headers(request, self._headers), **self._headers}
        most, record = self._limits.reply_bytes, instance.record
        try:
            status, body = connection.post(target, headers, input_bytes(request), most)
            if len(body) <= most:
                self._budget.answered()
                return Attempt(request.id, record.number, stored_reply(status, body))
            fault = too_large("the size of its response", self._limits)
        except TimeoutError:
            fault = Fault("timeout", self._timeout_message())
            self._service.retire(instance)
        except (OSError, http.client.HTTPException, ValueError) as error:
            fault = self._death_of(instance) or protocol_fault(_what_broke(error))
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


def _what_broke(error: Exception) -> str:
    """The error's own text is left out, because it can quote the response."""
    if isinstance(error, OSError):
        return "the connection was closed or reset before a whole response"
    if isinstance(error, http.client.IncompleteRead):
        return "the body of its response is cut short"
    return "its response is not HTTP"
