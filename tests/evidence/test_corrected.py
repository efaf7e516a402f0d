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
    assert finished.code == 0, finished
    report = json.loads(finished.stdout)
    assert dict(statuses(report).items() - statuses(stated).items()) == CHANGED[name]
    notes = "".join(line for line in finished.stderr.splitlines() if "since vecrun 1.0.0" in line)
    assert notes and all(vector in notes for _, vector in CHANGED[name])
    assert f"of a run that exited {stated['exit_code']}" in finished.stderr
    if name == "counts":  # Each of the four points has one text and one number.
        assert report["crosscheck"]["checks"] == {"exact": 4, "numerical": 4}


@pytest.mark.slow
def test_compare_and_pack_say_so_too(work):
    bundle = STORED / "toml-1.zip"
    for command in (["compare", bundle, bundle], ["pack", bundle, "copy.zip"]):
        finished = work.vecrun(*command)
        assert finished.code == 0 and "s/no-seconds" in finished.stdout, finished


def forgeries(value):
    """The value with one member or item removed, or one number, boolean or text changed."""
    if isinstance(value, dict):
        for name, member in value.items():
            yield {n: v for n, v in value.items() if n != name}
            if name not in ("errors", "reason", "message", "rule"):  # Their wording may change.
                yield from (value | {name: other} for other in forgeries(member))
    elif isinstance(value, list):
        for n, item in enumerate(value):
            yield [*value[:n], *value[n + 1 :]]
            yield from ([*value[:n], other, *value[n + 1 :]] for other in forgeries(item))
    elif isinstance(value, str):
        yield "fail" if value == "pass" else "pass"
    else:
        yield not value if isinstance(value, bool) else (value or 0) + 1


def analyzed(work):
    with open_bundle(work.path / "b") as bundle:
        return analyze(bundle, __version__, COMPARATORS)


@pytest.mark.parametrize(
    "name",
    ["skip", *(pytest.param(n, marks=pytest.mark.slow) for n in ("toml", "toml-gap", "counts"))],
)
def test_naming_the_first_release_gets_no_other_difference_through(work, name):
    stated = unpacked(work, name)
    assert analyzed(work).exit_code == stated["exit_code"]
    for forged in forgeries(stated):
        work.write("b/summary.json", forged)
        reseal(work.path / "b")
        with pytest.raises(Contradiction, match=r"summary\.json has"):
            analyzed(work)


@pytest.mark.parametrize("version", [__version__, "1.1.1", "12.0"])
def test_a_later_release_had_the_corrected_rules(work, version):
    unpacked(work, "sanitizer")
    reseal(work.path / "b", vecrun=version)
    with pytest.raises(Contradiction, match="exit_code"):
        analyzed(work)
