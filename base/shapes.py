"""Checking what users wrote against a declared shape, with errors that they can act on."""

import copy
import json
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from .errors import VecrunError, pasting_hint, suggest
from .snapshot import Snapshot

T = TypeVar("T")
Word = Annotated[str, Meta(min_length=1)]
Texts = Word | Annotated[list[Word], Meta(min_length=1)]
Command = Annotated[list[str], Meta(min_length=1)]
Seconds = Annotated[float, Meta(gt=0, le=1_000_000)]
_PLAIN_WORDS = {
    "`str`": "text",
    "`int`": "an integer",
    "`float`": "a number",
    "`decimal.Decimal`": "a number",
    "`bool`": "true or false",
    "`array`": "a list",
    "`object`": "a table",
    "`null`": "null",
}


def read_toml(snapshot: Snapshot, read_float: Callable[[str], Any] = float) -> dict[str, Any]:
    return parse_toml(toml_text_of(snapshot), snapshot.label, read_float)


def toml_text_of(snapshot: Snapshot) -> str:
    """TOML does not know lines that end in a carriage return alone."""
    text = snapshot.text()
    return text if "\n" in text else text.replace("\r", "\n")


def parse_toml(text: str, label: str, read_float: Callable[[str], Any] = float) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text, parse_float=read_float)
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        hint = pasting_hint(text, int(line[1])) if line else None
        raise VecrunError(f"{label}: not valid TOML: {error}", hint) from None


def convert(value: Any, shape: type[T], place: str, noun: str = "key") -> T:
    """`value` as a `shape`. `noun` is what the file's format calls a name in a table."""
    try:
        return msgspec.convert(value, shape)
    except UnicodeEncodeError:
        raise VecrunError(f"{place}: a {noun}'s name holds a lone surrogate") from None
    except msgspec.ValidationError as error:
        cause, _, path = str(error).partition(" - at `$")
        path = path.rstrip("`").lstrip(".")
        try:
            place_in_value = _with_keys(path, value, shape, str(error))
        except (LookupError, TypeError, ValueError, AttributeError):
            place_in_value = path  # The message quotes a name that only looks like a path.
        inside = f" in {place_in_value}" if path else ""
        if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
            hint = suggest(unknown[1], _names_at(shape, path))
            raise VecrunError(f'{place}: unknown {noun} "{unknown[1]}"{inside}', hint) from None
        if missing := re.fullmatch(r"Object missing required field `(.*)`", cause):
            raise VecrunError(f'{place}: the {noun} "{missing[1]}" is missing{inside}') from None
        if invalid := re.fullmatch(r"Invalid enum value '(.*)'", cause, re.DOTALL):
            hint = suggest(invalid[1], _names_at(shape, path))
            raise VecrunError(f'{place}: {place_in_value} cannot be "{invalid[1]}"', hint) from None
        if cause.startswith("Expected `str` matching regex"):
            cause = "A name here has letters, digits, - and _, and starts with a letter"
        raise VecrunError(
            f"{place}: {place_in_value + ': ' if path else ''}{_plain(cause)}"
        ) from None


def _with_keys(path: str, value: Any, shape: type, message: str) -> str:
    """msgspec's path, with the key that it leaves out of each `[...]`, as in `operations[...]`."""
    if "[...]" not in path:
        return path
    whole = place = copy.copy(value)

    def still_fails(table: dict[Any, Any], members: list[tuple[Any, Any]], count: int) -> bool:
        table.clear()
        table.update(members[:count])
        try:
            msgspec.convert(whole, shape)
        except (msgspec.ValidationError, UnicodeEncodeError) as error:
            return str(error) == message
        return False

    named = ""
    for step in re.findall(r"\[[^]]*\]|\.?[^.[]+", path):
        if step == "[...]":
            # Members are checked in order, so the shortest start that still fails ends in the key.
            members = list(place.items())
            fails = partial(still_fails, place, members)
            fails(count := bisect_left(range(len(members)), True, key=fails))
            key = members[count - 1][0]
            named += f".{key}" if re.fullmatch(r"[\w-]+", str(key)) else f".{json.dumps(str(key))}"
        else:
            key = int(step[1:-1]) if step.startswith("[") else step.lstrip(".")
            named += step
        place[key] = copy.copy(place[key])  # The caller's value must stay whole.
        place = place[key]
    return named.lstrip(".")


def _plain(cause: str) -> str:
    cause = cause.replace(" | null`", "`").replace(" | ", "` or `")
    for name, words in _PLAIN_WORDS.items():
        cause = cause.replace(name, words)
    return cause[0].lower() + cause[1:].replace(" of length >= 1", " that is not empty")


@cache
def _names_at(shape: type, path: str) -> list[str]:
    """The keys or the values that are allowed at a path of msgspec's, such as `match[0].as`."""
    from msgspec import inspect

    def alternatives(kind: Any) -> list[Any]:
        if isinstance(kind, inspect.UnionType):
            return [inner for option in kind.types for inner in alternatives(option)]
        inner = getattr(kind, "item_type", None) or getattr(kind, "value_type", None)
        return alternatives(inner) if inner else [kind]

    def fields(kinds: list[Any]) -> list[Any]:
        return [field for kind in kinds for field in getattr(kind, "fields", ())]

    kinds = alternatives(inspect.type_info(shape))
    for step in re.findall(r"[A-Za-z_]\w*", path):
        kinds = [k for f in fields(kinds) if f.encode_name == step for k in alternatives(f.type)]
    words = [str(word) for kind in kinds for word in getattr(kind, "values", ())]
    return words + [field.encode_name for field in fields(kinds)]


def joined(name: str, common: type[Struct], variants: Iterable[type[Struct]]) -> type[Any]:
    """One shape with the keys of `common` and, as optional ones, those of each of `variants`."""
    added = {
        key.name: (key.name, key.type | None, None)
        for variant in variants
        for key in msgspec.structs.fields(variant)
        if key.name not in common.__struct_fields__
    }
    return msgspec.defstruct(name, added.values(), bases=(common,), kw_only=True)
