"""TOML, read as JSON is. Dates and times stay the text that they were written as."""

import re
from typing import Any

from ...base.errors import VecrunError
from ...base.shapes import parse_toml
from ...base.snapshot import Snapshot
from ...base.values import children, depth, is_array, is_object, read_fraction
from ..model import Origin
from .documents import DocumentReader
from .interface import Document, Reading

_LINE = "\0line"
_TOKEN = re.compile(
    r"(?P<text>\#[^\n]*"
    r'|"""(?:[^\\]|\\.)*?""""?"?|"(?:[^"\\]|\\.)*"'
    r"|'''.*?''''?'?|'[^']*')"
    r"|(?P<moment>(?<![\w.+-])(?:\d{4}-\d\d-\d\d(?:[Tt ]\d\d:[\d:.]+(?:[Zz]|[-+][\d:]+)?)?"
    r"|\d\d:\d\d[\d:.]*)(?![\w-]))"
    r"|(?P<empty>\{\s*\})|[][{}=\n]",
    re.DOTALL,
)


class TomlReader(DocumentReader, frozen=True, kw_only=True):
    description = "items of TOML"
    suffixes = (".toml",)

    def document(self, snapshot: Snapshot, reading: Reading) -> Document:
        import tomllib

        text = snapshot.text(reading.encoding)
        text = text if "\n" in text else text.replace("\r", "\n")
        parse_toml(text, snapshot.label)  # An error must be about the text as it was written.
        lines: dict[int, int] = {}
        try:
            value = tomllib.loads(_with_line_numbers(text + "\n"), parse_float=_read_float)
            if depth(value) > reading.limits.nesting:
                raise reading.limits.exceeded("nesting", "the nesting")
        except VecrunError as error:
            raise error.at(snapshot.label) from None
        _take_line_numbers(value, lines)
        return Document(value, Origin.of(snapshot, lambda node: lines.get(id(node))), [])


def _read_float(literal: str) -> Any:
    if not literal[-1].isdigit():
        raise VecrunError(f"{literal} is a number that JSON cannot hold", "quote it")
    return read_fraction(literal.replace("_", ""))


def _with_line_numbers(text: str) -> str:
    """Valid TOML, with its line as a first member of each table and array, and its dates quoted.

    The standard parser tells neither the line of a value nor how a date was spelt.
    """
    line, level = 1, 0
    in_value = in_header = False

    def rewritten(token: re.Match[str]) -> str:
        nonlocal line, level, in_value, in_header
        written, member = token[0], f'"\\u0000line" = {line}'
        line += written.count("\n")
        if token["text"]:
            return written
        if token["moment"] or token["empty"]:
            return f'"{written}"' if token["moment"] else f"{{{member}}}"
        if written == "\n":
            ends_header, in_header, in_value = in_header, False, level > 0
            return f"\n{member}\n" if ends_header else written
        in_value = in_value or written == "="
        in_header = not in_value
        if written == "=" or in_header:
            return written
        level += 1 if written in "[{" else -1
        return {"[": f"[{line}, ", "{": f"{{{member}, "}.get(written, written)

    return _TOKEN.sub(rewritten, text)


def _take_line_numbers(value: Any, lines: dict[int, int]) -> None:
    """Remove what `_with_line_numbers` added. An array of `[[tables]]` was given no number."""
    if is_object(value) and _LINE in value:
        lines[id(value)] = value.pop(_LINE)
    elif is_array(value) and type(value[0]) is int:
        lines[id(value)] = value.pop(0)
    for _, child in children(value):
        _take_line_numbers(child, lines)
