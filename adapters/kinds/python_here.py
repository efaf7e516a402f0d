"""The `python` kind under `--in-process`: the worker's function, called without a child."""

import inspect
import json
import os
import sys
import traceback
from pathlib import Path
from types import FrameType, TracebackType
from typing import Any

from ...base.errors import Stop, VecrunError
from ...base.jsontext import dumps
from ..caller import Caller, Debugger
from ..model import Attempt, Request
from ..process.launcher import Launcher, expand_values
from ..process.record import ProcessRecord, last_error_line, says_not_installed
from ..replies import crash
from .surroundings import Surroundings
from .worker.encoding import without_limits
from .worker.function import Function
from .worker.importing import folders_for
from .worker.not_answers import where_pdb_quit
from .worker.uncaught import UNCAUGHT

_WORKER = Function.__module__.rpartition(".")[0]
_NO_DEBUGGER = "`vecrun explain ID` prints a command that steps through it in that Python"


class _Function(Function):
    """It keeps the traceback of a call that raised, and lets the user end the run."""

    def __init__(self, settings: dict[str, Any], debugger: Debugger) -> None:
        super().__init__(settings)
        self._debugger = debugger
        self.traceback: TracebackType | None = None

    def failed(self, error: BaseException, where: str = "", hint: str = "") -> str:
        self.traceback = error.__traceback__ and error.__traceback__.tb_next
        return super().failed(error, where, hint)

    def raised(self, error: BaseException) -> str:
        _let_through(error, self._debugger)
        self.traceback = error.__traceback__ and error.__traceback__.tb_next
        return super().raised(error)


def _let_through(error: BaseException, debugger: Debugger) -> None:
    """Raise again what is meant for the run, and is no answer of the implementation."""
    if where_pdb_quit(error):
        raise VecrunError("the debugger was quit, so the run was stopped") from None
    if isinstance(error, (Stop, KeyboardInterrupt, *debugger.exits)):
        raise error


class PythonCaller(Caller):
    def __init__(self, launcher: Launcher, debugger: Debugger) -> None:
        interpreter, *_, settings = launcher.program.words
        self._settings, self._debugger = json.loads(settings), debugger
        # What is tested must be the user's library, and not a copy in vecrun's own environment.
        if not _is_this_python(launcher.executables[interpreter]):
            raise VecrunError(f"it runs under another Python, {interpreter}", _NO_DEBUGGER)
        folders = folders_for(self._settings)
        variables = expand_values(launcher.program.env)
        folders += filter(None, variables.get("PYTHONPATH", "").split(os.pathsep))
        self._surroundings = Surroundings(
            launcher.cwd, variables, folders, self._settings["target"]
        )
        self._function: _Function | None = None
        self._frame: FrameType | None = None

    def load(self, record: ProcessRecord) -> None:
        try:
            with self._surroundings.entered(), UNCAUGHT:
                self._function = _Function(self._settings, self._debugger)
            record.greeting = json.dumps(self._function.greeting())
        except BaseException as error:
            _let_through(error, self._debugger)
            record.stderr = "".join(traceback.format_exception(error))
            record.start_fault = last_error_line(record.stderr)
            record.not_installed = says_not_installed(record.stderr)

    def ask(self, requests: list[Request], record: ProcessRecord) -> list[Attempt]:
        # As in a child, the function gets plain JSON values, and a copy that it may change.
        lines = [dumps(request) for request in requests]
        with self._surroundings.entered(), UNCAUGHT:
            return [self._attempt(without_limits(json.loads, line), record) for line in lines]

    def _attempt(self, request: dict[str, Any], record: ProcessRecord) -> Attempt:
        function = self._function
        assert function
        function.traceback = self._frame = None
        profiler = sys.getprofile()
        if self._debugger.on_entry or self._debugger.keeps_frames:
            operation = request.get("operation")
            self._watch_for_entry(
                function.calls[operation and operation.replace("-", "_")], profiler
            )
        try:
            reply = f'{{"id":{request["id"]},{function.reply(request)}'
        except SystemExit as error:
            status = error.code if isinstance(error.code, int) else int(error.code is not None)
            fault = crash(status % 256, "", "without answering")
            return Attempt(request["id"], record.number, fault=fault)
        finally:
            if sys.getprofile() is not profiler:
                sys.setprofile(profiler)
            self.latest_traceback = function.traceback or _ending_in(self._frame)
        return Attempt(request["id"], record.number, reply.encode())

    def _watch_for_entry(self, call: Any, profiler: Any) -> None:
        """Catch the function's frame as it starts. A frame that is held keeps its locals."""
        code = getattr(inspect.unwrap(call), "__code__", None)

        def watch(frame: FrameType, event: str, _argument: object) -> None:
            # An object that is called has no code of its own, so its first frame will do.
            caller = frame.f_back and frame.f_back.f_code
            is_first = frame.f_code is code if code else caller is Function.reply.__code__
            if event == "call" and is_first and frame.f_globals.get("__package__") != _WORKER:
                sys.setprofile(profiler)
                self._frame = frame
                if self._debugger.on_entry:
                    self._debugger.on_entry(frame)

        sys.setprofile(watch)


def _ending_in(frame: FrameType | None) -> TracebackType | None:
    return frame and TracebackType(None, frame, frame.f_lasti, frame.f_lineno)


def _is_this_python(executable: str | None) -> bool:
    """Virtual environments share one real program, so its folder must be the same too."""
    if executable is None:
        return False
    theirs, ours = Path(executable), Path(sys.executable)
    return theirs.parent.resolve() == ours.parent.resolve() and theirs.samefile(ours)
