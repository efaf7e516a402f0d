"""A diff as text, as Markdown for a pull request, and as JSON. The JSON is a released format."""

from collections.abc import Iterator
from typing import Annotated, Final, Literal, NamedTuple

from msgspec import UNSET, Meta, Struct, UnsetType

from ...base.errors import counted, listing
from ...base.jsontext import builtins, dump_lines, dumps, with_long_list
from ...base.text import code_span, one_line
from ...base.writing import FileKind, json_kind, starts_with
from ...reporter.render.contrast import arrow
from ..expectations import Difference
from .changes import Cause, Change, Kind, SuiteDiff
from .requirements import ChangedRequirement
from .rules import ChangedRule
from .summary import AffectedGap, Diff

_HEADING = "## Changes to the test vectors"
SCHEMA: Final = "vecrun.diff/1"
JSON = json_kind("JSON of `vecrun diff`", SCHEMA)
MARKDOWN = FileKind("Markdown of `vecrun diff`", starts_with(_HEADING + r"\n\n\*\*"), b"&#91;")
_SHOWN = 40
_PATHS_SHOWN = 6
_WIDTH = 96
_MARKDOWN_SIZE = 60_000  # GitHub refuses a comment of more than 65,536 characters


class _Entry(NamedTuple):
    subject: str
    details: list[str]


class _Section(NamedTuple):
    label: str
    entries: list[_Entry]
    left_out: int


def _sections(diff: Diff, everything: bool) -> Iterator[_Section]:
    """The sections of a diff. Changed rules and loosened checks come first."""
    most = None if everything else _SHOWN
    groups: dict[tuple[str, ...], list[tuple[SuiteDiff, Change]]] = {}
    for suite in diff.suites:
        for change in suite.changes:
            kinds = ("LOOSENED",) if change.loosened else change.kinds
            groups.setdefault(kinds, []).append((suite, change))
        for rule in suite.rules:
            detail = f"{rule.old or 'no rule'} -> {rule.new or 'no rule'}"
            owner = f"{suite.name}/{rule.operation}" if rule.operation else suite.name
            entry = _Entry(f'{owner}: the match rule at "{rule.at}"', [detail])
            yield _Section("LOOSENED" if rule.loosened else "rule changed", [entry], 0)
    for label, is_looser in (("LOOSENED", True), ("requirement changed", False)):
        if alike := [each for each in diff.requirements if each.loosened == is_looser]:
            yield _Section(
                label, [*map(_of_requirement, alike[:most])], len(alike[most:]) if most else 0
            )
    for kinds in sorted(groups, key=lambda k: (k != ("LOOSENED",), "renamed" in k, k)):
        pairs, reached = groups[kinds], list[_Entry]()
        if kinds == ("input_changed",):
            reached += _reached([c for suite in diff.suites for c in suite.changes], most)
            pairs = [pair for pair in pairs if not pair[1].through]
        entries = [*(_entry(*pair, everything) for pair in pairs[:most]), *reached[:most]]
        total = len(pairs) + len(reached)
        yield _Section(", ".join(kinds).replace("_", " "), entries, total - len(entries))
    if gaps := [_Entry(f"{g.gap}: {g.vector}", [g.effect]) for g in diff.gaps[:most]]:
        yield _Section("GAP AFFECTED", gaps, len(diff.gaps) - len(gaps))


def _of_requirement(change: ChangedRequirement) -> _Entry:
    sentences = {"was": change.old, "now": change.new} if change.old != change.new else {}
    details = [
        f"{when}: {' '.join((s or 'no requirement').split())}" for when, s in sentences.items()
    ]
    if change.untagged:
        details.append(f"its tag is gone from {listing(change.untagged)}")
    return _Entry(f'{change.suite}: the requirement "{change.tag}"', details)


def _reached(changes: list[Change], most: int | None) -> Iterator[_Entry]:
    """One entry for all the vectors that an edit reaches, so that the edit is shown only once."""
    causes = _first_causes({change.new.id: change.through for change in changes if change.through})
    groups: dict[frozenset[Cause], list[str]] = {}
    for change in changes:
        if change.through and change.kinds == ("input_changed",):
            groups.setdefault(causes[change.new.id], []).append(change.new.id)
    for shared, ids in groups.items():
        how = "at the same paths as" if any(c.is_only_likely for c in shared) else "only through"
        subject = f"{counted(len(ids), 'vector')}, {how} {'their' if ids[1:] else 'its'}"
        lines = [""]
        for name in ids[:most]:
            lines += [""] * (len(lines[-1]) + len(name) > _WIDTH and bool(lines[-1]))
            lines[-1] += f", {name}" if lines[-1] else name
        lines += [f"and {len(ids[most:])} more"] if most and ids[most:] else []
        yield _Entry(f"{subject} {listing(sorted(map(str, shared)))}", lines)


