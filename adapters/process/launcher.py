"""From an implementation's settings to running processes, all of which it can stop."""

import contextlib
import json
import os
import shutil
import signal
import sys
import threading
from pathlib import Path

from ...base.limits import Limits
from ...base.paths import absolute, expand_variables
from ...base.patterns import matches_any
from ..model import ProcessRecord
from ..replies import crash_pattern
from ..spec import Implementation
from .child import Child

INHERITED = (
    *("PATH", "HOME", "USER", "LOGNAME", "LANG", "LANGUAGE", "LC_*", "TZ", "TMPDIR", "TEMP", "TMP"),
    *("SYSTEMROOT", "WINDIR", "COMSPEC", "PATHEXT", "USERPROFILE", "APPDATA", "LOCALAPPDATA"),
    *("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "XDG_CACHE_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *("PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONDONTWRITEBYTECODE", "PYTHONHASHSEED"),
    *("VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_ROOT", "PYENV_VERSION", "NODE_PATH", "NVM_DIR"),
    *("JAVA_HOME", "CLASSPATH", "GOROOT", "GOPATH", "GOCACHE", "GOMODCACHE", "DOTNET_ROOT"),
    *("CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "GEM_HOME", "GEM_PATH", "PERL5LIB"),
)
_MARK = "VECRUN_LAUNCH"
# Not run as a file, which would put this folder, with its model.py and spec.py, on the user's path.
_RUN_WORKER = (
    "import sys; del sys.path[:not sys.path[0]]; "
    "exec(compile(open(sys.argv[1], 'rb').read(), sys.argv.pop(1), 'exec'))"
)


def command_of(spec: Implementation, project: Path, import_path: tuple[str, ...] = ()) -> list[str]:
    if not spec.python:
        # A word with spaces is a script for some shell, whose variables are its own.
        words = spec.stream or spec.exec or ()
        return [word if len(word.split()) > 1 else expand_variables(word) for word in words]
    where, _, name = expand_variables(spec.python).rpartition(":")
    settings = {
        "target": f"{absolute(project / where) if where.endswith('.py') else where}:{name}",
        "returns": spec.returns or "output",
        "spread": bool(spec.spread),
        "rejects": list(spec.rejections.items()),
        "unsupported": spec.unsupported or [],
        "path": import_path,
    }
    interpreter = expand_variables(spec.interpreter or "") or sys.executable
    worker = str(Path(__file__).parent.parent / "kinds" / "worker.py")
    return [interpreter, "-c", _RUN_WORKER, worker, json.dumps(settings)]


class Launcher:
    """Starts one implementation's processes, and keeps a record of each."""

    def __init__(
        self, spec: Implementation, project: Path, limits: Limits, import_path: tuple[str, ...] = ()
    ) -> None:
        self.spec, self.limits, self.project = spec, limits, project
        self.command = command_of(spec, project, import_path)
        self.cwd = absolute(project / expand_variables(spec.cwd))
        passed = (*INHERITED, *(spec.pass_env or ()))
        self._mark = os.urandom(8).hex()
        self.environment = {n: v for n, v in os.environ.items() if matches_any(passed, n)}
        self.environment |= (spec.env or {}) | {_MARK: self._mark}
        self.executable = self._find_executable(self.command[0])
        self.records: list[ProcessRecord] = []
        self._running: set[Child] = set()
        self._lock = threading.Lock()
        self.stopped = False

    def _find_executable(self, program: str) -> str | None:
        if not Path(program).is_absolute() and Path(program).name == program:
            return shutil.which(program, path=self.environment.get("PATH"))
        places = [absolute(folder / program) for folder in (self.cwd, self.project)]
        return next((str(place) for place in places if place.exists()), None)

    def new_record(self, command: list[str]) -> ProcessRecord:
        """A record, with `start_fault` set where it is plain that the command cannot start."""
        record = ProcessRecord(
            0, command, str(self.cwd), sorted(self.environment), self.spec.timeout, self.executable
        )
        if not self.cwd.is_dir():
            record.start_fault = f'its working folder "{self.spec.cwd}" does not exist'
        elif self.executable is None:
            record.start_fault = f'the program "{command[0]}" was not found'
            record.not_installed = True
        with self._lock:
            self.records.append(record)
            record.number = len(self.records)
        return record

    def start(self, command: list[str] | None = None) -> tuple[ProcessRecord, Child | None]:
        """A new process, or only a record whose `start_fault` says why there is none."""
        record = self.new_record(command or self.command)
        with self._lock:
            if self.stopped:
                record.start_fault = "the run was stopped"
            if record.start_fault:
                return record, None
            try:
                telling = crash_pattern(self.spec) if self.spec.exec else ""
                child = Child(record, self.environment, self._running.discard, telling)
            except (OSError, ValueError) as error:
                cause = getattr(error, "strerror", None) or error
                record.start_fault = f'the program "{record.command[0]}" cannot be run: {cause}'
                return record, None
            self._running.add(child)
        return record, child

    def stop(self) -> None:
        """Kill whatever still runs, and start nothing more."""
        with self._lock:
            already, self.stopped = self.stopped, True
            running = list(self._running)
        for child in running:
            child.kill()
        if self.records and not already:
            _kill_strays(f"{_MARK}={self._mark}".encode())


def _kill_strays(mark: bytes) -> None:
    """On Linux, find by their environment the descendants that left their process group."""
    if sys.platform != "linux":
        return
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if mark in (entry / "environ").read_bytes():
                os.kill(int(entry.name), signal.SIGKILL)
