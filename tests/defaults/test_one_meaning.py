"""No file, flag or gap silently means something other than it does elsewhere."""

import shutil

import pytest
from vecrun.runner import VecrunError, run

IMPLEMENTATION = '[implementations.i]\npython = "a.py:f"\n'


@pytest.fixture
def project(work):
    work.write("a.py", "def f(x): return x")
    work.suite("v/one.json", [{"id": "a", "input": 1, "expected": {"output": 1.0}}])
    vectors = [{"id": f"v{n}", "input": n, "expected": {"output": n}} for n in range(8)]
    work.suite("v/two.json", vectors)
    work.write("vecrun.toml", IMPLEMENTATION + '[suites.s]\npath = "v"\n')
    return work


def test_a_file_of_a_configured_suite_is_run_under_its_rules_and_gaps(project):
    rule = 'match = [{ at = "", as = "strict-numbers" }]'
    project.write("vecrun.toml", project.read("vecrun.toml") + rule)
    (project.path / "link.json").symlink_to("v/one.json")
    for path in ("v/one.json", "v/o*.json", "link.json"):
        ran = project.run(path)
        assert (ran.statuses, ran.report["part"]["text"]) == ({"s/a": "fail"}, "1 of 9 vectors")
    assert project.vecrun("gaps", "accept", "--reason", "r").code == 0
    assert project.run("one.json", cwd="v").code == 2
    assert project.run("v/two.json", "--out", "b").code == 0
    assert project.vecrun("analyze", "b").code == 0
    assert project.vecrun("list", "v/one.json").stdout == "s/a\n"


def test_the_other_files_of_a_folder_are_a_suite_of_their_own(project):
    project.write("vecrun.toml", IMPLEMENTATION + '[suites.s]\npath = "v/one.json"\n')
    rows = project.run("v").report["rows"]
    assert {row["suite"]: row["counts"]["pass"] for row in rows} == {"s": 1, "v": 8}


def test_two_configs_in_one_folder_are_an_error(project):
    project.write("pyproject.toml", '[project]\nname = "vecrun-adapter"\n')
    assert project.run().code == 0
    project.write("pyproject.toml", '[tool.vecrun.suites.t]\npath = "t.json"\n')
    ran = project.run()
    assert ran.code == 1 and "are two configs" in ran.log, ran
    assert project.run("--config", "vecrun.toml").code == 0


@pytest.mark.parametrize(
    ("file", "text", "words"),
    [
        ("a.py", "def f(x):\n    import mylib\n    return +x", "the module a"),
        ("mylib.py", "# another version", "the module mylib"),
        ("tool.sh", "cat -", "tool.sh"),
        ("vecrun.toml", None, "its settings"),
    ],
)
def test_merge_refuses_shards_of_two_versions(project, file, text, words):
    project.write("a.py", "def f(x):\n    import mylib\n    return x")
    project.write("mylib.py", "")
    project.write("tool.sh", "cat")
    config = project.read("vecrun.toml") + '[implementations.e]\nexec = ["sh", "tool.sh"]\n'
    project.write("vecrun.toml", config)
    shutil.copytree(project.path, elsewhere := project.cache)
    project.vecrun("run", "--shard", "1/2", "--json", "1.json")
    second = ["run", "--shard", "2/2", "--json", project.path / "2.json"]
    project.vecrun(*second, cwd=elsewhere)
    assert project.run("1.json", "2.json", command="merge").code == 0
    project.write(file, text or config + "reject_codes = [1]")
    project.vecrun(*second, "--out", "b")
    merged = project.run("1.json", "2.json", command="merge")
    assert merged.code == 1 and f"they differ in {words}" in merged.log, merged


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ('["sh", "{operation}.sh"]\noperations = ["d"]', "d.sh"),
        ('["echo", "${N}"]', "its settings"),
    ],
)
def test_merge_sees_through_the_placeholders_of_a_command(work, command, words):
    work.suite("s.json", [{"id": n, "operation": "d", "input": 1, "expected": {}} for n in "abcd"])
    work.write("vecrun.toml", f'[suites.s]\npath = "s.json"\n[implementations.e]\nexec = {command}')
    for n in "12":
        work.write("d.sh", f"echo {n}")
        work.vecrun("run", "--shard", f"{n}/2", "--json", f"{n}.json", env={"N": n})
    merged = work.run("1.json", "2.json", command="merge")
    assert merged.code == 1 and f"they differ in {words}" in merged.log, merged


@pytest.mark.parametrize("keyword", [{"timeout": 0}, {"jobs": 0}, {"timeout": float("nan")}])
def test_the_api_refuses_no_time_and_no_jobs(project, keyword):
    with pytest.raises(VecrunError, match="must be positive"):
        run(config=project.path / "vecrun.toml", **keyword)


@pytest.mark.parametrize(
    ("accepted", "same", "other"),
    [
        (
            "raise TypeError(f'bad at {id(x)}')",
            "raise TypeError('bad at 7')",
            "len(None)",
        ),
        ("{}['dates']", "\n        {}['dates']", "{}['misspelt']"),
    ],
)
def test_a_gap_excuses_no_other_exception_of_its_class(project, accepted, same, other):
    def code_with(statement):
        project.write("a.py", f"def f(x):\n    if x == 3:\n        {statement}\n    return x")
        return project.run().code

    assert code_with(accepted) == 1
    assert project.vecrun("gaps", "accept", "--reason", "r").code == 0
    assert (code_with(same), code_with(other)) == (2, 1)
