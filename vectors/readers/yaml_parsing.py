"""YAML as JSON values, built from the parser's events so that no value is retyped unseen."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import yaml

from ...base.errors import VecrunError, pasting_hint
from ...base.jsontext import Repeat
from ...base.limits import INTEGER_DIGITS
from ...base.snapshot import Snapshot
from ...base.text import with_pairs_joined
from ...base.values import FRACTION, NUMBERS, depth, is_array, is_object, read_fraction
from ..model import Origin
from .interface import Document, Reading, Repeated

_CONSTANTS: dict[str, Any] = {"": None, "~": None} | {
    spelling: value
    for word, value in (("null", None), ("true", True), ("false", False))
    for spelling in (word, word.title(), word.upper())
}
_INTEGER = re.compile(r"[-+]?[0-9]+")
_PREFIXED = re.compile(r"0x[0-9a-fA-F]+|0o[0-7]+")
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")
# What YAML 1.1 and 1.2 read differently, or what is as likely to be hex as a number.
_AMBIGUOUS = re.compile(
    r"[-+]?(0[0-9]+(\.[0-9]*)?|[0-9]+[eE][0-9]+|0x[0-9a-fA-F_]+|0o[0-7]+|0b[01_]+"
    r"|[0-9][0-9]*_[0-9_]*(\.[0-9_]*)?|[0-9]+(:[0-5]?[0-9])+(\.[0-9]*)?)"
    r"|yes|Yes|YES|no|No|NO|on|On|ON|off|Off|OFF"
)
_TAG = "tag:yaml.org,2002:"
_TAGGED_TYPES: dict[str, tuple[type, ...]] = {
    f"{_TAG}int": (int,),
    f"{_TAG}float": NUMBERS,
    f"{_TAG}bool": (bool,),
    f"{_TAG}null": (type(None),),
}
_ESCAPED_SURROGATE = re.compile(r"\\(u|U0000)[dD][89a-fA-F]")


def read_yaml(snapshot: Snapshot, reading: Reading, scalars: str | None) -> Document:
    text = snapshot.text(reading.encoding)
    text, restoring = _hiding_other_line_breaks(text)
    # The parser in C is much faster, but refuses the surrogates that JSON's escapes are made of.
    in_python = _ESCAPED_SURROGATE.search(text) or not hasattr(yaml, "CSafeLoader")
    loader = yaml.SafeLoader if in_python else yaml.CSafeLoader
    parse: Any = getattr(yaml, "parse")  # noqa: B009 - it has no complete type
    builder = _Builder(snapshot, reading, scalars, restoring, parse(text, Loader=loader))
    try:
        documents = builder.documents()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else builder.line
        cause = ", ".join(filter(None, [error.context, error.problem]))
        tabbed = re.search(r"(?m)^ *\t", text) and "indent with spaces, not tabs"
        message = f"{snapshot.label}, line {line}: not valid YAML: {cause}"
        raise VecrunError(message, pasting_hint(text, line) or tabbed) from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        cause = " ".join(str(error).split())
        raise VecrunError(f"{snapshot.label}: not valid YAML: {cause}") from None
    documents = [document for document in documents if document is not None]
    if not documents:
        raise VecrunError(f"{snapshot.label}: it is empty")
    value = documents[0] if len(documents) == 1 else documents
    if builder.aliased_nodes and depth(value) > reading.limits.nesting:
        raise reading.limits.exceeded("nesting", "the nesting").at(snapshot.label)
    origin = Origin.of(snapshot, lambda node: builder.lines.get(id(node)))
    return Document(value, origin, builder.repeated)


def _hiding_other_line_breaks(text: str) -> tuple[str, dict[int, int]]:
    """The text with stand-ins for U+0085, U+2028 and U+2029, and the table that undoes that.

    These are ordinary characters in YAML 1.2, but the parser ends a line at them, as in YAML 1.1.
    """
    present = [point for point in (0x85, 0x2028, 0x2029) if chr(point) in text]
    private = (point for point in range(0xF0000, 0x10FFFE) if chr(point) not in text)
    unused = (point for point in private if f"{point:x}" not in text.lower())
    restoring = {stand_in: point for point, stand_in in zip(present, unused, strict=False)}
    hiding = {point: stand_in for stand_in, point in restoring.items()}
    return text.translate(hiding) if hiding else text, restoring


class _Builder:
    def __init__(
        self,
        snapshot: Snapshot,
        reading: Reading,
        scalars: str | None,
        restoring: dict[int, int],
        events: Iterator[Any],
    ) -> None:
        self._snapshot, self._reading, self._events = snapshot, reading, events
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._nodes = self._characters = 0  # These count each alias as if written out.
        self._scalars, self._restoring = scalars, restoring
        self.repeated: list[Repeated] = []
        self.aliased_nodes = 0
        self.lines: dict[int, int] = {}
        self.line = 1

    @property
    def _place(self) -> str:
        return f"{self._snapshot.label}, line {self.line}"

    def documents(self) -> list[Any]:
        starts = (event for event in self._events if isinstance(event, yaml.DocumentStartEvent))
        return [self._node(next(self._events), 1) for _ in starts]

    def _node(self, event: Any, level: int) -> Any:
        line = self.line = event.start_mark.line + 1
        if type(event) is yaml.AliasEvent:
            return self._alias(str(event.anchor))
        nodes, characters = self._nodes, self._characters
        self._nodes += 1
        if type(event) is yaml.ScalarEvent:
            self._characters += len(event.value)
            value = self._scalar(event)
        else:
            if level > self._reading.limits.nesting:
                raise self._reading.limits.exceeded("nesting", "the nesting").at(self._place)
            if event.tag not in (None, "!", f"{_TAG}map", f"{_TAG}seq"):
                raise self._unknown_tag(event.tag)
            is_mapping = type(event) is yaml.MappingStartEvent
            value = self._mapping(level) if is_mapping else self._sequence(level)
            self.lines[id(value)] = line
        if event.anchor:
            self._anchors[event.anchor] = value, self._nodes - nodes, self._characters - characters
        return value

    def _alias(self, name: str) -> Any:
        if name not in self._anchors:
            raise VecrunError(f"{self._place}: *{name} names no finished anchor before it")
        value, nodes, characters = self._anchors[name]
        self._nodes += nodes
        self.aliased_nodes += nodes
        self._characters += characters
        limits = self._reading.limits
        if self.aliased_nodes > limits.yaml_nodes:
            raise limits.exceeded("yaml_nodes", "what the aliases expand to").at(self._place)
        if self._characters > limits.file_bytes:
            raise limits.exceeded("file_bytes", "what the aliases expand to").at(self._place)
        return value

    def _sequence(self, level: int) -> list[Any]:
        items: list[Any] = []
        while type(event := next(self._events)) is not yaml.SequenceEndEvent:
            items.append(self._node(event, level + 1))
        return items

    def _mapping(self, level: int) -> dict[str, Any]:
        members: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        written: list[tuple[str, Any]] = []
        repeated_on = None
        while type(key := next(self._events)) is not yaml.MappingEndEvent:
            self.line = key.start_mark.line + 1
            if type(key) is not yaml.ScalarEvent:
                raise VecrunError(f"{self._place}: a key must be text")
            name = _text(key, self._restoring)
            self._characters += len(name)
            if key.anchor:
                self._anchors[key.anchor] = name, 1, len(name)
            if name in members:
                repeated_on = repeated_on or self.line
            value = self._node(next(self._events), level + 1)
            if name != "<<" or key.style:
                members[name] = value
                written.append((name, value))
                continue
            for base in value if is_array(value) else [value]:
                if not is_object(base):
                    raise VecrunError(f"{self._place}: << merges only mappings")
                merged = base | merged
        whole = merged | members if merged else members
        if repeated_on:
            inherited = [(name, value) for name, value in merged.items() if name not in members]
            self.repeated.append(Repeated(Repeat(whole, inherited + written), repeated_on))
        return whole

    def _scalar(self, event: Any) -> Any:
        text, tag = _text(event, self._restoring), event.tag
        if tag in ("!", f"{_TAG}str") or (tag is None and event.style):
            return text
        if tag is not None:
            value = self._typed(text)
            if type(value) not in _TAGGED_TYPES.get(tag, ()):
                raise self._unknown_tag(tag)
            widened = tag == f"{_TAG}float" and type(value) is int
            return read_fraction(f"{value}.0") if widened else value
        if self._scalars == "text":
            return _CONSTANTS.get(text, text)
        if self._scalars is None and _AMBIGUOUS.fullmatch(text):
            raise VecrunError(
                f"{self._place}: the unquoted value {text[:80]} is ambiguous: "
                "YAML parsers read it as different things",
                'quote it; or give the suite `scalars = "text"` (all but true, false and null '
                'stays text) or `scalars = "yaml-1.2"`',
            )
        return self._typed(text)

    def _typed(self, text: str) -> Any:
        """By the core schema of YAML 1.2."""
        if text in _CONSTANTS:
            return _CONSTANTS[text]
        if text[0] not in "+-.0123456789":
            return text
        if _NOT_FINITE.fullmatch(text):
            raise VecrunError(
                f"{self._place}: {text} is a number that JSON cannot hold", "quote it"
            )
        if not (FRACTION.fullmatch(text) or _PREFIXED.fullmatch(text)):
            return text
        if len(text) > INTEGER_DIGITS // 2:
            raise VecrunError(f"{self._place}: a number has too many digits", "quote it")
        if _PREFIXED.fullmatch(text):
            return int(text, 0)
        if text == "-0":
            return Decimal(text)
        try:
            return int(text) if _INTEGER.fullmatch(text) else read_fraction(text)
        except VecrunError as error:
            raise error.at(self._place) from None

    def _unknown_tag(self, tag: str) -> VecrunError:
        message = f"{self._place}: {tag.replace(_TAG, '!!')} gives no JSON value here"
        return VecrunError(message, "remove the tag, or leave the file out with `exclude`")


def _text(event: Any, restoring: dict[int, int]) -> str:
    """A scalar's text, in which two escaped halves of a character are joined, as in JSON."""
    text: str = event.value.translate(restoring) if restoring else event.value
    if event.style != '"' or text.isascii():
        return text
    return with_pairs_joined(text)
