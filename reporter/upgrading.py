"""The files of earlier releases, brought to today's shape as they are read.

It fills in that release's defaults, and raises no new doubt. It keeps no old rule of judging.
"""

import re
from collections.abc import Iterable
from typing import Any

from ..base.pointers import pointer_steps
from ..base.values import children, is_array, is_object
from ..vectors.rules import Rule
from .results import NOT_RUN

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
_KINDS_OF_THE_FIRST_RELEASE = (None, "hex", "ignore", "unordered", "strict-numbers", "toml-test")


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
    if "doubts" not in report:
        _upgrade_from_1_0(report)
    return {"doubts": [], "details": details, **report}


def _upgrade_from_1_0(report: Document) -> None:
    """That release stated no cause, no digest of a suite, and no number of the vectors left out."""
    for result in _objects(report.get("results")):
        if result.get("status") == "skip":
            result["cause"] = result.get("reason")
        elif any(seen.get("error") == "not_run" for seen in _objects(result.get("observed"))):
            result["cause"] = NOT_RUN
    rows, chosen = _objects(report.get("rows")), _objects(report.get("selection"))
    is_filtered = any(each.get("only") or each.get("tags") for each in chosen)
    suites = {
        str(row.get("suite")): {
            "vectors": counts.get("total"),
            "of": None if is_filtered else row.get("selected"),
        }
        for row in rows
        for counts in _objects(row.get("counts"))
    }
    if len(suites) == 1 and report.get("task_id") and not is_filtered:
        for row in rows:  # The task of a run of one whole suite has that suite's digest.
            row["suite_digest"] = report["task_id"]
    if any(each.get("suites") for each in chosen):
        suites["(the other suites)"] = {"vectors": 0, "of": None}
    report["part"] = {"text": "", "vectors": 0, "of": None, "suites": suites}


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


def rules_as_meant(rules: list[Rule], expected_outputs: Iterable[Any]) -> list[Rule]:
    """A rule that 1.0 could read, and that leads to a member named `**`, keeps to that member.

    As a wildcard it would loosen the check of every other member. The outputs are read only where
    some rule is in question.
    """
    in_question = {rule for rule in rules if _may_name_a_member(rule)}
    literal: set[Rule] = set()
    for output in expected_outputs if in_question else ():
        literal.update(rule for rule in in_question if _leads_to_the_member(rule, output))
    return [rule._replace(is_literal=True) if rule in literal else rule for rule in rules]


def _may_name_a_member(rule: Rule) -> bool:
    is_new = rule.plugin or rule.operation or rule.kind not in _KINDS_OF_THE_FIRST_RELEASE
    return not is_new and "**" in pointer_steps(rule.at)


def _leads_to_the_member(rule: Rule, output: Any) -> bool:
    steps, places = pointer_steps(rule.at), [output]
    while steps[-1] != "**":
        steps.pop()
    for step in steps:
        places = [v for p in places for name, v in children(p) if step in ("*", str(name))]
    return bool(places)
