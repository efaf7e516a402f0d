"""Verdicts that a suite spells in its own way. Only `valid` accepts; any other word is a code."""

import re

_ACCEPTING = frozenset(
    [
        "valid",
        "ok",
        "okay",
        "success",
        "successful",
        "succeed",
        "succeeds",
        "succeeded",
        "pass",
        "passes",
        "passed",
        "p",
        "accept",
        "accepts",
        "accepted",
        "true",
        "yes",
        "good",
        "verified",
        "wellformed",
    ]
)


def sounds_accepting(verdict: str) -> bool:
    """Whether a word says yes, as `Valid` and `success` do. Such a word is never a rejection."""
    return re.sub(r"[\s_-]", "", verdict.lower()) in _ACCEPTING
