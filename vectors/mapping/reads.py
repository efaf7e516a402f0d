"""Which parts of a value an expression reads, worked out from its tree alone."""

import functools
from collections.abc import Iterable, Iterator
from enum import IntEnum

from msgspec import Struct, field, structs

from ...base.values import Steps, is_array, is_object
from .syntax import Node, canonical_text

_MAKE_DATA = ("load", "load_all", "from_json", "capture")
Asker = tuple[int, str]
"""A place in an expression that names a member: the identity of its node, and the name."""


class Use(IntEnum):
    NONE = 0
    ENTERED = 1
    """A path leads through the value."""
    TESTED = 2
    """A condition or a label depends on the value. That does not read all that is in it."""
    WHOLE = 3


class Reads(Struct, frozen=True, eq=False):
    """What is read of one value. `a | b` is what either reads."""

    use: Use = Use.NONE
    named: dict[str | int, "Reads"] = field(default_factory=dict[str | int, "Reads"])
    """The members and the items that an expression singles out."""
    items: "Reads | None" = None
    """What is read of every item of a list."""
    others: tuple[tuple[frozenset[str], "Reads"], ...] = ()
    """What is read of every member of an object, each with the names that it leaves out."""
    computed: tuple[tuple[set[str], "Reads"], ...] = ()
    """The names that calls such as `get(case, x)` have asked for, which grow as records are read.

    Each set comes with what is read of those members.
    """
    askers: frozenset[Asker] = frozenset()
    """The places in expressions that name this value. After `merge`, one place names several."""
    is_record: bool = False

    def __or__(self, other: "Reads") -> "Reads":
        if self is NOTHING or other is NOTHING:
            return other if self is NOTHING else self
        both = {
            step: self.named[step] | other.named[step] for step in self.named.keys() & other.named
        }
        return Reads(
            max(self.use, other.use),
            self.named | other.named | both,
            self.items | other.items if self.items and other.items else self.items or other.items,
            self.others + other.others,
            self.computed + other.computed,
            self.askers | other.askers,
            self.is_record or other.is_record,
        )

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(step for step in self.named if type(step) is str)

    @property
    def looks_in_objects(self) -> bool:
        return bool(self.others or self.computed or self.names)

    @property
    def looks_in_lists(self) -> bool:
        return bool(self.items or self.computed) or any(type(step) is int for step in self.named)

    @property
    def looks_inside(self) -> bool:
        return bool(self.named or self.items or self.others or self.computed)

    @property
    def _inherited(self) -> "Reads":
        return WHOLE if self.use is Use.WHOLE else NOTHING

    def member(self, name: str) -> "Reads":
        found = self.named.get(name, NOTHING) | self._inherited
        for left_out, reads in self.others:
            found = found if name in left_out else found | reads
        return found

    def of_computed(self, name: str) -> "Reads":
        """What is read of a member by a computed name, in the records so far."""
        return union(reads for names, reads in self.computed if name in names)

    def may_need(self, name: str) -> bool:
        """Whether an expression can come to a member, even if its result does not depend on it."""
        return bool(name in self.named or self.computed or self.member(name).use)

    def item(self, index: int, length: int) -> "Reads":
        singled_out = self.named.get(index, NOTHING) | self.named.get(index - length, NOTHING)
        return singled_out | self._of_every_item

    @property
    def _of_every_item(self) -> "Reads":
        """A computed index can be that of any item."""
        return union([self.items or NOTHING, self._inherited, *(r for _, r in self.computed)])

    def any_item(self) -> "Reads":
        """For a list whose items have moved, as they do in a filter."""
        indexed = (reads for step, reads in self.named.items() if type(step) is int)
        return union([*indexed, self._of_every_item, self.at_most(TESTED)])

    def at_most(self, reads: "Reads") -> "Reads":
        """`reads`, unless nothing uses this value."""
        return reads if self.use else NOTHING

    def without(self, names: Iterable[str]) -> "Reads":
        dropped = frozenset(names)
        whole = [(dropped, WHOLE)] * (self.use is Use.WHOLE)
        return structs.replace(
            self,
            use=min(self.use, Use.TESTED),
            named={step: reads for step, reads in self.named.items() if step not in dropped},
            others=(*((left_out | dropped, reads) for left_out, reads in self.others), *whole),
        )

    def parts(self, path: Steps = ()) -> Iterator[tuple[Steps, "Reads"]]:
        """Itself and all that is below it. A path has no step for an item of a list."""
        yield path, self
        for step, reads in self.named.items():
            yield from reads.parts((*path, step) if type(step) is str else path)
        yield from self.items.parts(path) if self.items else ()
        for _, reads in self.others:
            yield from reads.parts((*path, "*"))

    @property
    def all_askers(self) -> frozenset[Asker]:
        return frozenset(asker for _, part in self.parts() for asker in part.askers)

    @property
    def leads_to_records(self) -> bool:
        return any(reads.is_record for _, reads in self.parts())


