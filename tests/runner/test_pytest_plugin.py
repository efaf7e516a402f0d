import importlib.util
import json
import sys
from xml.etree import ElementTree

import pytest

needs_xdist = pytest.mark.skipif(not importlib.util.find_spec("xdist"), reason="needs pytest-xdist")
alone_and_spread = pytest.mark.parametrize(
    "spread", [[], pytest.param(["-n", "2"], marks=needs_xdist)], ids=["alone", "xdist"]
)
ADAPTER = """
    import os
    with open("starts", "a") as file:
        file.write("x")

    def echo(value):
        with open("asked", "a") as file:
            file.write(ascii(value) + "\\n")
        if value == "die":
            os._exit(3)
        if value == "later":
            raise NotImplementedError("some day")
        return value
"""
CONFIG = """
[suites.s]
path = "s.json"
[implementations.mine]
python = "adapter.py:echo"
unsupported = ["NotImplementedError"]
"""
GAP = """
[[gap]]
id = "G"
reason = "Known to be lax"
vectors = ["s/gap"]
observed = { verdict = "valid" }
"""


def passing(name, value=1, **more):
    return {"id": name, "input": value, "expected": {"output": value}, **more}


def project(work, vectors, top=""):
    work.write("adapter.py", ADAPTER)
    work.write("vecrun.toml", top + CONFIG)
    work.suite("s.json", vectors)


def run_pytest(work, *arguments):
    flags = "-p", "no:cacheprovider", "-p", "no:hypothesispytest", "-ra", "--json-report"
    finished = work.command(sys.executable, "-m", "pytest", *flags, *arguments)
    assert "INTERNALERROR" not in finished.log, finished
    finished.report = json.loads(work.read(".report.json"))
    assert finished.report["exitcode"] == finished.code, finished
    finished.tests = {test["nodeid"]: test for test in finished.report["tests"]}
    return finished


@alone_and_spread
@pytest.mark.slow
def test_items_are_classified_as_a_run_classifies_them(work, spread):
    rejected = {"expected": {"verdict": "invalid"}}
    vectors = [
        passing("pass", 10**30),
        passing("crash", "die") | rejected,
        passing("gap") | rejected,
        passing("skip", "later"),
        passing("surrogate\ud800", {"\udfff": "\ud800"}) | {"expected": {"output": "EXACT"}},
    ]
    project(work, vectors)
    work.write("s.json", work.read("s.json").replace('"EXACT"', "1e400"))
    work.write("known-gaps.toml", GAP.replace('"s/gap"', '"s/gap", "s/crash"'))
    ran = run_pytest(work, "vecrun.toml", *spread)
    assert ran.code == 1
    assert {name: test["outcome"] for name, test in ran.tests.items()} == {
        "vecrun.toml::mine[s/pass]": "passed",
        "vecrun.toml::mine[s/crash]": "failed",
        "vecrun.toml::mine[s/gap]": "xfailed",
        "vecrun.toml::mine[s/skip]": "skipped",
        "vecrun.toml::mine[s/surrogate\\ud800]": "failed",
    }
    assert "G: Known to be lax" in ran.stdout
    assert "some day" in ran.stdout
    facts = {test["metadata"]["id"]: test["metadata"] for test in ran.tests.values()}
    results = work.run().results
    for name in ("s/crash", "s/gap", "s/skip"):
        for member in ("status", "expected", "observed", "gap"):
            assert facts[name][member] == results[name].get(member)
    assert facts["s/pass"]["observed"] == {"verdict": "valid", "output": 10**30}
    assert facts["s/surrogate\\ud800"]["observed"]["output"] == {"\\udfff": "\\ud800"}


@alone_and_spread
def test_a_process_serves_many_items(work, spread):
    project(work, [passing(f"v{n}") for n in range(40)])
    ran = run_pytest(work, "vecrun.toml", *spread)
    assert (ran.code, len(ran.tests)) == (0, 40)
    assert len(work.read("starts")) <= (2 if spread else 1)


def test_only_selected_items_are_asked(work):
    project(work, [passing("alpha", 1), passing("beta", 2), passing("gamma", 3, tags=["edge"])])
    assert run_pytest(work, "vecrun.toml", "-k", "s/alpha or edge").code == 0
    assert work.read("asked") == "1\n3\n"


def test_hostile_ids_make_distinct_node_ids_that_select_them(work):
    ids = [
        "a::b",
        "a[1]",
        "a]",
        "a b",
        "a\n::error::x",
        "a\\n::error::x",
        "##[error]",
        "é\x00",
        "a",
    ]
    project(work, [passing(name, number) for number, name in enumerate(ids)])
    listed = run_pytest(work, "vecrun.toml", "--collect-only", "-q")
    nodes = [line for line in listed.stdout.split("\n") if line.startswith("vecrun.toml::")]
    assert (listed.code, len(set(nodes))) == (0, len(ids))
    assert not (work.path / "starts").exists()
    ran = run_pytest(work, "-v", *nodes[:-1])
    assert ran.code == 0
    assert [test["metadata"]["id"] for test in ran.tests.values()] == [f"s/{i}" for i in ids[:-1]]
    assert "##[" not in ran.log
    assert "\n::" not in ran.log


