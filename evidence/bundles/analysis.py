"""From a bundle's raw files to its summary, and whether that is the summary it holds."""

import contextlib
from collections.abc import Generator, Iterator
from typing import Any

from ...base import jsontext
from ...base.errors import VecrunError
from ...base.plugins import PluginError
from ...base.pointers import pointer
from ...base.table import Table
from ...base.values import ABSENT, Steps, differences
from ...reporter.render.json_report import JSON
from ...reporter.render.view import View
from ...reporter.report import Report
from ...reporter.results import WIDEST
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
from .replay import replay
from .seen import Listener
from .staging import Staging

_WORDING = (
    ("errors",),
    ("results", "reason"),
    ("results", "observed", "message"),
    ("results", "mismatch", "rule"),
    ("crosscheck", "failures", "rule"),
)
_FIRST_MEMBERS: dict[tuple[str, ...], str] = {
    (): "schema exit_code errors stale_gaps task_id summary runtime_context rows selection strict "
    "allow_gaps gaps results crosscheck",
    ("results",): "id implementation status suite file tags line gap reason expected observed "
    "mismatch canonical_hex pin position raw",
}


def _summary(report: Report) -> Iterator[bytes]:
    return JSON.render(report, View())


def _rebuild(bundle: Bundle, kind: Kind, listener: Listener, comparators: Table[Any]) -> Report:
    if kind == "run":
        return replay(bundle, listener, comparators)
    from ..crosscheck.judging import judge

    return judge(bundle, listener, comparators)


def summarize(staging: Staging, kind: Kind, comparators: Table[Any]) -> Report:
    """Write the summary from the files alone, so that a later analysis finds the same."""
    with staging.timing("analysis"):
        report = _rebuild(staging.written(), kind, Listener(), comparators)
        staging.append(SUMMARY, _summary(report))
    return report


def analyze(
    bundle: Bundle, version: str, comparators: Table[Any], listener: Listener | None = None
) -> Report:
    """The report that the raw files give.

    `version` is this vecrun's, and `comparators` has the plug-ins that the bundle may ask for.
    """
    manifest = bundle.verify()
    try:
        report = _rebuild(bundle, manifest.kind, listener or Listener(), comparators)
        _account_for_files(bundle, manifest)
        if entry_of(SUMMARY, _summary(report)) not in manifest.files:
            _compare_summaries(bundle, report, same_release=manifest.vecrun == version)
            if manifest.vecrun != version:
                report.notes.append(
                    f"vecrun {manifest.vecrun} made this bundle, so messages are not compared"
                )
    except PluginError:
        raise
    except VecrunError as error:
        raise Contradiction(error.message, error.hint) from None
    except ValueError as error:
        raise Contradiction(f"a stored value cannot be decoded: {error}") from None
    return report


def _account_for_files(bundle: Bundle, manifest: Manifest) -> None:
    """The manifest must agree with the run too: each file is one that it copied or wrote."""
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


def _compare_summaries(bundle: Bundle, report: Report, same_release: bool) -> None:
    stated = bundle.document(SUMMARY, object)
    rebuilt = jsontext.loads(b"".join(_summary(report)), WIDEST)
    for at, said, given in differences(stated, rebuilt):
        if same_release or not _may_change_between_releases(at, said, given):
            vector = _vector_at(rebuilt["results"], at)
            raise Contradiction(
                f"{SUMMARY} has {jsontext.show(said)} at {pointer(at) or 'the top'}{vector}, "
                f"but the raw files give {jsontext.show(given)}"
            )


def _may_change_between_releases(at: Steps, said: Any, given: Any) -> bool:
    """Wording, and members that a later release added."""
    place = tuple(step for step in at if isinstance(step, str))
    if isinstance(said, str) and isinstance(given, str):
        return place in _WORDING
    if said is not ABSENT or not isinstance(at[-1], str) or place[:-1] not in _FIRST_MEMBERS:
        return False
    return at[-1] not in _FIRST_MEMBERS[place[:-1]].split()


def _vector_at(results: list[Any], at: Steps) -> str:
    if len(at) > 1 and at[0] == "results" and int(at[1]) < len(results):
        return f' (vector "{results[int(at[1])]["id"]}")'
    return ""


@contextlib.contextmanager
def naming(bundle: str) -> Generator[None]:
    """Say which bundle an error is about, and keep its kind."""
    try:
        yield
    except VecrunError as error:
        kind = Contradiction if isinstance(error, Contradiction) else VecrunError
        verdict = "the evidence does not hold: " * (kind is Contradiction)
        raise kind(f"{bundle}: {verdict}{error.message}", error.hint) from None
    except OSError as error:
        raise VecrunError(f"{bundle}: {error.filename or 'a file'}: {error.strerror}") from None
