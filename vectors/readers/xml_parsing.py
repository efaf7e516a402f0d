"""XML as a tree of elements, each of which also is an object. Nothing external is ever loaded."""

import re
from collections.abc import Generator
from typing import Any
from xml.etree.ElementTree import Element
from xml.parsers import expat

from ...base.errors import VecrunError, pasting_hint
from ...base.limits import Limits
from ...base.snapshot import Snapshot
from .interface import Reading

_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
_REFERENCE = re.compile(r"<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|&([^\s&;#<]+);", re.DOTALL)
_STANDARD_ENTITIES = ("lt", "gt", "amp", "apos", "quot")
_IN_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})
_IN_ATTRIBUTE = _IN_TEXT | str.maketrans({'"': "&quot;", "\n": "&#10;", "\t": "&#9;"})


class XmlElement(Element):
    """Its `tag` and the names of its attributes have no namespace."""

    value: dict[str, Any]
    line: int

    def itertext(self) -> Generator[str]:
        """This is how a path such as [name='x'] asks for an element's text."""
        yield self.value["#text"]


def read_xml(snapshot: Snapshot, reading: Reading) -> XmlElement:
    declared = _DECLARED_ENCODING.match(snapshot.content())
    stated = declared[1].decode() if declared else None
    # A declaration that reads as ASCII is not in UTF-16, whatever it says, and UTF-8 holds ASCII.
    is_idle = not stated or re.match(r"(?i)utf|ucs|(us-)?ascii", stated)
    text = snapshot.text(reading.encoding or (None if is_idle else stated))
    builder = _Builder(text, snapshot.label, reading.limits)
    try:
        builder.parser.Parse(text.encode(), True)
    except expat.ExpatError as error:
        cause = f"not valid XML: {expat.ErrorString(error.code)} (column {error.offset + 1})"
        hint = pasting_hint(text, error.lineno)
        raise VecrunError(f"{snapshot.label}, line {error.lineno}: {cause}", hint) from None
    return builder.root


class _Builder:
    def __init__(self, text: str, label: str, limits: Limits) -> None:
        self._text, self._label, self._limits = text, label, limits
        self._entities: dict[str, str | None] = {}
        """Each entity's text. An external one has none."""
        self._sizes: dict[str, int] = dict.fromkeys(_STANDARD_ENTITIES, 1)
        self._open: list[tuple[XmlElement, int, int]] = []
        """Each open element, with where its content starts in `_markup` and in `_texts`."""
        self._markup: list[str] = []
        self._texts: list[str] = []
        self._held = 0
        self.root = XmlElement("")
        parser = self.parser = expat.ParserCreate("utf-8")
        parser.buffer_text = True
        parser.EntityDeclHandler = self._declare
        parser.EndDoctypeDeclHandler = self._check_entities
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._characters
        parser.CommentHandler = lambda data: self._markup.append(f"<!--{data}-->")
        parser.ProcessingInstructionHandler = lambda target, data: self._markup.append(
            f"<?{target} {data}?>"
        )

    def _declare(self, name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if not is_parameter:
            self._entities.setdefault(name, value)

    def _check_entities(self) -> None:
        """Work out what the entities expand to, before the parser expands any."""
        body = len(self._text.encode()[: self.parser.CurrentByteIndex].decode())
        total = 0
        for found in (found for found in _REFERENCE.finditer(self._text, body) if found[1]):
            try:
                total += self._size_of(found[1], 0)
                if total > self._limits.vector_bytes:
                    raise self._limits.exceeded("vector_bytes", "what the entities expand to")
            except VecrunError as error:
                line = self._text.count("\n", 0, found.start()) + 1
                raise error.at(f"{self._label}, line {line}") from None

    def _size_of(self, name: str, level: int) -> int:
        if name not in self._sizes:
            if (text := self._entities.get(name)) is None:
                hint = "nothing external is loaded: declare it in the file, or write its text"
                raise VecrunError(f"the entity &{name}; is not defined in this file", hint)
            if level > self._limits.nesting:
                raise self._limits.exceeded("nesting", f"the nesting of the entity &{name};")
            inner = filter(None, _REFERENCE.findall(text))
            self._sizes[name] = len(text) + sum(self._size_of(each, level + 1) for each in inner)
        return self._sizes[name]

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        element = XmlElement(tag.rpartition(":")[2])
        element.line = self.parser.CurrentLineNumber
        if 2 * len(self._open) >= self._limits.nesting:  # Each level is a list and an object.
            raise self._limits.exceeded("nesting", "the nesting").at(
                f"{self._label}, line {element.line}"
            )
        for name in sorted(attributes, key=lambda name: ":" in name):
            local = name.rpartition(":")[2]
            if name.partition(":")[0] != "xmlns":
                # Of two attributes with one local name, the later keeps its prefix.
                element.set(name if local in element.attrib else local, attributes[name])
        element.value = {f"@{name}": value for name, value in element.items()}
        if self._open:
            parent = self._open[-1][0]
            parent.append(element)
            parent.value.setdefault(element.tag, []).append(element.value)
        else:
            self.root = element
        written = "".join(f' {n}="{v.translate(_IN_ATTRIBUTE)}"' for n, v in attributes.items())
        self._markup.append(f"<{tag}{written}>")
        self._open.append((element, len(self._markup), len(self._texts)))

    def _characters(self, text: str) -> None:
        self._texts.append(text)
        self._markup.append(text.translate(_IN_TEXT))

    def _end(self, tag: str) -> None:
        element, markup_from, text_from = self._open.pop()
        text, content = "".join(self._texts[text_from:]), "".join(self._markup[markup_from:])
        element.value["#text"], element.value["#xml"] = text, content
        self._texts[text_from:] = [text]
        opening = self._markup[markup_from - 1]
        self._markup[markup_from - 1 :] = [
            f"{opening}{content}</{tag}>" if content else f"{opening[:-1]}/>"
        ]
        self._held += len(content)
        if self._held > self._limits.file_bytes:
            raise self._limits.exceeded("file_bytes", "the content of all elements").at(self._label)
