"""XML as a tree of elements, each of which also is an object. Only the suite's files are read."""

import posixpath
import re
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element
from xml.parsers import expat

from ...base.errors import VecrunError, pasting_hint
from ...base.snapshot import Snapshot
from .interface import Reading

_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
_REFERENCE = re.compile(r"<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|&([^\s&;#<]+);", re.DOTALL)
_XINCLUDE = ("http://www.w3.org/2001/XInclude", "http://www.w3.org/2003/XInclude")
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_LEAST_COST = 1024  # Even an empty file takes time to include.
_STANDARD_ENTITIES = ("lt", "gt", "amp", "apos", "quot")
_IN_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})
_IN_ATTRIBUTE = _IN_TEXT | str.maketrans({'"': "&quot;", "\n": "&#10;", "\t": "&#9;"})


class XmlElement(Element):
    """Its `tag` and the names of its attributes have no namespace."""

    value: dict[str, Any]
    line: int
    """Its line in the outermost file, or that of the xi:include which brings it in."""
    written_at: tuple[Snapshot, int]

    def itertext(self) -> Generator[str]:
        """This is how a path such as [name='x'] asks for an element's text."""
        yield self.value["#text"]


class Tree:
    """The elements of a file and of those that it includes, built as they are parsed."""

    def __init__(self, snapshot: Snapshot, reading: Reading) -> None:
        self.reading, self._limits = reading, reading.limits
        self._open: list[tuple[XmlElement, int, int]] = []
        """Each open element, with where its content starts in `markup` and in `_texts`."""
        self.markup: list[str] = []
        self._texts: list[str] = []
        self._held = self._repeated = 0
        self._roots: list[XmlElement] = []
        self._parsers: list[_Parser] = []
        """The file's own, and that of each include within it that is being read."""
        self._included: set[Path] = set()
        self.parts: set[Path] = set()
        """The files that are included as XML."""
        self._parse(snapshot)
        if len(self._roots) != 1:
            raise VecrunError(f"{snapshot.label}: its xi:include does not give one root element")
        self.root = self._roots[0]

    def _parse(self, snapshot: Snapshot) -> None:
        self._parsers.append(_Parser(snapshot, self))
        self._parsers[-1].run()
        self._parsers.pop()

    def include(self, snapshot: Snapshot, as_text: bool, encoding: str | None) -> None:
        place, real = self._parsers[-1].place, snapshot.path.resolve()
        if real in self._included:  # A few small files that repeat each other can fill any memory.
            self._repeated += max(snapshot.size, _LEAST_COST)
        self._included.add(real)
        if self._repeated > self._limits.vector_bytes:
            raise self._limits.exceeded("vector_bytes", "what xi:include repeats").at(place)
        if as_text:
            self.characters(snapshot.text(encoding or self.reading.encoding))
            return
        if any(real == parser.snapshot.path.resolve() for parser in self._parsers):
            raise VecrunError(f"{place}: xi:include makes {snapshot.label} include itself")
        if 2 * len(self._parsers) >= self._limits.nesting:
            raise self._limits.exceeded("nesting", "the nesting of xi:include").at(place)
        self.parts.add(snapshot.path)
        self._parse(snapshot)

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        element = XmlElement(tag.rpartition(":")[2])
        parser = self._parsers[-1]
        element.line, element.written_at = self._parsers[0].line, (parser.snapshot, parser.line)
        if 2 * len(self._open) >= self._limits.nesting:  # Each level is a list and an object.
            raise self._limits.exceeded("nesting", "the nesting").at(parser.place)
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
            self._roots.append(element)
        written = "".join(f' {n}="{v.translate(_IN_ATTRIBUTE)}"' for n, v in attributes.items())
        self.markup.append(f"<{tag}{written}>")
        self._open.append((element, len(self.markup), len(self._texts)))

    def characters(self, text: str) -> None:
        self._texts.append(text)
        self.markup.append(text.translate(_IN_TEXT))

    def end(self, tag: str) -> None:
        element, markup_from, text_from = self._open.pop()
        text, content = "".join(self._texts[text_from:]), "".join(self.markup[markup_from:])
        element.value["#text"], element.value["#xml"] = text, content
        self._texts[text_from:] = [text]
        opening = self.markup[markup_from - 1]
        self.markup[markup_from - 1 :] = [
            f"{opening}{content}</{tag}>" if content else f"{opening[:-1]}/>"
        ]
        self._held += len(content)
        if self._held > self._limits.file_bytes:
            error = self._limits.exceeded("file_bytes", "the content of all elements")
            raise error.at(self._parsers[0].snapshot.label)


class _Context(NamedTuple):
    """What holds within an open element."""

    namespaces: dict[str, str]
    base: str
    """What xml:base makes of the file's own place."""
    holds: Literal["content", "fallback", "unused fallback", "nothing"]
    """An xi:include holds a fallback, which is unused if its file exists."""
    is_built: bool = False


