"""Reading and writing JSON without changing a value.

msgspec does the common case. What it refuses (lone surrogates) or would hide (a repeated member,
`-0`) goes through the standard library.
"""

import contextlib
import json
import math
import re
import sys
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from itertools import accumulate
from json.encoder import encode_basestring_ascii
from typing import Any, NamedTuple

import msgspec

from .errors import VecrunError
from .limits import INTEGER_DIGITS, Limits
from .values import is_object, read_fraction

_DECODER = msgspec.json.Decoder(float_hook=read_fraction)
_ENCODER = msgspec.json.Encoder(decimal_format="number")
_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False)
# A number starts the text or follows white space, a comma, a colon or a bracket, unlike "test-0".
_NEGATIVE_ZERO = re.compile(rb"-0(?<![^\s,:\[]-0)(?:[\s,\]}]|$)")
_ESCAPED_COLON = re.compile(rb"\\u003[aA]")
BRACKETS = bytes.maketrans(b"{}", b"[]")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}:'))
_UP_OR_DOWN = bytes.maketrans(b"[]", b"\x01\xff")  # As signed bytes, these are 1 and -1.
_STACK_LEVELS = 10_000  # This is above the most that `nesting` allows, and within a C stack.
STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'


class JsonError(VecrunError):
    """Text that is not JSON."""

    def __init__(self, cause: str, line: int, column: int) -> None:
        super().__init__(f"not valid JSON: {cause} (column {column})")
        self.cause = cause
        self.line = line


class Repeat(NamedTuple):
    """An object that has a member twice. It keeps the last value."""

    owner: dict[str, Any]
    written: list[tuple[str, Any]]
    """Every member, as the file has them."""

    @property
    def names(self) -> list[str]:
        return [
            name for name, times in Counter(name for name, _ in self.written).items() if times > 1
        ]


def parse(data: bytes, limits: Limits) -> tuple[Any, list[Repeat]]:
    values = decode_quickly(_DECODER, [data], limits)
    return (values[0], []) if values is not None else _parse_carefully(data, limits)


def loads(data: bytes, limits: Limits) -> Any:
    """Parse, and refuse a repeated member."""
    value, repeats = parse(data, limits)
    if repeats:
        raise VecrunError(f'the member "{repeats[0].names[0]}" is repeated')
    return value


def decode_quickly(
    decoder: "msgspec.json.Decoder[Any] | None",
    texts: list[bytes],
    limits: Limits,
    defaults_in: Callable[[list[Any]], int] = lambda _: 0,
) -> list[Any] | None:
    """Each text's value, or None where one of them needs `parse` to look closer.

    `defaults_in` counts the members that the values are encoded with, but that the texts lacked.
    """
    if may_overflow_the_stack(texts):
        return None
    try:
        values = list(map((decoder or _DECODER).decode, texts))
        again = _ENCODER.encode_lines(values)
    except (ValueError, RecursionError, VecrunError, msgspec.MsgspecError):
        return None
    data = b"\n".join(texts)
    # Each level takes two brackets, so a short text cannot be nested too deeply.
    is_shallow = max(map(len, texts), default=0) <= 2 * limits.nesting
    if is_shallow and len(again) == len(data) + 1 and again.startswith(data):
        return values
    if b"-" in data and _NEGATIVE_ZERO.search(data):
        return None
    if b"\\" in data and _ESCAPED_COLON.search(data):
        return None
    # A repeated member is dropped, and its colon with it.
    structure = data if is_shallow else _structure(data)
    if structure.count(b":") != again.count(b":") - defaults_in(values):
        return None
    return None if not is_shallow and _too_deep(structure, limits.nesting) else values


def _structure(data: bytes) -> bytes:
    """Only the brackets, the colons and the quotes that delimit strings."""
    if b"\\" in data:
        data = data.replace(b"\\\\", b"").replace(b'\\"', b"")
    return data.translate(BRACKETS, _NOT_STRUCTURE)


def _outside_strings(structure: bytes) -> bytes:
    brackets = structure.translate(None, b":").replace(b'""', b"")
    return b"".join(brackets.split(b'"')[::2])


def may_overflow_the_stack(texts: list[bytes]) -> bool:
    """Whether a text is nested so deeply that decoding it could crash the process.

    Python's limit on recursion prevents that, unless it has been raised a long way.
    """
    if sys.getrecursionlimit() <= _STACK_LEVELS:
        return False
    long = (_outside_strings(_structure(bytes(t))) for t in texts if len(t) > _STACK_LEVELS)
    depths = (max(accumulate(array("b", each.translate(_UP_OR_DOWN)), initial=0)) for each in long)
    return any(depth > _STACK_LEVELS for depth in depths)


def _too_deep(structure: bytes, most: int) -> bool:
    if structure.count(b"[") <= most:
        return False
    brackets = _outside_strings(structure)
    for _ in range(most):
        brackets = brackets.replace(b"[]", b"")
        if not brackets:
            return False
    return True


