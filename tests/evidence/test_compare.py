"""`compare`."""

import json
import shutil

import pytest
from bundles import contents, replace_in, reseal
from published import validate
from support import Workspace, needs_posix

LIBRARY = """
    import json, os, sys

    version, ways = sys.argv[1], json.loads(sys.argv[2])
    print(json.dumps({"vecrun": 1, "name": "lib", "version": version}), flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        reply = ways.get(request["input"], {"verdict": "valid", "output": request["input"]})
        if isinstance(reply, int):
            os._exit(reply)
        print(json.dumps({"id": request["id"], **reply}), flush=True)
"""
WRONG = {"verdict": "valid", "output": None}
WAYS = {
    "old": ("1", {"a": WRONG, "b": {"verdict": "invalid"}}),
    "new": ("1", {"c": {"unsupported": "no more"}}),
    "relabelled": ("2", {"a": WRONG, "b": {"verdict": "invalid"}}),
    "detour": ("1", {"a": {"verdict": "valid", "output": "x"}, "b": {"verdict": "invalid"}}),
    "crashing": ("1", {"a": WRONG, "b": 9}),
    "idle": ("1", {name: {"unsupported": "no"} for name in "abcd"}),
}
NOTHING = {
    "outputs": {},
    "verification": {},
    "verification_evidence": {},
    "verifier_versions": {},
    "execution_facts": {},
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("runs"))
    work.write("lib.py", LIBRARY)
    work.suite("s.json", [{"id": n, "input": n, "expected": {"output": n}} for n in "abcd"])
    tables = {}
    for name, (version, ways) in WAYS.items():
        command = f"python -S lib.py {version} '{json.dumps(ways)}'"
        work.vecrun("run", "s.json", "--stream", command, "--out", name)
        tables[name] = f"stream = {json.dumps(['python', 'lib.py', version, json.dumps(ways)])}"
    work.write("two.toml", "".join(f"[implementations.{n}]\n{tables[n]}\n" for n in ("old", "new")))
    work.vecrun("run", "s.json", "--config", "two.toml", "--out", "both")
    for name, flags in (("part", "--only=s/a"), ("shard", "--shard=1/2")):
        work.vecrun("run", "s.json", "--stream", "python -S lib.py 1 {}", flags, "--out", name)
    return work


def compared(runs, *arguments):
    finished = runs.vecrun("compare", *arguments, "--json", "-")
    assert finished.code == 0, finished
    validate("comparison", comparison := json.loads(finished.stdout))
    return comparison


def test_regressions_and_fixes_lead_and_a_skip_is_a_regression(runs):
    comparison = compared(runs, "old", "new")
    assert (comparison["left"]["score"], comparison["right"]["score"]) == (0.5, 0.75)
    assert (comparison["relation"], comparison["delta"]) == ("right_better", 0.25)
    assert (comparison["regressions"], comparison["fixes"]) == (["s/c"], ["s/a", "s/b"])
    assert comparison["differences"]["outputs"] == {
        "s/a": {"left": None, "right": "a"},
        "s/b": {"right": "b"},
        "s/c": {"left": "c"},
    }
    gated = runs.vecrun("compare", "old", "new", "--fail-on-regression")
    assert gated.code == 1 and gated.stdout.startswith("regressions: 1\n  s/c: pass -> skip")
    assert runs.vecrun("compare", "old", "detour", "--fail-on-regression").code == 0


def test_swapping_the_sides_mirrors_it(runs):
    there, back = compared(runs, "crashing", "new"), compared(runs, "new", "crashing")
    swap = {"left": "right", "right": "left"}
    assert back == there | {
        "left": there["right"],
        "right": there["left"],
        "relation": "left_better",
        "delta": -there["delta"],
        "regressions": there["fixes"],
        "fixes": there["regressions"],
        "differences": {
            kind: {key: {swap[s]: v for s, v in pair.items()} for key, pair in changes.items()}
            for kind, changes in there["differences"].items()
        },
    }