def _first_causes(through: dict[str, tuple[Cause, ...]]) -> dict[str, frozenset[Cause]]:
    """For each vector, the edited vectors and keys at the far ends of its chains of causes."""
    found: dict[str, frozenset[Cause]] = {}
    entered: set[str] = set()
    waiting = list(through)  # A chain can be far longer than Python lets a recursion be.
    while waiting:
        name = waiting.pop()
        inner = [c.name for c in through[name] if c.kind != "key" and through.get(c.name)]
        if name not in entered:
            entered.add(name)
            waiting += [name, *(other for other in inner if other not in entered)]
        elif name not in found:
            own = (c for c in through[name] if c.kind == "key" or c.name not in inner)
            found[name] = frozenset(own).union(*(found.get(other, ()) for other in inner))
    return found


def _entry(suite: SuiteDiff, change: Change, everything: bool) -> _Entry:
    old, new = change.old.id, change.new.id
    details = [change.loosened] if change.loosened else []
    if change.through:
        details.append(f"its input changed only through its {listing(map(str, change.through))}")
    found = list(suite.differences(change))
    # A profile can make the edit unreadable, as in a token, so it is also shown as it is written.
    sides = {dumps(builtins(each) | {"path": ""}) for each in found}
    found[:0] = (e for e in change.edits if dumps(builtins(e) | {"path": ""}) not in sides)
    shown = found if everything else found[:_PATHS_SHOWN]
    details += [f"{each.path}: {arrow(each.old, each.new)}" for each in shown]
    if len(found) > len(shown):
        details.append(f"and {counted(len(found) - len(shown), 'more path')}")
    return _Entry(new if old == new else f"{old} -> {new}", details)


def _totals(diff: Diff) -> str:
    totals = ", ".join(f"{n} {name.replace('_', ' ')}" for name, n in diff.summary.items() if n)
    if not diff:
        totals = f"no change of meaning in {counted(diff.summary['unchanged'], 'vector')}"
    reworded = diff.descriptions_changed
    return f"{totals}; {counted(reworded, 'description')} changed" if reworded else totals


def as_text(diff: Diff, everything: bool) -> str:
    lines: list[str] = []
    for label, entries, left_out in _sections(diff, everything):
        for subject, details in entries:
            lines += [f"{label}  {subject}", *(f"    {detail}" for detail in details)]
        if left_out:
            lines.append(f"{label}  ... and {left_out} more; --verbose shows all")
    return "\n".join(map(one_line, [*lines, "", _totals(diff)] if lines else [_totals(diff)]))


def as_markdown(diff: Diff) -> bytes:
    lines = [_HEADING, "", f"**{_totals(diff)}**"]
    room, heading = _MARKDOWN_SIZE, ""
    for label, entries, left_out in _sections(diff, everything=False):
        if label != heading:
            heading = label
            lines += ["", f"### {':warning: ' * label.isupper()}{label.capitalize()}", ""]
        for subject, details in entries:
            item = "\n".join([f"- {code_span(subject)}", *(f"  - {code_span(d)}" for d in details)])
            if len(item) > room:
                left_out += 1
            else:
                room -= len(item) + 1
                lines.append(item)
        if left_out:
            lines.append(f"- and {left_out} more, which the JSON report lists")
    return "\n".join([*lines, ""]).encode()


class Summary(Struct):
    added: int
    removed: int
    renamed: int
    input_changed: int
    expectation_changed: int
    rules_changed: int
    loosened: int
    unchanged: int
    requirements_changed: int | UnsetType = UNSET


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
    requirements: list[ChangedRequirement] | UnsetType = UNSET
    gaps: list[AffectedGap]
    changes: list[ChangedVector]


def as_json(diff: Diff) -> bytes:
    """The diff as JSON, with each change on a line of its own."""
    head = DiffReport(
        schema=SCHEMA,
        exit_code=1 if diff else 0,
        summary=Summary(**diff.summary),
        descriptions_changed=diff.descriptions_changed,
        rules=[rule for suite in diff.suites for rule in suite.rules],
        requirements=diff.requirements or UNSET,
        gaps=diff.gaps,
        changes=[],
    )
    lines = dump_lines([_changed_vector(s, change) for s in diff.suites for change in s.changes])
    members = {name: value for name, value in builtins(head).items() if name != "changes"}
    return b"".join(with_long_list(members, "changes", [lines]))


def _changed_vector(suite: SuiteDiff, change: Change) -> ChangedVector:
    return ChangedVector(
        change.new.id,
        change.kinds,
        change.old.id if change.old.id != change.new.id else UNSET,
        change.loosened or UNSET,
        [*map(str, change.through)] or UNSET,
        list(suite.differences(change)) or UNSET,
    )
