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
    def __init__(self, plan: Plan) -> None:
        selection = plan.settings.selection
        whole = not (selection.filters_vectors or selection.shard)
        self._totals = {suite.name: suite.spec.count for suite in plan.suites if whole}
        self._row: Row | None = None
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

    def judged(self, row: Row, *_: object) -> None:
        self._row = row

    def _text(self) -> str:
        if not (row := self._row):
            return "starting"
        where = one_line(f"{row.suite}, {row.implementation}")
        return f"{where}: {row.counts.total} judged, {row.counts.fail} failed"

    def _lines(self) -> None:
        began = time.monotonic()
        with contextlib.suppress(VecrunError):
            while not self._finished.wait(_SECONDS_BETWEEN_LINES):
                say(f"[{time.monotonic() - began:.0f} s] {self._text()}", to_stderr=True)

    def _bar(self) -> None:
        if self._finished.wait(_SECONDS_BEFORE_BAR):
            return
        from rich import console, progress

        columns = progress.BarColumn(), progress.TextColumn("{task.description}", markup=False)
        terminal = console.Console(stderr=True)
        with progress.Progress(
            *columns, console=terminal, transient=True, redirect_stdout=False
        ) as bar:
            task = bar.add_task(self._text(), total=None)
            while not self._finished.wait(0.1):
                row = self._row
                total = self._totals.get(row.suite) if row else None
                bar.update(
                    task,
                    description=self._text(),
                    total=total,
                    completed=row.counts.total if row else 0,
                )
