"""Starting a program's processes, and stopping all of them."""

import contextlib
import os
import re
import shutil
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from ...base.paths import absolute, expand_variables
from ...base.patterns import matches_any
from ...base.secrets import SECRETS
from .child import Child
from .interpreter import find_python, variables_to_import_vecrun
from .record import ProcessRecord

INHERITED = (
    *("PATH", "HOME", "USER", "LOGNAME", "LANG", "LANGUAGE", "LC_*", "TZ", "TMPDIR", "TEMP", "TMP"),
    *("SYSTEMROOT", "WINDIR", "COMSPEC", "PATHEXT", "USERPROFILE", "APPDATA", "LOCALAPPDATA"),
    *("SYSTEMDRIVE", "HOMEDRIVE", "HOMEPATH", "USERNAME", "PROGRAMDATA", "PROGRAMFILES*"),
    *("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "XDG_CACHE_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR"),
    *("PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONDONTWRITEBYTECODE", "PYTHONHASHSEED"),
    *("VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_ROOT", "PYENV_VERSION", "NODE_PATH", "NVM_DIR"),
    *("JAVA_HOME", "CLASSPATH", "GOROOT", "GOPATH", "GOCACHE", "GOMODCACHE", "DOTNET_ROOT"),
    *("CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "GEM_HOME", "GEM_PATH", "PERL5LIB"),
    *("NODE_V8_COVERAGE", "GOCOVERDIR", "LLVM_PROFILE_FILE", "COVERAGE_PROCESS_*"),
    "PYTHONBREAKPOINT",
)
_NAME_OF_A_SECRET = re.compile("KEY|TOKEN|SECRET|PASS|_PWD|CREDENTIAL|AUTH", re.IGNORECASE)
"""A value that `pass_env` does not ask for is a mere setting, unless it has such a name."""
_MARK = "VECRUN_LAUNCH"
_SECONDS_TO_START = 5
# With these, one config can name `./decoder` on every system.
_ENDINGS = (".exe", ".cmd", ".bat") if os.name == "nt" else ()


class Program(NamedTuple):
    """A command, and the surroundings in which it starts."""

    words: list[str]
    project: Path
    """The folder that `cwd` and the program's own path are relative to."""
    timeout: float
    cwd: str = "."
    env: Mapping[str, str] | None = None
    pass_env: Sequence[str] | None = None
    keep_patterns: Sequence[str] = ()
    """The first match of each of these on standard error is kept, however much is printed."""
    first_words: Sequence[str] = ()
    """Where the first word differs between processes, all that it can be."""
    inherits_all: bool = False
    """Whether it sees every variable, as a step of the project's own build does."""
    python: str | None = None
    """The user's Python, where it is not the one that `find_python` gives for the project."""
    loaded_files: Callable[[], Mapping[str, str]] | None = None
    """By name, the files of code that its processes have loaded, where they tell."""
    is_one_shot: bool = False
    """Whether each process gets all its input at once, and is then read to its end."""
    is_service: bool = False
    """A service answers on a socket, so its standard output is kept with its standard error."""
    afterwards: Callable[[], None] | None = None
    """Is called once its processes have all been stopped."""


def expand_words(words: Iterable[str]) -> list[str]:
    """Expand `${X}` in each word. A word with spaces is a shell script, and is left alone."""
    return [word if len(word.split()) > 1 else expand_variables(word) for word in words]


def _as_in_environ(name: str) -> str:
    """On Windows a variable's name has no letter case, and `os.environ` has it in capitals."""
    return name.upper() if os.name == "nt" else name


def _named_as_in_environ(variables: Mapping[str, str] | None) -> dict[str, str]:
    return {_as_in_environ(name): value for name, value in (variables or {}).items()}


def expand_values(env: Mapping[str, str] | None) -> dict[str, str]:
    return {name: expand_variables(v, f"{name} in `env`") for name, v in (env or {}).items()}


def _environment_of(program: Program) -> dict[str, str]:
    """The variables of its processes. Those that may be secrets are added to the known ones."""
    passed = [*map(_as_in_environ, program.pass_env or ())]
    environment = {n: v for n, v in os.environ.items() if matches_any(INHERITED, n)}
    for name, value in os.environ.items():
        if name not in environment and matches_any(passed, name):
            environment[name] = value
            SECRETS.add(value, name)
    stated = (dict(os.environ) if program.inherits_all else {}) | expand_values(program.env)
    SECRETS.add_from_urls(stated.values())
    for name in filter(_NAME_OF_A_SECRET.search, stated):
        SECRETS.add(stated[name])
    return environment | _named_as_in_environ(stated)


class Launcher:
    """Starts one program's processes, and keeps a record of each.

    Its `with` block stops them all at the end.
    """

    def __init__(self, program: Program) -> None:
        self.program = program
        self.cwd = absolute(program.project / expand_variables(program.cwd))
        self._mark = os.urandom(8).hex()
        self.environment = _environment_of(program) | {_MARK: self._mark}
        python = program.python or find_python(program.project)
        self.environment |= variables_to_import_vecrun(self.environment, python)
        SECRETS.add_from_urls(program.words)
        first_words = program.first_words or program.words[:1]
        self.executables = {word: self._find_executable(word) for word in first_words}
        self.records: list[ProcessRecord] = []
        self._running: set[Child] = set()
        self._lock, self._being_started = threading.Condition(), 0
        self.stopped = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _find_executable(self, program: str) -> str | None:
        if not Path(program).is_absolute() and Path(program).name == program:
            return shutil.which(program, path=self.environment.get("PATH"))
        places = [absolute(folder / program) for folder in (self.cwd, self.program.project)]
        files = (Path(f"{place}{ending}") for place in places for ending in (*_ENDINGS, ""))
        return next((str(file) for file in files if file.exists()), None)

    def new_record(self, command: list[str]) -> ProcessRecord:
        """A record, with `start_fault` set where it is plain that the command cannot start."""
        record = ProcessRecord(
            0,
            command,
            str(self.cwd),
            sorted(self.environment),
            self.program.timeout,
            self.executables[command[0]],
        )
        if not self.cwd.is_dir():
            record.start_fault = f'its working folder "{self.program.cwd}" does not exist'
        elif record.executable is None:
            record.start_fault = f'the program "{command[0]}" was not found'
            record.not_installed = True
        return self.add(record)

    def add(self, record: ProcessRecord) -> ProcessRecord:
        with self._lock:
            self.records.append(record)
            record.number = len(self.records)
        return record

    def start(
        self, command: list[str] | None = None, variables: Mapping[str, str] | None = None
    ) -> tuple[ProcessRecord, Child | None]:
        """A new process, or only a record whose `start_fault` says why there is none."""
        record = self.new_record(command or self.program.words)
        with self._lock:
            if self.stopped:
                record.start_fault = "the run was stopped"
            if record.start_fault:
                return record, None
            self._being_started += 1  # Several can be started at once, and `stop` waits for them.
        try:
            child = Child(
                record,
                self.environment | _named_as_in_environ(variables),
                self._running.discard,
                self.program.keep_patterns,
                self.program.is_service,
                self.program.is_one_shot,
            )
            self._running.add(child)
            return record, child
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            record.start_fault = f'the program "{record.command[0]}" cannot be run: {cause}'
            return record, None
        finally:
            with self._lock:
                self._being_started -= 1
                self._lock.notify_all()

    def stop(self) -> None:
        """Kill whatever still runs, and start nothing more."""
        with self._lock:
            already, self.stopped = self.stopped, True
            self._lock.wait_for(lambda: not self._being_started, _SECONDS_TO_START)
            running = list(self._running)
        for child in running:
            child.kill()
        if self.records and not already:
            _kill_descendants(f"{_MARK}={self._mark}".encode())
            if self.program.afterwards:
                self.program.afterwards()


def _kill_descendants(mark: bytes) -> None:
    """On Linux, kill the descendants that left their process group, found by a variable."""
    if sys.platform != "linux":
        return
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if mark in (entry / "environ").read_bytes():
                os.kill(int(entry.name), signal.SIGKILL)