NOTHING, TESTED, WHOLE = Reads(), Reads(Use.TESTED), Reads(Use.WHOLE)
RECORD = Reads(Use.TESTED, is_record=True)


def union(several: Iterable[Reads]) -> Reads:
    return functools.reduce(Reads.__or__, several, NOTHING)


def of_items(reads: Reads) -> Reads:
    return Reads(min(reads.use, Use.ENTERED), items=reads)


def of_members(reads: Reads) -> Reads:
    return Reads(min(reads.use, Use.ENTERED), others=((frozenset(), reads),))


class Tracer:
    """Follows expressions backwards, from what is read of a result to what is read to make it."""

    def __init__(self) -> None:
        self.made: dict[str, Reads] = {}
        """What is read of the data that calls such as `load(...)` give, by the text of the call."""

    def trace(self, node: Node, wanted: Reads) -> Reads:
        """What is read of the value that `node` starts from, if `wanted` is read of its result."""
        children: list[Node] = [child for child in node["children"] if is_object(child)]
        tested = wanted.at_most(TESTED)
        match node["type"]:
            case "current" | "identity":
                return wanted
            case "field" | "index":
                return _step(node, node["value"], wanted)
            case "subexpression" | "index_expression" | "pipe":
                for child in reversed(children):
                    wanted = self.trace(child, wanted)
                return wanted
            case "slice":
                return of_items(wanted.any_item()) | tested  # A text can be sliced too.
            case "flatten":
                item = wanted.any_item()
                return self.trace(children[0], of_items(item | of_items(item)))
            case "projection" | "filter_projection" | "value_projection":
                item = self.trace(children[1], wanted.any_item()) | self._all(children[2:], tested)
                over = of_members if node["type"] == "value_projection" else of_items
                return self.trace(children[0], over(item))
            case "multi_select_list":
                size = len(children)
                return union(
                    self.trace(c, wanted.item(n, size) | tested) for n, c in enumerate(children)
                )
            case "multi_select_dict":
                is_taken = wanted.is_record or wanted.computed
                return union(
                    self._all(pair["children"], WHOLE if is_taken else wanted.member(pair["value"]))
                    for pair in children
                )
            case "or_expression":
                return self._all(children, wanted | tested)
            case "and_expression":
                return self.trace(children[0], tested) | self.trace(children[1], wanted)
            case "not_expression":
                return self._all(children, tested)
            case "comparator":
                is_a_test = any(map(_is_a_simple_constant, children))
                return self._all(children, tested if is_a_test else wanted.at_most(WHOLE))
            case "function_expression":
                return self._call(node, children, wanted)
            case _:
                return NOTHING

    def _all(self, nodes: list[Node], wanted: Reads) -> Reads:
        return union(self.trace(node, wanted) for node in nodes)

    def _call(self, call: Node, arguments: list[Node], wanted: Reads) -> Reads:
        tested, whole = wanted.at_most(TESTED), wanted.at_most(WHOLE)
        name = None if call.get("is_plugin") else call["value"]
        if name in _MAKE_DATA:
            key = call["made"] = canonical_text(call)
            self.made[key] = self.made.get(key, NOTHING) | wanted
        match name, arguments:
            case "has" | "get" | "pick" | "omit", [owner, names]:
                return self.trace(owner, _by_names(call, wanted)) | self.trace(names, tested)
            case "merge" | "not_null" | "unescape", _:
                return self._all(arguments, wanted | tested)
            case "length" | "type" | "keys", _:
                return self._all(arguments, tested)
            case "to_string", _:
                return self._all(arguments, whole if wanted.use is Use.WHOLE else tested)
            case "to_array", _:
                return self._all(arguments, wanted.any_item() | of_items(wanted.any_item()))
            case "reverse", _:
                return self._all(arguments, of_items(wanted.any_item()) | tested)
            case "values", _:
                return self._all(arguments, of_members(wanted.any_item()))
            case "map", [function, items]:
                return self.trace(items, of_items(self._applied(function, wanted.any_item())))
            case "sort_by" | "max_by" | "min_by", [items, function]:
                item = wanted.any_item() if name == "sort_by" else wanted
                return self.trace(items, of_items(item | self._applied(function, tested)))
            case "lookup", [items, key, value]:
                by_key = _step(key, key["value"], whole) if _is_a_name(key) else whole
                return self.trace(items, of_items(wanted | by_key)) | self._all([key, value], whole)
            case "leaves", _ if wanted.leads_to_records:
                return NOTHING  # The records can lie at any depth, so they are known by identity.
            case _:
                return self._all(arguments, whole)

    def _applied(self, function: Node, wanted: Reads) -> Reads:
        return self._all(function["children"], wanted) if function["type"] == "expref" else NOTHING


