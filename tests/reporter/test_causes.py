"""Causes: what groups failures in every report, and in `gaps accept`."""

import json
import re
import tomllib
from collections import Counter
from xml.etree import ElementTree

import pytest
from local_examples import local_config
from support import needs, needs_suites

ADAPTER = """
    def answer(reply):
        if isinstance(reply, str):
            raise ValueError(reply)
        return reply
"""
FLAGS = ("s.json", "--python", "adapter.py:answer", "--returns", "reply")
ALIKE = {
    "position": ["bad escape at line 1, col 2", "bad escape at line 12, col 340"],
    "sign and fraction": ["-1 is out of range", "1.5e10 is out of range", "0xFF is out of range"],
    "quoted value": ["no key 'a' here", 'no key "it\'s" here', "no key `b c` here"],
    "pointer": ["/a/0 is no number", "/items is no number"],
    "digest": ["tag 00ff00ff00ff differs", "tag deadbeefdead differs"],
    "list": ["[1, 2, 3] is too long", "[4] is too long"],
    "later lines": ["error: unclosed\n  a = [\n      ^", "banner\nerror: unclosed\n  b = {"],
    "one sign": ["unexpected '?' at 1", "unexpected '?' at 2"],
    "another sign": ["unexpected '@' at 1"],
    "return": ["unexpected character: \r "],
    "tab": ["unexpected character: \t "],
    "a class": ["Base32Error: bad digit"],
    "another class": ["Base58Error: bad digit"],
}


def rejected(name, detail):
    return {"id": name, "input": {"verdict": "invalid", "detail": detail}, "expected": {}}


ACCEPTED = {"id": "accepted", "input": {"verdict": "valid"}, "expected": {}}


def project(work, vectors):
    work.write("adapter.py", ADAPTER)
    work.suite("s.json", vectors)


def gaps_in(work):
    return {
        gap["id"]: list(gap["pins"]) for gap in tomllib.loads(work.read("known-gaps.toml"))["gap"]
    }


def test_values_do_not_split_a_cause_but_words_and_signs_do(work):
    messages = {f"{kind}/{n}": text for kind in ALIKE for n, text in enumerate(ALIKE[kind])}
    vectors = [rejected(f"rejected {name}", text) for name, text in messages.items()]
    vectors += [
        {"id": f"raised {name}", "input": text, "expected": {}}
        for name, text in messages.items()
        if "\n" not in text
    ]
    project(
        work,
        [*vectors, rejected("rejected position/in an object", {"message": ALIKE["position"][0]})],
    )
    pairs = {(name.split("/")[1], r["cause"]) for name, r in work.run(*FLAGS).results.items()}
    assert (
        len(pairs) == len(dict(pairs)) == len({cause for _, cause in pairs}) == 2 * len(ALIKE) - 1
    )
    assert dict(pairs)["rejected position"] == (
        "expected valid, observed invalid: bad escape at line N, col N"
    )
    assert dict(pairs)["raised one sign"] == "exception: ValueError: unexpected '?' at N"


@needs("sh")
def test_a_cause_holds_nothing_of_the_machine_or_the_moment(work):
    script = 'echo "$(date +%s) [$$] $PWD/lib 2.c: cannot read $1" >&2; exit 1'
    reports = []
    for folder in ("one", "another place 2"):
        work.suite(f"{folder}/s.json", [{"id": "a", "input": "x", "expected": {}}])
        work.write(f"{folder}/reject.sh", script)
        flags = ["--exec", "sh reject.sh {input}", "--rejects", "1"]
        reports.append(work.run("s.json", *flags, cwd=folder).report)
    assert reports[0] == reports[1]
    assert "cannot read" in reports[0]["results"][0]["cause"]


def test_a_message_for_each_vector_is_pooled(work):
    words = [first + second for first in "ghijklmnop" for second in "qrstuvwxyz"]
    vectors = [rejected(f"echo {word}", f"cannot parse {word}") for word in words]
    project(
        work, [ACCEPTED, *vectors, *(rejected(f"deep {n}", f"deeper than {n}") for n in range(5))]
    )
    log = work.vecrun("run", *FLAGS).stdout
    assert re.findall(r"(?m)^FAIL  (.*)", log) == [
        "100 vectors: expected valid, observed invalid, for various causes",
        "5 vectors: expected valid, observed invalid: deeper than N",
    ]
    assert "cannot parse gq" in log
    assert work.vecrun("gaps", "accept", *FLAGS, "--reason", "old").code == 0
    assert [len(pins) for pins in gaps_in(work).values()] == [100, 5]
    assert work.vecrun("run", *FLAGS, "--strict").code == 2