class _Parser:
    """Reads one file into a tree."""

    def __init__(self, snapshot: Snapshot, tree: Tree) -> None:
        self.snapshot, self._tree, self._limits = snapshot, tree, tree.reading.limits
        self._text, self._label = text_of(snapshot, tree.reading), snapshot.label
        self._entities: dict[str, str | None] = {}
        """Each entity's text. An external one has none."""
        self._sizes: dict[str, int] = dict.fromkeys(_STANDARD_ENTITIES, 1)
        # The usual prefix counts even if it is not declared, or its records would be lost.
        self._contexts = [_Context({"xi": _XINCLUDE[0]}, "", "content")]
        self._missing: VecrunError | None = None
        """The error of an include whose file is missing, until its fallback is found."""
        parser = self.parser = expat.ParserCreate("utf-8")
        parser.buffer_text = True
        parser.EntityDeclHandler = self._declare
        parser.EndDoctypeDeclHandler = self._check_entities
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = lambda text: self._add(tree.characters, text)
        parser.CommentHandler = lambda data: self._add(tree.markup.append, f"<!--{data}-->")
        parser.ProcessingInstructionHandler = lambda target, data: self._add(
            tree.markup.append, f"<?{target} {data}?>"
        )

    @property
    def line(self) -> int:
        return self.parser.CurrentLineNumber

    @property
    def place(self) -> str:
        return f"{self._label}, line {self.line}"

    def run(self) -> None:
        try:
            self.parser.Parse(self._text.encode(), True)
        except expat.ExpatError as error:
            cause = f"not valid XML: {expat.ErrorString(error.code)} (column {error.offset + 1})"
            hint = pasting_hint(self._text, error.lineno)
            raise VecrunError(f"{self._label}, line {error.lineno}: {cause}", hint) from None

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

    def _add(self, add: Callable[[str], None], text: str) -> None:
        if self._contexts[-1].holds == "content":
            add(text)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        namespaces, base, within, _ = self._contexts[-1]
        if declared := {n[6:]: v for n, v in attributes.items() if n.partition(":")[0] == "xmlns"}:
            namespaces = namespaces | declared
        if "xml:base" in attributes:
            base = _resolved(base, attributes["xml:base"])
        prefix, _, local = tag.rpartition(":")
        directive = local if namespaces.get(prefix) in _XINCLUDE else None
        holds, is_built = "nothing", within == "content" and not directive
        if is_built:
            holds = "content"
            self._tree.start(tag, attributes)
        elif (within, directive) == ("content", "include"):
            holds = "unused fallback" if self._include(base, attributes) else "fallback"
        elif (within, directive) == ("fallback", "fallback"):
            holds, self._missing = "content", None
        elif within != "nothing" and (within, directive) != ("unused fallback", "fallback"):
            hint = "XInclude has only xi:include, which can hold only xi:fallback"
            raise VecrunError(f"{self.place}: <{tag}> cannot stand here", hint)
        self._contexts.append(_Context(namespaces, base, holds, is_built))

    def _end(self, tag: str) -> None:
        if self._missing:
            raise self._missing
        if self._contexts.pop().is_built:
            self._tree.end(tag)

    def _include(self, base: str, attributes: dict[str, str]) -> bool:
        """Puts a file into the tree, and says whether it exists."""
        href, parse = attributes.get("href", ""), attributes.get("parse", "xml")
        name, place = unquote(_resolved(base, href)), f"{self.place}: xi:include"
        if not href or "#" in href or attributes.keys() & {"xpointer", "fragid"}:
            hint = "name a file in href, and no xpointer; `cases` can pick from what is included"
            raise VecrunError(f"{place} can only include a whole file", hint)
        if parse not in ("xml", "text"):
            raise VecrunError(f'{place} has parse="{parse}", which is not "xml" or "text"')
        if _URL.match(name):
            raise VecrunError(f'{place}: "{name}" leaves the suite', "nothing external is loaded")
        reading = self._tree.reading
        try:
            found = reading.language.joins.files.find(self.snapshot.path, name)
        except VecrunError as error:
            raise error.at(place) from None
        if found:
            self._tree.include(found, parse == "text", attributes.get("encoding"))
        else:
            self._missing = VecrunError(f'{place}: there is no file "{name}"')
            why = f'there is no file "{name}" to include, so its fallback stands in'
            reading.account.doubt("file", name, f"{self.snapshot.file}, line {self.line}", why)
        return bool(found)


def text_of(snapshot: Snapshot, reading: Reading) -> str:
    declared = _DECLARED_ENCODING.match(snapshot.content())
    stated = declared[1].decode() if declared else None
    # A declaration that reads as ASCII is not in UTF-16, whatever it says, and UTF-8 holds ASCII.
    is_idle = not stated or re.match(r"(?i)utf|ucs|(us-)?ascii", stated)
    return snapshot.text(reading.encoding or (None if is_idle else stated))


def _resolved(base: str, reference: str) -> str:
    """The library's `urljoin` would drop a leading `..`, which may well stay within the suite."""
    return (
        reference if _URL.match(reference) else posixpath.join(posixpath.dirname(base), reference)
    )
