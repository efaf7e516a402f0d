"""The functions that expressions can call. One of our own takes a definition and a row."""

import base64
import functools
import operator
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple, cast

from ...base.jsontext import dumps, loads, show
from ...base.limits import Limits
from ...base.patterns import compile_pattern
from ...base.plugins import Plugin
from ...base.table import Table
from ...base.text import with_pairs_joined
from ...base.values import (
    FRACTION,
    NUMBERS,
    as_json,
    is_array,
    is_object,
    read_fraction,
    same,
    same_number,
)
from .joins import Joins
from .watch import Watch

_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|[^\s"'])+|(["'])""")
_QUOTED = re.compile(r""""([^"]*)"|'([^']*)'""")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x\{([0-9a-fA-F]+)\}|x([0-9a-fA-F]{2})|([ntr\\]))")
_CODE_POINT = re.compile(r"(?:[Uu]\+)?([0-9a-fA-F]+)")
_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\"}
ORDERS = {"lt": operator.lt, "lte": operator.le, "gt": operator.gt, "gte": operator.ge}
_DOTTED = re.compile(r"[0-9]{1,18}(\.[0-9]{1,18})*")


class Function(NamedTuple):
    call: Callable[..., Any]
    takes: tuple[str, ...]
    """For each argument, its type as JMESPath names it, or "" for any."""
    needs: Literal["watch", "joins"] | None = None
    """The member of the suite's `Language` that `call` takes before the arguments."""


Functions = Table[Function | Plugin | None]
"""A row that is None is one of JMESPath's own functions."""


def _has(watch: Watch, value: Any, name: str) -> bool:
    if is_object(value) and name in value:
        return True
    watch.missed(value, name)
    return False


def _get(value: Any, step: Any) -> Any:
    if is_object(value) and step.__class__ is str:
        return value.get(step)
    if value is not None:
        _check_steps("get", value, [step])
    return value[step] if is_array(value) and -len(value) <= step < len(value) else None


def _pick(value: Any, steps: list[Any]) -> Any:
    _check_steps("pick", value, steps)
    if is_object(value):
        return {name: value[name] for name in steps if name in value}
    if not is_array(value):
        raise ValueError(f"pick() takes an object or a list, not {show(as_json(value), 40)}")
    for index in (index for index in steps if not -len(value) <= index < len(value)):
        # To leave it out would move the items after it.
        raise ValueError(f"pick() finds no item {index} in a list of {len(value)}")
    return [value[index] for index in steps]


def _check_steps(function: str, value: Any, steps: list[Any]) -> None:
    """A list has whole numbers for its items, and anything else has names."""
    for step in (step for step in steps if type(step) is not (int if is_array(value) else str)):
        wanted = "a name"
        if is_array(value):
            wanted = "an index (to_number() makes one of a text, and lookup() finds an item)"
        of, given = show(as_json(value), 40), show(as_json(step), 40)
        raise ValueError(f"{function}() of {of} takes {wanted}, not {given}")


def _omit(value: dict[str, Any], names: list[str]) -> dict[str, Any]:
    return {name: member for name, member in value.items() if name not in names}


def _contains(whole: Any, part: Any) -> bool:
    if is_array(whole):
        return part in whole if type(part) is str else any(same(item, part) for item in whole)
    if not (isinstance(whole, str) and isinstance(part, str)):
        raise ValueError(
            f"contains() cannot look for {show(part, 40)} in {show(as_json(whole), 40)}"
        )
    return part in whole


def _alike(function: str, whole: Any, part: Any) -> Any:
    """`part` in the type of `whole`, which is text or bytes. Within bytes, a text is UTF-8."""
    if not isinstance(whole, str | bytes):
        raise ValueError(f"{function}() takes text or bytes, not {show(as_json(whole), 40)}")
    if not isinstance(part, str | type(whole)):
        shown = "bytes" if isinstance(part, bytes) else show(as_json(part), 40)
        raise ValueError(f"{function}() cannot look for {shown} in {show(as_json(whole), 40)}")
    return part.encode() if isinstance(whole, bytes) and isinstance(part, str) else part


