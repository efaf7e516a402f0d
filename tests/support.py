"""What the tests share: a folder in which the real command runs, and what may be missing."""

import functools
import itertools
import json
import os
import shutil
import subprocess
import sys
import textwrap
import threading
import time
from pathlib import Path

import forking
import pytest

REPOSITORY = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
SUITES = (REPOSITORY / os.environ.get("VECRUN_SUITES", "../shared/suites")).resolve()
TIMEOUT = 300

needs_suites = pytest.mark.skipif(not SUITES.is_dir(), reason="no public suites at VECRUN_SUITES")
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
needs_jose = pytest.mark.skipif(
    not (shutil.which("node") and (REPOSITORY / "examples/dpop/node_modules/jose").is_dir()),
    reason="needs Node, and `npm install` in examples/dpop",
)


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def environment(**added):
    """`python` and `vecrun` are the ones under test, and no CI service is listening."""
    unwanted = ("GITHUB_", "CI_", "PYTEST_", "VIRTUAL_ENV", "CONDA_", "VECRUN_")
    inherited = {n: v for n, v in os.environ.items() if not n.startswith(unwanted)}
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    return inherited | {"PATH": path, "VECRUN_SUITES": str(SUITES)} | added


def survivors(work):
    """The states of the processes in the file `pids` that do not end."""

    def states():
        pids = ",".join(work.read("pids").split())
        listed = subprocess.run(["ps", "-o", "stat=", "-p", pids], capture_output=True, text=True)
        return [state for state in listed.stdout.split() if not state.startswith("Z")]

    wait_until(lambda: not states())
    return states()


def wait_until(condition):
    for _ in range(1000):
        if condition():
            return
        time.sleep(0.02)


def _read_at_start(env):
    """The variables that Python, or a module as it is imported, reads only once."""
    prefixes = ("PYTHON", "LANG", "LC_", "LD_", "TZ", "MSYSTEM", "COV")
    return {name: value for name, value in env.items() if name.startswith(prefixes)}


_SERVERS_ENVIRONMENT = environment()
_ALWAYS_COLD = (
    not forking.CAN_FORK
    or bool(os.environ.get("VECRUN_TEST_COLD"))
    or any(name.startswith(("COV_CORE_", "COVERAGE_PROCESS_")) for name in os.environ)
)
# Forks share their server's hash seed. Two servers take turns, so that a test which compares two
# runs still notices output that depends on the order of a set.
_turns = itertools.cycle(range(2))


@functools.cache
def _server(_turn):
    return forking.Server(_SERVERS_ENVIRONMENT)


class Finished:
    def __init__(self, process):
        self.code, self.stdout, self.stderr = process.returncode, process.stdout, process.stderr
        self.log = self.stdout + self.stderr
        self.report = None

    def __repr__(self):
        return f"exit {self.code}\n{self.log[-3000:]}"

    @property
    def results(self):
        """By id, for a run of one implementation."""
        return {result["id"]: result for result in self.report["results"]}

    @property
    def statuses(self):
        return {name: result["status"] for name, result in self.results.items()}


class Workspace:
    def __init__(self, path):
        self.path = path
        self.cache = path.with_name(f"{path.name}-cache")

    def write(self, name, content):
        """Bytes as they are, text dedented, anything else as JSON."""
        if not isinstance(content, bytes):
            text = (
                textwrap.dedent(content)
                if isinstance(content, str)
                else json.dumps(content, indent=1)
            )
            content = text.encode()
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        return file

    def suite(self, name, vectors, **members):
        return self.write(name, {"format": "vecrun/1", **members, "vectors": vectors})

    def read(self, name):
        return (self.path / name).read_text(encoding="utf-8")

    def _variables(self, added):
        return environment(**{"VECRUN_CACHE": str(self.cache)} | (added or {}))

    def command(self, *words, env=None, cwd=".", typed="", errors="strict"):
        process = subprocess.run(
            [str(word) for word in words],
            cwd=self.path / cwd,
            env=self._variables(env),
            input=typed,
            capture_output=True,
            encoding="utf-8",
            errors=errors,
            timeout=TIMEOUT,
        )
        return Finished(process)

    def script(self, *words, env=None, cwd=".", typed="", errors="strict", cold=False):
        """Runs a Python script in a fork that has vecrun imported, unless a fork would differ.

        `cold` asks for a new interpreter, and VECRUN_TEST_COLD=1 asks for one in every call.
        """
        words, variables = [str(word) for word in words], self._variables(env)
        differs = _read_at_start(variables) != _read_at_start(_SERVERS_ENVIRONMENT)
        # A server runs one command at a time, and a test with threads wants several at once.
        is_beside_others = threading.current_thread() is not threading.main_thread()
        if cold or _ALWAYS_COLD or differs or typed or is_beside_others:
            python = [sys.executable] if words[0].endswith(".py") else []
            return self.command(*python, *words, env=env, cwd=cwd, typed=typed, errors=errors)
        server = _server(next(_turns))
        return Finished(server.run(words, str(self.path / cwd), variables, errors, TIMEOUT))

    def vecrun(self, *arguments, **keywords):
        finished = self.script(BIN / "vecrun", *arguments, **keywords)
        assert "internal error" not in finished.log, finished
        return finished

    def run(self, *arguments, command="run", **keywords):
        """A run with its JSON report, which must agree with the exit code."""
        file = self.path / ".report.json"
        file.unlink(missing_ok=True)
        finished = self.vecrun(command, *arguments, "--json", file, **keywords)
        finished.report = json.loads(file.read_text(encoding="utf-8"))
        assert finished.report["exit_code"] == finished.code, finished
        return finished
