"""No way of starting a run leaves part of the config out in silence."""

import pytest

pytestmark = pytest.mark.slow


def project(work, *keys, folder="."):
    work.write(f"{folder}/a.py", "def f(x): return float(x)")
    lines = ['[implementations.m]\npython = "a.py:f"\n[suites.s]', *keys]
    work.write(f"{folder}/vecrun.toml", "\n".join(lines))


def vector(name, output):
    return [{"id": name, "input": 1, "expected": {"output": output}}]


def test_a_path_keeps_its_suites_match_rules(work):
    work.suite("v/data.json", vector("a", 1))
    work.suite("unrelated.json", vector("a", 1))
    project(work, 'path = "v"')
    assert work.run("--strict", "v/data.json").code == 0
    project(work, 'path = "v"', 'match = [{ at = "", as = "strict-numbers" }]')
    run = work.run("--strict", "v/data.json")
    assert (run.code, run.statuses) == (1, {"s/a": "fail"})
    assert work.run("--strict", "unrelated.json").code == 0


def test_record_by_path_does_not_overwrite_a_known_gap(work):
    before = work.suite("data.json", vector("a", 2)).read_text()
    project(work, 'path = "data.json"')
    assert work.vecrun("gaps", "accept", "--reason", "a bug").code == 0
    update = ["record", "data.json", "--implementation", "m", "--update"]
    refused = work.vecrun(*update)
    assert (refused.code, "known gap" in refused.log, work.read("data.json")) == (2, True, before)
    (work.path / "known-gaps.toml").unlink()
    assert (work.vecrun(*update).code, work.read("data.json") == before) == (0, False)


def test_prune_keeps_the_gaps_of_vectors_that_may_be_lost(work):
    work.suite("v/a.json", vector("a", 3))
    file = work.suite("v/b.json", vector("b", 2))
    project(work, 'path = "v"')
    work.vecrun("gaps", "accept", "--reason", "a bug")
    work.suite("v/a.json", vector("a", 1))
    misnamed = file.rename(file.with_suffix(".jsno"))
    before = work.read("known-gaps.toml")
    assert (work.vecrun("gaps", "prune").code, work.read("known-gaps.toml")) == (1, before)
    pruned = work.vecrun("gaps", "prune", "--no-strict")
    assert (pruned.code, "b.jsno" in pruned.log) == (1, True), pruned
    assert [name in work.read("known-gaps.toml") for name in ("s/a", "s/b")] == [False, True]
    misnamed.unlink()
    assert (work.vecrun("gaps", "prune").code, "s/b" in work.read("known-gaps.toml")) == (0, False)


def test_pytest_reaches_a_config_in_a_hidden_folder_or_says_so(work):
    project(work, 'path = "s.json"', folder=".ci")
    work.suite(".ci/s.json", vector("a", 2))
    work.write("tests/test_own.py", "def test_own(): pass")
    work.write(".ci/test_other.py", "def test_other(): pass")
    work.write("pytest.ini", "[pytest]\ntestpaths = tests .ci/vecrun.toml")
    whole = work.command("pytest", ".")
    assert (whole.code, "1 failed, 1 passed" in whole.log) == (1, True), whole
    assert "passed over" not in whole.log
    ignoring = work.command("pytest", ".", "--ignore", ".ci")
    assert (ignoring.code, "passed over .ci/vecrun.toml" in ignoring.log) == (0, True), ignoring


def test_python_m_does_not_take_vecruns_own_libraries_from_the_project(work):
    project(work, 'path = "s.yaml"')
    work.write("s.yaml", "format: vecrun/1\nvectors: [{id: a, input: 1, expected: {output: 1}}]")
    work.write("yaml/__init__.py", "raise SystemExit('the library under test')")
    done = work.command("python", "-m", "vecrun.runner", "run")
    assert (done.code, "1 passed" in done.log) == (0, True), done
