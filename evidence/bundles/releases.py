"""What the bundles of earlier releases lack, and the rules that they were judged by.

A member that is added to a report needs no entry here: these tables say what a release had, and
whatever else today's summary holds is new to it.
"""

import re
from typing import Any, NamedTuple

from ...base.values import ABSENT, Steps
from ...reporter.judge.rulebook import TODAY, Rulebook

_COUNTS = "total pass fail skip known_interop_gap"
# For each object whose members vecrun names, its path and its members. Arrays are no step of a
# path, and * stands for a name of the user's. All other objects are the user's own data.
_FIRST_MEMBERS = {
    "": "schema exit_code errors stale_gaps task_id summary runtime_context rows selection strict "
    "allow_gaps gaps results crosscheck",
    "stale_gaps": "gap vector cause implementation",
    "summary": _COUNTS,
    "runtime_context": "wiring registry_version verifiers_available verifier_versions "
    "verifiers_absent codes_ignored",
    "rows": "suite implementation counts selected",
    "rows/counts": _COUNTS,
    "selection": "suites implementations only tags shard reference",
    "selection/shard": "index count",
    "gaps": "id reason observed link expires implementation versions vectors patterns pins",
    "results": "id implementation status suite file tags line gap reason expected observed "
    "mismatch canonical_hex pin unannounced position raw",
    "results/expected": "verdict output output_any_of",
    "results/observed": "verdict output unsupported error message",
    "results/mismatch": "path rule expected observed",
    "results/canonical_hex": "expected observed",
    "crosscheck": "name checks policy producers coverage failures",
    "crosscheck/checks": "exact numerical",
    "crosscheck/policy": "match tolerances optional anchors identity",
    "crosscheck/policy/match": "at as tolerance",
    "crosscheck/policy/tolerances/*": "absolute relative rationale",
    "crosscheck/policy/anchors": "file at",
    "crosscheck/producers/*": "implementation raw checks",
    "crosscheck/producers/*/checks": "exact numerical",
    "crosscheck/failures": "producer vector fixture field rule raw expected observed gap",
}
_WORDING = (
    ("errors",),
    ("doubts",),
    ("part", "text"),
    ("results", "reason"),
    ("results", "cause"),
    ("results", "observed", "message"),
    ("results", "mismatch", "rule"),
    ("crosscheck", "failures", "rule"),
)


class Release(NamedTuple):
    """Another release than this one."""

    members: dict[str, str]
    rules: Rulebook

    def may_differ(self, at: Steps, stated: Any, rebuilt: Any) -> bool:
        """Whether a difference is one of wording, or is a member that this release lacked."""
        names = tuple(step for step in at if isinstance(step, str))
        if isinstance(stated, str) and isinstance(rebuilt, str):
            return names in _WORDING
        if stated is not ABSENT or not isinstance(at[-1], str):
            return False
        path = ""
        for name in names[:-1]:
            path = f"{path}/*" if f"{path}/*" in self.members else f"{path}/{name}".lstrip("/")
        return path in self.members and at[-1] not in self.members[path].split()


def release_named(version: str) -> Release:
    """Only 1.0 came before this release. A later one has at least today's members and rules."""
    if [int(number) for number in re.findall("[0-9]{1,9}", version)[:2]] >= [1, 1]:
        return Release({}, TODAY)
    from .first_rules import FirstRules

    return Release(_FIRST_MEMBERS, FirstRules())