def _split(whole: Any, separator: Any) -> list[Any]:
    separator = _alike("split", whole, separator)
    return whole.split(separator) if whole else []


def _from_json(text: str) -> Any:
    return loads(text.encode(errors="surrogatepass"), Limits())


def _leaves(value: Any, name: str) -> list[Any]:
    below = value[name] if is_object(value) and is_array(value.get(name)) else value
    if not is_array(below):
        return [value]
    return [leaf for item in below for leaf in (_leaves(item, name) if is_object(item) else [item])]


def _to_number(value: Any) -> Any:
    if not isinstance(value, str):
        return value if type(value) in NUMBERS else None
    if not FRACTION.fullmatch(text := value.strip()):
        raise ValueError(f"{show(value, 60)} is not a number")
    return int(text) if text.lstrip("+-").isdigit() else read_fraction(text)


def _to_string(value: Any) -> str:
    plain = as_json(value)
    return plain if isinstance(plain, str) else dumps(plain).decode()


def _type(value: Any) -> str | None:
    if type(value) in NUMBERS:
        return "number"
    names = {str: "string", bool: "boolean", list: "array", dict: "object", type(None): "null"}
    return next((name for kind, name in names.items() if isinstance(value, kind)), None)


def _replace(text: str, old: str, new: str) -> str:
    if not old:
        raise ValueError("replace() cannot replace the empty text")
    return text.replace(old, new)


def _capture(whole: Any, pattern: str) -> dict[str, Any] | None:
    if not (compiled := compile_pattern(_alike("capture", whole, pattern))).groupindex:
        raise ValueError(f"'{pattern}' names no group: write (?P<name>...)")
    found = cast("re.Match[Any] | None", compiled.search(whole))
    return found and {name: part for name, part in found.groupdict().items() if part is not None}


def _split_words(text: str) -> list[str]:
    found = list(_WORD.finditer(text))
    if any(word[1] for word in found):
        raise ValueError(f"a quote in {show(text, 60)} is never closed")
    return [_QUOTED.sub(lambda quoted: quoted[1] or quoted[2] or "", word[0]) for word in found]


def _from_hex(text: str) -> bytes:
    try:
        return bytes.fromhex(text)
    except ValueError:
        raise ValueError(f"{show(text, 60)} is not hex with two digits a byte") from None


def _from_base64(text: str) -> bytes:
    """Either alphabet will do, with or without padding and line breaks."""
    packed = "".join(text.split())
    try:
        padded = packed if "=" in packed else packed + "=" * (-len(packed) % 4)
        return base64.b64decode(padded, altchars="-_", validate=True)
    except ValueError:
        raise ValueError(f"{show(text, 60)} is not base64") from None


