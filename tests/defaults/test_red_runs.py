"""Under default settings, what may hide a fault is red, and the log dictates the way to green."""

import json
import re
import sys

import pytest
from support import needs_posix

CONFIG = '[implementations.i]\npython = "a.py:f"\n{}\n[suites.s]\npath = "s.json"\n{}\n'
REJECTED = {"verdict": "invalid"}


def echoed(name, value=1, **more):
    return {"id": name, "input": value, "expected": {"output": value}, **more}


def project(work, vectors, body="return x", implementation="", suite=""):
    work.write("a.py", f"def f(x):\n    {body}\n")
    work.suite("s.json", vectors)
    work.write("vecrun.toml", CONFIG.format(implementation, suite))


def obey(work, log):
    """Put the line above the verdict into the table that the line before it names."""
    *_, hint, line, _ = log.splitlines()
    table, key = re.search(r"\[\S+\]", hint)[0], line.partition(" ")[0]
    config = re.sub(rf"(?m)^{key} = .*\n", "", work.read("vecrun.toml"))
    work.write("vecrun.toml", config.replace(table, f"{table}\n{line}"))


GOOD = [echoed(f"v{n}", n) for n in range(10)]
SKIPS = "if x > 1: raise NotImplementedError\n    return x"
UNSUPPORTED = 'unsupported = ["NotImplementedError"]'
ONLY_BAD = [{"id": "a", "input": 1, "expected": REJECTED}]


@pytest.mark.parametrize(
    ("set_up", "words"),
    [
        ((GOOD, SKIPS, UNSUPPORTED), "8 skips are not declared"),
        ((GOOD, SKIPS, UNSUPPORTED + '\nmay_skip = ["s/v2"]'), "7 skips are not declared"),
        (([*GOOD, echoed("big", requires=["bigint"])],), "1 skip is not declared"),
        (
            (ONLY_BAD, "raise ValueError", 'rejects = ["ValueError"]', 'settled = ["field:x"]'),
            "1 implementation accepts no input",
        ),
    ],
)
def test_one_dictated_edit_gets_back_to_green(work, set_up, words):
    project(work, *set_up)
    red = work.run()
    assert red.stdout.splitlines()[-1] == f"{words} (exit 1)"
    assert work.run("--no-strict").stdout.endswith("; strict is off (exit 0)\n")
    obey(work, red.stdout)
    assert work.run().code == 0
    assert ("field:x" in work.read("vecrun.toml")) == ("field:x" in str(set_up))


def test_a_thousand_skips_are_declared_by_their_folders(work):
    vectors = [echoed(f"{'ab'[n % 2]}/v{n}", n) for n in range(2, 1000)]
    project(work, [echoed("kept/one"), *vectors], SKIPS, UNSUPPORTED)
    assert work.run().stdout.splitlines()[-2] == 'may_skip = ["s/a/*", "s/b/*"]'


def test_a_fixed_gap_is_red_and_the_flag_overrides_the_config(work):
    project(work, GOOD, "return x + (x > 6)")
    assert work.vecrun("gaps", "accept", "--reason", "r").code == 0
    project(work, GOOD)
    *_, hint, verdict = work.run().stdout.splitlines()
    assert (verdict, "vecrun gaps prune" in hint) == (
        "against the known gaps: 3 fixed (exit 1)",
        True,
    )
    work.write("vecrun.toml", "strict = false\n" + work.read("vecrun.toml"))
    assert work.run("--strict").code == 1
    reports = {"--junit": "r.xml", "--markdown": "r.md", "--html": "r.html"}
    lenient = work.run(*(word for pair in reports.items() for word in pair))
    assert (lenient.code, lenient.report["strict"]) == (0, False)
    assert '<property name="strict" value="false"/>' in work.read("r.xml")
    assert all("strict is off" in work.read(name) for name in ("r.md", "r.html"))
    assert "strict is off" in work.command("pytest", "vecrun.toml").stdout


