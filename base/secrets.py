"""The secrets that this process has handled, and the one function that blanks them.

Whatever takes a value from the environment, a header or a URL adds it to `SECRETS`. That one set
serves all implementations, because a secret of one can turn up in what another prints.
"""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple, TypeVar, cast
from urllib.parse import unquote, unquote_plus

Text = TypeVar("Text", str, bytes)
WITHHELD = "(not recorded)"
# A shorter value, such as "1" or "json", occurs by chance in texts that have nothing to do with it.
_SHORTEST = 6
_SLICE = 32
_PART = re.compile(r"""(?:(?<==)|(?<=:["'])|(?<=: ["'])|^)[\w+/.~-]{12,}=*(?![\w+/.~:=-])""", re.M)
"""A value in a cookie, in JSON or in `name=value`, or a line of a PEM file."""
_URL = re.compile(
    r"""://(?:(?:[^/:@\s]*:(?!\d+/)|(?=[\w-]{12,}@))([^\s]*)@)?[^?\s]*(?:\?([^#\s'"]*))?"""
)
# The second form is a password with a slash in it, which only a port could be mistaken for.
_USER = re.compile(r"(?<=://)(?:[^/:\s]*:(?!\d+/)[^@\s]*|[^/\s]*)@(?:[^/\s]*@)?")
_QUERY = re.compile(r"""(?<=://)([^?\s]*)\?[^\s'"]*""")
_ESCAPES = {"\n": "n", "\r": "r", "\t": "t", "\b": "b", "\f": "f"}
_ENTITIES = {"&": "amp", "<": "lt", ">": "gt", '"': "quot"}


class _Secret(NamedTuple):
    spellings: re.Pattern[bytes]
    signs: tuple[bytes, bytes]
    """Every spelling holds one of these, and looking for them is much quicker."""
    blank: bytes
    variable: str | None

    def occurs_in(self, said: bytes) -> bool:
        return any(sign in said for sign in self.signs) and bool(self.spellings.search(said))


class Secrets:
    def __init__(self) -> None:
        self._known: dict[str, _Secret] = {}

    def __bool__(self) -> bool:
        return bool(self._known)

    def add(self, value: str, variable: str | None = None) -> None:
        """`variable` is the name of the variable that it came from."""
        value = value.strip()
        if len(value) < _SHORTEST or value in WITHHELD:
            return
        # A path is of little use to a reader without its start, so the variable's name stands in.
        is_path = variable and os.path.isabs(value) and os.path.exists(value)  # noqa: PTH110, PTH117
        if variable or value not in self._known:
            blank = f"${{{variable}}}" if is_path else WITHHELD
            secret = _Secret(_spellings_of(value), _signs_of(value), blank.encode(), variable)
            # The longest comes first, because it may hold another.
            known = (self._known | {value: secret}).items()
            self._known = dict(sorted(known, key=lambda item: -len(item[0])))
        self.add_from_urls([value])
        # A program that fails may print just the part that it was reading, or only the start.
        starts = range(0, len(value) - _SLICE, _SLICE) if len(value) > 4 * _SLICE else ()
        for part in (*_PART.findall(value), *(value[n : n + _SLICE] for n in starts)):
            if part not in self._known and not is_path and not part.isalpha():
                self.add(part)

    def add_from_urls(self, texts: Iterable[str]) -> None:
        """Add the password and the query's values of each URL in the texts."""
        for found in (found for text in texts for found in _URL.finditer(text)):
            values = (part.partition("=")[2] or part for part in (found[2] or "").split("&"))
            for value in (found[1] or "", *values):
                if "{" not in value:  # This is a placeholder, such as {operation}.
                    for spelling in {value, unquote(value), unquote_plus(value)}:
                        self.add(spelling)

    def occur_in(self, said: bytes) -> bool:
        return any(secret.occurs_in(said) for secret in self._known.values())

    def blank(self, said: Text, public: bytes = b"", apart: bool = False) -> Text:
        """The text without secrets. A value that occurs in `public` is no secret, and stays.

        With `apart`, two different secrets do not become the same text.
        """
        if not self._known:
            return said
        data = said if isinstance(said, bytes) else said.encode(errors="surrogatepass")
        for number, secret in enumerate(self._known.values(), 1):
            if secret.occurs_in(data) and not secret.occurs_in(public):
                data = secret.spellings.sub(secret.blank + b"#%d" % number * apart, data)
        return cast(
            "Text", data if isinstance(said, bytes) else data.decode(errors="surrogatepass")
        )

    @property
    def variables(self) -> dict[str, str]:
        """By value, the names of the variables that secrets came from."""
        return {value: s.variable for value, s in self._known.items() if s.variable}


def _spellings_of(value: str) -> re.Pattern[bytes]:
    """The value in hex, or with any of its characters escaped as for a URL, JSON or HTML."""
    pattern = b"".join(map(_spellings_of_character, value))
    if value.isdigit():  # Within a longer number, it is there by chance.
        pattern = rb"(?<!\d)(?<!\d\.)%b(?!\d)" % pattern
    return re.compile(b"%b|%b" % (pattern, os.fsencode(value).hex().encode()))


def _spellings_of_character(character: str) -> bytes:
    data = os.fsencode(character)
    if data.isalnum():
        return data
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    code = ord(character)
    # JSON inside JSON doubles each backslash, and a URL inside a URL encodes each percent sign.
    escaped = [
        "".join(rf"%(?:25)?{byte:02x}" for byte in data),
        "".join(rf"\\{{1,4}}u{unit}" for unit in units),
        "".join(rf"\\{{1,4}}x{byte:02x}" for byte in data),
        rf"&(?:#0*{code}|#x0*{code:x}|{_ENTITIES.get(character, '#')});",
        *[rf"\\{{1,4}}{_ESCAPES.get(character)}"] * (character in _ESCAPES),
        *[r"\+"] * (character == " "),
    ]
    backslashes = rb"\\{0,7}" if character in "\"'/\\" else b""
    return b"(?:(?i:%b)|%b%b)" % ("|".join(escaped).encode(), backslashes, re.escape(data))


def _signs_of(value: str) -> tuple[bytes, bytes]:
    data = os.fsencode(value)
    return max(re.split(rb"[^A-Za-z0-9]", data), key=len), data.hex().encode()


def without_url_secrets(text: str) -> str:
    """A word of the config, in which only what its own URLs hold is blanked."""
    own = Secrets()
    own.add_from_urls([text])
    return own.blank(text)


SECRETS = Secrets()


def without_credentials(text: str) -> str:
    """The text, with no user, password or query in any of its addresses."""
    return _QUERY.sub(r"\1", _USER.sub("", text))
