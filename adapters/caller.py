"""What `--in-process` needs of a kind of implementation, and of the debugger that it is for."""

from collections.abc import Callable
from types import FrameType, TracebackType
from typing import NamedTuple

from .model import Attempt, Request
from .process.record import ProcessRecord


class Debugger(NamedTuple):
    is_required: bool = True
    """Whether it is an error if no implementation can be called in this process."""
    on_entry: Callable[[FrameType], None] | None = None
    """Is given the frame of the user's function as each call begins."""
    keeps_frames: bool = False
    """Whether it may want to look at that frame after the call has returned."""
    exits: tuple[type[BaseException], ...] = ()
    """The exceptions by which it ends the run. They are not the implementation's."""


class Caller:
    """Calls an implementation in this process."""

    latest_traceback: TracebackType | None = None

    def load(self, record: ProcessRecord) -> None:
        """Load the implementation, and give the record its `greeting` or its `start_fault`."""
        raise NotImplementedError

    def ask(self, requests: list[Request], record: ProcessRecord) -> list[Attempt]:
        raise NotImplementedError
