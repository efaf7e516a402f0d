"""vecrun on Windows: on the system itself, or under the Python that VECRUN_WINDOWS_PYTHON names."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from origins import doubling, serving, zip_of
from support import REPOSITORY, Workspace

PYTHON = sys.executable if os.name == "nt" else os.environ.get("VECRUN_WINDOWS_PYTHON")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not PYTHON, reason="needs Windows, or VECRUN_WINDOWS_PYTHON"),
]
VERIFIER = """
    import os, sys
    text = sys.stdin.buffer.read()
    if text == b"1":
        raise RuntimeError("it is in " + os.path.abspath("lost.txt"))
    if text == b"2" and os.name == "posix":
        os.kill(os.getpid(), 9)
    sys.stdout.buffer.write(text)
"""
# The grandchild's parent has ended by the time that vecrun looks, so only a job object finds it.
HANGS = """
    import os, subprocess, sys, time
    BEAT = "import time\\nfor _ in range(600): open('beats', 'a').write('x'); time.sleep(0.05)"

    def answer(_):
        start = f"import subprocess, sys; subprocess.Popen([sys.executable, '-c', {BEAT!r}])"
        subprocess.run([sys.executable, "-c", start], stdout=subprocess.DEVNULL)
        while not os.path.exists("beats"):
            time.sleep(0.05)
        time.sleep(60)
