"""An implementation that is called in vecrun's own process and thread, where a debugger works."""

from collections.abc import Iterator

from ..vectors.model import BATCH
from .connection import Connection, Exchange
from .pool import Pool
from .transport import CANNOT_START, Debugger, add_not_run

NOT_CONTAINED = "is called in this process, so time-outs and crashes are not contained"


class InProcess(Connection):
    """Takes the place of a pool. Raises VecrunError if the implementation needs a process."""

    is_in_process = True

    def __init__(self, pool: Pool, debugger: Debugger) -> None:
        super().__init__(pool.name, pool.spec, pool.limits)
        self._launcher, self._batch_size = pool.launcher, 1 if pool.is_eager else BATCH
        self._caller = pool.spec.caller_in_this_process(pool.launcher, debugger)

    def start(self) -> None:
        if not self.processes:
            self.processes.append(record := self._launcher.new_record(self._launcher.program.words))
            if not record.start_fault:
                self._caller.load(record)

    def exchange(self, batches: Iterator[Exchange], last: bool) -> Iterator[Exchange]:
        self.start()
        [record] = self.processes
        for questions, requests, answers in batches:
            if record.start_fault:
                add_not_run(answers, requests, CANNOT_START)
            else:
                answers.attempts = self._caller.ask(requests, record)
                answers.observations = list(map(self.decode, questions, answers.attempts))
            self.latest_traceback = self._caller.latest_traceback
            yield Exchange(questions, requests, answers)

    def batch_size(self) -> int:
        return self._batch_size
