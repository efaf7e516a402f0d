"""`compare` where the library or the suite has changed, and `analyze --whole`."""

import json
import shutil
from pathlib import Path

import pytest
from published import validate
from support import Workspace

STORED = Path(__file__).parent / "stored"
CONFIG = """
strict = true
[suites.s]
path = "s.json"
[implementations.fixed]
python = "adapter.py:fixed"
[implementations.broken]
python = "adapter.py:broken"
"""
GAPS = """
    [[gap]]
    id = "ONE"
    reason = "Gives nothing for 1"
    implementation = "fixed"
    vectors = ["s/a"]
    observed = { verdict = "valid", output = 0 }
"""
OLD = "fixed = lambda n: 0 if n == 1 else n\nbroken = lambda n: n"
NEW = "fixed = lambda n: n\nbroken = lambda n: 0 if n == 2 else n"
INPUTS = {"a": 1, "b": 2, "c": 3, "d": 4}


def write_suite(work, inputs, **members):
    vectors = [{"id": name, "input": n, "expected": {"output": n}} for name, n in inputs.items()]
    work.suite("s.json", [vector | members for vector in vectors])


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """An upgrade of two libraries. It fixes the gap of one, and breaks the other."""
    work = Workspace(tmp_path_factory.mktemp("upgrade"))
    work.write("vecrun.toml", CONFIG)
    work.write("known-gaps.toml", GAPS)
    write_suite(work, INPUTS)
    for name, adapter in (("old", OLD), ("new", NEW)):
        work.write("adapter.py", adapter)
        finished = work.vecrun("run", "--out", name)
    assert "1 new, 1 fixed" in finished.log
    return work


@pytest.fixture
def copy(runs, work):
    shutil.copytree(runs.path, work.path, dirs_exist_ok=True)
    return work


def compared(work, *arguments, code=0):
    finished = work.vecrun("compare", *arguments, "--json", "-")
    assert finished.code == code, finished
    validate("comparison", comparison := json.loads(finished.stdout))
    return comparison, finished.stderr


def outcome(pair):
    scores = pair["left"]["score"], pair["right"]["score"]
    return pair["relation"], *scores, pair["fixes"], pair["regressions"]


def test_fixing_a_gap_wins_and_several_implementations_are_compared_in_pairs(runs):
    comparison, log = compared(runs, "old", "new", "--fail-on-regression", code=1)
    assert {pair["right"]["implementation"]: outcome(pair) for pair in comparison["pairs"]} == {
        "fixed": ("right_better", 0.75, 1, ["s/a"], []),
        "broken": ("left_better", 1, 0.75, [], ["s/b"]),
    }
    assert "fixed: score 0.75" in log and "fixed: score 1" in log
    alone, _ = compared(runs, "old", "new", "--implementation=fixed", "--fail-on-regression")
    assert alone == comparison["pairs"][0]


@pytest.mark.slow
def test_a_stale_gap_hides_no_other_error(copy):
    copy.write("vecrun.toml", CONFIG.replace("adapter.py:broken", "adapter.py:absent"))
    assert "1 fixed" in copy.vecrun("run", "--out", "erring").log
    comparison, _ = compared(copy, "old", "erring", "--implementation=fixed")
    assert outcome(comparison)[:3] == ("incomparable", 0.75, None)


@pytest.mark.slow
def test_the_gate_is_not_green_for_a_run_that_broke(copy):
    copy.write("adapter.py", OLD + "\nimport atexit, os\natexit.register(os._exit, 3)")
    assert copy.vecrun("run", "--out", "erring").code == 1
    for left, right, code in (("old", "erring", 1), ("erring", "old", 1), ("erring", "new", 0)):
        flags = ("--implementation=fixed", "--fail-on-regression")
        comparison, log = compared(copy, left, right, *flags, code=code)
        assert (comparison["relation"], comparison["regressions"]) == ("incomparable", [])
        assert ("a regression cannot be ruled out" in log) == bool(code)


