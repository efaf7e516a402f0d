"""An `http` implementation's table in the config, and what its responses mean."""

import html
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from ....base.limits import Limits
from ....base.paths import expand_variables
from ....base.secrets import SECRETS
from ....base.shapes import Command, Word
from ....base.values import ABSENT
from ....vectors.model import INVALID, VALID
from ...crash_signs import uncaught_exception_in
from ...model import Answer, Attempt, Fault, Observation, Request
from ...process.launcher import Launcher, Program, expand_words
from ...process.record import with_cause
from ...replies import excerpt, protocol_fault
from ...transport import FaultBudget, Transport
from ..interface import Home, Replay
from ..unframed import OutputFormat, UnframedSpec, input_bytes, read_output
from .address import PORT, check_url
from .headers import add_secrets, check_headers

_STORED_REPLY = re.compile(rb"HTTP (\d{3})\n")


def stored_reply(status: int, body: bytes) -> bytes:
    """A response as a bundle stores it. Its headers are left out, as they may hold secrets."""
    return b"HTTP %d\n%b" % (status, body)


class HttpSpec(UnframedSpec, frozen=True, kw_only=True):
    kind = "http"
    prints_apart_from_answers = True
    flag_metavar, flag_help = "URL", "Test a running service, with a POST for each vector."
    secret_keys = ("env", "headers")

    http: Word
    serve: Command | None = None
    reject_statuses: list[Annotated[int, Meta(ge=300, le=599)]] | None = None
    headers: dict[str, str] | None = None
    response: OutputFormat | None = None

    def __post_init__(self) -> None:
        if PORT in self.http and not self.serve:
            raise ValueError(f"`http` holds {PORT}, which needs `serve` to start the service")
        check_headers(self.headers or {})
        super().__post_init__()

    @staticmethod
    def read_flag(text: str) -> str:
        return text

    @property
    def templates(self) -> Sequence[str]:
        return [self.http]

    def program(self, home: Home) -> Program:
        SECRETS.add_from_urls([self.http, expand_variables(self.http)])
        add_secrets(self.headers or {})
        # This is checked here, because the spec of a bundle has neither `env` nor the variables.
        check_url(self.http, [*(self.serve or ()), *(self.env or {}).values()] * bool(self.serve))
        return self._program(expand_words(self.serve or ()), home)._replace(is_service=True)

    def transport(self, launcher: Launcher, budget: FaultBudget, limits: Limits) -> Transport:
        from .transport import HttpTransport

        return HttpTransport(self, launcher, budget, limits)

    def sent(self, request: Request) -> dict[str, bytes]:
        return {"request": input_bytes(request)}

    def decode(self, attempt: Attempt, limits: Limits) -> Observation:
        if not (found := _STORED_REPLY.match(reply := attempt.reply or b"")):
            return protocol_fault("the reply has no HTTP status")
        status, body = int(found[1]), reply[found.end() :]
        if 200 <= status < 300:
            output = read_output(body, self.response, limits, "the response", "response")
            return Answer(attempt.request, VALID, output)
        if status in ([400, 422] if self.reject_statuses is None else self.reject_statuses):
            detail = body.decode(errors="backslashreplace").strip()
            if sign := self.crash_signs.find(lines := _with_plain_lines(detail), True):
                summary = f"it answered with status {status} after {sign.what}"
                raised = uncaught_exception_in(lines)
                return Fault("crash", with_cause(summary, lines), lines, summary, raised, status)
            return Answer(attempt.request, INVALID, detail=detail or ABSENT)
        return _status_fault(status, body)

    def replay(self, launcher: Launcher, request: Request, folder: Path | None) -> Replay:
        from .curl import curl_replay

        return curl_replay(self, launcher, request, folder)


def _with_plain_lines(body: str) -> str:
    """A traceback in a response is usually inside a JSON string or an HTML page."""
    for written, meant in (
        ("\\n", "\n"),
        ("\\t", "\t"),
        ('\\"', '"'),
        ("<br>", "\n"),
        ("&nbsp;", " "),
    ):
        body = body.replace(written, meant)
    return html.unescape(body)


def _status_fault(status: int, body: bytes) -> Fault:
    """It counts as a crash, as an unlisted exit code does, so a gap can name its status."""
    summary = f"it answered with status {status}"
    message = f"{summary}: {excerpt(body)}" if body.strip() else summary
    if 300 <= status < 400:
        message += "; a redirect is not followed, so give `http` the final address"
    elif 400 <= status < 500:
        message += "; only those in `reject_statuses` are rejections"
    return Fault("crash", message, summary=summary, status=status)
