"""Progress on standard error: a bar on a terminal, and elsewhere a line now and then."""

import contextlib
import sys
import threading
import time
from typing import Self

from ...base.errors import VecrunError
from ...base.text import one_line
from ...reporter.results import Row
from ..console import say
from .plan import Plan

_SECONDS_BEFORE_BAR = 0.7  # A shorter run would only lose time by importing the bar.
_SECONDS_BETWEEN_LINES = 10


class Progress:
    def __init__(self) -> None:
        self._shown: tuple[str, int, int | None] = "starting", 0, None
        self._finished = threading.Event()
        on_terminal = sys.stderr and sys.stderr.isatty()
        self._thread = threading.Thread(
            target=self._bar if on_terminal else self._lines, daemon=True
        )

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        self._thread.join(2)

    def show(self, text: str, done: int, total: int | None) -> None:
        self._shown = text, done, total

    def _state(self) -> tuple[str, int, int | None]:
        return self._shown

    def _lines(self) -> None:
        began = time.monotonic()
        with contextlib.suppress(VecrunError):
            while not self._finished.wait(_SECONDS_BETWEEN_LINES):
                say(f"[{time.monotonic() - began:.0f} s] {self._state()[0]}", to_stderr=True)

    def _bar(self) -> None:
        if self._finished.wait(_SECONDS_BEFORE_BAR):
            return
        from rich import console, progress

        columns = progress.BarColumn(), progress.TextColumn("{task.description}", markup=False)
        terminal = console.Console(stderr=True)
        with progress.Progress(
            *columns, console=terminal, transient=True, redirect_stdout=False
        ) as bar:
            task = bar.add_task("", total=None)
            while not self._finished.wait(0.1):
                text, done, total = self._state()
                bar.update(task, description=text, total=total, completed=done)


class RunProgress(Progress):
    def __init__(self, plan: Plan) -> None:
        super().__init__()
        selection = plan.settings.selection
        whole = not (selection.filters_vectors or selection.shard)
        self._totals = {suite.name: suite.spec.count for suite in plan.suites if whole}
        self._row: Row | None = None

    def judged(self, row: Row, *_: object) -> None:
        self._row = row

    def _state(self) -> tuple[str, int, int | None]:
        if not (row := self._row):
            return super()._state()
        where, counts = one_line(f"{row.suite}, {row.implementation}"), row.counts
        text = f"{where}: {counts.total} judged, {counts.fail} failed"
        return text, counts.total, self._totals.get(row.suite)
