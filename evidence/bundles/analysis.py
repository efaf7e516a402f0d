"""Rebuilding a bundle's summary from its raw files, and comparing it with the stored one."""

import contextlib
from collections.abc import Generator, Iterator
from typing import Any, NamedTuple

from ...base import jsontext
from ...base.errors import VecrunError, counted, listing
from ...base.plugins import PluginError
from ...base.pointers import pointer, value_at
from ...base.shapes import convert
from ...base.table import Table
from ...base.text import cut
from ...base.values import ABSENT, Steps, differences, is_object
from ...reporter.render.json_report import JSON, report_of
from ...reporter.render.view import View
from ...reporter.report import Report
from ...reporter.results import WIDEST
from ...reporter.upgrading import upgraded_settings
from .manifest import (
    SETTINGS,
    SUMMARY,
    Contradiction,
    Copying,
    Kind,
    Manifest,
    entry_of,
    refuse_files,
)
from .reading import Bundle
from .recorded import judge_run
from .staging import Staging
from .stored import StoredRun

_OF_THE_VECTOR = frozenset(["input", "input_hex", "given", "operation", "description"])


class Analysis(NamedTuple):
    report: Report
    """Today's judgement."""
    exit_code: int
    """The exit code that the recorded run had."""
    unconfirmed: list[str]
    """A sentence for each thing that another release's summary states otherwise."""


def _summary(report: Report) -> Iterator[bytes]:
    return JSON.render(report, View())


def _rebuild(
    bundle: Bundle,
    kind: Kind,
    comparators: Table[Any],
    release: str | None = None,
    traces: bool = False,
) -> Report:
    """`release` is the version that wrote the bundle, unless that is this one."""
    settings = bundle.document(SETTINGS, object)
    if release and is_object(settings):
        settings = upgraded_settings(settings, release)
    if kind == "run":
        stored = convert(settings, StoredRun, SETTINGS, "member")
        return judge_run(bundle, stored, comparators, not release, traces)
    from ..crosscheck.judging import judge
    from ..crosscheck.policy import StoredCrosscheck

    return judge(bundle, convert(settings, StoredCrosscheck, SETTINGS, "member"), comparators)


def summarize(staging: Staging, kind: Kind, comparators: Table[Any]) -> Report:
    """Write the summary from the files alone, so that a later analysis finds the same."""
    with staging.timing("analysis"):
        report = _rebuild(staging.written(), kind, comparators)
        staging.append(SUMMARY, _summary(report))
    return report


def analyze(
    bundle: Bundle, version: str, comparators: Table[Any], traces: bool = False
) -> Analysis:
    """The report that the raw files give by today's rules.

    `version` is this vecrun's, and `comparators` has the plug-ins that the bundle may ask for.
    """
    manifest = bundle.verify()
    release = None if manifest.vecrun == version else manifest.vecrun
    try:
        report = _rebuild(bundle, manifest.kind, comparators, release, traces)
        _account_for_files(bundle, manifest)
        if entry_of(SUMMARY, _summary(report)) in manifest.files:
            return Analysis(report, report.exit_code, [])
        stated = bundle.document(SUMMARY, object)
        _compare_summaries(stated, report, release)
        recorded = report_of(stated, SUMMARY)
    except PluginError:
        raise
    except VecrunError as error:
        raise Contradiction(error.message, error.hint) from None
    except ValueError as error:
        raise Contradiction(f"a stored value cannot be decoded: {error}") from None
    opening = f"the summary of vecrun {cut(manifest.vecrun, 40)} is unconfirmed: today's rules"
    unconfirmed = [f"{opening} {change}" for change in _changes(recorded, report)]
    report.notes += unconfirmed
    return Analysis(report, recorded.exit_code, unconfirmed)


def _changes(recorded: Report, today: Report) -> Iterator[str]:
    before, after = (
        {(r.implementation, r.id): r.status for r in run.results} for run in (recorded, today)
    )
    changed: dict[tuple[str, str, str], list[str]] = {}
    for name, vector in before | after:
        was, now = (each.get((name, vector), "absent") for each in (before, after))
        if was != now:
            changed.setdefault((name, was, now), []).append(cut(vector))
    for (name, was, now), vectors in changed.items():
        which = f'{counted(len(vectors), "vector")} of "{cut(name)}"'
        yield f"judge {which} differently (was {was}, now {now}): {listing(vectors)}"
    if recorded.exit_code != today.exit_code:
        yield f"judge the run differently: it exited {recorded.exit_code}, now {today.exit_code}"


def _account_for_files(bundle: Bundle, manifest: Manifest) -> None:
    """Check that the manifest lists just the files that the run copied or wrote."""
    copies = bundle.document(SETTINGS, Copying).copies
    digests = {entry.path: entry.sha256 for entry in manifest.files}
    sourced = {provenance.path for provenance in manifest.provenance}
    faults = {
        "missing, or not as the run copied it": {
            path for path, digest in copies.items() if digests.get(path) != digest
        },
        "extra, no part of the run": digests.keys() - copies.keys() - bundle.opened - {SUMMARY},
        "a copy without provenance, or the reverse": copies.keys() ^ sourced,
    }
    refuse_files(faults)


def _compare_summaries(stated: Any, report: Report, release: str | None) -> None:
    rebuilt = jsontext.loads(b"".join(_summary(report)), WIDEST)
    for at, said, given in differences(stated, rebuilt):
        if not release or _is_a_fact(at, said, given, stated, rebuilt):
            vector = _vector_at(rebuilt["results"], at)
            raise Contradiction(
                f"{SUMMARY} has {jsontext.show(said)} at {pointer(at) or 'the top'}{vector}, "
                f"but the raw files give {jsontext.show(given)}"
            )


def _is_a_fact(at: Steps, said: Any, given: Any, *summaries: Any) -> bool:
    """Whether no rule of judging and no wording bears on a place, so that releases must agree."""
    if said is ABSENT or given is ABSENT or not at:
        return False
    if at[0] == "rows":
        is_stated = at[2:3] == ("requirements",) and at[4:] in (("sentence",), ("of",))
        return is_stated or at[2:] in (("suite_description",), ("suite_version",))
    if at[0] != "results":
        return at[0] in ("task_id", "selection", "gaps", "strict", "allow_gaps", "runtime_context")
    is_answer = at[2:4] in (("observed", "verdict"), ("observed", "output"))
    is_stated = is_answer or not _OF_THE_VECTOR.isdisjoint(at[2:3])
    return is_stated and len({value_at(s, [*at[:2], "id"]) for s in summaries}) == 1


def _vector_at(results: list[Any], at: Steps) -> str:
    if len(at) > 1 and at[0] == "results" and int(at[1]) < len(results):
        return f' (vector "{results[int(at[1])]["id"]}")'
    return ""


@contextlib.contextmanager
def naming(bundle: str) -> Generator[None]:
    """Put the bundle's name before any error raised inside. A Contradiction stays one."""
    try:
        yield
    except VecrunError as error:
        kind = Contradiction if isinstance(error, Contradiction) else VecrunError
        verdict = "the evidence does not hold: " * (kind is Contradiction)
        raise kind(f"{bundle}: {verdict}{error.message}", error.hint) from None
    except OSError as error:
        raise VecrunError(f"{bundle}: {error.filename or 'a file'}: {error.strerror}") from None
