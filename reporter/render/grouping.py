"""What kind of divergence a result is, how to explain it, and results gathered by kind."""

from collections.abc import Iterable

from msgspec import UNSET, Struct, field

from ...base.jsontext import show
from ...base.text import cut, tail
from ...base.values import as_list
from ...vectors.model import VALID
from ...vectors.verdicts import sounds_accepting
from ..results import Result, Status
from .contrast import contrast, contrast_clue

NOT_RUN = "not run"
_MOST_GROUPS = 500


def kind_of(result: Result) -> str:
    """The kind of a divergence, without what is particular to its vector.

    Results of one kind have the same observed verdict, or the same observed error.
    """
    observed = result.observed or {}
    if observed.get("error") == "not_run":
        return NOT_RUN
    if result.cause or result.status in ("pass", "skip"):
        return result.cause or result.reason or result.status
    # The reports of vecrun 1.0 state no cause, so their results are grouped more coarsely.
    verdicts = f"expected {' or '.join(_wanted(result))}, observed {observed.get('verdict')}"
    return "wrong output" if result.mismatch else observed.get("error", verdicts)


def details_of(result: Result) -> list[str]:
    """A result's whole explanation, as lines that hold no control character."""
    lines = [cut(kind_of(result), 1000), *particulars_of(result, stderr_lines=40)]
    if result.gap:
        lines.append(f'known gap "{cut(result.gap)}": {cut(result.reason or "", 1000)}')
    return lines


def particulars_of(result: Result, stderr_lines: int) -> list[str]:
    """The lines that explain this result, beyond the kind that it shares with others."""
    observed, lines = result.observed or {}, list[str]()
    if "error" in observed:
        message = observed.get("message", "")
        if not kind_of(result).endswith(message):
            lines.append(cut(message, 600))
    elif mismatch := result.mismatch:
        lines.append(f"at {cut(mismatch.path) or 'the top'} ({cut(mismatch.rule)})")
        lines += contrast(mismatch.expected, mismatch.observed)
    elif observed.get("output") is not None:
        lines.append(f"output: {cut(show(observed['output']))}")
    if result.clue:
        lines += contrast_clue(result.clue["expected"], result.clue["observed"])
    lines += _detail(result, stderr_lines)
    if result.remark:
        lines.append(cut(result.remark, 400))
    if stderr_lines and (printed := tail(result.stderr or "", stderr_lines)):
        lines += [f"{'stderr:' if n == 0 else '':7} {line}" for n, line in enumerate(printed)]
    if _may_be_a_rejection(result):
        lines.append("hint: if this exception is how it rejects an input, name it in `rejects`")
    return lines


def _may_be_a_rejection(result: Result) -> bool:
    """Whether a Python function raised where it had to reject. Only that gives a traceback."""
    raised = (result.observed or {}).get("error") == "exception"
    traced = "Traceback (most recent call last)" in (result.stderr or "")
    must_reject = not any(map(sounds_accepting, _wanted(result)))
    return result.status == "fail" and raised and traced and must_reject


def _wanted(result: Result) -> list[str]:
    return as_list((result.expected or {}).get("verdict", VALID))


def _detail(result: Result, most_lines: int) -> list[str]:
    detail = result.detail
    if detail is UNSET or detail in (None, "", {}):
        return []
    if isinstance(detail, str) and "\n" in detail.strip() and most_lines:
        return ["detail:", *tail(detail, most_lines)]
    return [f"detail: {cut(detail if isinstance(detail, str) else show(detail, 300), 300)}"]


def place_of(result: Result, file: str | None = None) -> str:
    """The result's place as `file:line`. `file` replaces the result's own name for the file."""
    file = file or result.file or ""
    return f"{file}:{result.line}" if file and result.line else file


class Group(Struct):
    """One implementation's failures of one kind, vectors under one gap, or skips for one reason."""

    status: Status
    implementation: str
    title: str
    """The kind, the gap's id, or the reason."""
    count: int = 0
    examples: list[Result] = field(default_factory=list[Result])


def group_results(results: Iterable[Result], examples: int | None) -> list[Group]:
    """Group all but the passes, the largest first. `examples` limits the results kept in each."""
    groups: dict[tuple[Status, str, str], Group] = {}
    for result in results:
        if result.status == "pass":
            continue
        key = result.status, result.implementation, result.gap or kind_of(result)
        if key not in groups:
            # The groups are limited, as a reason that quotes its input gives one for each vector.
            if examples is not None and len(groups) >= _MOST_GROUPS and not result.gap:
                key = result.status, result.implementation, "of other kinds"
            groups.setdefault(key, Group(*key))
        group = groups[key]
        group.count += 1
        if examples is None or group.count <= examples:
            group.examples.append(result)
    return sorted(groups.values(), key=lambda group: (group.title == NOT_RUN, -group.count))
