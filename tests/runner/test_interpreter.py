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
    hint = "hint: name the Python that has this module in VECRUN_INTERPRETER"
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


LATE_IMPORT = "def f(value):\n    import rfc8785\n    return rfc8785.dumps(value).decode()"
OWN_CODE = 'import json, vecrun.envelope\ndef f(value): return \'{"a":2,"b":1}\''


@pytest.mark.parametrize("adapter", [CANONICALISING, LATE_IMPORT])
def test_vecruns_copy_is_a_doubt_while_another_environment_is_active(work, theirs, adapter):
    work.write("p/adapter.py", adapter)
    ran = run(work, {"VIRTUAL_ENV": str(theirs.folder)}, "--strict", "--out", "b")
    [doubt] = ran.report["doubts"]
    assert ran.code == 1 and "imports rfc8785 from vecrun's own" in doubt
    assert len(ran.report["errors"]) == 1 and ran.statuses == {"s/sorted": "pass"}
    assert work.vecrun("analyze", "b").code == 0


@pytest.mark.parametrize(
    ("adapter", "variables"),
    [
        (OWN_CODE, {"VIRTUAL_ENV": "env"}),
        (CANONICALISING, {"VIRTUAL_ENV": sys.prefix}),
        (CANONICALISING, {"VIRTUAL_ENV": "env", "VECRUN_INTERPRETER": sys.executable}),
        (CANONICALISING, {"CONDA_PREFIX": "env", "CONDA_DEFAULT_ENV": "base"}),
    ],
)
@pytest.mark.slow
def test_no_doubt_without_evidence(work, theirs, adapter, variables):
    work.write("p/adapter.py", adapter)
    assert run(work, variables, "--strict").code == 0


@pytest.mark.slow
def test_init_names_the_active_environment(work, theirs):
    theirs.install("only_theirs", "1", "")
    assert work.vecrun("init", "new", env={"VIRTUAL_ENV": str(theirs.folder)}).code == 0
    work.write("new/adapter.py", work.read("new/adapter.py") + "\nimport only_theirs\n")
    assert work.run(cwd="new").code == 0
