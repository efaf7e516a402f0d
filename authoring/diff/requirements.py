"""What has changed in a suite's requirements, and in the vectors that stand for them."""

from collections.abc import Iterator, Mapping
from typing import Annotated

from msgspec import Meta, Struct

from ...reconstruct.suite import Suite

_Untagged = Annotated[list[str], Meta(description="The vectors that remain, but have lost its tag")]


class ChangedRequirement(Struct, frozen=True):
    suite: str
    tag: str
    old: str | None
    new: str | None
    untagged: _Untagged
    loosened: bool


def requirement_changes(
    name: str, old: Suite | None, new: Suite | None, renamed: Mapping[str, str | None]
) -> Iterator[ChangedRequirement]:
    """`renamed` has the new id of each old vector that has another, or None if it was removed."""
    before, after = (side.requirements if side else {} for side in (old, new))
    untagged: dict[str, list[str]] = {tag: [] for tag in before if tag in after}
    if old and new and untagged:
        tags_now = {case.id: case.tags for case in new.cases()}
        for case in old.cases():
            if vector := renamed.get(case.id, case.id):
                for tag in untagged.keys() & {*case.tags} - {*tags_now[vector]}:
                    untagged[tag].append(vector)
    for tag in {**before, **after}:
        was, now, lost = before.get(tag), after.get(tag), untagged.get(tag, [])
        if lost or (was or "").split() != (now or "").split():
            yield ChangedRequirement(name, tag, was, now, lost, loosened=bool(lost) or not now)
