"""A diff as JSON. These types are a released format."""

from typing import Annotated, Final, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, structs

from ...base.jsontext import dump_lines, pretty
from ..expectations import Difference
from .changes import Change, Kind, SuiteDiff
from .summary import AffectedGap, Diff

SCHEMA: Final = "vecrun.diff/1"


class Summary(Struct):
    added: int
    removed: int
    renamed: int
    input_changed: int
    expectation_changed: int
    rules_changed: int
    loosened: int
    unchanged: int


class ChangedRule(Struct):
    suite: str
    at: str
    old: str | None
    new: str | None
    loosened: bool
    operation: (
        Annotated[str, Meta(description="The operation whose own rule it is")] | UnsetType
    ) = UNSET


class ChangedVector(Struct, gc=False):
    id: str
    kinds: Annotated[tuple[Kind, ...], Meta(min_length=1)]
    old_id: str | UnsetType = UNSET
    loosened: Annotated[str, Meta(description="How the vector now demands less")] | UnsetType = (
        UNSET
    )
    through: list[str] | UnsetType = UNSET
    differences: list[Difference] | UnsetType = UNSET


class DiffReport(Struct, kw_only=True):
    schema: Literal["vecrun.diff/1"]
    exit_code: Literal[0, 1]
    summary: Summary
    descriptions_changed: int | UnsetType = UNSET
    rules: list[ChangedRule]
    gaps: list[AffectedGap]
    changes: list[ChangedVector]


def as_json(diff: Diff) -> bytes:
    """The diff as JSON, with each change on a line of its own."""
    head = DiffReport(
        schema=SCHEMA,
        exit_code=1 if diff else 0,
        summary=Summary(**diff.summary),
        descriptions_changed=diff.descriptions_changed,
        rules=[ChangedRule(s.name, **structs.asdict(r)) for s in diff.suites for r in s.rules],
        gaps=diff.gaps,
        changes=[],
    )
    opening = pretty(head).rpartition("[")[0]
    lines = dump_lines([_changed_vector(s, change) for s in diff.suites for change in s.changes])
    changes = lines[:-1].replace(b"\n", b",\n    ")
    return b"%s[\n    %s\n  ]\n}\n" % (opening.encode(), changes)


def _changed_vector(suite: SuiteDiff, change: Change) -> ChangedVector:
    return ChangedVector(
        change.new.id,
        change.kinds,
        change.old.id if change.old.id != change.new.id else UNSET,
        change.loosened or UNSET,
        [*map(str, change.through)] or UNSET,
        list(suite.differences(change)) or UNSET,
    )
