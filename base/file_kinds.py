"""How a command knows its own earlier output, which is all that it may replace."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

FileTest = Callable[[Path], bool]
_START_BYTES = 2048


def never(_: Path) -> bool:
    return False


class FileKind(NamedTuple):
    """A kind of file that vecrun writes."""

    noun: str
    """For messages, as in "JSON report"."""
    is_own: FileTest
    """Whether some release of vecrun wrote this file, as a file of this kind."""
    escaped_bracket: bytes = b"["
    """How it can write `[`. Standard output is part of a CI log, where `##[` is a command."""
    is_same_format: FileTest = never
    """Whether another tool wrote this file, in a format that is only ever a report."""
    why_kept: Callable[[Path], str | None] = lambda _: None
    """The reason, if there is one, why this earlier output must not be replaced."""
    may_be_a_suite: bool = False
    """Whether it holds vectors, so that a config that runs it does not keep it from a rewrite."""


def starts_with(pattern: str) -> FileTest:
    """A test of whether the start of a file matches a regular expression."""

    def test(file: Path) -> bool:
        with file.open("rb") as stream:
            return re.match(pattern.encode(), stream.read(_START_BYTES)) is not None

    return test


def json_kind(noun: str, *schemas: str) -> FileKind:
    """A JSON document whose first member is `schema`, with one of these values."""
    names = "|".join(map(re.escape, schemas))
    return FileKind(noun, starts_with(rf'\{{\s*"schema":\s*"({names})"'), b"\\u005b")