def test_gaps_cannot_excuse_an_implementation_that_accepts_nothing(work):
    project(work, GOOD, "import absent")
    assert work.vecrun("gaps", "accept", "--reason", "r").code == 1
    assert not (work.path / "known-gaps.toml").exists()
    assert work.vecrun("gaps", "accept", "--reason", "r", "--no-strict").code == 0
    ran = work.run("--allow-gaps")
    assert (ran.code, ran.report["summary"]["known_interop_gap"]) == (1, 10)
    assert "no-accept:i" in ran.report["doubts"][0]


def test_accepting_is_counted_by_operation_over_shards_and_workers(work):
    work.write("a.py", "def read(x): return x\ndef check(x): raise ValueError")
    bad = [{"id": f"b{n}", "operation": "check", "input": n, "expected": REJECTED} for n in (1, 2)]
    work.suite("s.json", [*(v | {"operation": "read"} for v in GOOD), *bad])
    work.write("vecrun.toml", CONFIG.format('rejects = ["ValueError"]', "").replace(":f", ""))
    whole = work.run("--out", "bundle")
    assert whole.code == 1 and "accepted no input of check" in whole.report["doubts"][0]
    assert work.run("--only", "s/b*").code == 0
    for n in (1, 2):
        assert work.vecrun("run", "--shard", f"{n}/2", "--json", f"{n}.json").code == 0
    merged = work.run("1.json", "2.json", command="merge")
    assert merged.report["errors"] == whole.report["errors"]
    assert work.command("pytest", "vecrun.toml", "-n", "2").code == 1
    assert work.command("pytest", "vecrun.toml", "-k", "b1").code == 0


def test_a_suite_of_rejections_is_shown_by_another_that_is_accepted(work):
    project(work, GOOD, "if x == 'bad': raise ValueError\n    return x", 'rejects = ["ValueError"]')
    work.suite("bad.json", [{"id": "a", "input": "bad", "expected": REJECTED}])
    work.write("vecrun.toml", work.read("vecrun.toml") + '[suites.bad]\npath = "bad.json"')
    assert work.run().code == work.run("--suite", "bad").code == 0


def test_what_accepts_nothing_is_no_reference_and_is_not_recorded(work):
    work.write("a.py", "def f(x):\n    if x: raise ValueError")
    before = work.suite("s.json", [{"id": "a", "input": 1}]).read_bytes()
    other = '[implementations.ref]\npython = "a.py:f"\nrejects = ["ValueError"]'
    work.write("vecrun.toml", CONFIG.format('rejects = ["ValueError"]', other))
    assert work.vecrun("record", "--implementation", "ref").code == 2
    assert (work.path / "s.json").read_bytes() == before
    work.suite("s.json", [{"id": "a", "input": 1}, {"id": "b", "input": 0, "expected": {}}])
    ran = work.run("--reference", "ref")
    assert (ran.code, [d.split()[-1] for d in ran.report["doubts"]]) == (1, ["(no-accept:ref)"])


def test_all_suites_share_one_allowance_for_large_outputs(work):
    work.write("a.py", 'def f(x): return "x" * 1_000_000')
    for suite in "ab":
        work.suite(f"{suite}.json", [echoed(f"v{n}", n) for n in range(20)])
    results = work.run("a.json", "b.json", "--python", "a.py:f").results
    assert ["output_excerpt" in results[id] for id in ("a/v19", "b/v19")] == [False, True]


@needs_posix
@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["-v", "--html", "r.html", "--junit", "r.xml"]])
def test_600_wrong_outputs_of_a_megabyte_fit_in_600(work, flags):
    project(work, [echoed(f"v{n}", n) for n in range(600)], 'return "x" * 1_000_000')
    limited = ["sh", "-c", 'ulimit -v 600000; exec "$@"', "sh"]
    ran = work.command(*limited, "vecrun", "run", "-j1", "--json", "r.json", *flags)
    assert ran.stdout.endswith("600 failures that no known gap explains (exit 1)\n"), ran
    first, *_, last = json.loads(work.read("r.json"))["results"]
    assert len(first["observed"]["output"]) == 1_000_000
    assert last["output_excerpt"].endswith("(1000002 bytes of JSON)")
    assert work.command(*limited, "vecrun", "gaps", "accept", "--reason", "r").code == 0
    assert work.command(*limited, sys.executable, "-m", "vecrun.runner", "run").code == 2
