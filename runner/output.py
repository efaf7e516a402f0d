"""Delivering a run: its log and its report files, all of which agree with the exit code."""

import contextlib
import os
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from ..base.errors import RunError, VecrunError
from ..base.writing import StagedFile
from ..reporter.hosts import HostPaths
from ..reporter.render import REPORTS
from ..reporter.render.view import View
from ..reporter.report import Report
from .console import Interrupted, complain, describe, wants_colour, write

STDOUT = "-"
_SOURCE_SUFFIXES = {".py", ".js", ".mjs", ".toml", ".yaml", ".yml", ".csv", ".rsp"}


class Output:
    """`files` names each format's file. `rerun`, `project` and `roots` are for the view."""

    def __init__(self, files: dict[str, str], verbose: bool = False) -> None:
        files = {name: STDOUT if file == "/dev/stdout" else file for name, file in files.items()}
        self._sources = [file for file in files.values() if _is_source(file)]
        self.files = {name: file for name, file in files.items() if file not in self._sources}
        self._verbose = verbose
        self.rerun: tuple[str, ...] = ()
        self.project = Path.cwd()
        self.roots: dict[str, Path] = {}
        self.log_to_stderr = STDOUT in files.values()
        self._to_stdout_already = False

    @property
    def needs_every_result(self) -> bool:
        return bool(self.files)

    def _refuse_to_overwrite_sources(self) -> None:
        if self._sources:
            hint = "a report's flag takes the report's file, as in --json report.json"
            raise VecrunError(f"{self._sources[0]} is no report, and would be lost", hint)

    def protect(self, inputs: Iterable[Path]) -> None:
        """Refuse to write a report over something that the run reads."""
        self._refuse_to_overwrite_sources()
        targets = {
            n: Path(f).resolve() for n, f in self.files.items() if f != STDOUT and Path(f).is_file()
        }
        read = {path.resolve() for path in inputs} if targets else set[Path]()
        if clashes := [self.files.pop(name) for name, path in targets.items() if path in read]:
            raise VecrunError(
                f"{clashes[0]} is an input of this run, so no report is written to it"
            )

    def clear(self) -> None:
        """Remove earlier reports, so that not even a killed run leaves a stale green one."""
        places = [
            f if f == STDOUT else os.path.realpath(f)
            for f in self.files.values()
            if f != os.devnull
        ]
        if len(set(places)) < len(places):
            self.files = dict([next(iter(self.files.items()))])
            raise VecrunError("two reports cannot go to the same place")
        for file in self.files.values():
            _remove(file)

    def keep_off_other_json(self) -> None:
        """A run that could not be made may not know its inputs, and `--json FILE` may name one."""
        self.files = {name: file for name, file in self.files.items() if not _is_other_json(file)}

    def conduct(self, make: Callable[[], Report]) -> int:
        """Make a run and deliver it. One that cannot be made is delivered too, red."""
        try:
            self._refuse_to_overwrite_sources()
            report = make()
        except (Exception, Interrupted) as error:
            self.keep_off_other_json()
            report = Report()
            _add_error(report, error)
        try:
            self._deliver(report)
        except (Exception, Interrupted) as error:
            _add_error(report, error)
            complain(report.errors[-1])
            self.write_each(report)
        return report.exit_code

    def _view(self) -> View:
        colour = wants_colour(self.log_to_stderr)
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        return View(self.rerun, self.project, self._verbose, colour, encoding, self.roots)

    def _deliver(self, report: Report) -> None:
        """Nothing is published until everything has been written."""
        from ..reporter.render.log import render_log

        view, public = self._view(), self._public(report)
        with contextlib.ExitStack() as cleanup:
            staged: list[StagedFile] = []
            for name, file in self.files.items():
                if file != STDOUT:
                    staged.append(StagedFile(Path(file), REPORTS[name].render(public, view)))
                    cleanup.callback(staged[-1].discard)
            could_not_run = bool(report.errors and not report.rows)
            self._tell_github(public, view)
            write(render_log(report, view), self.log_to_stderr or could_not_run)
            self._write_stdout(public, view)
            for file in staged:
                file.publish()

    def _tell_github(self, report: Report, view: View) -> None:
        if os.environ.get("GITHUB_ACTIONS") == "true":
            from ..reporter.render import github

            warning = github.append_step_summary(report, view)
            write(warning + github.annotations(report, view), self.log_to_stderr)

    def _public(self, report: Report) -> Report:
        """The log may name this machine's paths; a report may not."""
        from msgspec import structs

        scrub = HostPaths.around(self.project).scrub
        errors = [
            e if report.rows else e._replace(message=scrub(e.message)) for e in report.run_errors
        ]
        return structs.replace(report, run_errors=errors, notes=[])

    def _write_stdout(self, report: Report, view: View) -> None:
        for name, file in self.files.items():
            if file == STDOUT and not self._to_stdout_already:
                self._to_stdout_already = True
                for chunk in REPORTS[name].render(report, view):
                    write(chunk.replace(b"##[", b"##" + REPORTS[name].escaped_bracket))

    def write_each(self, report: Report) -> None:
        """Write what still can be written of a red run, and leave nothing older in its place."""
        view, public = self._view(), self._public(report)
        for name, file in self.files.items():
            if file != STDOUT:
                _remove(file)
                with contextlib.suppress(Exception):
                    StagedFile(Path(file), REPORTS[name].render(public, view)).publish()
        with contextlib.suppress(Exception):
            self._write_stdout(public, view)
        with contextlib.suppress(Exception):
            self._tell_github(public, view)


def _start_of(file: str) -> bytes:
    if Path(file).is_file():
        with contextlib.suppress(OSError), Path(file).open("rb") as stream:
            return stream.read(512)
    return b""


def _is_source(file: str) -> bool:
    start = _start_of(file)
    is_suite = re.search(rb'format"?: *"?vecrun/1', start[:200])
    return bool(is_suite or (start and Path(file).suffix in _SOURCE_SUFFIXES))


def _is_other_json(file: str) -> bool:
    """JSON of some size that is no report of ours."""
    start = _start_of(file)
    return len(start) == 512 and start.lstrip()[:1] in b"[{" and b"vecrun.report/" not in start


def _remove(file: str) -> None:
    if file != STDOUT and Path(file).is_file() and not file.startswith("/dev/"):
        with contextlib.suppress(OSError):
            Path(file).resolve().unlink()


def _add_error(report: Report, error: BaseException) -> None:
    report.run_errors.append(RunError(describe(error)))
    if isinstance(error, Interrupted):
        report.interrupted_by = error.number


def write_refusal(report: Report, arguments: list[str]) -> None:
    """Write a red report to the files named by a command line that was never parsed."""
    words = [
        part for word in arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])
    ]
    pairs = zip(words, words[1:], strict=False)  # noqa: RUF007
    files = {
        f[2:]: file
        for f, file in pairs
        if f[:2] == "--" and f[2:] in REPORTS and file[:2] not in ("--", "")
    }
    output = Output(
        {name: file for name, file in files.items() if file == STDOUT or words.count(file) == 1}
    )
    output.keep_off_other_json()
    output.write_each(report)