def test_a_later_accept_adds_to_the_gap_of_the_same_cause(work):
    vectors = [ACCEPTED, rejected("a", "too deep: 1"), rejected("b", "bad\x1b escape at 1")]
    project(work, vectors)
    work.vecrun("gaps", "accept", *FLAGS, "--reason", "old")
    project(work, [rejected("c", "bad\x1b escape at 7"), rejected("d", "no dates"), *vectors])
    work.vecrun("gaps", "accept", *FLAGS, "--reason", "old")
    assert gaps_in(work) == {"GAP-1": ["s/a"], "GAP-2": ["s/b", "s/c"], "GAP-3": ["s/d"]}
    assert "# cause: expected valid, observed invalid: no dates\n" in work.read("known-gaps.toml")


@pytest.mark.slow
@needs_suites
def test_any_one_report_of_the_jsonpath_example_explains_its_main_cause(work):
    pytest.importorskip("jsonpath_ng")
    work.write("none.toml", "")
    config = local_config("jsonpath", work.path / "example")
    flags = ("--config", config, "--gaps", "none.toml", "--implementation", "jsonpath-ng")
    reports = ("--junit", "junit.xml", "--markdown", "report.md")
    run = work.run(*flags, *reports, env={"GITHUB_ACTIONS": "true"})
    [(cause, count)] = Counter(r.get("cause") for r in run.report["results"]).most_common(1)
    assert count == 288 and cause.endswith("Unexpected character: ?")
    first = next(result for result in run.report["results"] if result.get("cause") == cause)
    assert first["input"]["selector"] == "$[?@]"
    annotation, *_ = (line for line in run.stdout.splitlines() if line.startswith("::error"))
    log = "\n".join(line for line in run.stdout.splitlines() if not line.startswith("::"))
    assert len(log.splitlines()) < 80
    junit = "".join(ElementTree.fromstring(work.read("junit.xml")).itertext())
    markdown = work.read("report.md").replace("&quot;", '"')
    for text in (log, annotation.replace("%0A", "\n"), junit, markdown):
        assert re.search(r"\b288\b.*\s*Unexpected character: \?|288 with this cause", text)
        start = text.index('"selector":"$[?@]"')
        assert "[[1,null],[null,1]]" in text[start : start + 200]
        command = re.search(r"rerun: (.*)", text[start:])[1]
        assert first["id"] in command
    work.command("sh", "-c", f"{command} --json again.json")
    assert [r["id"] for r in json.loads(work.read("again.json"))["results"]] == [first["id"]]


def test_the_report_has_a_rejections_message_unless_equal_runs_may_differ_in_it(work):
    said = ["port 70000 is above 65535", "{now}", "{time} bad", "pid {pid}: bad", "in {file}"]
    work.suite("s.json", [{"id": t, "input": t, "expected": {"output": 1}} for t in said])
    work.write(
        "adapter.py",
        """
        import datetime, os, tempfile, time
        def f(text):
            now, file = datetime.datetime.now(), tempfile.mktemp()
            raise ValueError(text.format(now=now, time=time.time(), pid=os.getpid(), file=file))
        """,
    )
    flags = "s.json", "--python", "adapter.py:f", "--rejects", "ValueError"
    first, second = (work.run(*flags).report for _ in range(2))
    assert first == second
    assert [r.get("message") for r in first["results"]] == [f"ValueError: {said[0]}", *[None] * 4]
    said = ["2020-13-01 is no date", "DEADBEEF01 is too long", "cannot wait 5s"]
    work.suite("s.json", [{"id": t, "input": t, "expected": {"output": 1}} for t in said])
    quoting = [r["message"] for r in work.run(*flags).report["results"]]
    assert quoting == [f"ValueError: {text}" for text in said]
