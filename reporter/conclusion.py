"""The errors that show only in a run as a whole. Each ends with what to type or to add."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec import structs

from ..base.errors import Doubt, RunError, counted, listing, sentence
from .gaps.book import StaleGap
from .report import Report, nothing_judged, without_secrets
from .results import members_of

CONCLUDED = ("stale_gaps", "undeclared_skips", "doubts", "nothing_judged")
"""The kinds of error that `conclude` finds, and so can find again in a merged run."""
NO_ACCEPT, MIXED_INPUTS = "no-accept", "value:then.input"
_DOUBTED = {
    "file": ("file is in no suite", "files or groups of files are in no suite"),
    "field": ("field is never read", "fields are never read"),
    "name": ("name is in no record", "names are in no record"),
    NO_ACCEPT: ("implementation accepts no input", "implementations accept no input"),
}
_OTHER_DOUBT = ("vector or check may be lost", "vectors or checks may be lost")
_STALE = {
    "passes": ("known gap is fixed", "known gaps are fixed"),
    "changed": ("known gap has changed", "known gaps have changed"),
    "matches_nothing": ("known gap matches no vector", "known gaps match no vector"),
}
_MOST_PATTERNS = 40


def conclude(run: Report) -> Report:
    """A copy of the report, with the errors that follow from it as a whole."""
    stale = sorted(
        set(run.stale_gaps), key=lambda s: (s.gap, s.vector, s.implementation or "", s.cause)
    )
    # An implementation with failures is red already, and must not be told to settle anything.
    failing = {row.implementation for row in run.rows if row.counts.fail}
    found = *run.doubts, *unaccepting(run, failing), *_mixed_inputs(run)
    doubts = {str(doubt): doubt for doubt in found}
    report = structs.replace(run, stale_gaps=stale, doubts=list(doubts.values()))
    report.run_errors = [*run.run_errors, *(_strict_errors(report) if run.strict else ())]
    # A shard may well be empty: only the merged run can tell that nothing was judged.
    if run.selection.shard is None and not report.run_errors:
        report.run_errors = nothing_judged(run)
    return without_secrets(report)


def _strict_errors(report: Report) -> Iterator[RunError]:
    if report.stale_gaps:
        gaps = listing(sorted({stale.gap for stale in report.stale_gaps}))
        yield RunError(
            f"{', '.join(stale_in_words(report.stale_gaps))}: {gaps}",
            "`vecrun gaps prune` removes what is stale",
            kind="stale_gaps",
        )
    yield from _skip_errors(report)
    yield from doubt_errors(report.doubts, report.settled)


def stale_in_words(stale_gaps: Iterable[StaleGap]) -> list[str]:
    """As in the table of a run, each vector of a gap counts as one."""
    causes = Counter(stale.cause for stale in stale_gaps)
    return [sentence(number, *_STALE[cause]) for cause, number in causes.items()]


def doubts_in_words(doubts: Iterable[Doubt]) -> list[str]:
    # An implementation that accepts nothing is one finding, however many suites show it.
    distinct = {d.id if (d.id or "").startswith(NO_ACCEPT) else d: d.id or "" for d in doubts}
    kinds = Counter(_DOUBTED.get(id.partition(":")[0], _OTHER_DOUBT) for id in distinct.values())
    return [sentence(number, *words) for words, number in kinds.items()]


def doubt_errors(doubts: Sequence[Doubt], settled: Mapping[str, list[str]]) -> Iterator[RunError]:
    """One error for each suite. `settled` is what the suites' lines in the config hold already."""
    for suite in dict.fromkeys(doubt.suite for doubt in doubts):
        own = [doubt for doubt in doubts if doubt.suite == suite]
        message, hint = ", ".join(doubts_in_words(own)), "correct it, or pass --no-strict"
        if suite and (ids := [doubt.id for doubt in own if doubt.id]):
            message = f'suite "{suite}": {message}'
            hint = _dictated("suites", suite, {"settled": [*settled.get(suite, ()), *ids]})
        yield RunError(message, hint, kind="doubts")


