"""Finding the parts of values that nothing reads. A whole column of values is looked at at once."""

import functools
from collections.abc import Callable, Iterator, Mapping
from operator import itemgetter
from typing import Any, NamedTuple

from ...base.slips import slip_among
from ...base.values import Steps, children, is_array, is_object
from .reads import NOTHING, WHOLE, Reads, Use, of_items

REMARKS = ("comment", "description", "name", "title", "note", "id")
_MOST_NAMES = 200  # A larger object is a table of data, whose names may well be alike.
_MARKUP = ("#text", "#xml")
_TEXT_OF_CHILDREN = of_items(Reads(Use.ENTERED, {"#text": WHOLE}))


class Unread(NamedTuple):
    path: Steps
    values: list[Any]
    near: str | None = None
    """A name that the mapping reads here, and that is one slip from this one."""
    is_passed_on: bool = False
    """Whether it goes along with a value that is taken whole, so that only `near` is of note."""
    owner: Reads = NOTHING
    """What is read of its object. A later record may yet compute its name."""

    @property
    def is_computed(self) -> bool:
        return bool(self.owner.of_computed(str(self.path[-1])).use)


def label(path: Steps) -> str:
    return "".join(s if s[:1] == "[" else f".{s}" for s in map(str, path)).removeprefix(".")


def file_views(value: Any) -> bool:
    """Whether it is a file as an expression sees it, whose members are forms of one content."""
    return type(value) is not dict and is_object(value) and "bytes" in value and "json" in value


def parsed_content(file: Any) -> list[Any]:
    """The file's JSON, if an expression has asked for it."""
    return [value for name, value in file.items() if name == "json"]


class UnreadFields(NamedTuple):
    is_markup: bool
    """Whether objects are XML elements, whose `#text` and `#xml` repeat their children."""

    def within(self, values: list[Any], reads: Reads, path: Steps = ()) -> Iterator[Unread]:
        """`values` all stand at one path. At the empty path they are records."""
        is_taken = reads.use >= (Use.TESTED if path else Use.WHOLE)
        if is_taken and not reads.looks_inside:
            return
        objects, lists, plain = values, list[Any](), list[Any]()
        if set(map(type, values)) != {dict}:
            objects = [value for value in values if is_object(value)]
            lists = [value for value in values if is_array(value)]
            plain = [v for v in values if not (v is None or is_object(v) or is_array(v))]
        if objects and file_views(objects[0]):
            if not any(reads.member(view).use is Use.WHOLE for view in ("text", "bytes")):
                contents = [content for file in objects for content in parsed_content(file)]
                yield from self.within(contents, reads.member("json"), (*path, "json"))
        elif objects and (reads.looks_in_objects or not is_taken):
            yield from self._members(objects, reads, path)
        if lists and (reads.looks_in_lists or not is_taken):
            yield from self._items(lists, reads, path)
        if plain and reads.use < Use.TESTED:
            yield Unread(path or ("case",), plain)

    def _items(self, lists: list[Any], reads: Reads, path: Steps) -> Iterator[Unread]:
        if not any(type(step) is int for step in reads.named) and reads.item(0, 1).use:
            yield from self.within(
                [item for each in lists for item in each], reads.item(0, 1), path
            )
            return
        columns: dict[tuple[int, int], list[Any]] = {}
        for each in lists:
            for index, item in enumerate(each):
                is_named = index in reads.named or index - len(each) in reads.named
                columns.setdefault((index, len(each) if is_named else 0), []).append(item)
        for (index, length), column in columns.items():
            inner = reads.item(index, length)
            if inner.use:
                yield from self.within(column, inner, path or (f"[{index}]",))
            else:
                yield Unread((*path, "[]" if path else f"[{index}]"), column)

    def _members(self, objects: list[Any], reads: Reads, path: Steps) -> Iterator[Unread]:
        names, named = set[str]().union(*objects), reads.names
        open_names: dict[str, Reads] = {}
        for name in sorted(names):
            inner = self._member(reads, name)
            if inner.looks_inside or not inner.use:
                open_names[name] = inner
            elif name not in named and len(names) < _MOST_NAMES and (near := _near(name, named)):
                owners = [each for each in objects if name in each]
                yield Unread((*path, name), owners, near, is_passed_on=True)
        for name, column in _columns(objects, open_names).items():
            inner, near = open_names[name], _near(name, named)
            if near and all(near in each for each in objects if name in each):
                near = None  # Two names that stand side by side are two different fields.
            if inner.use:
                step = "*" if reads.others and name not in named else name
                yield from self.within(column, inner, (*path, step))
            elif stated := self._stated(name, column, objects, is_free=not near):
                yield Unread((*path, name), stated, near, owner=reads)
                if (inner := reads.of_computed(name)).looks_inside:
                    yield from self.within(column, inner, (*path, name))

    def _member(self, reads: Reads, name: str) -> Reads:
        inner = reads.member(name)
        if not self.is_markup or name[0] == "@":
            return inner
        if name == "#xml" or reads.member("#xml").use:
            return WHOLE
        return inner | _TEXT_OF_CHILDREN if name != "#text" and reads.member("#text").use else inner

    def _stated(self, name: str, column: list[Any], owners: list[Any], is_free: bool) -> list[Any]:
        """The values of an unread member that can hold a check. `is_free` allows it as a remark."""
        if self.is_markup and name == "#text":
            return [text for owner in owners if (text := _own_text(owner))]
        if not is_free or name.lower().removeprefix("@") not in REMARKS:
            return column
        if set(map(type, column)) == {str}:
            return []
        return [value for value in column if not self.is_a_remark(name, value)]

    def is_a_remark(self, name: str, value: Any) -> bool:
        if is_array(value):
            return all(self.is_a_remark("", item) for item in value)
        if self.is_markup and is_object(value):
            return len(value) == len(_MARKUP)
        return value is None or type(value) is str or (name.lower() == "id" and type(value) is int)


