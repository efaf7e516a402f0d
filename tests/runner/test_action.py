"""The very steps of action.yml, started as GitHub starts them. The first needs pip's index."""

import re
import shutil

import pytest
import yaml
from environments import BROKEN_LIBRARY, CANONICAL, CANONICALISING, Environment
from support import REPOSITORY, Workspace, needs, needs_posix

pytestmark = [pytest.mark.slow, needs("bash"), needs_posix]
ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text())
CONFIG = '[suites.s]\npath = "s.json"\n[implementations.mine]\npython = "adapter.py:f"\n'
PROFILE = """
    import helper
    from vecrun.runner import Profile

    class Doubling(Profile):
        def message(self, inputs, draft):
            return helper.double(inputs["n"])
"""


class Job:
    def __init__(self, folder):
        self.work = Workspace(folder / "the workspace")
        self.environment = Environment(self.work.path / ".venv")
        self._action, self._temporary = folder / "action", Workspace(folder / "runner's temp")
        unwanted = shutil.ignore_patterns(".*", "examples", "tests", "build", "*.egg-info")
        shutil.copytree(REPOSITORY, self._action, ignore=unwanted)

    def step(self, step, **inputs):
        values = {name: spec["default"] for name, spec in ACTION["inputs"].items()}
        values |= {"python": ".venv/bin/python"} | inputs

        def filled(text):
            return re.sub(r"\$\{\{ inputs\.(\S+) }}", lambda found: values[found[1]], text)

        assert step["shell"] == "bash" and "${{" not in step["run"]
        variables = {name: filled(text) for name, text in step["env"].items()} | {
            "GITHUB_ACTION_PATH": str(self._action),
            "GITHUB_OUTPUT": str(self._temporary.write("outputs", "")),
            "GITHUB_PATH": str(self._temporary.path / "path"),
            "RUNNER_TEMP": str(self._temporary.path),
            "PIP_CONSTRAINT": str(REPOSITORY / "constraints.txt"),
        }
        script = self._temporary.write("step.sh", step["run"].encode())
        folder = filled(step.get("working-directory", "."))
        return self.work.command("bash", "-eo", "pipefail", script, env=variables, cwd=folder)

    def run(self, folder, **inputs):
        ran = self.step(ACTION["runs"]["steps"][1], **{"working-directory": folder}, **inputs)
        assert self._temporary.read("outputs") == f"exit-code={ran.code}\n", ran
        return ran

    def later_step(self, script, folder):
        added = self._temporary.read("path").strip()
        return self.work.command("bash", "-ec", f'PATH="$0:$PATH"; {script}', added, cwd=folder)


def test_the_action(tmp_path):
    """It is one test, because the installation takes most of its time."""
    job = Job(tmp_path)
    job.environment.install("rfc8785", "0.1.dev1", BROKEN_LIBRARY)
    job.environment.install("helper", "1", "def double(n): return 2 * n")
    before = job.environment.files()
    install, _ = ACTION["runs"]["steps"]
    installed = job.step(install)
    assert installed.code == 0, installed
    assert job.environment.files() == before
    check_that_the_jobs_library_is_tested(job)
    check_what_imports_the_jobs_packages(job)
    check_flags_and_merging(job)


def check_that_the_jobs_library_is_tested(job):
    job.work.suite("broken/s.json", CANONICAL)
    job.work.write("broken/vecrun.toml", CONFIG)
    job.work.write("broken/adapter.py", CANONICALISING)
    ran = job.run("broken")
    assert ran.code == 1 and 'observed: "broken"' in ran.log, ran


def check_what_imports_the_jobs_packages(job):
    vectors = [{"id": "a", "inputs": {"n": 2}, "expected": {"output": 8}}]
    suite = {"format": "vecrun/1", "profile": "doubling", "vectors": vectors}
    generator = f"import helper, json, sys\njson.dump({suite}, open(sys.argv[1] + '/s.json', 'w'))"
    generate = 'generate = ["{python}", "gen.py", "{out}"]\n[impl'
    profiles = '[profiles]\ndoubling = "tools.py:Doubling"\n'
    job.work.write("uses/vecrun.toml", profiles + CONFIG.replace("[impl", generate))
    job.work.write("uses/tools.py", PROFILE)
    job.work.write("uses/gen.py", generator)
    job.work.write("uses/adapter.py", "import vecrun.envelope\nfrom helper import double as f")
    regenerated = job.later_step("vecrun regenerate", "uses")
    assert regenerated.code == 0, regenerated
    ran = job.run("uses")
    assert ran.code == 0 and "1 passed" in ran.log, ran


def check_flags_and_merging(job):
    vectors = [{"id": name, "input": 1, "expected": {"output": 1}} for name in ("pass", "gap")]
    job.work.suite("p/s.json", [vectors[0], vectors[1] | {"input": 2}])
    job.work.write("p/vecrun.toml", CONFIG)
    job.work.write("p/adapter.py", "def f(n): return n")
    gap = '[[gap]]\nid = "G"\nreason = "Off by one"\nvectors = ["s/gap"]\n'
    job.work.write("p/known-gaps.toml", gap + 'observed = { verdict = "valid", output = 2 }')
    assert job.run("p", **{"allow-gaps": "false"}).code == 2
    assert job.run("p", merge="shard *.json").code == 1
    for n in (1, 2):
        assert job.run("p", args=f"--shard {n}/2 --json 'shard {n}.json'").code == 0
        assert job.run("p", merge="shard *.json").code == (1 if n == 1 else 0)
    job.work.suite("p/s.json", vectors)
    assert job.run("p").code == 1
