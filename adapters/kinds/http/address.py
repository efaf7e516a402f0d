"""The URL of an `http` implementation."""

from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from ....base.addresses import without_credentials
from ....base.errors import VecrunError
from ....base.paths import expand_variables

PORT = "{port}"
_KEPT_IN_A_PATH = "/?:@!$&'()*+,;=%[]{}"


class Address(NamedTuple):
    scheme: str
    host: str
    port: int
    target: str
    """The path and the query, in which `{operation}` is yet to be filled in."""

    @staticmethod
    def of(url: str, port: int) -> "Address":
        """`port` takes the place of `{port}`. Raises ValueError where the URL is of no use."""
        parts = urlsplit(with_port(expand_variables(url), port))
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("it must start with http:// or https://, and a host")
        if parts.username is not None:
            raise ValueError("a user and a password belong in an Authorization header")
        if any(character in parts.hostname for character in " {}"):
            raise ValueError("its host holds a space or a brace")
        target = (parts.path or "/") + f"?{parts.query}" * bool(parts.query)
        return Address(
            parts.scheme,
            parts.hostname.encode("idna").decode(),
            {"http": 80, "https": 443}[parts.scheme] if parts.port is None else parts.port,
            quote(target, _KEPT_IN_A_PATH),
        )


def with_port(text: str, port: int) -> str:
    return text.replace(PORT, str(port))


def check_url(url: str, service_texts: Sequence[str]) -> None:
    """`service_texts` are the words and the variables by which `serve` can learn its port."""
    try:
        Address.of(url, 1)
    except ValueError as error:
        raise VecrunError(f'`http` cannot be "{without_credentials(url)}": {error}') from None
    if (PORT in url) != any(PORT in text for text in service_texts):
        raise VecrunError(
            f"{PORT} must be both in `http` and in `serve` or `env`, or in none of them",
            f'as in http = "http://127.0.0.1:{PORT}/" and env = {{ PORT = "{PORT}" }}',
        )