def test_two_readings_are_identical_and_change_nothing(runs, work):
    before = contents(runs.path / "old")
    shutil.copytree(runs.path / "old", work.path / "moved")
    work.vecrun("pack", runs.path / "new", "new.zip")
    runs.vecrun("compare", "old", "new", "--json", work.path / "first.json")
    work.vecrun("compare", "moved", "new.zip", "--json", "second.json")
    assert work.read("first.json") == work.read("second.json")
    assert runs.vecrun("compare", "old", "new", "--json", "old/c.json").code == 2
    assert contents(runs.path / "old") == before


@pytest.mark.parametrize(
    ("right", "trace", "changes"),
    [
        ("old", "same", {}),
        ("relabelled", "same", {"verifier_versions": {"default": {"left": "1", "right": "2"}}}),
        ("detour", "different", {"outputs": {"s/a": {"left": None, "right": "x"}}}),
    ],
)
def test_equal_scores_have_no_tie_breaker(runs, right, trace, changes):
    comparison = compared(runs, "old", right)
    assert (comparison["relation"], comparison["delta"], comparison["trace"]) == ("equal", 0, trace)
    assert comparison["differences"] == NOTHING | changes


def test_another_way_to_fail_shows_in_evidence_and_execution(runs):
    found = compared(runs, "old", "crashing")["differences"]
    assert {kind: list(changes) for kind, changes in found.items() if changes} == {
        "verification_evidence": ["s/b"],
        "execution_facts": ["s/b"],
    }
    assert found["verification_evidence"]["s/b"]["right"]["error"] == "crash"
    assert found["execution_facts"]["s/b"]["right"] == {"exit_status": 9, "timed_out": False}


@pytest.mark.parametrize("left", ["old", "idle"])
def test_a_null_score_is_incomparable_even_with_itself(runs, left):
    comparison = compared(runs, left, "idle")
    assert comparison["right"]["score"] is None
    assert (comparison["relation"], comparison["delta"]) == ("incomparable", None)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("old", "part"), "vecrun diff"),
        (("old", "shard"), "different shards"),
        (("absent", "s.json"), "left (absent)"),
        (("old", "s.json"), "right (s.json)"),
        (("old", "both"), "several implementations: old, new"),
        (("both", "both", "--implementation", "olde"), 'did you mean "old"'),
    ],
)
def test_what_cannot_be_compared_exits_2(runs, arguments, said):
    finished = runs.vecrun("compare", *arguments)
    assert finished.code == 2 and said in finished.stderr, finished


def test_the_log_shows_where_long_outputs_part(work):
    work.suite("s.json", [{"id": "a", "input": "." * 300 + "end", "expected": {}}])
    for name in ("lower", "upper"):
        work.write("a.py", f"{name} = lambda text: text.{name}()")
        work.vecrun("run", "s.json", "--python", f"a.py:{name}", "--out", name)
    log = work.vecrun("compare", "lower", "upper").stdout
    assert 'end" -> ' in log and 'END"' in log, log


def test_two_implementations_of_one_bundle(runs):
    sides = ("--left-implementation", "old", "--right-implementation", "new")
    assert compared(runs, "both", "both", *sides)["delta"] == 0.25


def test_a_boolean_for_a_count_names_its_side_and_leaves_no_earlier_comparison(runs, work):
    shutil.copytree(runs.path / "new", work.path / "new")
    replace_in(work.path / "new/summary.json", '"skip": 1', '"skip": true')
    reseal(work.path / "new")
    work.write("c.json", {"schema": "vecrun.comparison/1", "relation": "equal"})
    finished = work.vecrun("compare", runs.path / "old", "new", "--json", "c.json")
    assert finished.code == 1 and "right (new)" in finished.stderr, finished
    assert not (work.path / "c.json").exists()


@needs_posix
def test_a_failed_write_leaves_nothing(runs, work):
    script = 'ulimit -f 0; vecrun compare "$0" "$1" --json c.json'
    finished = work.command("sh", "-c", script, runs.path / "old", runs.path / "new")
    assert finished.code == 2 and "c.json: cannot be written" in finished.stderr, finished
    assert list(work.path.iterdir()) == []
