"""A verdict that says yes is no rejection, for any command. For runs, see test_bite.py."""

import json

import pytest
from bundles import sealed

REPLY = '[implementations.{}]\npython = "a.py:{}"\nreturns = "reply"\n'
ADAPTER = """
    def echo(reply):
        return reply

    def wrong(reply):
        return reply | {"output": "wrong"}

    def refuse(_):
        return False
"""


def vector(name, **expected):
    return {"id": name, "input": name, "expected": expected}


@pytest.mark.slow
@pytest.mark.parametrize(("word", "code"), [("Valid", 1), ("TooLong", 0)])
def test_ignoring_codes_does_not_pass_a_mapped_word_that_accepts(work, word, code):
    work.write("a.py", ADAPTER)
    work.write("t.csv", f"in,result\ngood,{word}\nbad,Malformed\n")
    work.write(
        "vecrun.toml",
        """
        [implementations.i]
        python = "a.py:refuse"
        returns = "bool"
        codes = "ignore"
        [suites.s]
        path = "t.csv"
        format = "csv"
        input = "case.in"
        expect = [{ verdict_from = "case.result" }]
        settled = ["no-accept:i"]
        """,
    )
    assert work.run().code == code
    assert ('weak  s: with the settings of "i"' in work.vecrun("lint").stdout) == (not code)


@pytest.mark.slow
def test_a_word_that_a_mapping_gives_outputs_is_no_rejection_in_a_bundle_either(work):
    work.write("a.py", ADAPTER)
    records = [("decoded", "decoded", 3), ("decoded", "invalid", None), ("late", "late", None)]
    records += [("late", "invalid", None)]
    work.write("t.json", [{"says": s, "result": r, "out": o} for s, r, o in records])
    mapping = """
        [suites.s]
        path = "t.json"
        format = "json"
        input = { verdict = "case.says" }
        expect = [{ verdict_from = "case.result", output = "case.out" }]
    """
    work.write("vecrun.toml", REPLY.format("i", "echo") + mapping)
    assert list(sealed(work, "b").statuses.values()) == ["pass", "fail", "pass", "pass"]


def test_no_exception_stands_for_a_word_that_accepts(work):
    work.write("a.py", ADAPTER)
    work.suite("s.json", [vector("a", verdict="invalid")])
    work.write("vecrun.toml", REPLY.format("i", "echo") + 'rejects = { KeyError = "Success" }')
    run = work.run("s.json")
    assert run.code == 1 and '"i": `rejects` cannot map an exception to "Success"' in run.log


def test_a_reference_cannot_lose_its_output_behind_such_a_word(work):
    work.write("a.py", ADAPTER)
    work.write("vecrun.toml", REPLY.format("one", "echo") + REPLY.format("two", "wrong"))
    replies = {word: {"verdict": word, "output": 1} for word in ("success", "decoded", "late")}
    vectors = [{"id": word, "input": reply} for word, reply in replies.items()]
    stated = vector("stated", verdict="decoded", output=1) | {"input": replies["decoded"]}
    before = work.suite("s.json", [*vectors, stated]).read_bytes()
    run = work.run("s.json", "--reference", "one")
    assert list(run.statuses.values()) == ["fail", "fail", "pass", "pass"]
    recorded = work.vecrun("record", "s.json", "--implementation", "one", "--no-strict")
    assert recorded.code == 2 and 'it accepts with "success"' in recorded.log
    assert (work.path / "s.json").read_bytes() == before


def test_diff_reads_them_as_accepting(work):
    rejected, unchecked = "it need no longer be rejected", "its output is no longer checked"
    edits = {
        "a": ({"verdict": "invalid"}, {"verdict": "success"}, rejected),
        "b": ({"verdict": "invalid"}, {"verdict": ["invalid", "decoded"]}, rejected),
        "c": ({"output": 1}, {"verdict": "Valid", "output": 1}, unchecked),
        "d": ({"verdict": "decoded", "output": 1}, {"verdict": "decoded", "output": 2}, None),
        "e": ({"verdict": "success"}, {"verdict": "invalid"}, None),
        "f": ({"verdict": "invalid"}, {"verdict": "late"}, None),
    }
    for side, file in enumerate(("old.json", "s.json")):
        work.suite(file, [vector(name, **edit[side]) for name, edit in edits.items()])
    changes = json.loads(work.vecrun("diff", "old.json", "s.json", "--json", "-").stdout)["changes"]
    assert {c["id"][2:]: c.get("loosened") for c in changes} == {n: e[2] for n, e in edits.items()}


def test_lint_finds_that_they_contradict_invalid(work):
    expected = {"success": {}, "decoded": {"output": 1}, "late": {}}
    vectors = [
        vector(f"{word}{n}", **stated) | {"input": word}
        for word, more in expected.items()
        for n, stated in enumerate([{"verdict": word} | more, {"verdict": "invalid"}])
    ]
    work.suite("s.json", vectors)
    [suite] = json.loads(work.vecrun("lint", "s.json", "--json", "-").stdout)["suites"]
    assert [(f["kind"], f["vectors"][0]) for f in suite["findings"] if f["vectors"]] == [
        ("contradiction", "s/success0"),
        ("contradiction", "s/decoded0"),
        ("overlap", "s/late0"),
    ]
