"""How large a pool's batches are, and how many workers it wants, from the speed seen so far."""

import os

from ..vectors.model import BATCH
from .transport import Transport

_BATCH_SECONDS = 0.1
_LARGEST_BATCH = 1024
_SHORT_COMMAND_SECONDS = 0.005
_QUICK_SECONDS_EACH = 10e-6
"""Where a vector takes less, vecrun itself is the limit, and more workers would only slow it."""
_MOST_LAG_SECONDS = 0.015


def _cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


class Pace:
    """`jobs` is the number of workers that the user asked for, if any."""

    def __init__(self, transport: Transport, jobs: int | None, keeps_running: bool) -> None:
        self._transport, self._jobs, self._keeps_running = transport, jobs, keeps_running
        self._cores, self._sent = _cores(), 0
        self._seconds_each = _BATCH_SECONDS / _LARGEST_BATCH
        self._busy_seconds = 0.0
        self._lag_seconds = 0.0
        """How far the latest answers have fallen behind those of a quick implementation."""

    def sent(self, requests: int) -> None:
        self._sent += requests

    def answered(self, requests: int, seconds: float) -> None:
        self._busy_seconds += seconds
        self._seconds_each = max(seconds / requests, 1e-6)
        lag = self._lag_seconds + seconds - requests * _QUICK_SECONDS_EACH
        self._lag_seconds = min(max(lag, 0), 4 * _MOST_LAG_SECONDS)

    @property
    def is_quick(self) -> bool:
        """Whether one process keeps up with vecrun, which then serves it between its other work."""
        may_be = self._transport.sends_ahead and (self._jobs or 1) == 1
        return may_be and self._lag_seconds < _MOST_LAG_SECONDS

    def batch_size(self) -> int:
        """It starts small, so that a short suite still uses all workers."""
        first = 1 if (self._jobs or 1) > 1 else self._transport.first_batch
        grown = first + self._sent // self._transport.batch_share
        # Only a process that waits between batches gains from very large ones.
        most = BATCH if self._transport.sends_ahead else _LARGEST_BATCH
        return max(1, min(grown, most, int(_BATCH_SECONDS / self._seconds_each)))

    def wants_more_workers_than(self, running: int) -> bool:
        if self._jobs:
            return running < self._jobs
        plenty = self._sent > running * self._transport.requests_for_a_worker
        return (plenty or self._busy_seconds > running) and running < self._most_workers()

    def _most_workers(self) -> int:
        # A core stands idle while a command starts, which counts if the command is a short one.
        is_short = self._busy_seconds > 0 and self._seconds_each < _SHORT_COMMAND_SECONDS
        one_more = is_short and not self._keeps_running and self._cores > 1
        return self._transport.most_workers_by_default or self._cores + one_more