def _parse_carefully(data: bytes, limits: Limits) -> tuple[Any, list[Repeat]]:
    repeats: list[Repeat] = []

    def make_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        if len(members) < len(pairs):
            repeats.append(Repeat(members, pairs))
        return members

    def refusal(literal: str, cause: str) -> JsonError:
        tokens = re.finditer(rf"{STRING}|[-\w.+]+", text)
        start = next((token.start() for token in tokens if token[0].startswith(literal)), 0)
        return JsonError(cause, text.count("\n", 0, start) + 1, start - text.rfind("\n", 0, start))

    def make_integer(literal: str) -> int | Decimal:
        if len(literal) > INTEGER_DIGITS:
            raise refusal(literal, f"an integer is past the limit of {INTEGER_DIGITS} digits")
        return Decimal(literal) if literal == "-0" else int(literal)

    def refuse_constant(literal: str) -> None:
        raise refusal(literal, f"{literal} is not a number")

    if may_overflow_the_stack([data]):
        raise limits.exceeded("nesting", "the nesting")
    try:
        text = data.decode()
        value = json.loads(
            text,
            object_pairs_hook=make_object,
            parse_float=read_fraction,
            parse_int=make_integer,
            parse_constant=refuse_constant,
        )
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        column = error.start - data.rfind(b"\n", 0, error.start)
        raise JsonError(f"the byte 0x{data[error.start]:02x} is not UTF-8", line, column) from None
    except json.JSONDecodeError as error:
        raise JsonError(_cause(error), error.lineno, error.colno) from None
    except RecursionError:
        raise limits.exceeded("nesting", "the nesting") from None
    if _too_deep(_structure(data), limits.nesting):
        raise limits.exceeded("nesting", "the nesting")
    return value, repeats


def _cause(error: json.JSONDecodeError) -> str:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if rest.startswith(("//", "/*", "#")):
        return "JSON has no comments"
    if (before.endswith(",") and rest.startswith(("]", "}"))) or "trailing comma" in error.msg:
        return "JSON allows no comma after the last item"
    if not rest.strip():
        return "the text ends early" if before else "it is empty"
    return error.msg[0].lower() + error.msg[1:].removesuffix(" at")


def dumps(value: Any) -> bytes:
    """Compact UTF-8 JSON of a value or a Struct."""
    try:
        return _ENCODER.encode(value)
    except UnicodeEncodeError:
        return _write(builtins(value), sort=False).encode()


def dump_lines(values: list[Any]) -> bytes:
    try:
        return _ENCODER.encode_lines(values)
    except UnicodeEncodeError:
        return b"".join(dumps(value) + b"\n" for value in values)


def pretty(value: Any, indent: int = 2) -> str:
    """Indented JSON, with a final newline."""
    try:
        return msgspec.json.format(dumps(value), indent=indent).decode() + "\n"
    except msgspec.DecodeError:  # msgspec will not pass over an escaped lone surrogate
        hidden = dumps(value).replace(b"\\\\", b"\\u005c").replace(b"\\ud", b"\\\\ud")
        text = msgspec.json.format(hidden, indent=indent).decode()
        return text.replace("\\\\ud", "\\ud").replace("\\u005c", "\\\\") + "\n"


def with_long_list(head: Any, name: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """`head`, indented, with a last member that has an item on each line.

    Each chunk holds some of the items, as `dump_lines` writes them.
    """
    yield f'{pretty(head).rstrip()[:-1].rstrip()},\n  "{name}": ['.encode()
    for number, lines in enumerate(filter(None, chunks)):
        yield b"," * bool(number) + b"\n    " + lines[:-1].replace(b"\n", b",\n    ")
    yield b"\n  ]\n}\n"


def builtins(value: Any) -> Any:
    return msgspec.to_builtins(value, builtin_types=(Decimal,))


def canonical(value: Any) -> bytes:
    """The bytes that digests are taken of. A stored format: docs/gaps.md defines it."""
    try:
        return _CANONICAL.encode(value).encode()
    except TypeError:  # it holds a Decimal
        return _write(value, sort=True).encode()


def canonical_each(values: list[Any]) -> list[bytes]:
    """The same for many values, in one call of the encoder, with a NaN between each two."""
    separated = [part for value in values for part in (value, math.nan)][:-1]
    with contextlib.suppress(TypeError):
        parts = _CANONICAL.encode(separated).encode()[1:-1].split(b",NaN,")
        if len(parts) == len(values):  # otherwise some text holds the separator
            return parts
    return [canonical(value) for value in values]


def _write(value: Any, sort: bool) -> str:
    if is_object(value):
        names = sorted(value) if sort else value
        members = [f"{encode_basestring_ascii(n)}:{_write(value[n], sort)}" for n in names]
        return "{" + ",".join(members) + "}"
    if type(value) in (list, tuple):
        return "[" + ",".join([_write(member, sort) for member in value]) + "]"
    if not isinstance(value, Decimal):
        return json.dumps(value)
    if not sort or not value:
        return str(value)
    sign, digits, exponent = value.as_tuple()
    written = "".join(map(str, digits))
    kept = written.rstrip("0")
    return f"{'-' * sign}{kept}E{int(exponent) + len(written) - len(kept)}"


def show(value: Any, width: int = 120) -> str:
    """A value for a message, cut to `width`."""
    if value is msgspec.UNSET:
        return "nothing"
    text = f"bytes {value.hex()}" if isinstance(value, bytes) else dumps(value).decode()
    return text if len(text) <= width else text[: width - 3] + "..."


def identical(left: Any, right: Any) -> bool:
    """Whether two values are written alike. To Python's `==`, true is 1 and 1 is 1.0."""
    return left == right and (dumps(left) == dumps(right) or canonical(left) == canonical(right))
