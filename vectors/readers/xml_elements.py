"""XML, from which ElementTree paths pick the elements that are records."""

import contextlib
import itertools
import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from ...base.errors import VecrunError, listing
from ...base.shapes import Texts, Word
from ...base.slips import is_slip, slip_among
from ...base.snapshot import Snapshot
from ...base.values import as_list, is_object
from ..model import Origin
from .interface import FILTERED, TAKEN_ELSEWHERE, Reader, Reading, Records

if TYPE_CHECKING:
    from .xml_parsing import XmlElement

_PREDICATE = r"""\[(?:[^]'"]|'[^']*'|"[^"]*")*\]"""
_ATTRIBUTE_TEST = r"""\[@([\w.-]+)\s*=\s*(['"])(.*?)\2\]"""


class XmlReader(Reader, frozen=True, kw_only=True):
    description = "elements of XML"
    suffixes = (".xml",)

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
        _doubt_merged_records(picked, snapshot, reading)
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

    def _account_for_the_rest(
        self, root: "XmlElement", picked: list["XmlElement"], snapshot: Snapshot, reading: Reading
    ) -> None:
        """An element is lost if it is named as a record is, or one slip from that."""
        last_step = re.sub(_PREDICATE, "", self.cases or "*").rpartition("/")[2]
        tags = {element.tag for element in picked} | ({last_step} - {"*", ".", ".."})
        chosen = set(map(id, picked))
        taken = {id(inner) for element in picked for inner in element.iter()}
        rest: list[Any] = [e for e in root.iter() if id(e) not in taken and e is not root]
        alike = {tag for tag in {e.tag for e in rest} if tag in tags or slip_among(tag, tags)}
        holds_records = {
            id(e) for e in rest if e.tag in alike and any(id(i) in taken for i in e.iter())
        }
        strays = [e for e in rest if e.tag in alike and id(e) not in holds_records]
        strays += _records_within(picked, reading.fields)
        reasons: dict[int, str] = {}
        for reader in (*reading.other_readers(snapshot.path), self) if strays else ():
            if isinstance(reader, XmlReader):
                why = FILTERED if reader is self else TAKEN_ELSEWHERE
                with contextlib.suppress(VecrunError):
                    groups = reader._pick(root, unfiltered=reader is self)
                    theirs = [e for _, some in groups for e in some if id(e) not in chosen]
                    reasons |= {id(inner): why for e in theirs for inner in e.iter()}
        for element in strays:
            place = f"{snapshot.file}, line {element.line}"
            if id(element) not in reasons:
                why = f"`cases` passes over this <{element.tag}>, which is named as a record is"
                reading.account.doubt("records", f"{snapshot.relative}:{element.tag}", place, why)
            elif reading.account.lists_records:
                reading.account.leave_out(place, reasons[id(element)])
        filtered = (
            [e for e in root.iter() if reasons.get(id(e)) != TAKEN_ELSEWHERE] if strays else []
        )
        self._doubt_misspelt_values(filtered, snapshot, reading)
        if not picked and not strays:
            names = dict.fromkeys(element.tag for element in root.iter())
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


def _doubt_merged_records(picked: list["XmlElement"], snapshot: Snapshot, reading: Reading) -> None:
    """Without the tags between them, two records are one that has each child twice."""
    for element in picked if len(reading.first_only_fields) > 1 else ():
        names = [name for name in reading.first_only_fields if len(element.value.get(name, ())) > 1]
        if len(names) > 1 and reading.checked_names.intersection(names):
            why = f"this record has {listing(sorted(names))} twice, but only the first are read"
            place = f"{snapshot.file}, line {element.line}"
            reading.account.doubt("merged", snapshot.relative, place, why)


def _records_within(picked: list["XmlElement"], fields: frozenset[str]) -> list[Any]:
    """The elements that lie in a record of their own name and have the fields that are read."""
    chosen = set(map(id, picked))
    return [
        inner
        for element in picked
        for inner in cast("list[XmlElement]", element.findall(f".//{element.tag}"))
        if id(inner) not in chosen
        and element.tag not in fields
        and is_object(inner.value)
        and len(fields.intersection(inner.value)) > 1
    ]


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
