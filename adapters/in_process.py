"""An implementation that is called in vecrun's own process and thread, where a debugger works."""

import time
from collections.abc import Generator, Iterator
from typing import TypeVar

from .caller import Debugger
from .model import Answers, Request
from .pool import Pool
from .subject import Subject
from .transport import CANNOT_START, add_not_run

T = TypeVar("T")
NOT_CONTAINED = "is called in this process, so time-outs and crashes are not contained"


class InProcess(Subject):
    """Takes the place of a pool. Raises VecrunError if the implementation needs a process."""

    def __init__(self, pool: Pool, debugger: Debugger) -> None:
        super().__init__(pool.name, pool.spec, pool.limits)
        self._launcher = pool.launcher
        self._caller = pool.spec.caller_in_this_process(pool.launcher, debugger)

    def start(self) -> None:
        if not self.processes:
            self.processes.append(record := self._launcher.new_record(self._launcher.program.words))
            if not record.start_fault:
                self._caller.load(record)

    def feed(
        self, batches: Iterator[tuple[T, list[Request]]], last: bool, eager: bool
    ) -> Generator[tuple[T, Answers]]:
        self.start()
        [record] = self.processes
        for kept, requests in batches:
            answers, began = Answers(), time.monotonic()
            if record.start_fault:
                add_not_run(answers, requests, CANNOT_START)
            else:
                answers.attempts = self._caller.ask(requests, record)
                answers.observations = [
                    a.fault or self.spec.decode(a, self.limits) for a in answers.attempts
                ]
            answers.seconds = time.monotonic() - began
            self.latest_traceback = self._caller.latest_traceback
            yield kept, answers
