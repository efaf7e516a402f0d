"""The functions that expressions can call. One of our own takes a definition and a row."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, NamedTuple

from ...base.jsontext import dumps, loads, show
from ...base.limits import Limits
from ...base.plugins import Plugin
from ...base.table import Table
from ...base.values import FRACTION, NUMBERS, as_json, is_array, is_object, read_fraction, same
from . import texts
from .joins import Joins
from .ordering import extreme
from .watch import Watch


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


def _get(value: Any, name: str) -> Any:
    if is_array(value):
        hint = "take an item with [0], or use lookup()"
        raise ValueError(f"get() takes an object, not the list {show(as_json(value), 40)}; {hint}")
    return value.get(name) if is_object(value) else None


def _pick(value: dict[str, Any], names: list[str]) -> dict[str, Any]:
    return {name: value[name] for name in names if name in value}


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


def _split(text: str, separator: str) -> list[str]:
    return text.split(separator) if text else []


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


_STANDARD = (
    "abs avg ceil ends_with floor join keys map max_by merge min_by not_null "
    "reverse sort sort_by starts_with sum to_array values"
)
FUNCTIONS: Functions = Table(
    "function",
    {
        **dict.fromkeys(_STANDARD.split()),
        "has": Function(_has, ("", "string"), "watch"),
        "get": Function(_get, ("", "string")),
        "pick": Function(_pick, ("object", "array-string")),
        "omit": Function(_omit, ("object", "array-string")),
        "lower": Function(str.lower, ("string",)),
        "trim": Function(str.strip, ("string",)),
        "split": Function(_split, ("string", "string")),
        "from_json": Function(_from_json, ("string",)),
        "leaves": Function(_leaves, ("", "string")),
        "load": Function(Joins.load, ("string",), "joins"),
        "exists": Function(Joins.exists, ("string",), "joins"),
        "load_all": Function(Joins.load_all, ("string",), "joins"),
        "lookup": Function(Joins.lookup, ("array", "string", ""), "joins"),
        "replace": Function(texts.replace, ("string", "string", "string")),
        "capture": Function(texts.capture, ("string", "string")),
        "words": Function(texts.split_words, ("string",)),
        "from_hex": Function(texts.from_hex, ("string",)),
        "from_codepoints": Function(texts.from_codepoints, ("string",)),
        "unescape": Function(texts.unescape, ("",)),
        # JMESPath's own versions of the rest do not know bytes or long fractions, take true for 1,
        # or put the text '10' before '9'.
        "contains": Function(_contains, ("", "")),
        "max": Function(partial(extreme, "gt"), ("array",)),
        "min": Function(partial(extreme, "lt"), ("array",)),
        "length": Function(len, ("",)),
        "to_number": Function(_to_number, ("",)),
        "to_string": Function(_to_string, ("",)),
        "type": Function(_type, ("",)),
    },
)