def undeclared_skips(report: Report) -> dict[str, list[str]]:
    """By implementation, the vectors that it skipped although the config does not say so."""
    skipped: dict[str, dict[str, None]] = {}
    for result in report.results if report.undeclared else ():
        if result.unannounced:
            skipped.setdefault(result.skipped_by or result.implementation, {})[result.id] = None
    return {name: list(vectors) for name, vectors in skipped.items()}


def _skip_errors(report: Report) -> Iterator[RunError]:
    for name, vectors in undeclared_skips(report).items():
        keys = dict(report.undeclared[name])
        if "may_skip" in keys:
            unsupported = {
                r.id: None
                for r in report.results
                if r.unannounced and r.observed and (r.skipped_by or r.implementation) == name
            }
            keys["may_skip"] = [*keys["may_skip"], *_as_few_patterns(list(unsupported))]
        yield RunError(
            f'implementation "{name}" skipped {counted(len(vectors), "vector")} that the config '
            f"does not let it skip: {listing(vectors, 3)}",
            _dictated("implementations", name, keys),
            kind="undeclared_skips",
        )


def _as_few_patterns(vectors: list[str]) -> list[str]:
    """The ids themselves or, where a line could not hold them, the folders that they are in."""
    patterns, depth = vectors, max((vector.count("/") for vector in vectors), default=0)
    while len(patterns) > _MOST_PATTERNS and depth:
        steps = (vector.split("/", depth) for vector in vectors)
        patterns = list({"/".join(s[:depth] + ["*"] * len(s[depth:])): None for s in steps})
        depth -= 1
    return patterns


def _dictated(section: str, name: str, keys: Mapping[str, list[str]]) -> str:
    """A hint that ends with whole lines of the config, which replace any of the same keys."""
    key = name if re.fullmatch(r"[\w-]+", name, re.ASCII) else json.dumps(name, ensure_ascii=False)
    lines = (
        f"{each} = {json.dumps([*dict.fromkeys(values)], ensure_ascii=False)}"
        for each, values in keys.items()
    )
    opening = (
        f"to explore, pass --no-strict; if it is intended, give [{section}.{key}] in the config"
    )
    # TOML cannot hold these characters as JSON writes them, and a wildcard stands for any.
    return re.sub("[\x7f\ud800-\udfff]", "*", "\n".join([f"{opening}:", *lines]))


def _mixed_inputs(report: Report) -> Iterator[Doubt]:
    """Bare text among JSON would be broken JSON, and only the answers show which is coming."""
    forms = Counter((each.suite, each.pair, each.operation) for each in sorted({*report.sent}))
    for suite, pair, _ in (key for key, number in forms.items() if number > 1):
        why = (
            f'in "{pair}", some inputs are bare text and others JSON, which the consumer cannot '
            "tell apart; let then.input make them alike, as {value: output} does"
        )
        yield Doubt(why, suite, MIXED_INPUTS)


def unaccepting(report: Report, spared: Iterable[str] = ()) -> Iterator[Doubt]:
    """A doubt wherever an implementation accepted no input of an operation, in any of its suites.

    A program that cannot even start its work rejects everything, and so passes every vector that
    expects a rejection.
    """
    in_part = {suite for suite, share in report.shares.items() if share.vectors != share.of}
    spared = {*spared, *(row.implementation for row in report.rows if row.suite in in_part)}
    spared |= {member for name in spared for member in members_of(name)}
    accepting = {(t.implementation, t.operation) for t in report.tried if t.accepted}
    spared |= {t.implementation for t in report.tried if t.accepted is None}
    operations: dict[tuple[str, str], dict[str, None]] = {}
    for tried in report.tried:
        name = tried.implementation
        if name not in spared and (name, tried.operation) not in accepting:
            operations.setdefault((tried.suite, name), {})[tried.operation] = None
    for (suite, name), names in operations.items():
        which = f" of {listing(sorted(filter(None, names)))}" if any(names) else ""
        why = f'implementation "{name}" accepted no input{which}, so its rejections show nothing'
        yield Doubt(why, suite, f"{NO_ACCEPT}:{name}")
