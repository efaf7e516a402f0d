"""What the tests share: a folder in which the real command runs, and what may be missing."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parent.parent
BIN = Path(sys.executable).parent
SUITES = (REPOSITORY / os.environ.get("VECRUN_SUITES", "../shared/suites")).resolve()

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

    def command(self, *words, env=None, cwd=".", typed="", errors="strict"):
        process = subprocess.run(
            [str(word) for word in words],
            cwd=self.path / cwd,
            env=environment(**{"VECRUN_CACHE": str(self.cache)} | (env or {})),
            input=typed,
            capture_output=True,
            encoding="utf-8",
            errors=errors,
            timeout=300,
        )
        return Finished(process)

    def vecrun(self, *arguments, **keywords):
        finished = self.command(BIN / "vecrun", *arguments, **keywords)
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
