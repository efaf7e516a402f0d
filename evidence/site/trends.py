"""The history as the page shows it: what each build changed, and each score over time."""

import json
import re
from collections.abc import Iterable
from typing import Any

from ...base.text import cut, one_line
from ...reporter.render.page import address
from ..scores import percent
from .changes import Change
from .history import History, Key, Point

_MOST_BUILDS = 20
_MOST_IDS_OF_THE_LAST, _MOST_IDS = 1000, 50
_MOST_DOTS = 40
_SURROGATE = re.compile("[\ud800-\udfff]")


def changes_of(history: History) -> list[dict[str, Any]]:
    """The latest builds, newest first. The first build has nothing to differ from."""
    builds: dict[int, dict[str, Any]] = {}
    for points in history.points.values():
        before = None
        for previous, point in zip([None, *points], points, strict=False):
            if point.number > max(1, history.length - _MOST_BUILDS):
                build = builds.setdefault(point.number, {"date": point.date, "scores": []})
                if _is_news(previous, point):
                    is_last = point.number == history.length
                    most = _MOST_IDS_OF_THE_LAST if is_last else _MOST_IDS
                    build["scores"].append(_change(before, point, most))
            before = point if point.score.counts else before
    return [builds[number] for number in sorted(builds, reverse=True)]


def _is_news(previous: Point | None, point: Point) -> bool:
    return not previous or previous.score.counts != point.score.counts or any(point.change or ())


def _change(before: Point | None, point: Point, most: int) -> dict[str, Any]:
    change = point.change or Change([], [], [], 0, 0)
    lists = [
        ("fail", "broke", change.broke),
        ("pass", "fixed", change.fixed),
        ("skip", "new and not passed", change.unpassed),
    ]
    return {
        "name": one_line(point.score.implementation),
        "suite": one_line(point.score.suite),
        "was": before and _row(before),
        "now": _row(point),
        "change": point.change,
        "lists": [
            (status, words, len(ids), [(cut(v), _address(v)) for v in ids[:most]])
            for status, words, ids in lists
            if ids
        ],
    }


def _address(vector: str) -> str:
    """An address cannot hold a lone surrogate, so the page knows such an id by its JSON form."""
    if _SURROGATE.search(vector):
        written = json.dumps(vector, ensure_ascii=False)
        vector = _SURROGATE.sub(lambda found: f"\\u{ord(found[0]):x}", written)
    return address(vector=vector)


def _row(point: Point) -> dict[str, Any]:
    counts = point.score.counts
    return {
        "date": point.date,
        "version": cut(point.score.version or "", 80),
        "score": percent(counts) if counts else "no score",
        "counts": counts,
        "change": point.change,
    }


def charts_of(history: History, keys: Iterable[Key]) -> list[dict[str, Any]]:
    """A chart for each score, because lines that share one would hide each other near 100%."""
    return [
        {"name": one_line(name), "suite": one_line(suite), "rows": [*map(_row, points)]}
        | _drawing(points)
        for name, suite in keys
        if any(point.score.counts for point in history.points[name, suite])
        if (points := history.points[name, suite])[1:]
    ]


def _drawing(points: list[Point]) -> dict[str, Any]:
    """Paths in a square of 100, from the lowest score to the highest. Builds are evenly spaced."""
    counts = {n: point.score.counts for n, point in enumerate(points) if point.score.counts}
    shares = {n: each.passed / each.total for n, each in counts.items()}
    low, high = min(shares, key=shares.__getitem__), max(shares, key=shares.__getitem__)
    span = shares[high] - shares[low]
    depths = {n: (shares[high] - share) / span if span else 0.5 for n, share in shares.items()}
    places = {n: f"{100 * n / (len(points) - 1):.1f} {100 * y:.1f}" for n, y in depths.items()}
    return {
        # A build without a score breaks the line.
        "line": "".join(f"{'L' if n - 1 in places else 'M'}{at}" for n, at in places.items()),
        "dots": "".join(f"M{at}h0" for at in places.values()) * (len(points) <= _MOST_DOTS),
        "ticks": [percent(counts[n]) for n in dict.fromkeys([high, low])],
    }
