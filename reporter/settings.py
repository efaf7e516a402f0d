"""How a run is to be judged."""

import datetime
from typing import Literal

from msgspec import Struct, field

from .gaps.file import Gap
from .hosts import HostPaths
from .part import Unread
from .selection import Selection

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


def today() -> datetime.date:
    """In UTC, so that a gap expires everywhere at once."""
    return datetime.datetime.now(datetime.UTC).date()
