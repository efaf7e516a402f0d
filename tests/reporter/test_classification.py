"""Skips, codes and references to the whole suite. The implementation replies with its input."""

import json

import pytest

PARROT = """
import json, sys
print(sys.argv[1], flush=True)
for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps(request["input"] | {"id": request["id"]}), flush=True)
"""
PASSING = {"id": "fine", "input": {"verdict": "valid"}, "expected": {}}


def judge(work, vector, settings="", greeting=None, flags=()):
    work.write("parrot.py", PARROT)
    work.suite("s.json", [{"id": "v", **vector}, PASSING])
    command = json.dumps(["python", "parrot.py", json.dumps({"vecrun": 1} | (greeting or {}))])
    work.write(
        "vecrun.toml",
        f'[suites.s]\npath = "s.json"\n[implementations.it]\nstream = {command}\n{settings}',
    )
    return work.run(*flags)


def says(verdict, expected, **more):
    return {"input": {"verdict": verdict, **more}, "expected": expected}


@pytest.mark.parametrize(
    ("vector", "settings", "status"),
    [
        (says("late", {"verdict": "invalid"}), "", "fail"),
        (says("late", {"verdict": "invalid"}), 'verdicts = ["late"]', "pass"),
        (says("valid", {"verdict": "invalid"}), 'verdicts = ["valid"]', "fail"),
        (says("invalid", {"verdict": "late"}), "", "fail"),
        (says("invalid", {"verdict": "late"}), 'codes = "ignore"', "pass"),
        (says("early", {"verdict": "late"}), 'codes = "ignore"', "fail"),
        (says("invalid", {}), 'codes = "ignore"', "fail"),
        (says("invalid", {"verdict": ["valid", "invalid"], "output": 1}), "", "pass"),
        (says("valid", {"verdict": ["valid", "invalid"], "output": 1}, output=2), "", "fail"),
        (says("valid", {"output_any_of": [1, 2]}, output=2), "", "pass"),
        (says("valid", {"output_any_of": [1, 2]}, output=3), "", "fail"),
        (says("valid", {"output": None}), "", "fail"),
        (says("valid", {"verdict": ["late", "early"]}), 'verdicts = ["early"]', "fail"),
    ],
)
def test_verdicts(work, vector, settings, status):
    run = judge(work, vector, settings)
    assert run.statuses["s/v"] == status
    assert run.report["runtime_context"]["codes_ignored"] == (
        ["it"] if "ignore" in settings else []
    )


UNSUPPORTED = {"input": {"unsupported": "too hard"}, "expected": {}}
LATE = says("valid", {"verdict": "late"})
FANCY = says("invalid", {}) | {"requires": ["fancy"]}


@pytest.mark.parametrize(
    ("vector", "settings", "greeting", "code"),
    [
        (LATE | {"skip": "not settled"}, "", None, 0),
        (UNSUPPORTED, "", None, 1),
        (UNSUPPORTED, 'may_skip = ["s/*"]', None, 0),
        (UNSUPPORTED, 'may_skip = ["other/*"]', None, 1),
        (LATE, 'verdicts = ["early"]', None, 0),
        (LATE, "", {"verdicts": ["early"]}, 1),
        (LATE, 'verdicts = ["late"]', {"verdicts": ["early"]}, 1),
        (FANCY, "features = []", None, 0),
        (FANCY, "", {"features": ["plain"]}, 1),
    ],
)
def test_under_strict_a_skip_must_be_announced(work, vector, settings, greeting, code):
    run = judge(work, vector, settings, greeting, ["--strict"])
    assert (run.statuses["s/v"], run.code) == ("skip", code)
    assert run.results["s/v"]["reason"]


def test_without_strict_any_skip_is_green(work):
    lenient = judge(work, UNSUPPORTED, flags=["--no-strict"])
    assert lenient.stdout.endswith("1 passed, 1 skipped, none failed; strict is off (exit 0)\n")


def test_a_declared_feature_is_tested(work):
    assert judge(work, FANCY, greeting={"features": ["fancy"]}).statuses["s/v"] == "fail"
