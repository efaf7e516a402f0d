"""A comparison for people: what got worse and better first, the verdict last."""

from msgspec import UNSET, structs

from ...base.errors import counted
from ...base.text import cut, one_line
from ...reporter.render.contrast import arrow
from .comparison import Comparison, Overlap, Standing

_SHOWN = 20

_IN_WORDS = {
    "left_better": "the left passes more",
    "right_better": "the right passes more",
    "equal": "both pass as many",
    "incomparable": "a side has no score",
    "same": "every answer is the same",
    "different": "some answers differ",
}


def _describe_comparison(comparison: Comparison, verbose: bool) -> str:
    most = None if verbose else _SHOWN
    lines: list[str] = []
    for title, vectors in (("regressions", comparison.regressions), ("fixes", comparison.fixes)):
        lines.append(f"{title}: {len(vectors)}")
        lines += [_describe_vector(comparison, vector) for vector in vectors[:most]]
        lines += _rest(len(vectors), most)
    already_shown = {*comparison.regressions, *comparison.fixes}
    for kind, changes in structs.asdict(comparison.differences).items():
        if others := [(key, change) for key, change in changes.items() if key not in already_shown]:
            lines.append(f"other differences in {kind}: {len(others)}")
            lines += [f"  {key}: {arrow(c.left, c.right)}" for key, c in others[:most]]
            lines += _rest(len(others), most)
    delta = f", delta {comparison.delta:+.6g}" if comparison.delta else ""
    lines += [
        "",
        *([_describe_overlap(comparison.common)] if comparison.common else []),
        f"left   {_describe_standing(comparison.left)}",
        f"right  {_describe_standing(comparison.right)}",
        f"{comparison.relation}{delta}: {_IN_WORDS[comparison.relation]}, "
        f"and {_IN_WORDS[comparison.trace]}",
    ]
    return "\n".join(map(one_line, lines))


def _rest(count: int, most: int | None) -> list[str]:
    return [f"  and {count - most} more; --verbose shows all"] if most and count > most else []


def _describe_vector(comparison: Comparison, vector: str) -> str:
    found = comparison.differences
    status = found.verification[vector]
    why, outputs = found.verification_evidence.get(vector), found.outputs.get(vector)
    # Where both sides gave an output, the evidence differs at most in the name of a gap.
    if outputs and not (why and UNSET in (outputs.left, outputs.right)):
        why = outputs
    line = f"  {vector}: {status.left or 'absent'} -> {status.right or 'absent'}"
    return f"{line} ({arrow(why.left, why.right)})" if why else line


def _describe_standing(side: Standing) -> str:
    if side.score is None:
        return f"{side.implementation}: no score ({side.unscored})"
    passes = f"{side.summary.passed} of {counted(side.summary.total, 'vector')} passed"
    # It is rounded down, so that only an implementation that passes every vector has 1.
    score = 10**6 * side.summary.passed // side.summary.total / 10**6
    return f"{side.implementation}: score {score:g} ({passes})"


def _describe_overlap(overlap: Overlap) -> str:
    renamed = f" ({overlap.renamed} under another id)" * bool(overlap.renamed)
    return (
        f"compared on {counted(overlap.vectors, 'common vector')}{renamed}; left out: "
        f"{overlap.changed} changed, {overlap.left_only} only on the left, "
        f"{overlap.right_only} only on the right"
    )


def describe_comparisons(comparisons: list[Comparison], verbose: bool) -> str:
    """With several, each has a heading, and the log ends with a line for each."""
    if len(comparisons) == 1:
        return _describe_comparison(comparisons[0], verbose)
    names = [cut(comparison.right.implementation) for comparison in comparisons]
    pairs = list(zip(names, comparisons, strict=True))
    closing = (
        f"{name}: {each.relation}; regressions: {len(each.regressions)}, fixes: {len(each.fixes)}"
        for name, each in pairs
    )
    sections = (f"== {name}\n{_describe_comparison(each, verbose)}" for name, each in pairs)
    return "\n\n".join([*sections, "\n".join(closing)])
