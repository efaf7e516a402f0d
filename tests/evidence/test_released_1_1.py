"""What users stored with vecrun 1.1.0 still opens. `stored/1.1/made-by.sh` says how it was made."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

STORED = Path(__file__).parent / "stored" / "1.1"
PLUG_IN = ("--config", STORED / "project/plug-in.toml")
# Each of these has a crash that 1.1 took for a rejection, so a later release may judge it anew.
MISJUDGED = ["name-error", "http-traceback"]
SOUND = sorted({path.stem for path in STORED.glob("bundles/*.zip")} - set(MISJUDGED))
# These are whole runs of one implementation, and no two have different suites of one name.
SCORES = {
    "python": ("sums", "25%"),
    "stream": ("sums", "33.3%"),
    "exec": ("sums", "25%"),
    "http": ("sums", "25%"),
    "failures": ("sums", "25%"),
    "allow-gaps": ("sums", "25%"),
    "expiring-gaps": ("sums", "25%"),
    "path": ("easy", "100%"),
    "pyproject": ("easy", "100%"),
    "exec-default-codes": ("easy", "100%"),
    "stale-gaps": ("easy", "100%"),
    "stale-gaps-strict": ("easy", "100%"),
    "cannot-start": ("easy", "no score"),
    "exec-mixed-inputs": ("mixed", "100%"),
    "operations": ("hex", "75%"),
    "mapped": ("rows", "50%"),
    "jws": ("tokens", "66.6%"),
    "envelope": ("envelope", "100%"),
    "match-rules": ("rules", "85.7%"),
    "wide-tolerance": ("loose", "50%"),
    "plug-in": ("letters", "50%"),
    "doubt": ("doubted", "100%"),
    "doubt-strict": ("doubted", "no score"),
    "undeclared-skip": ("skips", "50%"),
    "undeclared-skip-strict": ("skips", "50%"),
    "no-features": ("features", "50%"),
    "env": ("features", "100%"),
    "nothing-accepted": ("invalid", "100%"),
    "repeat": ("unstable", "50%"),
    "reference": ("open", "75%"),
}


def bundle(name):
    return STORED / "bundles" / f"{name}.zip"


def summary_of(name):
    with zipfile.ZipFile(bundle(name)) as archive:
        return json.loads(archive.read("summary.json"))


def stored_json(name):
    return json.loads((STORED / name).read_bytes())


def statuses(report):
    return {(r["implementation"], r["id"]): (r["status"], r.get("gap")) for r in report["results"]}


def outcome(report):
    """All that a report says about its run, without the wording."""
    return {name: report[name] for name in ("exit_code", "task_id", "summary", "strict")} | {
        "statuses": statuses(report),
        "has errors": bool(report["errors"]),
        "stale gaps": sorted(stale["gap"] for stale in report["stale_gaps"]),
        "doubts": len(report["doubts"]),
    }


def printed_json(work, *arguments):
    finished = work.vecrun(*arguments, "--json", "-")
    assert finished.code == 0, finished
    return json.loads(finished.stdout)


def badge(work, implementation, suite):
    return json.loads(work.read(f"site/badges/{implementation}/{suite}.json"))["message"]


@pytest.fixture
def project(work):
    shutil.copytree(STORED / "project", work.path, dirs_exist_ok=True)
    return work


@pytest.mark.parametrize("name", SOUND)
def test_a_bundle_holds_and_gives_the_results_that_it_states(work, name):
    report = printed_json(work, "analyze", bundle(name), *PLUG_IN * (name == "plug-in"))
    assert outcome(report) == outcome(summary_of(name))


@pytest.mark.parametrize("name", MISJUDGED)
def test_a_misjudged_bundle_is_confirmed_or_has_its_vector_named(work, name):
    finished = work.vecrun("analyze", bundle(name), "--json", "-")
    results = {result["id"]: result["status"] for result in json.loads(finished.stdout)["results"]}
    assert results["easy/one"] == "pass"
    assert (finished.code, results["easy/rejected"]) in ((0, "pass"), (2, "fail")), finished
    assert finished.code == 0 or "easy/rejected" in finished.stderr
    assert printed_json(work, "compare", bundle(name), bundle(name))["relation"] == "equal"
    assert work.vecrun("site", bundle(name), "--out", "site").code == 0
    assert work.vecrun("pack", bundle(name), "again.zip").code == 0


def test_a_bundle_with_a_changed_answer_does_not_hold(work):
    shutil.unpack_archive(bundle("path"), work.path / "changed")
    [answers] = work.path.glob("changed/raw/*/answers.jsonl")
    answers.write_bytes(answers.read_bytes().replace(b"invalid", b"valid"))
    assert work.vecrun("analyze", "changed").code == 1


@pytest.mark.parametrize(("name", "code"), [("several", 0), ("exclude-tag", 1), ("shard-1", 1)])
def test_only_a_whole_run_is_whole(project, name, code):
    finished = project.vecrun("analyze", bundle(name), "--whole")
    assert finished.code == code, finished


@pytest.mark.parametrize("name", ["several", "http", "repeat", "reference", "crosscheck"])
def test_an_unpacked_bundle_packs_to_the_same_bytes(work, name):
    shutil.unpack_archive(bundle(name), work.path / "unpacked")
    finished = work.vecrun("pack", "unpacked")
    assert finished.code == 0, finished
    assert (work.path / "unpacked.zip").read_bytes() == bundle(name).read_bytes()


def findings(comparison):
    """All that a comparison says, without the wording."""
    facts = [comparison[name] for name in ("schema", "relation", "trace", "regressions", "fixes")]
    sides = [(comparison[s]["implementation"], comparison[s]["score"]) for s in ("left", "right")]
    return facts, sides, [comparison["differences"][name] for name in ("outputs", "verification")]


def test_two_bundles_compare_as_they_did(work):
    comparison = printed_json(work, "compare", bundle("python"), bundle("stream"))
    assert findings(comparison) == findings(stored_json("comparison.json"))


def test_several_implementations_compare_as_they_did(work):
    now = printed_json(work, "compare", bundle("before"), bundle("after"))
    then = stored_json("comparisons.json")
    assert now["schema"] == then["schema"] == "vecrun.comparisons/1"
    assert list(map(findings, now["pairs"])) == list(map(findings, then["pairs"]))


def test_the_candidates_of_a_crosscheck_compare(work):
    sides = "--left-implementation=near", "--right-implementation=far"
    comparison = printed_json(work, "compare", bundle("crosscheck"), bundle("crosscheck"), *sides)
    assert comparison["regressions"] == ["areas/areas/square"]


@pytest.mark.parametrize("prefix", ["", "lenient-", "refusing-"])
def test_shards_merge_as_they_did(work, prefix):
    shards = [STORED / f"reports/{prefix}shard-{number}.json" for number in (1, 2)]
    merged = work.run(*shards, command="merge").report
    assert outcome(merged) == outcome(stored_json(f"reports/{prefix}merged.json"))


def test_a_site_takes_every_whole_bundle(work):
    runs = [f"{name}={bundle(name)}" for name in SCORES]
    finished = work.vecrun("site", *runs, *PLUG_IN, "--out", "site")
    assert finished.code == 0, finished
    assert {name: (s, badge(work, name, s)) for name, (s, _) in SCORES.items()} == SCORES


def test_a_site_takes_every_whole_report(work):
    names = [name for name in SCORES if (STORED / f"reports/{name}.json").exists()]
    runs = [f"{name}={STORED}/reports/{name}.json" for name in names]
    finished = work.vecrun("site", *runs, STORED / "reports/merged.json", "--out", "site")
    assert finished.code == 0, finished
    assert names and all(badge(work, n, SCORES[n][0]) == SCORES[n][1] for n in names)
    assert badge(work, "stream", "sums") == "33.3%"


@pytest.mark.parametrize("part", ["reports/exclude-tag.json", "bundles/fail-fast.zip"])
def test_a_site_takes_no_part_for_the_whole(work, part):
    assert work.vecrun("site", STORED / part, "--out", "site").code == 2


def test_a_site_is_rebuilt_in_place(work):
    shutil.copytree(STORED / "site", work.path / "site")
    work.write("site/CNAME", "example.org")
    finished = work.vecrun("site", bundle("stream"), bundle("exec"), "--out", "site")
    assert finished.code == 0, finished
    badges = {file.parent.name for file in work.path.glob("site/badges/*/*")}
    assert badges == {"stream", "command"} and work.read("site/CNAME") == "example.org"
    assert (work.path / "site/index.html").read_bytes() != (STORED / "site/index.html").read_bytes()


def test_the_gaps_excuse_the_same_failures_and_the_run_compares_with_the_old_one(project):
    shutil.copy(STORED / "reports/several.json", project.path)
    finished = project.vecrun("run", "--json", "several.json", "--out", "today")
    assert finished.code == 2, finished
    report = json.loads(project.read("several.json"))
    assert outcome(report) == outcome(stored_json("reports/several.json"))
    assert report["summary"]["known_interop_gap"] == 21
    pairs = printed_json(project, "compare", bundle("several"), "today")["pairs"]
    assert [(p["relation"], p["differences"]["verification"]) for p in pairs] == [("equal", {})] * 3


def test_a_comparison_is_replaced_by_a_new_one(work):
    for name in ("comparison.json", "comparisons.json"):
        shutil.copy(STORED / name, work.path)
        finished = work.vecrun("compare", bundle("path"), bundle("pyproject"), "--json", name)
        assert finished.code == 0, finished
        assert json.loads(work.read(name))["relation"] == "equal"


def test_an_exported_suite_is_still_current_and_runs_as_its_source_did(project):
    shutil.copy(STORED / "exported.json", project.path)
    finished = project.vecrun("export", "tokens.yaml", "--out", "exported.json", "--check")
    assert finished.code == 0, finished
    project.write(
        "exported.toml",
        """
        suites.tokens.path = "exported.json"
        implementations.verifier = { python = "adapter.py:has_signature", returns = "bool" }
        """,
    )
    assert statuses(project.run("--config", "exported.toml").report) == statuses(summary_of("jws"))
