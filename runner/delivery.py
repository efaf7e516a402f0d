"""Delivering a run: its log and its report files, all of which agree with the exit code."""

import contextlib
import os
import sys
from collections.abc import Callable
from pathlib import Path

from ..base.errors import RunError
from ..reporter.hosts import HostPaths
from ..reporter.render import REPORTS
from ..reporter.render.view import View
from ..reporter.report import Report
from ..reporter.selection import Selection, Shard
from .console import Interrupted, complain, describe, wants_colour, write
from .guard.outputs import Content, Outputs


class Delivery:
    """The command sets `rerun`, `project` and `roots` for the view, as it learns them."""

    def __init__(self, outputs: Outputs, verbose: bool = False) -> None:
        self.outputs, self._verbose = outputs, verbose
        self.rerun: tuple[str, ...] = ()
        self.project = Path.cwd()
        self.roots: dict[str, Path] = {}

    def conduct(self, make: Callable[[], Report], shard: Shard | None = None) -> int:
        """Make a run and deliver it. One that cannot be made is delivered too, red."""
        try:
            self.outputs.check()
            report = make()
        except (Exception, Interrupted) as error:
            self.outputs.discard_earlier()
            # A shard's report says that it is one even now, so that `merge` does not replace it.
            report = Report(selection=Selection(shard=shard))
            _add_error(report, error)
        try:
            self._deliver(report)
        except (Exception, Interrupted) as error:
            _add_error(report, error)
            complain(report.errors[-1])
            self.deliver_failure(report)
        return report.exit_code

    def deliver_failure(self, report: Report) -> None:
        """Write what still can be written of a red run, and leave nothing older in its place."""
        view, public = self._view(), self._public(report)
        self.outputs.write_after_failure(_rendered(public, view))
        with contextlib.suppress(Exception):
            self._tell_github(public, view)

    def _deliver(self, report: Report) -> None:
        from ..reporter.render.log import render_log

        view, public = self._view(), self._public(report)
        with self.outputs.staged(_rendered(public, view)):
            could_not_run = bool(report.errors and not report.rows)
            self._tell_github(public, view)
            write(render_log(report, view), self.outputs.uses_stdout or could_not_run)

    def _view(self) -> View:
        colour = wants_colour(self.outputs.uses_stdout)
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        return View(self.rerun, self.project, self._verbose, colour, encoding, self.roots)

    def _tell_github(self, report: Report, view: View) -> None:
        if os.environ.get("GITHUB_ACTIONS") == "true":
            from ..reporter.render import github

            warning = github.append_step_summary(report, view)
            write(warning + github.annotations(report, view), self.outputs.uses_stdout)

    def _public(self, report: Report) -> Report:
        """The log may name this machine's paths; a report may not."""
        from msgspec import structs

        scrub = HostPaths.around(self.project).scrub
        errors = [
            e if report.rows else e._replace(message=scrub(e.message)) for e in report.run_errors
        ]
        return structs.replace(report, run_errors=errors, notes=[])


def _rendered(report: Report, view: View) -> Content:
    return lambda destination: REPORTS[destination.flag.removeprefix("--")].render(report, view)


def _add_error(report: Report, error: BaseException) -> None:
    report.run_errors.append(RunError(describe(error)))
    if isinstance(error, Interrupted):
        report.interrupted_by = error.number
