"""The headers of a request. No message here shows a header's value, since it may be a secret."""

import re
from collections.abc import Mapping
from typing import Any

from ....base.errors import VecrunError
from ....base.paths import expand_variables
from ....base.secrets import SECRETS
from ...model import Request

_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_PUBLIC = {
    *("accept", "accept-charset", "accept-encoding", "accept-language", "cache-control"),
    *("connection", "content-encoding", "content-language", "content-type"),
}
_CONTENT_TYPES: dict[Any, str] = {
    bytes: "application/octet-stream",
    str: "text/plain; charset=utf-8",
}


def check_headers(headers: Mapping[str, str]) -> None:
    for name in headers:
        if not _NAME.fullmatch(name):
            raise ValueError("a name in `headers` has a character that HTTP does not allow there")
        if name.lower() in ("content-length", "transfer-encoding"):
            raise ValueError(f"`headers` cannot set {name}, which follows from each input")


def default_headers(request: Request, stated: Mapping[str, object]) -> dict[str, str]:
    """The type of the input, unless the config states one."""
    if "content-type" in map(str.lower, stated):
        return {}
    return {"Content-Type": _CONTENT_TYPES.get(type(request.value), "application/json")}


def expanded(headers: Mapping[str, str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for name, text in headers.items():
        values[name] = expand_variables(text, f"the header {name}").strip()
        if _CONTROL_CHARACTER.search(values[name]):
            raise VecrunError(f"the header {name} holds a line break or another control character")
    return values


def add_secrets(headers: Mapping[str, str]) -> None:
    """Each value is one. So is a part that a service may repeat alone, such as a bearer's token."""
    for name, value in expanded(headers).items():
        for secret in () if name.lower() in _PUBLIC else (value, value.partition(" ")[2]):
            SECRETS.add(secret)