class Around(NamedTuple):
    """Looks through a document for what lies beside its records, and could hold more of them."""

    fields: UnreadFields
    known: Callable[[], Mapping[int, Reads]]
    """By identity, the records and groups that no path of names leads to."""
    is_like_records: Callable[[str, Any], bool]
    """Whether a member is of the records' own sort, where that is not a list of objects."""
    is_like_a_record: Callable[[set[str], bool], bool]
    """Whether an object with these unread names is one. The flag says that it has no others."""
    is_a_check: Callable[[str, Reads], bool]
    """Whether an unread flag that is set may be meant for the `expect` rules."""

    def unreached(self, value: Any, reads: Reads, path: Steps) -> tuple[list[Unread], bool]:
        """What is lost within a value, and whether any part of it is reached."""
        if not reads.leads_to_records or self.fields.is_markup:
            reads |= self.known().get(id(value), NOTHING)
        is_taken = reads.use is Use.WHOLE or (reads.use is Use.TESTED and not reads.looks_inside)
        if reads.is_record or is_taken or (reads.items or NOTHING).is_record:
            return [], True
        if is_array(value) and reads.looks_in_lists and not self._holds_records(value, reads):
            # The items of a list that the mapping looks into, as `lookup` does, are like records.
            return [*self.fields.within([value], reads, path)], True
        lost: list[Unread] = []
        unread_names, is_reached = set[str](), bool(reads.use)
        for step, child in children(value):
            is_name = isinstance(step, str)
            inner = reads.member(step) if isinstance(step, str) else reads.item(step, len(value))
            shown = "*" if reads.others and step not in reads.named else step
            below = (*path, shown) if is_name else path
            found, reaches = list[Unread](), bool(inner.use)
            if is_object(child) or is_array(child):
                found, reaches = self.unreached(child, inner, below)
            # Under a computed name, a member is reached or lost as a whole.
            is_lost = bool(found and reads.computed)
            is_lost |= child is True and self.is_a_check(str(step), reads)
            if not reaches and is_name and (is_lost or self._could_be_records(str(step), child)):
                found = [Unread(below, [child], owner=reads)]
            elif not reaches and is_name and not reads.computed:
                unread_names.add(str(step))
            elif not (reaches or is_name) and self.fields.is_markup:
                found = [Unread(below, [child])] if self._could_be_records("", [child]) else found
            lost += found
            is_reached |= reaches
        if unread_names and self.is_like_a_record(unread_names, not is_reached):
            lost.append(Unread(path, [value]))
        return lost, is_reached

    def _holds_records(self, value: Any, reads: Reads) -> bool:
        if reads.leads_to_records:
            return True
        waiting, known = [value], self.known()
        while waiting:
            if id(node := waiting.pop()) in known:
                return True
            waiting += (c for _, c in children(node) if is_object(c) or is_array(c))
        return False

    def _could_be_records(self, name: str, value: Any) -> bool:
        if self.is_like_records(name, value):
            return True
        if not is_array(value) or self.fields.is_a_remark(name, value):
            return False
        return any(is_object(item) or self._could_be_records("", item) for item in value)


def _columns(objects: list[Any], names: Mapping[str, object]) -> dict[str, list[Any]]:
    if len(names) < 16:
        try:
            return {name: [*map(itemgetter(name), objects)] for name in names}
        except KeyError:
            return {name: [each[name] for each in objects if name in each] for name in names}
    columns = {name: list[Any]() for name in names}
    for name, value in (member for each in objects for member in each.items()):
        if name in columns:
            columns[name].append(value)
    return columns


_near = functools.lru_cache(1024)(slip_among)


def _own_text(element: dict[str, Any]) -> str:
    """An element's text, if not all of it is that of its children."""
    inner = (child["#text"] for value in element.values() if is_array(value) for child in value)
    size = len("".join(element["#text"].split()))
    return element["#text"] if size > sum(len("".join(text.split())) for text in inner) else ""