@alone_and_spread
def test_strict_fails_the_run_with_no_extra_item(work, spread):
    project(work, [passing("gap"), passing("a", "later"), passing("b", "later")])
    work.write("known-gaps.toml", GAP)
    work.write("vecrun.toml", CONFIG + 'version = "1.4"')
    ran = run_pytest(work, "vecrun.toml", *spread)
    assert ran.code == 1 and 'note: the version of "mine" is 1.4' in ran.stdout
    assert sorted(test["outcome"] for test in ran.tests.values()) == ["passed", *["skipped"] * 2]
    stale, skips = ran.report["vecrun"]["errors"]
    assert "1 known gap is fixed: G" in stale
    assert "skipped 2 vectors" in skips
    assert stale in ran.stdout


@pytest.mark.parametrize(
    ("vectors", "flags", "words", "items"),
    [
        ([], [], "has no vectors", 0),
        pytest.param([{"id": "a"}], ["-n", "1"], "s.json", 0, marks=needs_xdist),
        ([passing("a", "later")], [], 'may_skip = ["s/a"]', 1),
        ([passing("a")], ["-k", "nothing"], "nothing was judged", 0),
        ([{"id": "a", "input": 1}], [], "nothing is expected", 1),
    ],
)
@pytest.mark.slow
def test_what_fails_a_whole_run_exits_1(work, vectors, flags, words, items):
    project(work, vectors)
    ran = run_pytest(work, "vecrun.toml", "--junitxml", "junit.xml", *flags)
    assert (ran.code, len(ran.tests)) == (1, items)
    assert words in ran.stdout
    [suite] = ElementTree.fromstring(work.read("junit.xml"))
    assert suite.get("errors") == "1"
    assert words in suite.findtext("testcase/error")


def test_asking_pytest_a_question_is_no_empty_run(work):
    project(work, [passing("a")])
    assert run_pytest(work, "vecrun.toml", "--fixtures").code == 0


def test_an_exit_status_after_the_last_answer_fails_the_run(work):
    project(work, [passing("a")])
    work.write("adapter.py", "import atexit, os\natexit.register(os._exit, 4)\necho = int")
    ran = run_pytest(work, "vecrun.toml")
    assert (ran.code, ran.report["summary"]["passed"]) == (1, 1)
    assert "after its last answer" in ran.stdout


def test_a_pyproject_counts_and_a_stale_gap_is_shown(work):
    project(work, [passing("gap")])
    (work.path / "vecrun.toml").unlink()
    work.write("pyproject.toml", CONFIG.replace("\n[", "\n[tool.vecrun."))
    work.write("known-gaps.toml", GAP)
    ran = run_pytest(work, "pyproject.toml")
    assert (ran.code, list(ran.tests)) == (1, ["pyproject.toml::mine[s/gap]"])
    assert "stale: G" in ran.stdout


def test_other_runs_collect_and_import_nothing(work):
    project(work, [passing("a")])
    own = """
        import sys

        def test_modules():
            loaded = sorted(name for name in sys.modules if name.startswith(("vecrun", "msgspec")))
            assert loaded == ["vecrun", "vecrun.runner", "vecrun.runner.pytest_plugin"]
    """
    work.write("test_own.py", own)
    ran = run_pytest(work, ".")
    assert (ran.code, list(ran.tests)) == (0, ["test_own.py::test_modules"])


def test_a_known_gap_has_its_reason_and_no_traceback_to_build(work):
    project(work, [passing("a"), passing("gap") | {"expected": {"verdict": "invalid"}}])
    work.write("known-gaps.toml", GAP)
    ran = run_pytest(work, "vecrun.toml")
    assert ran.tests["vecrun.toml::mine[s/gap]"]["call"]["longrepr"] == "G: Known to be lax"


def test_a_named_config_runs_within_another_argument_whatever_hides_it(work):
    folders = [".ci/deep", "build", "ignored", "left_out", "environment"]
    for folder in folders:
        work.write(f"{folder}/vecrun.toml", CONFIG.replace('"adapter.py:echo"', '"builtins:abs"'))
        work.suite(f"{folder}/s.json", [passing("a")])
        work.write(f"{folder}/test_hidden.py", "def test_hidden(): assert False")
    work.write("conftest.py", 'collect_ignore = ["left_out"]')
    work.write("environment/pyvenv.cfg", "")
    work.write("test_own.py", "def test_own(): pass")
    configs = [f"{folder}/vecrun.toml" for folder in folders]
    ran = run_pytest(work, ".", *configs, "--ignore", "ignored")
    assert ran.code == 0, ran
    assert {name.partition("::")[0] for name in ran.tests} == {*configs, "test_own.py"}


@alone_and_spread
def test_an_implementation_that_cannot_start_is_one_error_and_no_failures(work, spread):
    project(work, [passing(f"v{n}") for n in range(5)], "strict = false")
    work.write("adapter.py", "import an_absent_library")
    ran = run_pytest(work, "vecrun.toml", "--junitxml", "junit.xml", *spread)
    assert ran.code == 1
    assert "[5] vecrun.toml:1: not run: the implementation cannot start" in ran.log
    [error] = ran.report["vecrun"]["errors"]
    assert "an_absent_library" in error
    totals = ElementTree.fromstring(work.read("junit.xml")).find("testsuite").attrib
    assert [totals[name] for name in ("errors", "failures", "skipped")] == ["1", "0", "5"]
