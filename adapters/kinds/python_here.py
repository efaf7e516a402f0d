"""The `python` kind under `--in-process`: the worker's function, called without a child."""

import contextlib
import inspect
import json
import os
import pkgutil
import sys
import traceback
from collections.abc import Generator, Mapping, Sequence
from pathlib import Path
from types import FrameType, ModuleType, TracebackType
from typing import Any, NoReturn

from ...base.errors import Stop, VecrunError
from ...base.jsontext import dumps
from ..model import Attempt, Request
from ..process.launcher import Launcher, expand_values
from ..process.record import ProcessRecord, last_error_line, says_not_installed
from ..replies import crash
from ..transport import Caller, Debugger
from .worker.concurrency import UNCAUGHT
from .worker.encoding import without_limits
from .worker.function import Function, where_pdb_quit
from .worker.importing import folders_for, hidden_modules

_WORKER = Function.__module__.rpartition(".")[0]
_USUAL_DEPTH = 1000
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
        self._surroundings = _Surroundings(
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


class _Surroundings:
    """Lends this process to an implementation, so that it meets what it would meet in a child.

    That is its own working folder, variables and import path, and Python's usual limits.
    """

    def __init__(
        self, cwd: Path, variables: Mapping[str, str], folders: Sequence[str], target: str
    ) -> None:
        self._cwd, self._variables, self._target = cwd, dict(variables), target
        self._folders = [str(cwd / folder) for folder in folders]
        self._path: list[str] | None = None
        self._own_names: set[str] | None = None
        self._own_modules: dict[str, ModuleType] = {}

    @contextlib.contextmanager
    def entered(self) -> Generator[None]:
        with contextlib.chdir(self._cwd), self._imports(), self._environment(), _as_in_a_child():
            yield

    @contextlib.contextmanager
    def _environment(self) -> Generator[None]:
        outer = dict(os.environ)
        os.environ.update(self._variables)
        try:
            yield
        finally:
            # What the implementation sets is still there at its next call.
            self._variables = {n: v for n, v in os.environ.items() if outer.get(n) != v}
            for name in os.environ.keys() - outer.keys():
                del os.environ[name]
            os.environ.update({n: v for n, v in outer.items() if os.environ.get(n) != v})

    @contextlib.contextmanager
    def _imports(self) -> Generator[None]:
        """The modules in the user's folders are the implementation's alone.

        Otherwise a checkout of `yaml` would lose to the copy that vecrun has imported, and two
        versions of one library would both be the first.
        """
        if self._own_names is None:
            self._own_names = self._names_in_folders()
        outer_path, outer_modules = sys.path, self._take_modules()
        sys.path = self._path or [*self._folders, *sys.path]
        sys.modules.update(self._own_modules)
        try:
            yield
        finally:
            self._path, sys.path = sys.path, outer_path
            self._own_modules = self._take_modules()
            sys.modules.update(outer_modules)

    def _names_in_folders(self) -> set[str]:
        """A module that this process has already imported from those very folders is shared."""
        names = {*hidden_modules(self._folders, self._target)} & sys.stdlib_module_names
        seen = {*sys.stdlib_module_names, "__main__", "vecrun"}
        for folder in self._folders:
            for name in {found.name for found in pkgutil.iter_modules([folder])} - seen:
                seen.add(name)
                file = Path(getattr(sys.modules.get(name), "__file__", None) or "")
                if (file.parent.parent if file.stem == "__init__" else file.parent) != Path(folder):
                    names.add(name)
        # Any other folder may be a namespace package, unless a real package has its name.
        inner = {path.name for folder in self._folders for path in Path(folder).glob("*/")} - seen
        return names | {n for n in inner if not getattr(sys.modules.get(n), "__file__", None)}

    def _take_modules(self) -> dict[str, ModuleType]:
        own = self._own_names or ()
        return {n: sys.modules.pop(n) for n in list(sys.modules) if n.partition(".")[0] in own}


@contextlib.contextmanager
def _as_in_a_child() -> Generator[None]:
    """Undo vecrun's lifting of Python's limits, and keep `os._exit(0)` from passing the run."""
    depth, digits = sys.getrecursionlimit(), sys.get_int_max_str_digits()
    real_exit, process = os._exit, os.getpid()

    def exit_red(status: int) -> NoReturn:
        if os.getpid() != process:
            real_exit(status)
        os.write(2, b"error: the implementation called os._exit(%d), which ends the run\n" % status)
        real_exit(1)

    sys.setrecursionlimit(_USUAL_DEPTH + _frames_in_use())
    sys.set_int_max_str_digits(sys.int_info.default_max_str_digits)
    os._exit = exit_red
    try:
        yield
    finally:
        os._exit = real_exit
        sys.setrecursionlimit(depth)
        sys.set_int_max_str_digits(digits)


def _frames_in_use() -> int:
    return sum(1 for _ in traceback.walk_stack(None))
