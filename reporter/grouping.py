"""Results gathered by cause, for the reports and for `gaps accept`."""

from collections.abc import Iterable

from msgspec import Struct, field

from ..base.values import as_list
from ..vectors.model import VALID
from .results import NOT_RUN, Result, Status

_MOST_GROUPS = 5000
"""Past this many, new causes join the pool of their kind at once, which bounds the memory."""
_OTHER_KINDS = "of other kinds"


def wanted_verdicts(result: Result) -> list[str]:
    return as_list((result.expected or {}).get("verdict", VALID))


def kind_of(result: Result) -> str:
    """A coarser class than the cause: the verdicts, or the kind of error, with no message."""
    observed = result.observed or {}
    if result.status in ("pass", "skip"):
        return "unsupported" if observed else result.reason or result.status
    if error := observed.get("error"):
        return NOT_RUN if error == "not_run" else error
    if result.mismatch:
        return "wrong output"
    return f"expected {' or '.join(wanted_verdicts(result))}, observed {observed.get('verdict')}"


def cause_of(result: Result) -> str:
    """A result that states no cause falls to its kind."""
    return result.cause or kind_of(result)


class Group(Struct):
    """Results of one implementation that share a cause or a gap."""

    status: Status
    implementation: str
    title: str
    """The cause or the gap's id. A pool has the kind that its causes share."""
    is_pool: bool = False
    """Whether it holds several causes, each too rare for a group of its own."""
    count: int = 0
    examples: list[Result] = field(default_factory=list[Result])
    has_one_reason: bool = True


def title_of(group: Group) -> str:
    """Skips that all give one reason are shown with its own words, numbers included."""
    if group.status == "skip" and group.has_one_reason:
        return group.examples[0].reason or group.title
    is_of_one_kind = group.is_pool and group.title != _OTHER_KINDS
    return f"{group.title}, for various causes" if is_of_one_kind else group.title


def group_results(results: Iterable[Result], examples: int | None) -> list[Group]:
    """All but the passes, the largest group first, with so many examples each (None: all)."""
    groups: dict[tuple[Status, str, str, bool], Group] = {}
    for result in results:
        if result.status == "pass":
            continue
        key = result.status, result.implementation, result.gap or cause_of(result), False
        if key not in groups:
            if examples is not None and len(groups) >= _MOST_GROUPS and not result.gap:
                key = result.status, result.implementation, kind_of(result), True
                if key not in groups and len(groups) >= 2 * _MOST_GROUPS:
                    key = result.status, result.implementation, _OTHER_KINDS, True
            groups.setdefault(key, Group(*key))
        group = groups[key]
        group.count += 1
        if group.examples and result.reason != group.examples[0].reason:
            group.has_one_reason = False
        if examples is None or group.count <= examples:
            group.examples.append(result)
    return _largest_first(groups.values())


def pooled(groups: list[Group], most: int) -> list[Group]:
    """Keep the `most` largest causes of each implementation and status, and pool the rest by kind.

    A message that quotes its input gives each vector a cause of its own. Pooled, they still show
    as the one large problem that they are.
    """
    sections: dict[tuple[Status, str], list[Group]] = {}
    for group in groups:
        sections.setdefault((group.status, group.implementation), []).append(group)
    return _largest_first(group for some in sections.values() for group in _pooled(some, most))


def _pooled(groups: list[Group], most: int) -> list[Group]:
    if len(groups) <= most or groups[0].status == "known_interop_gap":
        return groups
    kept: list[Group] = []
    rare: dict[str, list[Group]] = {}
    for group in groups:
        if len(kept) < most and group.count > 1 and not group.is_pool:
            kept.append(group)
        else:
            kind = group.title if group.is_pool else kind_of(group.examples[0])
            rare.setdefault(kind, []).append(group)
    return kept + [some[0] if len(some) == 1 else _pool(kind, some) for kind, some in rare.items()]


def _pool(kind: str, groups: list[Group]) -> Group:
    count, examples = sum(g.count for g in groups), [r for g in groups for r in g.examples]
    return Group(groups[0].status, groups[0].implementation, kind, True, count, examples, False)


def _largest_first(groups: Iterable[Group]) -> list[Group]:
    return sorted(groups, key=lambda group: (group.title == NOT_RUN, -group.count))
