"""From a red run, through a gap for each bug, to an upgrade that can be reviewed."""

import json
import re
import shlex
import tomllib

import pytest

ADAPTER = """
    def answer(case):
        if "raises" in case:
            raise ValueError(case["raises"])
        return case["got"]
"""
CONFIG = """
    [suites.s]
    path = "s.json"

    [implementations.mine]
    python = "adapter.py:answer"
    rejects = ["ValueError"]
"""
# Each cause, with pairs of a right output and a wrong one.
DIFFERENCES = {
    ': "&" in place of "&amp;"': [("a &amp; b", "a & b"), ("<p>x&amp;y 12</p>", "<p>x&y 12</p>")],
    ': "\\n" at the end is missing': [("one\n", "one"), ("<p>two</p>\n", "<p>two</p>")],
    ': "\\n" after "<li>" is missing': [("<li>\n<p>a", "<li><p>a"), ("x<li>\nbb", "x<li>bb")],
    ": another letter case": [("ab12ef", "AB12EF"), ("see Foo", "see foo")],
    ": another word": [("6fa1c0de99", "0b77aa31ce"), ("c0ffee12", "12345678")],
    ": another number": [(1, 2), (0.5, 7)],
    ": a text in place of a number": [(1, "1"), (22, "x")],
    " at /items/*/size: another number": [
        ({"items": [{"size": 1}]}, {"items": [{"size": 2}]}),
        ({"items": [0, {"size": 8}]}, {"items": [0, {"size": 9}]}),
    ],
    " at /kind: the member is missing": [({"kind": 1}, {}), ({"kind": "x", "a": 1}, {"a": 1})],
}


def wrong(name, right, got):
    return {"id": name, "input": {"got": got}, "expected": {"output": right}}


def project(work, vectors):
    work.write("vecrun.toml", CONFIG)
    work.write("adapter.py", ADAPTER)
    work.suite("s.json", [wrong("fine", 0, 0), *vectors])


def two_bugs(work):
    escapes = [wrong(f"amp-{n}", f"{n} &amp; b", f"{n} & b") for n in range(3)]
    project(work, [*escapes, *(wrong(f"end-{n}", f"line {n}\n", f"line {n}") for n in range(2))])


def test_the_cause_of_a_wrong_output_is_its_difference(work):
    cases = [(cause, pair) for cause, pairs in DIFFERENCES.items() for pair in pairs]
    project(work, [wrong(f"v{n}", *pair) for n, (_, pair) in enumerate(cases)])
    causes = [result.get("cause") for result in work.run().report["results"][1:]]
    assert causes == [f"wrong output{cause}" for cause, _ in cases]


def test_accept_takes_one_cause_and_the_file_can_be_read(work):
    two_bugs(work)
    done = work.vecrun("gaps", "accept", "--cause", "&amp;", "--reason", "Does not escape")
    assert done.code == 0 and "2 of other causes still fail" in done.log
    text = work.read("known-gaps.toml")
    [gap] = tomllib.loads(text)["gap"]
    assert list(gap["pins"]) == ["s/amp-0", "s/amp-1", "s/amp-2"]
    assert re.search(r'"s/amp-1" = "\w+"  # got "1 & b", not "1 &amp; b"\n', text)
    listed = work.vecrun("gaps", "list").stdout
    assert 'excuses: wrong output: "&" in place of "&amp;"' in listed

    refused = work.vecrun("gaps", "accept", "--cause", "no such", "--reason", "r")
    assert refused.code == 1 and "at the end is missing" in refused.log
    assert work.read("known-gaps.toml") == text


