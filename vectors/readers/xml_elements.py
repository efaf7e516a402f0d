"""XML, from which ElementTree paths pick the elements that are records."""

import contextlib
import itertools
import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from ...base.errors import VecrunError, listing
from ...base.shapes import Texts, Word
from ...base.slips import is_slip
from ...base.snapshot import Snapshot
from ...base.values import as_list, is_array
from ..mapping.language import Language
from ..mapping.reads import NOTHING, TESTED, Reads, Tracer
from ..model import Origin
from .interface import Picked, Reader, Reading, Records

if TYPE_CHECKING:
    from .xml_parsing import XmlElement

_PREDICATE = r"""\[(?:[^]'"]|'[^']*'|"[^"]*")*\]"""
_ATTRIBUTE_TEST = r"""\[@([\w.-]+)\s*=\s*(['"])(.*?)\2\]"""


class XmlReader(Reader, frozen=True, kw_only=True):
    description = "elements of XML"
    suffixes = (".xml",)
    is_markup = True

    cases: Word | None = None
    groups: Texts | None = None

    def records(self, snapshot: Snapshot, reading: Reading) -> Iterator[Records]:
        from .xml_parsing import read_xml

        root = reading.parsed(snapshot, partial(read_xml, snapshot, reading))
        origin = Origin.of(snapshot)
        try:
            groups = self._pick(root)
        except VecrunError as error:
            raise error.at(snapshot.label) from None
        picked = [element for _, elements in groups for element in elements]
        self._account_for_the_rest(root, picked, snapshot, reading)
        if not groups:  # The mapping's checks of the file still apply.
            yield Records(origin, [], [], {"file": root.value})
        for index, (chain, elements) in enumerate(groups):
            scope = {
                "file": root.value,
                "group_index": index,
                "groups": [e.value for e in chain[1:]],
            }
            if self.groups:
                scope["group"] = chain[-1].value
            yield Records(origin, [e.value for e in elements], [e.line for e in elements], scope)

    def _pick(
        self, root: "XmlElement", unfiltered: bool = False
    ) -> list[tuple[list["XmlElement"], list["XmlElement"]]]:
        """Each group, as the elements from the root down to it, with its records."""
        chains = [[root]]
        for path in as_list(self.groups):
            chains = [
                [*c, group] for c in chains for group in _find(c[-1], "groups", path, unfiltered)
            ]
        return [
            (chain, _find(chain[-1], "cases", self.cases or "*", unfiltered)) for chain in chains
        ]

    def reads(self, group: Reads, tracer: Tracer, language: Language) -> tuple[Reads, Reads]:
        tested = re.findall(r"\[\s*(@?[A-Za-z_][\w.-]*)", self.cases or "")
        return NOTHING, Reads(named=dict.fromkeys(tested, TESTED))

    def _account_for_the_rest(
        self, root: "XmlElement", picked: list["XmlElement"], snapshot: Snapshot, reading: Reading
    ) -> None:
        elements: list[Any] = list(root.iter())
        origin, tags = Origin.of(snapshot), {element.tag for element in picked}

        def by(reader: Reader) -> tuple[list[Any], list[Any]]:
            """What a predicate drops is left out because the config says so."""
            with contextlib.suppress(VecrunError):
                if isinstance(reader, XmlReader):
                    found = reader._pick(root, unfiltered=True)
                    groups = [group.value for chain, _ in found for group in chain[1:]]
                    return groups, [element.value for _, some in found for element in some]
            return [], []

        def is_like_records(name: str, _value: Any) -> bool:
            return name in tags or any(is_slip(name, tag) for tag in tags)

        def place_of(value: Any) -> str:
            first = value[0] if is_array(value) else value
            return origin.place_in_reports(next((e.line for e in elements if e.value is first), 0))

        reading.look_around(
            snapshot.path, Picked(root.value, origin, by, is_like_records, place_of)
        )
        self._doubt_misspelt_values(elements, snapshot, reading)
        if not picked:
            names = dict.fromkeys(element.tag for element in elements)
            why = f'cases = "{self.cases or "*"}" picks none of its elements: {listing(names, 20)}'
            reading.account.note(f"{snapshot.label}: {why}")

    def _doubt_misspelt_values(
        self, elements: list[Any], snapshot: Snapshot, reading: Reading
    ) -> None:
        """A predicate passes over an attribute that is one slip from the value that it wants."""
        paths = " ".join([*as_list(self.groups), self.cases or ""])
        wanted = {(name, value) for name, _, value in re.findall(_ATTRIBUTE_TEST, paths)}
        for element, (name, value) in itertools.product(elements, sorted(wanted)):
            if (name, found := element.get(name, value)) not in wanted and is_slip(found, value):
                why = f'@{name} is "{found}", but the path looks for "{value}"'
                place = f"{snapshot.file}, line {element.line}"
                reading.account.doubt("value", f"@{name}={found}", place, why)


def _find(parent: "XmlElement", key: str, path: str, unfiltered: bool) -> list["XmlElement"]:
    try:
        found: list[Any] = parent.findall(re.sub(_PREDICATE, "", path) if unfiltered else path)
    except (SyntaxError, KeyError, TypeError, StopIteration) as error:
        # For some paths the library fails by accident, with words that mean nothing to a user.
        cause = f": {error}" * isinstance(error, SyntaxError)
        hint = (
            "a path starts below the root, has no namespace and ends at elements, as in "
            ".//test-case or .//test[@kind='valid']"
        )
        raise VecrunError(f'{key} = "{path}" is no ElementTree path{cause}', hint) from None
    return found
