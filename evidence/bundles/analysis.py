"""Rebuilding a bundle's summary from its raw files, and comparing it with the stored one."""

import contextlib
from collections.abc import Generator, Iterator
from typing import Any, NamedTuple

from ...base import jsontext
from ...base.errors import VecrunError
from ...base.plugins import PluginError
from ...base.pointers import pointer
from ...base.table import Table
from ...base.values import Steps, differences
from ...reporter.judge.rulebook import TODAY, Rulebook
from ...reporter.render.json_report import JSON
from ...reporter.render.view import View
from ...reporter.report import Report
from ...reporter.results import WIDEST
from .corrections import describe_corrections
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
from .releases import Release, release_named
from .replay import replay
from .seen import Listener
from .staging import Staging


class Analysis(NamedTuple):
    report: Report
    """Today's judgement."""
    exit_code: int
    """The exit code that the recorded run had."""
    corrections: list[str]
    """A sentence for each thing that today's rules judge otherwise than the bundle's release."""


def _summary(report: Report) -> Iterator[bytes]:
    return JSON.render(report, View())


def _rebuild(
    bundle: Bundle,
    kind: Kind,
    listener: Listener,
    comparators: Table[Any],
    rules: Rulebook = TODAY,
    ran_by: Rulebook = TODAY,
) -> Report:
    if kind == "run":
        return replay(bundle, listener, comparators, rules, ran_by)
    from ..crosscheck.judging import judge

    return judge(bundle, listener, comparators, rules)


def summarize(staging: Staging, kind: Kind, comparators: Table[Any]) -> Report:
    """Write the summary from the files alone, so that a later analysis finds the same."""
    with staging.timing("analysis"):
        report = _rebuild(staging.written(), kind, Listener(), comparators)
        staging.append(SUMMARY, _summary(report))
    return report


def analyze(
    bundle: Bundle, version: str, comparators: Table[Any], listener: Listener | None = None
) -> Analysis:
    """The report that the raw files give.

    `version` is this vecrun's, and `comparators` has the plug-ins that the bundle may ask for.
    The summary must be the one that the rules of the bundle's own release give. Only then is the
    run judged again by today's, so that a corrected rule excuses no other difference.
    """
    manifest, listener = bundle.verify(), listener or Listener()
    release = None if manifest.vecrun == version else release_named(manifest.vecrun)
    rules, kind = release.rules if release else TODAY, manifest.kind
    try:
        first_listener = listener if rules is TODAY else Listener()
        report = recorded = _rebuild(bundle, kind, first_listener, comparators, rules, rules)
        _account_for_files(bundle, manifest)
        if rules is not TODAY:
            report = _rebuild(bundle, kind, listener, comparators, TODAY, rules)
        if entry_of(SUMMARY, _summary(recorded)) not in manifest.files:
            _compare_summaries(bundle, recorded, release)
            if release:
                report.notes.append(
                    f"vecrun {manifest.vecrun} made this bundle, so messages are not compared"
                )
    except PluginError:
        raise
    except VecrunError as error:
        raise Contradiction(error.message, error.hint) from None
    except ValueError as error:
        raise Contradiction(f"a stored value cannot be decoded: {error}") from None
    corrections = (
        [] if report is recorded else describe_corrections(recorded, report, manifest.vecrun)
    )
    report.notes += corrections
    return Analysis(report, recorded.exit_code, corrections)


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


def _compare_summaries(bundle: Bundle, report: Report, release: Release | None) -> None:
    stated = bundle.document(SUMMARY, object)
    rebuilt = jsontext.loads(b"".join(_summary(report)), WIDEST)
    for at, said, given in differences(stated, rebuilt):
        if not (release and release.may_differ(at, said, given)):
            vector = _vector_at(rebuilt["results"], at)
            raise Contradiction(
                f"{SUMMARY} has {jsontext.show(said)} at {pointer(at) or 'the top'}{vector}, "
                f"but the raw files give {jsontext.show(given)}"
            )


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
