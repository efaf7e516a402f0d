"""Bundles of vecrun 1.0.0 that a corrected rule judges differently. They are never made again."""

import json
import shutil
from pathlib import Path

import pytest
from bundles import reseal
from vecrun.evidence.bundles.analysis import analyze
from vecrun.evidence.bundles.manifest import Contradiction
from vecrun.evidence.bundles.reading import open_bundle
from vecrun.reporter.judge.comparators import COMPARATORS
from vecrun.runner import __version__

STORED = Path(__file__).parent / "stored/corrected"
# For each bundle, the results whose status is now another.
CHANGED = {
    "sanitizer": {("c", "s/overflows"): "fail"},
    "toml": {
        ("echo", "s/hex-float"): "pass",
        ("echo", "s/no-seconds"): "fail",
        ("echo", "s/too-large"): "fail",
    },
    "toml-fail-fast": {("echo", "s/hex-float"): "pass"},
    "toml-gap": {("echo", "s/hex-float"): "pass"},
    "verdicts": {
        ("agrees", "s/bad"): "fail",
        ("ignores", "s/good"): "fail",
        ("declares", "s/good"): "fail",
        ("maps", "s/bad"): "fail",
    },
    "reference": {("two", "s/open"): "fail"},
    "anchor": {("reference", "x/anchor/anchor.json/extra/valeu"): "fail"},
    "counts": {},
}


def unpacked(work, name):
    shutil.unpack_archive(STORED / f"{name}-1.zip", work.path / "b")
    return json.loads(work.read("b/summary.json"))


def statuses(report):
    return {(r["implementation"], r["id"]): r["status"] for r in report["results"]}


@pytest.mark.parametrize(
    "name",
    [n if n == "sanitizer" else pytest.param(n, marks=pytest.mark.slow) for n in CHANGED],
)
def test_analysis_gives_todays_judgement_and_says_so(work, name):
    stated = unpacked(work, name)
    finished = work.vecrun("analyze", "b", "--json", "-")
    assert finished.code == (2 if CHANGED[name] else 0), finished
    report = json.loads(finished.stdout)
    assert dict(statuses(report).items() - statuses(stated).items()) == CHANGED[name]
    notes = "".join(line for line in finished.stderr.splitlines() if "is unconfirmed" in line)
    assert all(vector in notes for _, vector in CHANGED[name])
    if name == "counts":  # Each of the four points has one text and one number.
        assert report["crosscheck"]["checks"] == {"exact": 4, "numerical": 4}


@pytest.mark.slow
def test_compare_and_pack_say_so_too(work):
    bundle = STORED / "toml-1.zip"
    for command in (["compare", bundle, bundle], ["pack", bundle, "copy.zip"]):
        finished = work.vecrun(*command)
        assert finished.code == 0 and "s/no-seconds" in finished.stdout, finished
        assert "unconfirmed" in finished.stdout


def forgeries(summary):
    """The summary with another exit code, task, filter, status or answer."""
    yield summary | {"exit_code": 1 - summary["exit_code"] % 2}
    yield summary | {"task_id": "0" * 64}
    yield summary | {"selection": summary["selection"] | {"reference": "other"}}
    results = summary["results"]
    for n, result in enumerate(results):
        changes = [{"status": "fail" if result["status"] == "pass" else "pass"}]
        if "verdict" in result.get("observed", {}):
            changes.append({"observed": result["observed"] | {"verdict": "other"}})
        for change in changes:
            yield summary | {"results": [*results[:n], result | change, *results[n + 1 :]]}


def analyzed(work):
    with open_bundle(work.path / "b") as bundle:
        return analyze(bundle, __version__, COMPARATORS)


def test_naming_an_earlier_release_gets_no_forgery_through(work):
    shutil.unpack_archive(STORED.parent / "python-1.zip", work.path / "b")
    stated = json.loads(work.read("b/summary.json"))
    assert analyzed(work)[1:] == (stated["exit_code"], [])
    for forged in forgeries(stated):
        work.write("b/summary.json", forged)
        reseal(work.path / "b")
        with pytest.raises(Contradiction, match=r"summary\.json"):
            analyzed(work)


def test_a_bundle_of_this_release_must_follow_todays_rules(work):
    unpacked(work, "sanitizer")
    reseal(work.path / "b", vecrun=__version__)
    with pytest.raises(Contradiction, match=r"summary\.json has"):
        analyzed(work)
