"""What users stored with vecrun 1.0.0 still opens. These files are never made again."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

STORED = Path(__file__).parent / "stored"


def summary_of(bundle):
    with zipfile.ZipFile(bundle) as archive:
        return json.loads(archive.read("summary.json"))


def outcome(report):
    # The pin of an exception goes on with the digest of its cause.
    results = [
        (r["id"], r["status"], r.get("gap"), r.get("pin", "")[:32]) for r in report["results"]
    ]
    facts = [report[name] for name in ("exit_code", "task_id", "summary", "stale_gaps")]
    return facts, results, len(report["errors"])


@pytest.fixture
def project(work):
    """With the upgrade steps: its command's exit code, and the lenience that 1.0 had by default."""
    shutil.copytree(STORED / "project", work.path, dirs_exist_ok=True)
    config = work.read("vecrun.toml").replace("\nexec =", "\nreject_codes = [1]\nexec =")
    work.write("vecrun.toml", f"strict = false\n{config}")
    return work


@pytest.mark.parametrize("bundle", sorted(STORED.glob("*.zip")), ids=lambda path: path.stem)
def test_a_bundle_holds_and_gives_the_results_that_it_states(work, bundle):
    finished = work.vecrun("analyze", bundle, "--json", "-")
    assert finished.code == 0, finished
    assert outcome(json.loads(finished.stdout)) == outcome(summary_of(bundle))


def test_two_bundles_compare(work):
    finished = work.vecrun("compare", STORED / "stream-1.zip", STORED / "exec-1.zip", "--json", "-")
    assert finished.code == 0, finished
    assert json.loads(finished.stdout)["differences"]["verification"] == {
        "sums/declined": {"left": "skip", "right": "fail"}
    }


def test_shards_merge_into_the_whole_run(project):
    merged = project.run("shard-1.json", "shard-2.json", command="merge").report
    assert outcome(merged) == outcome(summary_of(STORED / "python-1.zip"))


@pytest.mark.parametrize(
    ("implementation", "bundle"),
    [("function", "python"), ("stream", "stream"), ("command", "exec")],
)
def test_the_config_the_pins_and_the_task_keep_their_meaning(project, implementation, bundle):
    strict = ["--strict"] * (bundle == "python")
    report = project.run("--implementation", implementation, *strict).report
    assert outcome(report) == outcome(summary_of(STORED / f"{bundle}-1.zip"))
    assert report["summary"]["known_interop_gap"] == 4
