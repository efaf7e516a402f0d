"""Formats whose files are whole documents, from which expressions pick the records."""

import contextlib
from collections.abc import Iterator
from functools import partial
from typing import Any

from ...base.errors import VecrunError, listing
from ...base.jsontext import show
from ...base.shapes import Texts, Word
from ...base.snapshot import Snapshot
from ...base.values import ABSENT, as_json, as_list, is_array, is_object
from ..mapping.expressions import Expression
from ..mapping.language import Language
from ..mapping.syntax import without_filters
from .interface import FILTERED, TAKEN_ELSEWHERE, Reader, Reading, Records
from .parsed import Document, Group
from .remainder import Remainder


class DocumentReader(Reader, frozen=True, kw_only=True):
    cases: Word | None = None
    groups: Texts | None = None

    def document(self, snapshot: Snapshot, reading: Reading) -> Document:
        raise NotImplementedError

    def gives_bytes(self) -> bool:
        """Only a function can put them into the records."""
        return any("(" in text for text in [*as_list(self.groups), self.cases or ""])

    def records(self, snapshot: Snapshot, reading: Reading) -> Iterator[Records]:
        document = reading.parsed(snapshot, partial(self.document, snapshot, reading))
        value, origin, _ = document
        groups = self.pick(document, reading.language, reading.allows_no_records)
        self._account_for_the_rest(document, groups, snapshot, reading)
        if not groups:  # The mapping's checks of the file still apply.
            yield Records(origin, [], [], {"file": value})
        for index, (chain, key, records, keys) in enumerate(groups):
            scope = {"file": value, "group_index": index, "group_key": key, "groups": chain[1:]}
            if self.groups:
                scope["group"] = chain[-1]
            yield Records(origin, records, anchors_of(records), scope, keys=keys)

    def pick(
        self, document: Document, language: Language, may_be_absent: bool, unfiltered: bool = False
    ) -> list[Group]:
        """`may_be_absent` allows `cases` to give nothing.

        `unfiltered` also picks what the filters and slices of `groups` and `cases` drop.
        """
        groups = [Group([document.value], None, [], None)]
        for text in as_list(self.groups):
            picker = _Picker("groups", text, document, language, unfiltered)
            groups = [inner for group in groups for inner in picker.groups(group)]
        picker = _Picker("cases", self.cases, document, language, unfiltered)
        return [
            Group(chain, key, *picker.items(chain[-1], may_be_absent))
            for chain, key, _, _ in groups
        ]

    def _account_for_the_rest(
        self, document: Document, groups: list[Group], snapshot: Snapshot, reading: Reading
    ) -> None:
        rest = Remainder(document, groups, reading, self.cases or "")
        rest.account_for_repeats()
        if not (strays := rest.look_alikes()):
            return
        quiet = reading.language.unwatched()
        others = [r for r in reading.other_readers(snapshot.path) if isinstance(r, DocumentReader)]
        reasons: dict[int, str] = {}
        for reader in (*others, self):
            why = FILTERED if reader is self else TAKEN_ELSEWHERE
            with contextlib.suppress(VecrunError):
                picked = reader.pick(document, quiet, True, unfiltered=reader is self)
                reasons |= {id(record): why for group in picked for record in group.records}
        rest.account_for_look_alikes(strays, reasons, snapshot.relative)


def anchors_of(values: list[Any]) -> list[Any]:
    """Parsed records are their own anchors, but a bare integer would pass for a line number."""
    return [None if type(value) is int else value for value in values]


class _Picker:
    """The expression of `groups` or `cases`."""

    def __init__(
        self, key: str, text: str | None, document: Document, language: Language, unfiltered: bool
    ) -> None:
        self._stated, self._origin, self._watch = text is not None, document.origin, language.watch
        self._setting = f'{key} = "{text or "@"}"'
        self._written = {id(each.repeat.owner): each.repeat.written for each in document.repeated}
        try:
            expression = Expression(text or "@", None, language)
        except VecrunError as error:
            raise error.at(f"{self._origin.label}: {key}") from None
        tree = without_filters(expression.tree) if unfiltered else expression.tree
        self._evaluate = expression.compiled(tree)

    def groups(self, parent: Group) -> Iterator[Group]:
        found, keys = self.items(parent.chain[-1])
        for index, group in enumerate(found):
            yield Group([*parent.chain, group], keys[index] if keys else parent.key, [], None)

    def items(self, parent: Any, may_be_absent: bool = False) -> tuple[list[Any], list[str] | None]:
        """What it picks, with the names where those are an object's members."""
        self._watch.origin, [self._watch.anchor] = self._origin, anchors_of([parent])
        try:
            found = self._evaluate(parent)
            if not (is_array(found) or is_object(found) or found is ABSENT):
                found = as_json(found)
        except VecrunError as error:
            raise error.at(self._place(parent)) from None
        if is_array(found):
            return found, None
        if may_be_absent and (found is None or found is ABSENT):
            return [], None
        if is_object(found) and (self._stated or all(map(is_object, found.values()))):
            # Where two members have one name, each is an item.
            members = self._written.get(id(found)) or found.items()
            return [value for _, value in members], [name for name, _ in members]
        has = f"its fields: {listing(parent, 30)}" if is_object(parent) else "it is not an object"
        if is_array(parent):
            has = "it is a list: `[]` flattens lists of lists"
        elif not self._stated:
            has += '; if it is one record itself, write cases = "[@]"'
        raise VecrunError(
            f"{self._place(parent)}: {self._setting} gives {show(found, 60)}, not a list",
            f"the expression is evaluated on the document, or on each group; {has}",
        )

    def _place(self, parent: Any) -> str:
        return self._origin.place(anchors_of([parent])[0])
