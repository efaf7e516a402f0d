"""A report states the command that made it. Where that is offered again, and where it is not."""

import json
import re
import shlex

import pytest
from vecrun.reporter.report import Report
from vecrun.runner.commands.rerun import stated_command

CONFIG = '[suites.s]\npath = "s.json"\n[implementations.lib]\npython = "adapter.py:{}"\n'


@pytest.fixture
def project(work):
    """The config's own library passes, so a command that falls back on it is green."""
    work.suite("s.json", [{"id": f"v{n}", "input": n, "expected": {"output": n}} for n in (1, 2)])
    work.write("adapter.py", "def right(n): return n\ndef wrong(n): return 1")
    work.write("vecrun.toml", CONFIG.format("right"))
    work.write("other.toml", CONFIG.format("wrong"))
    return work


def reruns(done):
    return [shlex.split(line) for line in re.findall(r"rerun: vecrun (.*)", done.stdout)]


@pytest.mark.parametrize("flag", ["--python=adapter.py:wrong", "--config=other.toml"])
def test_no_command_falls_back_on_the_configs_library(project, flag):
    whole = project.vecrun("run", flag, "--out", "bundle", "--json", "whole.json")
    for n in (1, 2):
        project.vecrun("run", flag, f"--shard={n}/2", f"--json={n}.json")
    [words] = reruns(project.vecrun("merge", "1.json", "2.json"))
    assert [words] == reruns(whole)
    assert project.vecrun(*words).code == 1
    assert reruns(project.vecrun("analyze", "bundle")) == []
    named = reruns(project.vecrun("analyze", "bundle", "--config", "other.toml"))
    assert named == ([words] if "config" in flag else [])


@pytest.mark.parametrize(
    ("line", "is_kept"),
    [
        ("vecrun run", True),
        ("vecrun demo --repeat 2 --no-strict", True),
        ("vecrun run a.json --format x --exec './tool -q' --rejects 1 --rejects 2", True),
        ("vecrun run --json notes.txt", False),
        ("vecrun run --python a.py --out .", False),
        ("vecrun run --exec a --exec b", False),
        ("vecrun run --paths a", False),
        ("vecrun run --allow-gaps", False),
        ("vecrun gaps prune", False),
        ("./vecrun run", False),
        ("vecrun", False),
    ],
)
def test_only_a_command_that_a_run_would_state_is_kept(line, is_kept):
    words = tuple(shlex.split(line))
    assert stated_command(Report(command=words)) == words * is_kept


def test_an_edited_command_is_not_published(project):
    project.vecrun("run", "--config", "other.toml", "--json", "r.json")
    report = json.loads(project.read("r.json"))
    for extra in ([], ["--html", "notes.txt"]):
        report["details"]["command"] += extra
        project.write("r.json", report)
        assert project.vecrun("site", "r.json", "--out", "site").code == 0
        assert ("vecrun run --config" in project.read("site/index.html")) == (not extra)


def test_a_command_holds_no_path_of_the_host(project):
    project.vecrun("run", "--exec", "/bin/cat /dev/fd/0", "--json", "r.json")
    assert json.loads(project.read("r.json"))["details"]["command"][-1] == "/bin/cat .../0"
