"""Writing expectations into YAML text, leaving every other character as it is."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import yaml

from ...base.jsontext import dumps
from ...base.values import NUMBERS, is_array, is_object
from .json_edits import Edit

_LINE_END = re.compile(r"\r?\n|\Z")
_NOT_PRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_NOT_ASCII = re.compile("[^\0-\x7e]")


class _Node(NamedTuple):
    event: Any
    end: int
    """Where its last character ends. The parser's end mark can lie past later comments."""
    children: list["_Node"]

    @property
    def start(self) -> int:
        return self.event.start_mark.index

    @property
    def is_block(self) -> bool:
        return bool(self.children) and not self.event.flow_style

    def members(self) -> dict[str, tuple["_Node", "_Node"]]:
        if not isinstance(self.event, yaml.MappingStartEvent):
            return {}
        pairs = zip(self.children[::2], self.children[1::2], strict=True)
        return {name.event.value: (name, value) for name, value in pairs}

    def leaves(self) -> list["_Node"]:
        return [leaf for child in self.children for leaf in child.leaves()] or [self]


def _nodes(events: Iterator[Any]) -> tuple[list[_Node], int]:
    """The nodes up to the end of the collection, and where that end is."""
    nodes: list[_Node] = []
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            opening: Any = event
            children, end = _nodes(events)
            nodes.append(_Node(event, end if opening.flow_style else children[-1].end, children))
        elif type(event) in (yaml.MappingEndEvent, yaml.SequenceEndEvent):
            return nodes, event.end_mark.index
        elif type(event) in (yaml.ScalarEvent, yaml.AliasEvent):
            nodes.append(_Node(event, event.end_mark.index, []))
    return nodes, 0


class YamlEditor:
    """Edits one file. `tag_numbers` writes `!!int 1`, for a suite that reads a bare 1 as text."""

    def __init__(self, text: str, newline: str, ascii_only: bool, tag_numbers: bool) -> None:
        self._text, self._newline, self._tag_numbers = text, newline, tag_numbers
        self._escaped = _NOT_ASCII if ascii_only else _NOT_PRINTABLE

    def edits(self, new: Mapping[str, Any], current: Mapping[str, Any]) -> Iterator[Edit]:
        lost_anchors: set[str] = set()
        for vector in self._vectors():
            members = vector.members()
            name = getattr(members["id"][1].event, "value", "") if "id" in members else ""
            if "expected" not in members:
                if name in new:
                    yield self._insert(vector, new[name])
                continue
            key, value = members["expected"]
            is_alias = isinstance(value.event, yaml.AliasEvent)
            if name in new:
                if not is_alias:
                    lost_anchors.add(value.event.anchor)
                yield self._replace(key, value, new[name])
            elif is_alias and value.event.anchor in lost_anchors and name in current:
                yield self._replace(key, value, current[name])

    def _vectors(self) -> list[_Node]:
        parse: Any = getattr(yaml, "parse")  # noqa: B009 - it has no complete type
        documents, _ = _nodes(parse(self._text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
        tops = (document.members() for document in documents)
        return [vector for top in tops if "vectors" in top for vector in top["vectors"][1].children]

    def _insert(self, vector: _Node, expected: Any) -> Edit:
        end = vector.children[-1].end
        if not vector.is_block:
            return end, end, f", expected: {self._flow(expected)}"
        indent = self._newline + " " * vector.children[0].event.start_mark.column
        member = f"expected:{self._block(expected, indent)}"
        if getattr(vector.leaves()[-1].event, "style", None) not in ("|", ">"):
            line_end = _LINE_END.search(self._text, end)
            assert line_end
            return line_end.start(), line_end.start(), indent + member
        if self._text[end - 1] == "\n":
            return end, end, indent.removeprefix(self._newline) + member + self._newline
        # The file ends within a block of text, to which a line break would add a character.
        start = vector.children[-2].start
        return start, start, member + indent

    def _replace(self, key: _Node, value: _Node, expected: Any) -> Edit:
        if not value.is_block:
            return value.start, value.end, self._flow(expected)
        indent = self._newline + " " * key.event.start_mark.column
        leaves = [key, *value.leaves()]
        between = (self._text[a.end : b.start] for a, b in pairwise(leaves))
        comments = [comment for text in between for comment in re.findall(r"#[^\r\n]*", text)]
        step = " " * (value.children[0].event.start_mark.column - key.event.start_mark.column)
        kept = "".join(indent + step + comment for comment in comments)
        old = self._text[key.end : value.end]
        ending = old[len(old.rstrip()) :]  # A block of text includes its line break.
        return key.end, value.end, f":{kept}{self._block(expected, indent, step)}{ending}"

    def _block(self, expected: Any, indent: str, step: str = "  ") -> str:
        return "".join(f"{indent}{step}{n}: {self._value(v)}" for n, v in expected.items())

    def _flow(self, expected: Any) -> str:
        return "{" + ", ".join(f"{n}: {self._value(v)}" for n, v in expected.items()) + "}"

    def _value(self, value: Any) -> str:
        """A value on one line, in a spelling that every version of YAML reads alike."""
        if is_object(value):
            members = (f"{self._value(name)}: {self._value(v)}" for name, v in value.items())
            return "{" + ", ".join(members) + "}"
        if is_array(value):
            return "[" + ", ".join(map(self._value, value)) + "]"
        text = dumps(value).decode()
        if type(value) not in NUMBERS:
            return self._escaped.sub(_escape, text)
        if type(value) is not int:
            digits, _, exponent = text.lower().partition("e")
            text = digits + ".0" * ("." not in digits) + (exponent and f"e{int(exponent):+}")
        tag = "!!int " if type(value) is int else "!!float "
        return tag * self._tag_numbers + text


def _escape(found: re.Match[str]) -> str:
    point = ord(found[0])
    return f"\\u{point:04x}" if point < 0x10000 else f"\\U{point:08x}"
