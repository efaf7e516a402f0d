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
    ": the end is missing": [("6fa1c0de99", "6fa1c0"), ("ab" * 400 + "12", "ab" * 400)],
    ": the start is missing": [("00c1d2", "c1d2"), ("00" + "9e" * 400, "9e" * 400)],
    ': "=" at the end is missing': [("Zm9vYmFyZm9vYmFyZm9vYg==", "Zm9vYmFyZm9vYmFyZm9vYg")],
    " at /b64: another word": [
        ({"b64": "Zm9v+mFyZm9vYmFyQUJD"}, {"b64": "Zm9vQkxhaEJsYWg/eHl6"}),
        ({"b64": "QUJDREVGRw/GhpamtsbW"}, {"b64": "eHl6+EVGRwQUJDRkdISU"}),
    ],
    ': " " is missing': [("one two", "onetwo"), ("a bc.", "abc.")],
    ": the text is empty": [("<p>a", ""), ("b", "")],
    ": another Unicode normal form": [("caf\u00e9", "cafe\u0301"), ("\u00f1u", "n\u0303u")],
    ": another non-ASCII character": [("café", "cafÃ©"), ("über", "Ã¼ber")],
    ": a non-ASCII escape in place of a non-ASCII character": [
        ("日本", "\\u65e5"),
        ("aé", "a%C3%A9"),
    ],
    ": null in place of a value": [(1, None), ({"a": 1}, None)],
    " at /*: an item is missing": [([1, "a", {}], ["a", {}]), ([[1], [2]], [[2]]), ([1, 2], [1])],
    " at /*: an item is extra": [(["a"], [None, "a"]), ([{"a": 1}], [{"a": 2}, {"a": 1}])],
    " at /a: the items are in another order": [
        ({"a": [1, "x", None]}, {"a": [None, "x", 1]}),
        ({"a": [{"b": 1}, {"b": 2}]}, {"a": [{"b": 2}, {"b": 1}]}),
    ],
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


def test_names_and_words_are_kept_unless_the_input_chose_them(work):
    def vector(name, text, right, got):
        return {"id": name, "input": text, "expected": {"output": right}}, {text: got}

    whole, fraction = {"type": "integer"}, {"type": "float"}
    rows = [
        vector("flat", "k = 1", {"k": whole}, {"k": fraction}),
        vector("deep", "x.yy = [1]", {"x": {"yy": [whole]}}, {"x": {"yy": [fraction]}}),
        vector("own", "{{n}}", "[null]", "[None]"),
        vector("data", "one two", "[one]", "[two]"),
    ]
    work.suite("s.json", [row for row, _ in rows])
    answers = {text: got for _, some in rows for text, got in some.items()}
    work.write("adapter.py", f"def answer(text): return {answers}[text]")
    work.write("vecrun.toml", CONFIG)
    assert [result["cause"] for result in work.run().report["results"]] == [
        *['wrong output at /*/type: "float" in place of "integer"'] * 2,
        'wrong output: "None" in place of "null"',
        "wrong output: another word",
    ]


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


def test_a_printed_command_takes_no_more_than_it_says(work):
    def offered(done, start):
        [line] = [line for line in done.stdout.splitlines() if line.startswith(start)]
        return line.split(": vecrun ")

    project(work, [wrong("old", 1, 2)])
    work.vecrun("gaps", "accept", "--reason", "old")
    project(work, [wrong("old", 1, 3), *(wrong(f"new-{n}", 1, 2) for n in range(40))])
    assert offered(work.run(), "40 new")[0].endswith("with every other failure")
    said, command = offered(work.run("--only", "s/new-*"), "40 new")
    assert said.endswith("or record them")
    assert work.vecrun(*shlex.split(command)).code == 0
    assert work.run().stdout.endswith("against the known gaps: 1 changed (exit 1)\n")


def test_the_log_shows_only_the_largest_of_many_stale_gaps(work):
    project(work, [wrong(f"v{n}", n, n) for n in range(32)])
    gap = '[[gap]]\nid = "G{}"\nreason = "r"\nobserved = {{ verdict = "invalid" }}\nvectors = {}\n'
    gaps = [gap.format(n, [f"s/v{n}"]) for n in range(30)] + [gap.format(30, ["s/v30", "s/v31"])]
    work.write("known-gaps.toml", "".join(gaps))
    stale = re.findall("(?m)^STALE (.*)", work.run().stdout)
    assert len(stale) == 11 and stale[0] == "G30: 2 now passing"
    assert stale[-1] == "21 more in 21 smaller groups; -v shows all"


def test_a_users_comment_beside_a_pin_is_no_answer_and_stays(work):
    project(work, [wrong("a", 1, 2), wrong("b", 1, 2)])
    work.vecrun("gaps", "accept", "--reason", "r")
    own = re.sub("  # got .*", " # got reported upstream", work.read("known-gaps.toml"))
    work.write("known-gaps.toml", own.encode())
    assert "upstream" not in work.vecrun("gaps", "list").stdout
    project(work, [wrong("a", 1, 3), wrong("b", 1, 2)])
    work.vecrun("gaps", "accept", "--reason", "r")
    assert "  # got 3, not 1 # got reported upstream\n" in work.read("known-gaps.toml")


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_bundle_holds_no_answer_of_a_vector_that_was_left_out(work, newline):
    project(work, [wrong("held-out", "confidential", "leak")])
    work.vecrun("gaps", "accept", "--reason", "r")
    work.write("known-gaps.toml", work.read("known-gaps.toml").replace("\n", newline).encode())
    assert 'which got "leak", not "confidential"' in work.vecrun("gaps", "list").stdout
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


def test_a_failure_that_moves_shows_its_outputs_and_suggests_repeat(work):
    project(work, [wrong("a", 1, 2), wrong("b", 3, 3)])
    work.vecrun("gaps", "accept", "--reason", "Off by one")
    assert "--repeat" not in work.vecrun("run", "--out", "before").log
    work.write("adapter.py", 'def answer(case): return {0: 0, 2: 1, 3: 4}[case["got"]]')
    assert "if you changed nothing, `--repeat 2`" in work.vecrun("run", "--out", "after").log
    assert (
        "s/a: known_interop_gap -> pass (2 -> 1)" in work.vecrun("compare", "before", "after").log
    )
