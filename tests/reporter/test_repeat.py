"""`--repeat`, and gaps that are flaky or are for some platforms."""

import json
import sys

import pytest
from published import validate

slow = pytest.mark.slow
HERE = {"darwin": "macos", "win32": "windows"}.get(sys.platform, "linux")
ELSEWHERE = "macos" if HERE == "windows" else "windows"
ADAPTER = """
    import os
    seen = []

    def answer(name):
        seen.append(name)
        with open("asked", "a") as file:
            file.write(f"{os.getpid()} {name}\\n")
        if name.startswith("needs") and "a" not in seen:
            if name.endswith("crashes"):
                raise KeyError(name)
            return False
        if name.startswith("never"):
            if "a" in seen:
                raise KeyError(name)
            return False
        return name != "wrong"
"""


def project(work, names, **gaps):
    vectors = [{"id": name, "input": name, "expected": {"verdict": "valid"}} for name in names]
    work.suite("s.json", vectors)
    work.write("adapter.py", ADAPTER)
    config = """
        suites.s.path = "s.json"
        implementations.mine = { python = "adapter.py:answer", returns = "bool" }
    """
    work.write("vecrun.toml", config)
    tables = [f'[[gap]]\nid = "{name}"\nreason = "r"\n{keys}\n' for name, keys in gaps.items()]
    work.write("known-gaps.toml", "".join(tables))


def gap(*names, observed='verdict = "invalid"', more="flaky = true"):
    return f"vectors = {[f's/{name}' for name in names]}\nobserved = {{ {observed} }}\n{more}"


@pytest.fixture
def mixed(work):
    """Each vector beside the status that it must have under `--repeat 2`."""
    statuses = {
        "a": "pass",
        "needs-a": "fail",
        "needs-a-flaky": "known_interop_gap",
        "needs-a-plain-gap": "fail",
        "needs-a-crashes": "fail",
        "needs-a-any-crashes": "known_interop_gap",
        "never": "fail",
        "wrong": "fail",
        "steady": "pass",
    }
    project(
        work,
        statuses,
        FLAKY=gap("needs-a-flaky", "needs-a-crashes", "never", "steady"),
        PLAIN=gap("needs-a-plain-gap", more=""),
        ANY=gap("needs-a-any-crashes", "never", "wrong", observed='error = "unstable"'),
    )
    return {f"s/{name}": status for name, status in statuses.items()}


def test_only_a_flaky_gap_that_describes_the_failure_excuses_an_unstable_vector(work, mixed):
    done = work.run("--repeat", "2", "--out", "bundle")
    assert (done.code, done.statuses, done.report["stale_gaps"]) == (1, mixed, [])
    assert done.results["s/needs-a"]["observed"]["error"] == "unstable"
    assert [each["status"] for each in done.results["s/needs-a"]["rounds"]] == ["fail", "pass"]
    assert done.results["s/wrong"]["observed"] == {"verdict": "invalid"}
    assert "rerun: vecrun run --repeat 2 --id s/needs-a" in done.log
    validate("report", done.report)
    validate("bundle-settings", json.loads(work.read("bundle/inputs/settings.json")))
    for folder in ("raw", "rounds/1"):
        assert len(work.read(f"bundle/{folder}/mine/answers.jsonl").splitlines()) == len(mixed)
    analysed = work.vecrun("analyze", "bundle", "--json", "again.json")
    assert json.loads(work.read("again.json")) == done.report, analysed


@slow
def test_a_flaky_gap_is_not_stale_in_a_plain_run(work, mixed):
    done = work.run()
    assert [stale["gap"] for stale in done.report["stale_gaps"]] == ["PLAIN"]
    assert [name for name in mixed if done.statuses[name] == "fail"] == ["s/never", "s/wrong"]


@slow
def test_each_round_has_a_fresh_process_and_its_own_order(work):
    names = [f"v{number}" for number in range(500)]
    project(work, names)
    assert work.run("--repeat", "4").code == 0
    orders = {}
    for line in work.read("asked").splitlines():
        orders.setdefault(line.split()[0], []).append(line.split()[1])
    first, *_, last = orders.values()
    assert (first, last) == (names[::-1], names)
    assert len({tuple(order) for order in orders.values()}) == 4
    assert all(sorted(order) == sorted(names) for order in orders.values())


