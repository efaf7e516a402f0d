"""An `http` implementation's table in the config, and what its responses mean.

Every run imports this module, so it imports the rest of its folder only where that is needed.
"""

import html
import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, structs

from ....base.errors import VecrunError
from ....base.limits import Limits
from ....base.paths import VARIABLE, expand_variables
from ....base.secrets import SECRETS, without_credentials
from ....base.shapes import Command, Word
from ....base.values import ABSENT
from ....vectors.model import INVALID, VALID, OutputFormat
from ...crash_signs import uncaught_exception_in
from ...model import Answer, Attempt, Fault, Observation, Request
from ...process.launcher import Launcher, Program, expand_words
from ...process.record import with_cause
from ...replies import excerpt, protocol_fault
from ...transport import FaultBudget, Transport
from ..interface import Home, Replay, with_operation
from ..shell import command_line, fed, in_folder, request_places, shell_word
from ..unframed import UnframedSpec, input_bytes, read_output

_STORED_REPLY = re.compile(rb"HTTP (\d{3})\n")
_CURL = "curl --silent --globoff --noproxy '*'"
_CONNECTION_REFUSED = 7
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_PUBLIC_HEADERS = {
    *("accept", "accept-charset", "accept-encoding", "accept-language", "cache-control"),
    *("connection", "content-encoding", "content-language", "content-type"),
}
_CONTENT_TYPES: dict[Any, str] = {
    bytes: "application/octet-stream",
    str: "text/plain; charset=utf-8",
}


class HttpSpec(UnframedSpec, frozen=True, kw_only=True):
    kind = "http"
    prints_apart_from_answers = True
    flag_metavar, flag_help = "URL", "Test a running service, with a POST for each vector."
    secret_keys = ("env", "headers")

    http: Word
    """The URL to which each input is posted. It can use `${NAME}`."""
    serve: Command | None = None
    """The command that starts the service. vecrun puts a free port in place of `{port}` in `http`,
    `serve` and `env`, waits up to `start_timeout` for the service, and stops it at the end."""
    reject_statuses: list[Annotated[int, Meta(ge=300, le=599)]] | None = None
    """The statuses that mean `invalid`. Default: `[400, 422]`."""
    headers: dict[str, str] | None = None
    """Headers to send with every request. They can use `${NAME}`."""
    response: OutputFormat | None = None
    """How to read the body when a vector expects an output: `json` (the default), `text` or
    `hex`."""

    def __post_init__(self) -> None:
        if "{port}" in self.http and not self.serve:
            raise ValueError("`http` holds {port}, which needs `serve` to start the service")
        _check_headers(self.headers or {})
        super().__post_init__()

    @staticmethod
    def read_flag(text: str) -> str:
        return text

    def with_output_format(self, format: OutputFormat) -> "HttpSpec":
        return structs.replace(self, response=self.response or format)

    @property
    def templates(self) -> Sequence[str]:
        return [self.http]

    def program(self, home: Home) -> Program:
        SECRETS.add_from_urls([self.http, expand_variables(self.http)])
        _add_secrets(self.headers or {})
        # This is checked here, because the spec of a bundle has neither `env` nor the variables.
        self._check_url()
        return self._program(expand_words(self.serve or ()), home)._replace(is_service=True)

    def _check_url(self) -> None:
        from .service import address_of

        try:
            address_of(self.http, 1)
        except ValueError as error:
            shown = without_credentials(self.http)
            raise VecrunError(f'`http` cannot be "{shown}": {error}') from None
        told = [*self.serve, *(self.env or {}).values()] if self.serve else []
        if ("{port}" in self.http) != any("{port}" in text for text in told):
            raise VecrunError(
                "{port} must be both in `http` and in `serve` or `env`, or in none of them",
                'as in http = "http://127.0.0.1:{port}/" and env = { PORT = "{port}" }',
            )

    def transport(self, launcher: Launcher, budget: FaultBudget, limits: Limits) -> Transport:
        from .transport import Endpoint, HttpTransport

        headers_for = partial(_with_defaults, _expanded(self.headers or {}))
        endpoint = Endpoint(self.http, headers_for, answers_with_text=self.response != "hex")
        return HttpTransport(self, endpoint, launcher, budget, limits)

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
        from .service import free_port, with_port

        body = input_bytes(request)
        saved = request_places({"input": body}, folder)
        port = free_port() if self.serve else 0
        url = _with_variables(with_port(with_operation(self.http, request.operation), port))
        headers = _with_defaults(self.headers or {}, request)
        flags = "".join(f" -H {_with_variables(f'{n}: {value}')}" for n, value in headers.items())
        post = f"{_CURL} --show-error --include --compressed{flags} --data-binary @- {url}"
        line = fed(post, body, saved.get("input"))
        if self.serve:
            start = with_port(command_line(launcher, launcher.program.words), port)
            refused = f"{_CURL} --head {url} > /dev/null; [ $? = {_CONNECTION_REFUSED} ]"
            wait = f"while {refused} && kill -0 $!; do sleep 1; done"
            line = in_folder(launcher, f"{{ {start} & {wait}; {line}; kill $!; }}")
        return Replay(line, dict.fromkeys(saved.values(), body))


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


def _with_variables(text: str) -> str:
    """One word for the shell, which expands each `${X}` itself, so that no value is shown."""
    parts = enumerate(VARIABLE.split(text))
    return "".join(f'"${{{p}}}"' if n % 2 else shell_word(p) for n, p in parts if p)


def _check_headers(headers: Mapping[str, str]) -> None:
    for name in headers:
        if not _HEADER_NAME.fullmatch(name):
            raise ValueError("a name in `headers` has a character that HTTP does not allow there")
        if name.lower() in ("content-length", "transfer-encoding"):
            raise ValueError(f"`headers` cannot set {name}, which follows from each input")


def _with_defaults(stated: dict[str, str], request: Request) -> dict[str, str]:
    content_type = _CONTENT_TYPES.get(type(request.value), "application/json")
    defaults = {"Content-Type": content_type, "Accept-Encoding": "identity"}
    names = {name.lower() for name in stated}
    return {name: value for name, value in defaults.items() if name.lower() not in names} | stated


def _expanded(headers: Mapping[str, str]) -> dict[str, str]:
    """No message shows a header's value, since it may be a secret."""
    values: dict[str, str] = {}
    for name, text in headers.items():
        values[name] = expand_variables(text, f"the header {name}").strip()
        if _CONTROL_CHARACTER.search(values[name]):
            raise VecrunError(f"the header {name} holds a line break or another control character")
    return values


def _add_secrets(headers: Mapping[str, str]) -> None:
    """Each value is one. So is a part that a service may repeat alone, such as a bearer's token."""
    for name, value in _expanded(headers).items():
        for secret in () if name.lower() in _PUBLIC_HEADERS else (value, value.partition(" ")[2]):
            SECRETS.add(secret)
