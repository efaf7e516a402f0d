"""The files of earlier releases, brought to today's shape as they are read.

It fills in that release's defaults, and raises no new doubt. It keeps no old rule of judging.
"""

import re
from typing import Any

from ..base.values import is_array, is_object

Document = dict[str, Any]
# Before 2.0, a report had its errors only as texts.
_ERROR_KINDS = {
    r"strict: \d+ stale gap": "stale_gaps",
    r"strict: \d+ doubt": "doubts",
    r"strict: implementation ": "undeclared_skips",
    r'nothing was judged|implementation ".*" skipped all of suite': "nothing_judged",
    r'(implementation|producer) ".*": (it )?cannot start': "cannot_start",
    r'implementation ".*": ': "misbehaviour",
    r'--[\w-]+ ".*" matches no vector|--failed: ': "idle_filter",
}


def _objects(value: Any) -> list[Document]:
    """A damaged file is left as it is, for its reader to refuse with the place and the cause."""
    return [each for each in (value if is_array(value) else [value]) if is_object(each)]


def _texts(value: Any) -> list[str]:
    return [each for each in value if isinstance(each, str)] if is_array(value) else []


def upgraded_report(report: Document) -> Document:
    if "details" in report:
        return report
    skipping = (
        r.get("implementation") for r in _objects(report.get("results")) if r.get("unannounced")
    )
    details: Document = {
        "error_kinds": [
            next((kind for start, kind in _ERROR_KINDS.items() if re.match(start, text)), "other")
            for text in _texts(report.get("errors"))
        ],
        "doubts": [[text] for text in _texts(report.get("doubts"))],
        "undeclared": {str(name): {"may_skip": []} for name in skipping},
    }
    return {**_part_of_1_0(report), "doubts": [], "details": details, **report}


def _part_of_1_0(report: Document) -> Document:
    """That release did not count the vectors that a filter left out."""
    filters = (
        s.get(name)
        for s in _objects(report.get("selection"))
        for name in ("only", "tags", "suites")
    )
    if "doubts" in report or not any(filters):
        return {}
    suites = {
        str(row.get("suite")): {"vectors": counts.get("total"), "of": None}
        for row in _objects(report.get("rows"))
        for counts in _objects(row.get("counts"))
    }
    return {"part": {"text": "", "vectors": 0, "of": None, "suites": suites}}


def upgraded_settings(stored: Document, release: str) -> Document:
    """A bundle's settings.json. `release` is the version of the vecrun that wrote it."""
    if not release.startswith(("0.", "1.")):
        return stored
    for settings in _objects(stored.get("settings")):
        settings.setdefault("unread", _unread_of_1_0(settings))
    for suite in _objects(stored.get("suites")):
        suite["settled"] = ["no-accept:*"]
    earlier = stored.get("earlier_rounds")
    rounds: list[Any] = [stored.get("implementations"), *(earlier if is_array(earlier) else ())]
    for spec in (s for some in rounds for i in _objects(some) for s in _objects(i.get("spec"))):
        for others in _objects(spec.pop("other_keys", None)):
            spec.update(others)
        if "exec" in spec:
            spec.setdefault("reject_codes", [1])
        if "stream" not in spec:  # Only a stream had to declare its features in the config.
            spec.setdefault("features", [])
    return stored


def _unread_of_1_0(settings: Document) -> Document:
    """That release stored which suites were not read, but not their sizes."""
    every, partial = _texts(settings.get("all_suites")), _texts(settings.get("partial_suites"))
    chosen = [n for s in _objects(settings.get("selection")) for n in _texts(s.get("suites"))]
    names = [name for name in every if name not in (chosen or every) or name in partial]
    return {"sizes": dict.fromkeys(names), "stand_ins": {name: name for name in partial}}
