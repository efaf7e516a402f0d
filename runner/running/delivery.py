"""Delivering a run: its log and its report files, all of which agree with the exit code."""

import contextlib
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

from msgspec import structs

from ...base.errors import RunError
from ...base.secrets import SECRETS
from ...reporter.render import REPORTS
from ...reporter.render.view import View
from ...reporter.report import Report, without_host_paths, without_secrets
from ...reporter.selection import Selection, Shard
from ...reporter.settings import HostPaths
from ..console import Interrupted, complain, describe, true_cause, wants_colour, write
from ..guard.outputs import Content, Outputs

_DEEP_PATH = re.compile(r"(?<![\w.:/])(?:/[\w.-]+){3}")
"""A shorter one, such as /bin/cat, says nothing of this machine."""


class Delivery:
    """Writes a run's log and reports. A command sets the `View`'s attributes as it learns them."""

    def __init__(self, outputs: Outputs, verbose: bool = False) -> None:
        self.outputs, self._verbose = outputs, verbose
        self.rerun: tuple[str, ...] = ()
        self.project = Path.cwd()
        self.roots: dict[str, Path] = {}
        self.debuggable: Callable[[str], bool] = lambda implementation: False
        self.failed: dict[str, list[str]] = {}
        """What `--failed` chose. The run may replace that report, so even a red one keeps this."""

    def make_and_deliver(self, make: Callable[[], Report], shard: Shard | None = None) -> int:
        """Make a run and write its reports. If it cannot be made, the reports give the error."""
        try:
            self.outputs.check()
            report = make()
        except (Exception, Interrupted) as error:
            self.outputs.discard_earlier()
            # A shard's report says that it is one even now, so that `merge` does not replace it.
            report = Report(selection=Selection(shard=shard, failed=self.failed))
            _add_error(report, error)
        try:
            self._deliver(report)
        except (Exception, Interrupted) as error:
            _add_error(report, error)
            complain(report.errors[-1])
            self.deliver_failure(report)
        return report.exit_code

    def deliver_failure(self, report: Report) -> None:
        """Write each report that still can be written, and remove the earlier ones."""
        public = self._for_files(without_secrets(report))
        self.outputs.write_after_failure(_rendered(*public))
        with contextlib.suppress(Exception):
            self._write_for_github(*public)

    def _deliver(self, report: Report) -> None:
        from ...reporter.render.log import render_log

        report = without_secrets(report)
        public = self._for_files(report)
        with self.outputs.staged(_rendered(*public)):
            could_not_run = bool(report.errors and not report.rows)
            self._write_for_github(*public)
            write(render_log(report, self._view()), self.outputs.uses_stdout or could_not_run)

    def _view(self) -> View:
        colour = wants_colour(self.outputs.uses_stdout)
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        files = (d for d in self.outputs.destinations if d.flag == "--json" and not d.is_stream)
        return View(
            tuple(map(SECRETS.blank, self.rerun)),
            self.project,
            self._verbose,
            colour,
            encoding,
            self.roots,
            json_file=next((file.name for file in files), None),
            debuggable=self.debuggable,
        )

    def _write_for_github(self, report: Report, view: View) -> None:
        if os.environ.get("GITHUB_ACTIONS") == "true":
            from ...reporter.render import github

            warning = github.append_step_summary(report, view)
            write(warning + github.annotations(report, view), self.outputs.uses_stdout)

    def _for_files(self, report: Report) -> tuple[Report, View]:
        """The report and its view without this machine's paths, which only the log may show."""
        view, scrub = self._view(), HostPaths.around(self.project, self.roots.values()).scrub
        view = structs.replace(view, rerun=self.public_rerun(), json_file=None)
        return without_host_paths(report, scrub), view

    def public_rerun(self) -> tuple[str, ...]:
        named = [Path(path) for word in self.rerun for path in _DEEP_PATH.findall(word)]
        here = [path for path in named if os.path.lexists(path.parent)]
        outside = HostPaths.around(Path.cwd(), [*self.roots.values(), *here]).scrub
        return tuple(outside(SECRETS.blank(word)) for word in self.rerun)


def _rendered(report: Report, view: View) -> Content:
    return lambda destination: REPORTS[destination.flag.removeprefix("--")].render(report, view)


def _add_error(report: Report, error: BaseException) -> None:
    report.run_errors.append(RunError(describe(error := true_cause(error))))
    if isinstance(error, Interrupted):
        report.interrupted_by = error.number
