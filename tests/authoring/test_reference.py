import json

import pytest

IMPLEMENTATIONS = """
    def reference(value):
        if value == "crash":
            raise KeyError
        if value == "bad":
            raise ValueError
        if value == "later":
            raise NotImplementedError
        return value

    def other(value):
        return {"wrong": "WRONG", "written": "as written", 1.0: 1.05}.get(value) or reference(value)
"""
CONFIG = """
    [suites.s]
    path = "s.json"
    match = [{ at = "", tolerance = "t" }]
    [tolerances.t]
    absolute = 0.1
    [implementations.other]
    python = "i.py:other"
    rejects = ["ValueError"]
    [implementations.ref]
    python = "i.py:reference"
    rejects = ["ValueError"]
    unsupported = ["NotImplementedError"]
"""


@pytest.fixture
def run(work):
    work.write("i.py", IMPLEMENTATIONS)
    work.write("vecrun.toml", CONFIG)
    vectors = [{"id": str(v), "input": v} for v in ("same", "wrong", "bad", "crash", "later", 1.0)]
    written = {"id": "written", "input": "written", "expected": {"output": "as written"}}
    work.suite("s.json", [*vectors, written])
    return lambda *arguments: work.run("--reference", "ref", *arguments)


def test_the_references_answer_is_the_expectation(run):
    done = run()
    assert {result["implementation"] for result in done.report["results"]} == {"other"}
    assert done.statuses == {
        "s/same": "pass",
        "s/wrong": "fail",
        "s/bad": "pass",
        "s/crash": "fail",
        "s/later": "skip",
        "s/1.0": "pass",
        "s/written": "pass",
    }
    assert done.results["s/wrong"]["expected"]["output"] == "wrong"


def test_a_gap_excuses_a_divergence_but_no_error_of_the_reference(work, run):
    gap = '[[gap]]\nid = "{0}"\nreason = "r"\nvectors = ["s/{0}"]\nobserved = {{ {1} }}\n'
    wrong = gap.format("wrong", 'verdict = "valid", output = "WRONG"')
    work.write("known-gaps.toml", wrong + gap.format("crash", 'error = "exception"'))
    assert run("--only", "s/wrong").code == 2
    assert run("--only", "s/crash").code == 1


@pytest.mark.parametrize("setting", ['cwd = "nowhere"', "suites = []"])
def test_nothing_passes_without_the_reference(work, run, setting):
    work.write("vecrun.toml", f"{CONFIG}    {setting}\n")
    done = run("--only", "s/same")
    assert (done.code, done.report["summary"]["pass"]) == (1, 0)


def test_it_cannot_be_compared_with_itself_alone(run):
    assert run("--implementation", "ref").code == 1


def test_shards_merge_into_the_whole(work, run):
    for number in (1, 2):
        work.write(f"{number}.json", json.dumps(run("--shard", f"{number}/2").report).encode())
    assert work.run("1.json", "2.json", command="merge").statuses == run().statuses
