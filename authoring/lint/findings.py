"""What `lint` reports of a suite."""

from typing import Literal

from msgspec import Struct, field

SCHEMA = "vecrun.lint/1"
NAMED = 4
"""A finding's message names this many of its vectors."""
Kind = Literal[
    "contradiction",
    "duplicate",
    "overlap",
    "no-expectation",
    "unused-key",
    "unused-rule",
    "weak",
    "doubt",
]


class Finding(Struct, frozen=True):
    kind: Kind
    message: str
    vectors: list[str] = field(default_factory=list[str])


class Lint(Struct):
    suite: str
    vectors: int = 0
    judged: int = 0
    """The number of vectors that expect something and are not skipped."""
    accept_all_passes: int = 0
    reject_all_passes: int = 0
    findings: list[Finding] = field(default_factory=list[Finding])