@slow
def test_accept_records_a_flaky_gap_but_not_for_what_never_passes(work):
    project(work, ["a", "needs-a", "never"], PLAIN=gap("never", more=""))
    done = work.vecrun("gaps", "accept", "--repeat", "2", "--reason", "order")
    assert done.code == 1 and "passed in no round" in done.log
    assert "flaky = true" in work.read("known-gaps.toml")
    flags = "--strict", "--exclude", "s/never"
    assert work.run(*flags, "--repeat", "3").code == 2
    assert work.run(*flags).code == 0
    assert work.run("--id", "s/needs-a").code == 2


@slow
def test_shards_of_rounds_merge_but_not_with_a_plain_shard(work):
    project(work, [f"needs-{number}" for number in range(6)] + ["a"])
    for number in (1, 2):
        work.vecrun("run", "--repeat", "2", "--shard", f"{number}/2", "--json", f"{number}.json")
    merged = work.run("1.json", "2.json", command="merge")
    assert merged.report["summary"]["fail"] == 6 and "unstable" in merged.log
    work.vecrun("run", "--shard", "2/2", "--json", "2.json")
    assert "differ in their --repeat" in work.vecrun("merge", "1.json", "2.json").log


@slow
@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (gap("a", observed='error = "unstable"', more=""), "only a flaky gap"),
        (gap("a", more='platforms = ["darwin"]'), "darwin"),
        (gap("a", more="platforms = []"), "platforms"),
    ],
)
def test_a_gap_that_could_mean_nothing_is_refused(work, keys, words):
    project(work, ["a"], G=keys)
    done = work.run()
    assert done.code == 1 and words in done.log and not done.results


def test_a_gap_applies_only_on_its_platforms(work):
    project(
        work,
        ["needs-here", "needs-elsewhere", "fine"],
        HERE=gap("needs-here", more=f'platforms = ["{HERE}"]'),
        THERE=gap("needs-elsewhere", "fine", more=f'platforms = "{ELSEWHERE}"'),
    )
    done = work.run()
    assert list(done.statuses.values()) == ["known_interop_gap", "fail", "pass"]
    assert (done.report["platform"], done.report["stale_gaps"]) == (HERE, [])


@slow
def test_analyze_and_merge_judge_by_the_platform_of_the_run(work):
    project(work, ["wrong"], THERE=gap("wrong", more=f'platforms = ["{ELSEWHERE}"]'))
    work.write("vecrun.toml", work.read("vecrun.toml") + 'suites.s.settled = ["no-accept:mine"]')
    as_if_elsewhere = (
        "from vecrun.runner import cli; from vecrun.runner.running import plan; "
        f"plan.platform_for = lambda gaps: {ELSEWHERE!r}; cli.main()"
    )
    for flags in (["--out", "b"], *(["--shard", f"{n}/2", "--json", f"{n}.json"] for n in "12")):
        work.command("python", "-c", as_if_elsewhere, "run", *flags)
    analysed = work.vecrun("analyze", "b", "--json", "-")
    assert json.loads(analysed.stdout)["summary"]["known_interop_gap"] == 1
    merged = work.run("1.json", "2.json", command="merge")
    assert (merged.code, merged.report["platform"]) == (2, ELSEWHERE)
    work.vecrun("run", "--shard", "2/2", "--json", "2.json")
    assert "differ in their platform" in work.vecrun("merge", "1.json", "2.json").log


@slow
def test_prune_keeps_an_entry_for_the_other_platforms(work):
    both = f'platforms = ["{HERE}", "{ELSEWHERE}"]'
    project(work, ["a", "b", "wrong"], G=gap("a", "wrong", more=both), H=gap("b", more=both))
    assert work.vecrun("gaps", "prune").code == 0
    done = work.run("--strict")
    assert done.code == 2
    assert [(g["id"], g["vectors"], g["platforms"]) for g in done.report["gaps"]] == [
        ("G", ["s/wrong"], [HERE, ELSEWHERE]),
        ("G.1", ["s/a"], [ELSEWHERE]),
        ("H", ["s/b"], [ELSEWHERE]),
    ]
