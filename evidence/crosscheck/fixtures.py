"""Cutting a pair of documents into the parts that are counted as vectors."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ...base.pointers import pointer_steps, value_at
from ...base.values import ABSENT, Steps, is_array, is_object, item
from ...reporter.judge.matching import Matcher


class Fixture(NamedTuple):
    name: str
    at: Steps
    expected: Any
    observed: Any


def is_within(place: str, section: str) -> bool:
    return f"{place}/".startswith(f"{section}/")


def _id_of(value: Any) -> str | None:
    name = value_at(value, ["id"])
    return str(name) if type(name) in (str, int) else None


def nearest_id(place: str, *documents: Any) -> str | None:
    """The `id` of the innermost object around `place`. An earlier document's id is preferred."""
    nearest, values = None, list(documents)
    for step in pointer_steps(place):
        values = [value_at(value, [step]) for value in values]
        nearest = next((name for v in values if (name := _id_of(v)) is not None), nearest)
    return nearest


def fixtures(expected: Any, observed: Any, matcher: Matcher, place: str = "") -> Iterator[Fixture]:
    """Cut the documents, or their parts at `place`, into the fixtures that count as vectors.

    A fixture is a top-level member or, where that is a list of objects with ids, an item. A rule
    that compares the whole document, as a plug-in can, leaves it in one piece.
    """
    sections: list[Steps] = [tuple(pointer_steps(place))]
    top = matcher.place()
    if not place and (top.is_ignored or not top.comparator_for(expected, expected)):
        sections = [(name,) for name in {**expected, **(observed if is_object(observed) else {})}]
    for at in sections:
        want, got = value_at(expected, at), value_at(observed, at)
        parts = _items(Fixture("/".join(map(str, at)) or "whole", at, want, got), matcher)
        yield from (part for part in parts if not matcher.place(part.at).overlooks(part.expected))


def _items(section: Fixture, matcher: Matcher) -> Iterator[Fixture]:
    want, got = section.expected, section.observed
    has_ids = is_array(want) and want and all(_id_of(member) is not None for member in want)
    comparable = got is ABSENT or is_array(got)
    # A rule about the list itself, such as `unordered`, must see all of its items at once.
    if not has_ids or not comparable or matcher.place(section.at).comparator_for(want, want):
        yield section
        return
    for index in range(max(len(want), len(got or ()))):
        pair = item(want, index), value_at(got, [index])
        name = _id_of(pair[0]) or _id_of(pair[1]) or index
        yield Fixture(f"{section.name}/{name}", (*section.at, index), *pair)