"""


class Windows(Workspace):
    def vecrun(self, *arguments, env=None):
        variables = {"VECRUN_CACHE": "cache"} | (env or {})
        finished = self.command(
            PYTHON, "-m", "vecrun.runner", *arguments, env=variables, errors="replace"
        )
        assert "internal error" not in finished.log, finished
        return finished

    def run(self, *arguments, command="run", **keywords):
        finished = self.vecrun(command, *arguments, "--json", "report.json", **keywords)
        finished.report = json.loads(self.read("report.json"))
        return finished

    def paste(self, line):
        """Run a printed command in cmd."""
        self.write("line.txt", line.replace("vecrun", '"{python}" -m vecrun.runner', 1).encode())
        script = (
            "import subprocess, sys; line = open('line.txt', encoding='utf-8').read(); "
            "sys.exit(subprocess.call(line.replace('{python}', sys.executable), shell=True))"
        )
        return self.command(PYTHON, "-c", script, errors="replace")


@pytest.fixture(scope="module")
def python():
    """Its path on Windows. The process stays, since Wine takes seconds to start from nothing."""
    script = "import sys; print(sys.executable, flush=True); sys.stdin.read()"
    with subprocess.Popen(
        [PYTHON, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        yield process.stdout.readline().strip()


@pytest.fixture
def windows(work, python, monkeypatch):
    monkeypatch.delenv("MSYSTEM", raising=False)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    return Windows(work.path)


def test_backslashes_shards_and_bundles_that_hold_anywhere(windows, work, python):
    windows.write("my tools/verifier.py", VERIFIER)
    windows.write("v/deep/s.json", doubling(0, 1, 2))
    words = ["v", "--exec", rf'"{python}" ".\my tools\verifier.py"']
    windows.vecrun("run", *words, "--shard", "1/2", "--json", "part-1.json")
    windows.vecrun("run", *words, "--shard", "2/2", "--json", "part-2.json")
    merged = windows.run("part-*.json", command="merge")
    assert merged.statuses == {"v/n0": "pass", "v/n1": "fail", "v/n2": "fail"}, merged

    there = windows.run(*words, "--out", r"out\there")
    analyzed = work.vecrun("analyze", "out/there")
    assert analyzed.code == 0, analyzed
    here = work.run("v", "--exec", "python 'my tools/verifier.py'", "--out", "here")
    assert here.report["task_id"] == there.report["task_id"] == merged.report["task_id"]
    for member in ("file", "cause", "pin"):
        assert here.results["v/n1"][member] == there.results["v/n1"][member]
    analyzed = windows.vecrun("analyze", "here")
    assert analyzed.code == 0, analyzed


def test_a_rerun_command_can_be_pasted_into_cmd(windows):
    ids = ["it's a & b | (c) ^", 'say "$ref" at %OS%\\ \u4e16']
    vectors = [
        {"id": name, "input": name, "expected": {"verdict": "invalid"}} for name in [*ids, "passes"]
    ]
    windows.suite("my vectors/s.json", vectors)
    windows.write("adapter.py", "def answer(text):\n    return text != 'passes'\n")
    red = windows.vecrun(
        "run", r"my vectors\s.json", "--python", "adapter.py:answer", "--returns", "bool"
    )
    line = re.findall(r"vecrun run .*--id .*--id .*", red.stdout)[-1]
    assert not set(line) & set("$`%")  # PowerShell or cmd would expand these.
    windows.paste(f"{line} --json again.json")
    again = json.loads(windows.read("again.json"))
    assert [result["id"] for result in again["results"]] == [f"s/{name}" for name in ids]


def test_a_hung_adapter_leaves_no_descendant(windows):
    windows.write("adapter.py", HANGS)
    windows.write("s.json", doubling(1))
    run = windows.run("s.json", "--python", "adapter.py:answer", "--timeout", 5)
    assert run.results["s/n1"]["observed"]["error"] == "timeout", run
    beats = windows.read("beats")
    time.sleep(0.5)
    assert windows.read("beats") == beats


def test_a_service_and_a_pinned_download(windows, work, python):
    shutil.copy(REPOSITORY / "tests/adapters/service.py", windows.path)
    texts = {"é": "pass", "die": "fail", "reset": "fail", "after": "pass"}
    vectors = [{"id": text, "input": text, "expected": {"output": text}} for text in texts]
    archive = zip_of({"tests/s.json": json.dumps({"format": "vecrun/1", "vectors": vectors})})
    with serving() as server:
        config = f"""
            [suites.s]
            source = {{ {server.offer("s.zip", archive)} }}
            path = "tests/s.json"
            [implementations.web]
            http = "http://127.0.0.1:{{port}}/"
            serve = ['{python.removesuffix(".exe")}', "service.py"]
            env = {{ Port = "{{port}}" }}
            response = "text"
        """
        windows.write("vecrun.toml", config)
        with ThreadPoolExecutor() as threads:  # The two wait for one lock on the cache.
            fetches = [threads.submit(windows.vecrun, "fetch") for _ in range(2)]
        assert [fetch.result().code for fetch in fetches] == [0, 0]
        assert len(server.requests) == 1
    run = windows.run("--out", "bundle")
    assert run.statuses == {f"s/{text}": status for text, status in texts.items()}, run
    assert (run.results["s/die"]["observed"]["status"], run.report["errors"]) == (3, [])
    assert work.vecrun("analyze", "bundle").code == 0


def test_init_regenerate_and_the_guard_of_outputs(windows, python):
    started = windows.vecrun("init", "my suite")
    assert started.stdout.endswith('next: cd "my suite"\nnext: vecrun run\n')
    windows = Windows(windows.path / "my suite")
    generator = f"generate = {json.dumps([python, 'generate.py', '{out}'])}\npath ="
    windows.write("vecrun.toml", windows.read("vecrun.toml").replace("path =", generator))
    windows.write("master.txt", windows.read("ports.json").replace("65536", "70000"))
    windows.write(
        "generate.py", "import shutil, sys; shutil.copy('master.txt', sys.argv[1] + '/ports.json')"
    )
    assert windows.vecrun("regenerate").code == 0
    assert windows.read("ports.json") == windows.read("master.txt")

    refused = windows.vecrun("run", "--json", r".\PORTS.JSON")
    assert (refused.code, windows.read("ports.json")) == (1, windows.read("master.txt"))
    assert windows.vecrun("run", "--json", "NUL", "--html", r"out\report.html").code == 0