@pytest.mark.slow
def test_the_gate_is_not_green_against_a_run_that_stopped_early(copy):
    copy.write("known-gaps.toml", "gap = []")
    flags = ("run", "--implementation=broken")
    copy.write("adapter.py", "broken = lambda n: 0 if n == 1 else n")
    copy.vecrun(*flags, "--fail-fast", "--out", "stopped")
    copy.write("adapter.py", "broken = lambda n: 0 if n in (1, 4) else n")
    copy.vecrun(*flags, "--out", "worse")
    comparison, log = compared(copy, "stopped", "worse", "--fail-on-regression", code=1)
    assert comparison["regressions"] == [] and "the left run" in log
    compared(copy, "worse", "worse", "--fail-on-regression")


def test_common_pairs_vectors_by_meaning_and_counts_the_rest(copy):
    write_suite(copy, {"a": 1, "moved": 2, "c": 30, "e": 5, "f": 6}, tags=["new"])
    copy.vecrun("run", "--implementation=broken", "--out", "later")
    arguments = ("old", "later", "--implementation=broken")
    refused = copy.vecrun("compare", *arguments)
    assert refused.code == 2 and "--common" in refused.stderr
    comparison, log = compared(copy, *arguments, "--common", "--fail-on-regression", code=1)
    assert outcome(comparison) == ("left_better", 1, 0.5, [], ["s/moved"])
    counts = {"vectors": 2, "renamed": 1, "changed": 1, "left_only": 1, "right_only": 2}
    assert comparison["common"] == counts
    assert comparison["right"]["part"] == "2 of 5 vectors"
    assert "2 common vectors" in log


@pytest.mark.slow
def test_under_other_match_rules_no_vector_is_common(copy):
    loose = CONFIG.replace('"s.json"', '"s.json"\nmatch = [{ at = "", as = "unordered" }]')
    copy.write("vecrun.toml", loose)
    copy.vecrun("run", "--out", "loose")
    refused = copy.vecrun("compare", "old", "loose", "--common")
    assert refused.code == 2 and "means the same in both" in refused.stderr, refused


def shortfall(work, bundle):
    finished = work.vecrun("analyze", bundle, "--whole", "--json", "whole.json")
    assert finished.code == 1 and json.loads(work.read("whole.json"))["errors"], finished
    return finished.stderr


def test_whole_holds_a_bundle_to_the_suite_as_it_is_now(copy):
    write_suite(copy, dict(reversed(INPUTS.items())), description="Reworded")
    assert copy.vecrun("analyze", "new", "--whole").code == 0
    write_suite(copy, INPUTS | {"d": 5})
    assert "not the ones that it has now" in shortfall(copy, "new")
    assert copy.vecrun("analyze", "new").code == 0


@pytest.mark.parametrize(
    ("flag", "said"),
    [
        ("--only=s/a", "holds 1 of 4 vectors"),
        pytest.param("--shard=1/2", "of 4 vectors", marks=pytest.mark.slow),
        pytest.param("--fail-fast", "never ran", marks=pytest.mark.slow),
    ],
)
def test_a_part_is_not_whole(copy, flag, said):
    copy.vecrun("run", flag, "--out", "part")
    assert said in shortfall(copy, "part")


@pytest.mark.slow
def test_whole_needs_every_suite_and_a_config_of_the_users_own(copy):
    copy.write("t.json", copy.read("s.json"))
    copy.write("vecrun.toml", CONFIG + '[suites.t]\npath = "t.json"')
    assert 'lacks suite "t"' in shortfall(copy, "new")
    own = next((copy.path / "new").rglob("vecrun.toml"))
    refused = copy.vecrun("analyze", "new", "--whole", "--config", own)
    assert refused.code == 2 and "outside the bundle" in refused.stderr
    (copy.path / "vecrun.toml").unlink()
    refused = copy.vecrun("analyze", "new", "--whole")
    assert refused.code == 2 and "needs a config" in refused.stderr


@pytest.mark.slow
def test_a_bundle_of_the_first_release_can_be_whole(work):
    shutil.copytree(STORED / "project", work.path, dirs_exist_ok=True)
    finished = work.vecrun("analyze", STORED / "python-1.zip", "--whole")
    assert finished.code == 0, finished
