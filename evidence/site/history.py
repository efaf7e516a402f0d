"""A site's history: a line of JSON for each build whose results differ from those before.

A line states only what changed, so the results of any build come from reading up to its line.
The lines are a stored format.
"""

import datetime
import os
from collections import Counter
from pathlib import Path
from typing import Final, Literal, NamedTuple

from msgspec import Struct

from ...base import jsontext
from ...base.errors import VecrunError
from ...base.shapes import convert
from ...base.snapshot import Snapshot
from ...base.text import cut
from ...reporter.results import WIDEST, Counts, Status
from ..renumbering import Vectors, renumbered
from .changes import Change, Outcome, change_between

SCHEMA: Final = "vecrun.history/1"
Key = tuple[str, str]
"""An implementation and a suite."""
_REPAIR = "vecrun never replaces a damaged history; restore it, or move it away to start a new one"


class Score(Struct, omit_defaults=True):
    implementation: str
    suite: str
    badge: str
    """The path of its badge, without the extension."""
    version: str | None = None
    counts: Counts | None = None
    """None where it has no score."""
    changed: dict[Status, list[str]] = {}
    """The ids that have taken each status. A new vector is listed only if it is no pass."""
    unasked: list[str] | None = None
    """With `then`, the suite's ids that are for others. It is None if they are as before."""

    @property
    def key(self) -> Key:
        return self.implementation, self.suite


class _SuiteChange(Struct, omit_defaults=True):
    version: str | None = None
    added: Vectors = {}
    """It also has the ids that now ask something else."""
    removed: list[str] = []


class _Line(Struct):
    schema: Literal["vecrun.history/1"]
    number: int
    date: datetime.datetime
    scores: list[Score]
    suites: dict[str, _SuiteChange]


class Build(NamedTuple):
    """What a build's runs show. Its scores do not yet say what changed."""

    scores: list[Score]
    outcomes: dict[Key, Outcome]
    """Of each score that has counts."""
    suite_versions: dict[str, str | None]


class Point(NamedTuple):
    """One score of one line."""

    number: int
    date: datetime.date
    score: Score
    change: Change | None
    """Since its last score, if both exist."""


class History:
    def __init__(self) -> None:
        self.content = b""
        self.length = 0
        self.points: dict[Key, list[Point]] = {}
        self._suites: dict[str, Vectors] = {}
        self._outcomes: dict[Key, Outcome] = {}
        self._is_scored: dict[Key, bool] = {}
        self._unasked: dict[Key, list[str]] = {}

    @staticmethod
    def read(path: Path) -> "History":
        history = History()
        if not os.path.lexists(path):
            return history
        snapshot = Snapshot(path, WIDEST)
        content = snapshot.utf8()
        for number, text in enumerate(content.split(b"\n"), 1):
            try:
                if text.strip():
                    history._follow(_parsed(text))
            except VecrunError as error:
                place = f"{snapshot.label}, line {number}"
                raise VecrunError(f"{place}: {error.message}", _REPAIR) from None
        if not history.length:  # A failed download leaves such a file.
            raise VecrunError(f"{snapshot.label}: the history is empty", _REPAIR)
        history.content = content.removesuffix(b"\n") + b"\n"
        return history

    @property
    def badges(self) -> set[str]:
        return {point.score.badge for points in self.points.values() for point in points}

    def add(self, build: Build, date: datetime.datetime) -> None:
        """Add a line, unless the results are those of the last one."""
        is_news = self._is_scored != {s.key: s.key in build.outcomes for s in build.scores}
        suites = {suite: _SuiteChange(version) for suite, version in build.suite_versions.items()}
        wholes: dict[str, Vectors] = {}
        for (_, suite), now in build.outcomes.items():
            wholes.setdefault(suite, {}).update(now.vectors)
        for score in (score for score in build.scores if score.key in build.outcomes):
            was, now = self._outcomes.get(score.key, Outcome({}, {})), build.outcomes[score.key]
            for vector in now.vectors:
                if (status := now.status_of(vector)) != was.status_of(vector):
                    score.changed.setdefault(status, []).append(vector)
            unasked = sorted(wholes[score.suite].keys() - now.vectors.keys())
            score.unasked = None if unasked == self._unasked.get(score.key, []) else unasked
            is_news = is_news or bool(score.changed or renumbered(was.vectors, now.vectors))
            is_news = is_news or len(was.vectors) != len(now.vectors)
        for suite, vectors in wholes.items():
            known = self._suites.get(suite, {})
            suites[suite].removed = [vector for vector in known if vector not in vectors]
            suites[suite].added = {
                vector: asks
                for vector, asks in vectors.items()
                if vector not in known or asks not in ("", known[vector])
            }
        if is_news:
            line = _Line(SCHEMA, self.length + 1, date, build.scores, suites)
            self._follow(line)
            self.content += jsontext.dumps(line) + b"\n"

    def _follow(self, line: _Line) -> None:
        self.length += 1
        if line.number != self.length:
            raise VecrunError(f"it has the number {line.number}, where {self.length} is next")
        for suite, change in line.suites.items():
            if change.added or change.removed:  # An earlier outcome keeps the vectors that it had.
                vectors = self._suites[suite] = self._suites.get(suite, {}) | change.added
                for vector in change.removed:
                    vectors.pop(vector, None)
        self._is_scored = {score.key: score.counts is not None for score in line.scores}
        for score in line.scores:
            was, change = self._outcomes.get(score.key), None
            if score.counts:
                now = self._outcomes[score.key] = self._outcome_of(score, score.counts, was)
                change = was and change_between(was, now)
            point = Point(line.number, line.date.date(), score, change)
            self.points.setdefault(score.key, []).append(point)

    def _outcome_of(self, score: Score, stated: Counts, was: Outcome | None) -> Outcome:
        vectors = self._suites.get(score.suite, {})
        if score.unasked is not None:
            self._unasked[score.key] = score.unasked
        if unasked := set(self._unasked.get(score.key, ())):
            vectors = {vector: asks for vector, asks in vectors.items() if vector not in unasked}
        statuses: dict[str, Status] = dict(was.others) if was else {}
        for status, some in score.changed.items():
            statuses.update(dict.fromkeys(some, status))
        others: dict[str, Status] = {
            vector: s for vector, s in statuses.items() if s != "pass" and vector in vectors
        }
        counts = Counts(len(vectors) - len(others), len(vectors) - len(others))
        for status, number in Counter(others.values()).items():
            counts.add(status, number)
        if counts != stated or not counts.total:
            which = f'"{cut(score.implementation)}" on "{cut(score.suite)}"'
            raise VecrunError(f"the counts of {which} do not follow from the ids up to here")
        return Outcome(vectors, others)


def _parsed(text: bytes) -> _Line:
    return convert(jsontext.loads(text, WIDEST), _Line, f"not a line of {SCHEMA}", "member")


def date_of_build() -> datetime.datetime:
    if not (stated := os.environ.get("SOURCE_DATE_EPOCH")):
        return datetime.datetime.now(datetime.UTC).replace(microsecond=0)
    try:
        return datetime.datetime.fromtimestamp(int(stated), datetime.UTC)
    except (ValueError, OverflowError, OSError):
        message = f'SOURCE_DATE_EPOCH is "{cut(stated)}", which is no date'
        raise VecrunError(message, "it takes the whole seconds since 1970") from None
