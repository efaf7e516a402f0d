"""What an analysis saw of each vector: a comparison needs more than a report keeps."""

from collections.abc import Iterable
from typing import Any, NamedTuple


class Seen(NamedTuple):
    vector: str
    output: Any
    """UNSET where there is none."""
    verdict: str | None
    exit_status: int | None
    timed_out: bool


class Listener:
    def saw(self, implementation: str, seen: Iterable[Seen]) -> None:
        """Some vectors that the implementation was asked."""

    def ended(self, implementation: str, exit_statuses: list[int], timed_out: bool) -> None:
        """How its long-lived processes ended when their work was done, if not cleanly."""
