"""XML, from which ElementTree paths pick the elements that are records."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from ...base.errors import VecrunError, listing
from ...base.slips import is_slip
from ...base.snapshot import Snapshot
from ...base.values import as_list, is_array
from ..mapping.expressions import Language
from ..mapping.reads import NOTHING, TESTED, Reads, Tracer
from ..model import Origin
from .documents import DocumentReader
from .interface import Document, Group, Reading, Records

_PREDICATE = r"""\[(?:[^]'"]|'[^']*'|"[^"]*")*\]"""
_ATTRIBUTE_TEST = r"""\[@([\w.-]+)\s*=\s*(['"])(.*?)\2\]"""


class XmlReader(DocumentReader, frozen=True, kw_only=True):
    description = "elements of XML"
    suffixes = (".xml",)
    is_markup = True
    includes_files = True

    def parts_of(self, snapshot: Snapshot, reading: Reading) -> Iterable[Path]:
        from .xml_parsing import Tree, text_of

        may_include = re.search("XInclude|xi:include", text_of(snapshot, reading))
        return Tree(snapshot, reading).parts if may_include else ()

    def document(self, snapshot: Snapshot, reading: Reading) -> Document:
        from .xml_parsing import Tree

        root: Any = Tree(snapshot, reading).root
        lines = {id(element.value): element.line for element in root.iter()}
        # A list of children stands at the line of its first.
        origin = Origin.of(
            snapshot, lambda node: lines.get(id(node[0] if is_array(node) else node))
        )
        return Document(root.value, origin, [], root)

    def placed(self, document: Document, runs: Iterable[Records]) -> Iterator[Records]:
        """An included record has its place in its own file."""
        places = {id(element.value): element.written_at for element in document.tree.iter()}
        for run in runs:
            index = 0
            for file, some in itertools.groupby(run.values, lambda value: places[id(value)][0]):
                values = list(some)
                lines = [places[id(value)][1] for value in values]
                yield Records(Origin.of(file), values, lines, run.scope, index)
                index += len(values)
            yield from () if run.values else [run]

    def pick(self, document: Document, language: Language, may_be_absent: bool) -> list[Group]:
        try:
            return _groups(document.tree, as_list(self.groups), self.cases or "*")
        except VecrunError as error:
            raise error.at(document.origin.label) from None

    def covered(self, document: Document, language: Language) -> list[Group]:
        """What a predicate drops is left out because the config says so."""
        paths = [*as_list(self.groups), self.cases or "*"]
        *groups, cases = (re.sub(_PREDICATE, "", path) for path in paths)
        return _groups(document.tree, groups, cases)

    def reads(self, group: Reads, tracer: Tracer, language: Language) -> tuple[Reads, Reads]:
        tested = re.findall(r"\[\s*(@?[A-Za-z_][\w.-]*)", self.cases or "")
        return NOTHING, Reads(named=dict.fromkeys(tested, TESTED))

    def likeness(self, document: Document, groups: list[Group]) -> Callable[[str, Any], bool]:
        picked = {id(record) for group in groups for record in group.records}
        tags = {element.tag for element in document.tree.iter() if id(element.value) in picked}
        return lambda name, _: name in tags or any(is_slip(name, tag) for tag in tags)

    def account_for(
        self, document: Document, groups: list[Group], snapshot: Snapshot, reading: Reading
    ) -> None:
        super().account_for(document, groups, snapshot, reading)
        elements: list[Any] = list(document.tree.iter())
        self._doubt_misspelt_values(elements, reading)
        if not any(group.records for group in groups):
            names = dict.fromkeys(element.tag for element in elements)
            why = f'cases = "{self.cases or "*"}" picks none of its elements: {listing(names, 20)}'
            reading.account.note(f"{snapshot.label}: {why}")

    def _doubt_misspelt_values(self, elements: list[Any], reading: Reading) -> None:
        """A predicate passes over an attribute that is one slip from the value that it wants."""
        paths = " ".join([*as_list(self.groups), self.cases or ""])
        wanted = {(name, value) for name, _, value in re.findall(_ATTRIBUTE_TEST, paths)}
        for element, (name, value) in itertools.product(elements, sorted(wanted)):
            if (name, found := element.get(name, value)) not in wanted and is_slip(found, value):
                why = f'@{name} is "{found}", but the path looks for "{value}"'
                place = f"{element.written_at[0].file}, line {element.written_at[1]}"
                reading.account.doubt("value", f"@{name}={found}", place, why)


def _groups(root: Any, groups: list[str], cases: str) -> list[Group]:
    chains = [[root]]
    for path in groups:
        chains = [[*chain, group] for chain in chains for group in _find(chain[-1], "groups", path)]
    picked = ((chain, _find(chain[-1], "cases", cases)) for chain in chains)
    return [Group([e.value for e in c], None, [e.value for e in own], None) for c, own in picked]


def _find(parent: Any, key: str, path: str) -> list[Any]:
    try:
        return parent.findall(path)
    except (SyntaxError, KeyError, TypeError, StopIteration) as error:
        # For some paths the library fails by accident, with words that mean nothing to a user.
        cause = f": {error}" * isinstance(error, SyntaxError)
        hint = (
            "a path starts below the root, has no namespace and ends at elements, as in "
            ".//test-case or .//test[@kind='valid']"
        )
        raise VecrunError(f'{key} = "{path}" is no ElementTree path{cause}', hint) from None
