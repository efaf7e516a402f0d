"""The functions of expressions that work on text."""

import re
import sys
from typing import Any

from ...base.jsontext import show
from ...base.regex import compile_pattern
from ...base.text import with_pairs_joined
from ...base.values import is_array, is_object

_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s"'])+|(["'])""")
_QUOTED = re.compile(r""""([^"]*)"|'([^']*)'""")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x\{([0-9a-fA-F]+)\}|x([0-9a-fA-F]{2})|([ntr\\]))")
_CODE_POINT = re.compile(r"(?:[Uu]\+)?([0-9a-fA-F]+)")
_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\"}


def replace(text: str, old: str, new: str) -> str:
    if not old:
        raise ValueError("replace() cannot replace the empty text")
    return text.replace(old, new)


def capture(text: str, pattern: str) -> dict[str, str] | None:
    if not (compiled := compile_pattern(pattern)).groupindex:
        raise ValueError(f"'{pattern}' names no group: write (?P<name>...)")
    found = compiled.search(text)
    return found and {name: part for name, part in found.groupdict().items() if part is not None}


def split_words(text: str) -> list[str]:
    found = list(_WORD.finditer(text))
    if any(word[1] for word in found):
        raise ValueError(f"a quote in {show(text, 60)} is never closed")
    return [_QUOTED.sub(lambda quoted: quoted[1] or quoted[2] or "", word[0]) for word in found]


def from_hex(text: str) -> bytes:
    try:
        return bytes.fromhex(text)
    except ValueError:
        raise ValueError(f"{show(text, 60)} is not hex with two digits a byte") from None


def from_codepoints(text: str) -> str:
    points = [_CODE_POINT.fullmatch(word) for word in text.split()]
    if not all(points):
        raise ValueError(f"{show(text, 60)} is not a list of code points such as 0041 030A")
    return with_pairs_joined("".join(_character(point[1]) for point in points if point))


def unescape(value: Any) -> Any:
    """A backslash before anything else stays as it is."""
    if is_object(value):
        members = {unescape(name): unescape(value[name]) for name in value}
        if len(members) < len(value):
            raise ValueError("unescaping makes two members of an object one")
        return members
    if is_array(value):
        return [unescape(item) for item in value]
    if not isinstance(value, str) or "\\" not in value:
        return value

    def meant(found: re.Match[str]) -> str:
        return _LETTERS[found[4]] if found[4] else _character(found[1] or found[2] or found[3])

    return with_pairs_joined(_ESCAPE.sub(meant, value))


def _character(digits: str) -> str:
    if int(digits, 16) > sys.maxunicode:
        raise ValueError(f"there is no code point {digits[:20]}")
    return chr(int(digits, 16))
