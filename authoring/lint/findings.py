"""What `lint` reports of a suite."""

from typing import Annotated, Final, Literal

from msgspec import Meta, Struct, field

SCHEMA: Final = "vecrun.lint/1"
NAMED = 4
"""A finding's message names this many of its vectors."""
Kind = Literal[
    "contradiction",
    "untested-requirement",
    "rejected-given",
    "duplicate",
    "overlap",
    "no-expectation",
    "unused-key",
    "unused-rule",
    "unused-settled",
    "weak",
    "doubt",
]
FAULTS: dict[Kind, str] = {
    "contradiction": "contradiction",
    "untested-requirement": "untested requirement",
}
"""The kinds that fail `lint` even without --strict, each with its name in a sentence."""


class Finding(Struct, frozen=True):
    kind: Kind
    message: str
    vectors: list[str] = field(default_factory=list[str])


class Lint(Struct):
    suite: str
    vectors: int = 0
    judged: Annotated[
        int, Meta(description="Vectors that expect something and are not skipped")
    ] = 0
    accept_all_passes: int = 0
    reject_all_passes: int = 0
    findings: list[Finding] = field(default_factory=list[Finding])


class LintReport(Struct):
    schema: Literal["vecrun.lint/1"]
    exit_code: Literal[0, 1]
    suites: list[Lint]
