"""The curl command that repeats one request to an `http` implementation."""

from pathlib import Path
from typing import TYPE_CHECKING

from ....base.paths import VARIABLE
from ...model import Request
from ...process.launcher import Launcher
from ..interface import Replay, with_operation
from ..shell import command_line, fed, in_folder, request_places, shell_word
from ..unframed import input_bytes
from .address import with_port
from .headers import default_headers
from .service import free_port

if TYPE_CHECKING:
    from .spec import HttpSpec

_CURL = "curl --silent --globoff --noproxy '*'"
_CONNECTION_REFUSED = 7


def curl_replay(
    spec: "HttpSpec", launcher: Launcher, request: Request, folder: Path | None
) -> Replay:
    body, stated = input_bytes(request), spec.headers or {}
    saved = request_places({"input": body}, folder)
    port = free_port() if spec.serve else 0
    url = _with_variables(with_port(with_operation(spec.http, request.operation), port))
    headers = default_headers(request, stated) | stated
    flags = "".join(f" -H {_with_variables(f'{n}: {value}')}" for n, value in headers.items())
    post = f"{_CURL} --show-error --include{flags} --data-binary @- {url}"
    line = fed(post, body, saved.get("input"))
    if spec.serve:
        start = with_port(command_line(launcher, launcher.program.words), port)
        refused = f"{_CURL} --head {url} > /dev/null; [ $? = {_CONNECTION_REFUSED} ]"
        wait = f"while {refused} && kill -0 $!; do sleep 1; done"
        line = in_folder(launcher, f"{{ {start} & {wait}; {line}; kill $!; }}")
    return Replay(line, dict.fromkeys(saved.values(), body))


def _with_variables(text: str) -> str:
    """One word for the shell, which expands each `${X}` itself, so that no value is shown."""
    parts = enumerate(VARIABLE.split(text))
    return "".join(f'"${{{p}}}"' if n % 2 else shell_word(p) for n, p in parts if p)
