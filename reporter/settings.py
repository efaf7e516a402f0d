"""What a run is made under, and what it hides of the machine that it is made on."""

import datetime
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from msgspec import Struct, field

from ..base.secrets import SECRETS
from .gaps.file import Gap
from .part import Unread
from .selection import Selection

_USUAL_TOPS = (
    "/home",
    "/mnt",
    "/nix",
    "/opt",
    "/private",
    "/root",
    "/srv",
    "/tmp",
    "/Users",
    "/usr",
    "/var",
)


class HostPaths(Struct, frozen=True):
    project: str = ""
    tops: tuple[str, ...] = ()
    """Top-level folders. Text that starts with another, such as a JSON Pointer, is left alone."""

    @staticmethod
    def around(project: Path, others: Iterable[Path] = ()) -> "HostPaths":
        usual = [os.environ.get(name, "") for name in ("HOME", "TMPDIR")]
        usual += [sys.prefix, sys.base_prefix, __file__, *_USUAL_TOPS]
        paths = [project, Path.cwd(), *others, *map(Path, usual)]
        tops = {
            str(Path(*path.parts[:2])) for path in paths if path.is_absolute() and path.parts[1:]
        }
        return HostPaths(
            SECRETS.blank(str(project)) if project.parts[1:] else "", tuple(sorted(tops))
        )

    def scrub(self, text: str) -> str:
        if " at 0x" in text:
            text = re.sub(r" at 0x[0-9a-fA-F]{6,}", "", text)
        # A bundle may come from another system, so this one's separator would be the wrong one.
        separator = "/" if not self.tops or self.tops[0].startswith("/") else "\\"
        if separator not in text or not self.tops:
            return text
        if self.project:
            text = re.sub(rf"(?<![\w.]){re.escape(self.project + separator)}", "", text)
        tops = "|".join(map(re.escape, self.tops))
        # In quotes or brackets, the end of a path is known even if its folders have spaces.
        text = re.sub(rf"""(?<=["'(])(?:{tops})(?:[/\\][^\n"'():/\\]+)*[/\\]""", ".../", text)
        return re.sub(rf"(?<![\w.])(?:{tops})(?:[/\\][^\s\"'/\\]+)*[/\\]", ".../", text)


Wiring = Literal["registry", "caller_supplied"]


class Settings(Struct, frozen=True):
    """With the cases and the raw answers, all that decides a report."""

    today: datetime.date
    selection: Selection = field(default_factory=Selection)
    gaps: list[Gap] = field(default_factory=list[Gap])
    strict: bool = True
    allow_gaps: bool = False
    fail_fast: bool = False
    wiring: Wiring = "registry"
    all_suites: list[str] = field(default_factory=list[str])
    """Every suite that the project has, read by this run or not."""
    host: HostPaths = field(default_factory=HostPaths)
    partial_suites: list[str] = field(default_factory=list[str])
    """The configured suites that a PATH of the same name replaces. They may have more vectors."""
    unread: Unread = field(default_factory=Unread)
    platform: str | None = None
    """Where the run is made, if a gap names platforms."""
    pinned_answers: dict[str, str] = field(default_factory=dict[str, str])
    """By pin, the excerpt of the answer that the gaps file has beside it."""
    command: tuple[str, ...] = ()
    """The words of `View.rerun`, if the command line made the run."""


def today() -> datetime.date:
    """In UTC, so that a gap expires everywhere at once."""
    return datetime.datetime.now(datetime.UTC).date()
