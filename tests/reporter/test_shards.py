"""Results do not depend on jobs or shards."""

import random

import pytest

ADAPTER = """
def f(n):
    if n % 50 == 7:
        raise NotImplementedError("sevens")
    return n + (n % 40 == 3)
"""
CONFIG = """
[suites.s]
path = "s.json"
[implementations.a]
python = "adapter.py:f"
unsupported = ["NotImplementedError"]
[implementations.b]
python = "builtins:abs"
"""
GAPS = """
[[gap]]
id = "G"
reason = "Off by one"
implementation = "a"
vectors = ["s/3", "s/4", "s/gone"]
observed = { verdict = "valid", output = 4 }
"""


def vectors(count):
    return [{"id": str(n), "input": n, "expected": {"output": n}} for n in range(count)]


@pytest.fixture
def project(work):
    work.write("adapter.py", ADAPTER)
    work.write("vecrun.toml", CONFIG)
    work.write("known-gaps.toml", GAPS)
    work.suite("s.json", vectors(9))
    return work


def shard(work, index, count, *flags):
    work.vecrun("run", "--shard", f"{index}/{count}", "--json", f"{index}.json", *flags)
    return f"{index}.json"


@pytest.mark.parametrize("flags", [[], ["--strict"]])
@pytest.mark.slow
def test_merged_shards_are_the_whole_run(project, flags):
    project.suite("s.json", vectors(5000))
    whole = project.run("--jobs", 1, *flags).report
    assert whole["summary"] == {
        "total": 10_000,
        "pass": 9775,
        "fail": 124,
        "skip": 100,
        "known_interop_gap": 1,
    }
    files = [shard(project, index, 3, "--jobs", index, *flags) for index in (3, 1, 2)]
    assert project.run(*files, command="merge").report == whole


def test_a_shard_keeps_its_vectors_when_the_suite_is_reordered(project):
    project.suite("s.json", written := vectors(40))
    before = project.run("--shard", "1/2")
    random.Random(1).shuffle(written)
    project.suite("s.json", written)
    after = project.run("--shard", "1/2")
    assert 0 < len(before.results) < 40
    assert (after.results.keys(), after.report["task_id"]) == (
        before.results.keys(),
        before.report["task_id"],
    )


def test_merge_refuses_what_is_not_one_whole_run(project):
    first, second = shard(project, 1, 2), shard(project, 2, 2)

    def refusal(*files):
        run = project.run(*files, command="merge")
        assert run.code == 1
        return run.report["errors"][0]

    assert project.run(first, second, command="merge").code == 1
    assert project.run(first, second, "--no-strict", command="merge").code == 2
    assert project.run(first, second, "--no-strict", "--allow-gaps", command="merge").code == 0
    assert "missing shards: 2/2" in refusal(first)
    assert "repeated shards: 1/2" in refusal(first, first, second)
    assert "not a JSON report" in refusal(first, "s.json")
    project.write(
        "forged.json", project.read(second).replace('"status":"pass"', '"status":"skip"', 1)
    )
    assert "do not add up" in refusal(first, "forged.json")
    project.write("none.toml", "")
    assert "known gaps" in refusal(first, shard(project, 2, 2, "--gaps", "none.toml"))
    assert "not completed" in refusal(first, shard(project, 2, 2, "--gaps", "missing.toml"))
    project.suite("s.json", vectors(8))
    assert "task_id" in refusal(first, shard(project, 2, 2))


def test_an_empty_shard_is_no_error_but_a_run_of_only_skips_is(project):
    runs = [
        project.vecrun(
            "run", "--no-strict", "--only", "s/7", "--shard", f"{n}/2", "--json", f"{n}.json"
        )
        for n in (1, 2)
    ]
    assert [run.code for run in runs] == [0, 0]
    merged = project.run("1.json", "2.json", command="merge")
    assert merged.code == 1
    assert "skipped all" in merged.report["errors"][0]


@pytest.mark.parametrize("jobs", [1, 3])
def test_fail_fast_stops_at_the_first_failure(project, jobs):
    project.suite("s.json", vectors(600))
    results = project.run("--fail-fast", "--jobs", jobs).report["results"]
    assert len(results) == 1200
    assert [r["id"] for r in results if r["status"] == "fail"][0] == "s/43"  # noqa: RUF015
    assert {r["observed"]["error"] for r in results[44:]} == {"not_run"}


def test_jobs_are_processes(work):
    work.write("adapter.py", "import os\ndef f(_): return os.getpid()")
    work.suite("s.json", [{"id": str(n), "input": 0, "expected": {"output": 0}} for n in range(6)])
    results = work.run("s.json", "--python", "adapter.py:f", "--jobs", 3).report["results"]
    assert len({result["observed"]["output"] for result in results}) == 3


def test_merged_shards_carry_no_more_passing_vectors_than_one_run(work):
    work.suite(
        "s.json",
        [{"id": f"v{n}", "input": "x" * 16000, "expected": {"output": 16000}} for n in range(600)],
    )
    work.write("adapter.py", "def f(text): return len(text)")
    run = "run", "s.json", "--python", "adapter.py:f"
    for name, flags in {"whole": (), "1": ("--shard=1/2",), "2": ("--shard=2/2",)}.items():
        work.vecrun(*run, *flags, f"--json={name}.json")
    work.vecrun("merge", "1.json", "2.json", "--json=merged.json")
    whole, merged = (work.read(f"{name}.json").splitlines() for name in ("whole", "merged"))
    assert 0 < sum('"input"' in line for line in whole) < 600
    assert [*map(hash, merged)] == [*map(hash, whole)]