def _step(node: Node, step: str | int, wanted: Reads) -> Reads:
    """`step` is the name of a member, or an index, that the node states."""
    if isinstance(step, str) and not node.get("may_be_absent"):
        wanted |= Reads(askers=frozenset([(id(node), step)]))
    return Reads(min(wanted.use, Use.ENTERED), {step: wanted})


def _by_names(call: Node, wanted: Reads) -> Reads:
    """What `has`, `get`, `pick` or `omit` reads of its object."""
    given = call["children"][1]
    if given["type"] == "literal" and is_array(given["value"]):
        stated = [(given, name) for name in given["value"]]
    else:
        items = given["children"] if given["type"] == "multi_select_list" else [given]
        stated = [(item, item["value"] if item["type"] == "literal" else None) for item in items]
    known = [(node, name) for node, name in stated if isinstance(name, str)]
    if call["value"] == "omit":
        # Leaving a field out of the input does not check it, so `omit` names it without reading it.
        kept = wanted.without(name for _, name in known)
        return union([kept, *(_step(node, name, NOTHING) for node, name in known)])

    if {type(index) for _, index in stated} == {int}:
        is_one, tested = call["value"] == "get", wanted.at_most(TESTED)
        return union(
            _step(node, index, wanted if is_one else wanted.item(n, len(stated)) | tested)
            for n, (node, index) in enumerate(stated)
            if type(index) is int
        )

    def read_of(name: str) -> Reads:
        if call["value"] == "pick":
            return wanted.member(name) | (TESTED if wanted.use >= Use.TESTED else NOTHING)
        return wanted if call["value"] == "get" else wanted.at_most(TESTED)

    found = union(_step(node, name, read_of(name)) for node, name in known)
    if len(known) < len(stated) and wanted.use:
        of_each = WHOLE if call["value"] == "pick" else read_of("")
        if call["value"] == "pick" and (wanted.items or wanted.named) and not wanted.names:
            of_each = wanted.any_item()
        found |= Reads(Use.ENTERED, computed=((call.setdefault("computed", set[str]()), of_each),))
    return found


def _is_a_name(node: Node) -> bool:
    return node["type"] == "literal" and isinstance(node["value"], str)


def _is_a_simple_constant(node: Node) -> bool:
    value = node.get("value")
    return node["type"] == "literal" and not (value and (is_object(value) or is_array(value)))
