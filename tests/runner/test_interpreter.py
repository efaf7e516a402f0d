"""What is tested is the user's library, never the copy that came with vecrun."""

import sys

import pytest
from environments import BROKEN_LIBRARY, CANONICAL, CANONICALISING, Environment
from support import REPOSITORY, needs_posix

pytestmark = needs_posix
CONFIG = '[suites.s]\npath = "s.json"\n[implementations.mine]\npython = "adapter.py:f"\n'
THEIRS = {"VECRUN_INTERPRETER": "env/bin/python"}


@pytest.fixture
def theirs(work):
    work.suite("p/s.json", CANONICAL)
    work.write("p/adapter.py", CANONICALISING)
    work.write("p/vecrun.toml", CONFIG)
    return Environment(work.path / "env")


def run(work, env, *flags):
    return work.run("--config", "p/vecrun.toml", *flags, env=env)


def test_the_variable_names_the_python_unless_the_config_does(work, theirs):
    theirs.install("rfc8785", "0.1.dev1", BROKEN_LIBRARY)
    assert run(work, THEIRS).results["s/sorted"]["observed"]["output"] == "broken"
    work.write("p/vecrun.toml", CONFIG + f'interpreter = "{sys.executable}"')
    assert run(work, THEIRS).code == 0


@pytest.mark.parametrize("first", ["", "import vecrun.envelope\n"])
def test_a_library_that_is_not_installed_is_not_taken_from_vecrun(work, theirs, first):
    work.write("p/adapter.py", first + CANONICALISING)
    ran = run(work, THEIRS)
    assert ran.code == 1 and "No module named 'rfc8785'" in ran.log, ran


def test_a_missing_library_gets_a_hint_on_which_python(work, theirs):
    hint = "hint: install the module in the Python that the log names"
    assert hint in run(work, THEIRS, "--out", "bundle").log
    analyzed = work.vecrun("analyze", "bundle")
    assert analyzed.code == 0 and hint in analyzed.log, analyzed
    assert hint in work.vecrun("doctor", "--config", "p/vecrun.toml", env=THEIRS).log
    work.write("p/adapter.py", "open('missing.py')")
    ran = run(work, THEIRS)
    assert "FileNotFoundError" in ran.log and hint not in ran.log, ran


def test_the_users_library_wins_beside_the_envelope(work, theirs):
    theirs.install("rfc8785", "0.1.dev1", BROKEN_LIBRARY)
    work.write("p/adapter.py", "import vecrun.envelope\n" + CANONICALISING)
    assert run(work, THEIRS).results["s/sorted"]["observed"]["output"] == "broken"


@pytest.mark.slow
def test_any_child_can_import_vecrun(work, theirs):
    ran = work.run("--config", REPOSITORY / "vecrun.toml", env=THEIRS)
    assert (ran.code, ran.report["summary"]["skip"]) == (0, 0), ran
    script = "from vecrun.runner import Profile; from vecrun.envelope import canonical_body as c"
    script += "; import sys, json; print(json.dumps(c(json.load(sys.stdin)).decode()))"
    command = f'exec = ["{theirs.python}", "-c", "{script}"]\nenv = {{ PYTHONPATH = "src" }}'
    work.suite("p/s.json", [{"id": "a", "input": {}, "expected": {}}])
    work.write("p/vecrun.toml", CONFIG.replace('python = "adapter.py:f"', command))
    assert run(work, THEIRS).code == 0


@pytest.mark.slow
def test_a_generator_runs_in_that_python_too(work, theirs):
    theirs.install("theirs", "1", "from vecrun.envelope.generate import main\nmain()")
    generate = 'generate = ["{python}", "-m", "theirs", "{out}"]'
    work.write("vecrun.toml", f'[suites.e]\npath = "envelope.json"\n{generate}')
    assert work.vecrun("regenerate", env=THEIRS).code == 0
    assert work.read("envelope.json") == (REPOSITORY / "envelope/suite/envelope.json").read_text()


@pytest.mark.slow
def test_the_demo_needs_no_other_python(work):
    assert work.vecrun("demo", env={"VECRUN_INTERPRETER": "no-such-python"}).code == 0


@pytest.mark.slow
def test_the_api_does_not_hand_on_the_callers_packages(work, theirs):
    theirs.install("rfc8785", "0.1.dev1", BROKEN_LIBRARY)
    call = 'run("p/s.json", implementations={"i": {"python": "p/adapter.py:f"}}).summary.fail'
    script = f"from vecrun.runner import run; print({call})"
    assert work.command(sys.executable, "-c", script, env=THEIRS).stdout == "1\n"


def library(ran):
    return ran.results["s/sorted"].get("observed", {}).get("output", "vecrun's own")


def test_the_active_environment_comes_before_the_projects(work, theirs):
    theirs.install("rfc8785", "0.1.dev1", BROKEN_LIBRARY.replace("broken", "active"))
    beside = Environment(work.path / "p/.venv")
    beside.install("rfc8785", "0.1.dev1", BROKEN_LIBRARY)
    found = run(work, {})
    assert library(found) == "broken" and 'the Python of "mine" is p/.venv/bin/python' in found.log
    active = {"VIRTUAL_ENV": str(theirs.folder)}
    assert library(run(work, active)) == "active"
    assert library(run(work, {"CONDA_PREFIX": str(theirs.folder)})) == "active"
    assert library(run(work, {"CONDA_PREFIX": "env", "CONDA_DEFAULT_ENV": "base"})) == "broken"
    assert library(run(work, active | {"VECRUN_INTERPRETER": sys.executable})) == "vecrun's own"


@pytest.mark.parametrize("name", [".venv", "venv"])
def test_the_environment_may_be_at_the_top_of_the_repository(work, theirs, name):
    Environment(work.path / name).install("rfc8785", "0.1.dev1", BROKEN_LIBRARY)
    assert library(run(work, {})) == "vecrun's own"
    (work.path / ".git").mkdir()
    assert library(run(work, {})) == "broken"


def test_pytest_and_the_api_keep_to_the_python_that_is_running(work, theirs):
    Environment(work.path / "p/.venv").install("rfc8785", "0.1.dev1", BROKEN_LIBRARY)
    active = {"VIRTUAL_ENV": str(theirs.folder)}
    script = 'from vecrun.runner import run; exit(run(config="p/vecrun.toml").exit_code)'
    assert work.command(sys.executable, "-c", script, env=active).code == 0
    assert work.command("pytest", "p/vecrun.toml", env=active).code == 0


def test_an_environment_without_its_python_is_not_passed_over(work, theirs):
    (work.path / "p/.venv").mkdir()
    ran = run(work, {})
    assert ran.code == 1 and ".venv/bin/python" in ran.log and "not found" in ran.log, ran