def _to_hex(value: Any) -> Any:
    if is_array(value):
        return [_to_hex(item) for item in value]
    if isinstance(value, str):
        return value.encode().hex()
    if type(value) is not int or value < 0:
        raise ValueError(f"{show(as_json(value), 60)} is no text, list or integer from 0 up")
    return value.to_bytes((value.bit_length() + 7) // 8).hex()


@functools.lru_cache(16)  # The vectors of one record often ask for the same texts.
def _from_codepoints(text: str) -> str:
    points = [_CODE_POINT.fullmatch(word) for word in text.split()]
    if not all(points):
        raise ValueError(f"{show(text, 60)} is not a list of code points such as 0041 030A")
    return with_pairs_joined("".join(_character(point[1]) for point in points if point))


def _unescape(value: Any) -> Any:
    """A backslash before anything else stays as it is."""
    if is_object(value):
        members = {_unescape(name): _unescape(value[name]) for name in value}
        if len(members) < len(value):
            raise ValueError("unescaping makes two members of an object one")
        return members
    if is_array(value):
        return [_unescape(item) for item in value]
    if not isinstance(value, str) or "\\" not in value:
        return value

    def meant(found: re.Match[str]) -> str:
        return _LETTERS[found[4]] if found[4] else _character(found[1] or found[2] or found[3])

    return with_pairs_joined(_ESCAPE.sub(meant, value))


def _character(digits: str) -> str:
    if int(digits, 16) > sys.maxunicode:
        raise ValueError(f"there is no code point {digits[:20]}")
    return chr(int(digits, 16))


def is_ordered(order: str, left: Any, right: Any) -> bool:
    """`<` and its kin. They order numbers exactly, and never order numbers as text."""
    holds = ORDERS[order]
    if type(left) in NUMBERS and type(right) in NUMBERS:
        return holds(0, 0) if same_number(left, right) else holds(left, right)
    if not (isinstance(left, str) and isinstance(right, str)):
        shown = " and ".join(show(as_json(side), 40) for side in (left, right))
        raise ValueError(f"{shown} have no order; to_number() makes a number of a text")
    as_text = holds(left, right)
    if any(holds(*pair) != as_text for pair in _as_numbers(left.strip(), right.strip())):
        raise ValueError(
            f"{show(left, 40)} and {show(right, 40)} are texts, whose order is not that of the "
            "numbers that they spell; compare to_number() of each"
        )
    return as_text


def _as_numbers(left: str, right: str) -> Iterator[list[Any]]:
    """The two texts as numbers and as versions, where both can be read in that way."""
    if FRACTION.fullmatch(left) and FRACTION.fullmatch(right):
        yield [read_fraction(text) for text in (left, right)]
    elif _DOTTED.fullmatch(left) and _DOTTED.fullmatch(right):
        yield [[*map(int, text.split("."))] for text in (left, right)]


def _extreme(order: str, values: list[Any]) -> Any:
    """The greatest or the least of some values, by the same rules."""
    return functools.reduce(lambda a, b: b if is_ordered(order, b, a) else a, values or [None])


_STANDARD = (
    "abs avg ceil ends_with floor join keys map max_by merge min_by not_null "
    "reverse sort sort_by starts_with sum to_array values"
)
FUNCTIONS: Functions = Table(
    "function",
    {
        **dict.fromkeys(_STANDARD.split()),
        "has": Function(_has, ("", "string"), "watch"),
        "get": Function(_get, ("", "")),
        "pick": Function(_pick, ("", "array")),
        "omit": Function(_omit, ("object", "array-string")),
        "lower": Function(str.lower, ("string",)),
        "trim": Function(str.strip, ("string",)),
        "split": Function(_split, ("", "")),
        "from_json": Function(_from_json, ("string",)),
        "leaves": Function(_leaves, ("", "string")),
        "load": Function(Joins.load, ("string",), "joins"),
        "exists": Function(Joins.exists, ("string",), "joins"),
        "load_all": Function(Joins.load_all, ("string",), "joins"),
        "lookup": Function(Joins.lookup, ("array", "string", ""), "joins"),
        "replace": Function(_replace, ("string", "string", "string")),
        "capture": Function(_capture, ("", "string")),
        "words": Function(_split_words, ("string",)),
        "from_hex": Function(_from_hex, ("string",)),
        "to_bytes": Function(functools.partial(str.encode, errors="surrogatepass"), ("string",)),
        "from_base64": Function(_from_base64, ("string",)),
        "to_hex": Function(_to_hex, ("",)),
        "from_codepoints": Function(_from_codepoints, ("string",)),
        "unescape": Function(_unescape, ("",)),
        # JMESPath's own versions of the rest do not know bytes or long fractions, take true for 1,
        # or put the text '10' before '9'.
        "contains": Function(_contains, ("", "")),
        "max": Function(functools.partial(_extreme, "gt"), ("array",)),
        "min": Function(functools.partial(_extreme, "lt"), ("array",)),
        "length": Function(len, ("",)),
        "to_number": Function(_to_number, ("",)),
        "to_string": Function(_to_string, ("",)),
        "type": Function(_type, ("",)),
    },
)