@pytest.mark.parametrize("got", ['a # "b', "x\n[[gap]]", '"\\', "\ud800\u202e#"])
def test_an_answer_stays_a_comment_and_keeps_a_note_after_it(work, got):
    failures = [wrong("out", "right", got), {"id": "no", "input": {"raises": got}, "expected": {}}]
    project(work, failures)
    assert work.vecrun("gaps", "accept", "--reason", "r").code == 0
    noted = re.sub("(?m)(# got .*)$", r"\1 # mine", work.read("known-gaps.toml"))
    work.write("known-gaps.toml", noted.encode())
    project(work, [*failures, wrong("more", 1, 2)])
    assert work.vecrun("gaps", "accept", "--reason", "r").code == 0
    assert work.read("known-gaps.toml").startswith(noted)
    assert work.run().code == 2


def test_an_upgrade_ends_with_its_counts_and_a_command_for_each(work):
    two_bugs(work)
    work.vecrun("gaps", "accept", "--reason", "old")
    fixed = [wrong(f"amp-{n}", "x", "x") for n in range(3)]
    ends = [wrong("end-0", "line 0\n", "line 0"), wrong("end-1", "line 1\n", "LINE 1\n")]
    project(work, [*fixed, *ends, wrong("fresh", 1, 2)])
    done = work.run()
    *_, new, changed, stale, verdict = done.stdout.splitlines()
    assert verdict.endswith("against the known gaps: 1 new, 1 changed, 3 fixed (exit 1)")
    assert 'was: "line 1", not "line 1\\n"' in done.stdout
    assert 'is:  "LINE 1\\n", not "line 1\\n"' in done.stdout
    for line in (new, changed, stale):
        assert work.vecrun(*shlex.split(line.partition(": vecrun ")[2])).code == 0
    assert work.run().code == 2


def test_a_bundle_holds_no_answer_of_a_vector_that_was_left_out(work):
    project(work, [wrong("held-out", "confidential", "leak")])
    work.vecrun("gaps", "accept", "--reason", "r")
    assert "confidential" in work.read("known-gaps.toml")
    assert work.vecrun("run", "--exclude", "s/held-out", "--out", "sealed").code == 0
    files = (file for file in (work.path / "sealed").rglob("*") if file.is_file())
    assert not [file for file in files if b"confidential" in file.read_bytes()]


def test_a_derived_vector_shows_its_base_and_its_change(work):
    base = {"id": "base", "inputs": {"got": 1}, "expected": {"output": 1}}
    patch = [{"op": "add", "path": "/extra", "value": True}]
    derived = {"id": "d", "inputs": {"based_on": "base"}, "patch": patch, "expected": {"output": 2}}
    project(work, [base, derived])
    done = work.run("--out", "sealed")
    assert re.search(r"based on: s/base\n +patch: .*/extra", done.stdout)
    assert done.results["s/d"]["change"] == {"patch": patch}
    assert "based on: s/base" in work.vecrun("analyze", "sealed").stdout


def test_the_reference_is_named_and_its_message_is_kept_apart(work):
    project(work, [{"id": "open", "input": {"got": 1, "raises": "theirs says no"}}])
    work.write("lax.py", "def answer(case): return case['got']")
    work.write("vecrun.toml", CONFIG + '[implementations.lax]\npython = "lax.py:answer"')
    done = work.run("--reference", "mine")
    assert "the reference is mine" in done.stdout
    assert re.search("expected by the reference mine, which said: .*theirs says no", done.stdout)


def test_an_implementation_that_cannot_start_is_one_error(work):
    project(work, [wrong(f"v{n}", n, n) for n in range(600)])
    work.write("adapter.py", "import no_such_library")
    done = work.run()
    assert done.code == 1 and len(done.report["errors"]) == 1
    assert "FAIL" not in done.stdout and "failures" not in done.stdout
    assert done.stdout.endswith("601 vectors were not run (exit 1)\n")


def test_no_line_of_the_log_is_very_long(work):
    long = json.dumps([*range(900)])
    vectors = [wrong("n" * 500, long, long + "x"), wrong("m", [long], {long: 1})]
    project(work, [*vectors, {"id": "e", "input": {"raises": long}, "expected": {}}])
    assert max(map(len, work.vecrun("run").log.splitlines())) < 400
