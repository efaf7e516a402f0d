"""What an analysis saw of each vector: a comparison needs more than a report keeps."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ...reconstruct.suite import Suite
from ...vectors.model import Case


class Seen(NamedTuple):
    vector: str
    output: Any
    """The output, or UNSET if the implementation gave none."""
    verdict: str | None
    exit_status: int | None
    timed_out: bool


class Listener:
    def met(self, implementation: str, suite: Suite, cases: list[Case]) -> None:
        """This is called with each batch of a run's vectors, whether they were sent or skipped."""

    def saw(self, implementation: str, seen: Iterable[Seen]) -> None:
        """This is called with each batch of the vectors that the implementation was asked."""

    def ended(self, implementation: str, exit_statuses: list[int], timed_out: bool) -> None:
        """This is called once, with how its long-lived processes failed to end cleanly."""
