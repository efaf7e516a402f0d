import json
import tomllib

import jsonschema
import pytest
from jose_keys import KEYS
from listing import listed
from local_examples import local_config
from support import REPOSITORY, SUITES, needs_suites

SIGNED = {"signer": "hmac", "header": {"alg": "HS256"}, "claims": {"n": 1}}
VECTORS = [
    {"id": "ok", "description": "Zoë\n##[x]", "tags": ["t"], "inputs": SIGNED, "expected": {}},
    {
        "id": "again",
        "inputs": {"based_on": "ok", "submission_index": 2},
        "requires": ["memory"],
        "expected": {"verdict": ["replayed", "invalid"]},
    },
    {"id": "bytes", "input_hex": "00ff", "operation": "decode", "expected": {"output": None}},
    {"id": "null", "input": None, "skip": "why", "expected": {"output_any_of": [10**30, "\ud800"]}},
    {"id": "open", "input": {"based_on": "nothing", "k": {"$key": "none"}}},
]


@pytest.fixture
def project(work):
    work.suite("s/a.json", VECTORS, profile="jws", keys=KEYS, version="2.1", description="About.")
    work.write("vecrun.toml", '[suites.s]\npath = "s"')
    return work


def content(suite):
    """All that `list` shows, but for where each vector was written."""
    written = ("id", "file", "line", "based_on")
    return {n: {m: v[m] for m in v if m not in written} for n, v in suite.vectors.items()}


def export(work, *arguments, code=0, **keywords):
    done = work.vecrun("export", *arguments, **keywords)
    assert done.code == code, done
    return done.log


def test_the_file_is_plain_whole_and_without_secrets(project):
    assert "5 vectors; it needs no match rules" in export(
        project, "--suite", "s", "--out", "o.json"
    )
    text = project.read("o.json")
    document = json.loads(text)
    jsonschema.validate(
        document, json.loads((REPOSITORY / "vectors/schemas/suite.json").read_bytes())
    )
    assert list(document.items())[:-1] == [
        ("format", "vecrun/1"),
        ("version", "2.1"),
        ("description", "About."),
    ]
    ok, again, *_ = document["vectors"]
    assert ok | {"input": list(ok["input"])} == {
        "id": "ok",
        "description": "Zoë\n##[x]",
        "tags": ["t"],
        "input": ["token"],
        "given_inputs": [],
        "expected": {"verdict": "valid"},
    }
    assert again["given_inputs"] == [again["input"]] == [ok["input"]]
    assert not any(key["seed_hex"] in text for key in KEYS.values())
    assert content(listed(project, "o.json")) == content(listed(project))

    export(project, "o.json", "--out", "lines.jsonl", env={"PYTHONHASHSEED": "1"})
    assert content(listed(project, "lines.jsonl")) == content(listed(project))
    export(project, "../lines.jsonl", "--out", "../back.json", cwd="s")
    assert project.read("back.json") == text
    printed = project.vecrun("export", "--out", "-").stdout
    assert (json.loads(printed), "##[" in printed) == (document, False)


def test_check_shows_the_edit_of_a_base_once(work):
    def write(colour, size):
        inputs = {
            "base": {"colour": colour, "size": 1},
            "child": {"based_on": "base", "size": 2},
            "grandchild": {"based_on": "child", "size": 3},
            "edited": {"based_on": "base", "size": size},
        }
        work.suite("s.json", [{"id": n, "inputs": i, "expected": {}} for n, i in inputs.items()])

    write("red", 4)
    export(work, "s.json", "--out", "o.json")
    write("blue", 5)
    log = export(work, "s.json", "--out", "o.json", "--check", code=1)
    assert "2 vectors, at the same paths as their base s/base\n    s/child, s/grandchild" in log
    assert log.count("/colour") == 2 and "/size: 4 -> 5" in log and "4 input changed" in log
    assert export(work, "s.json", "--out", "o.json", "--check", "-v", code=1).count("/colour") == 4


def test_check_tells_each_drift_and_writes_nothing(project):
    arguments = ("--suite", "s", "--out", "o.json")
    assert "o.json is missing" in export(project, *arguments, "--check", code=1)
    assert not (project.path / "o.json").exists()
    export(project, *arguments)
    # A config that runs the published file must not keep it from being written again.
    project.write("vecrun.toml", '[suites.s]\npath = "s"\n[suites.published]\npath = "o.json"')
    published, source = project.read("o.json"), project.read("s/a.json")
    assert "up to date" in export(project, *arguments, "--check")
    project.write("s/a.json", source.replace("About.", "Other words.").encode())
    assert "a change of bytes only" in export(project, *arguments, "--check", code=1)
    project.write("s/a.json", source.replace("HS256", "HS384").encode())
    log = export(project, *arguments, "--check", code=1)
    assert "a change of meaning" in log
    assert "s/again" in log
    assert project.read("o.json") == published
    export(project, *arguments)
    assert (current := project.read("o.json")) != published
    project.write("s/a.json", source.replace('"signer"', '"singer"').encode())
    for flags in ((), ("--check",)):
        assert 'vector "ok"' in export(project, *arguments, *flags, code=2)
    assert project.read("o.json") == current


@pytest.mark.parametrize(
    ("out", "message"),
    [
        ("s/a.json", "is not replaced"),
        ("mine.json", "is no earlier exported suite"),
        ("s/deep/o.json", 'would become a file of suite "s"'),
        ("o.yaml", "an exported suite is JSON"),
    ],
)
def test_places_that_are_refused(project, out, message):
    project.suite(
        "mine.json", [{"id": "a", "input": 1, "given_inputs": []}, {"id": "b", "input": 2}]
    )
    before = {file: file.read_bytes() for file in project.path.rglob("*.*")}
    assert message in export(project, "--out", out, code=2)
    assert {file: file.read_bytes() for file in project.path.rglob("*.*")} == before


def test_an_excluded_place_is_taken_but_an_export_never_replaces_its_source(project):
    project.write("vecrun.toml", '[suites.s]\npath = "s"\nexclude = "o.json"')
    export(project, "--out", "s/o.json")
    assert "it is an input" in export(project, "s/o.json", "--out", "s/o.json", code=2)
    assert "with itself" in export(project, "s/o.json", "--out", "s/o.json", "--check", code=2)


def test_a_profile_that_uses_chance_is_refused(work):
    code = """
        import os
        from vecrun.runner import Profile
        class P(Profile):
            def message(self, inputs, draft): return {"nonce": os.urandom(8)}
    """
    work.write("p.py", code)
    work.write("vecrun.toml", '[profiles]\nmine = "p.py:P"')
    work.suite("s.json", [{"id": "v", "inputs": {}}], profile="mine")
    log = export(work, "s.json", "--out", "o.json", code=2)
    assert 'vector "s/v" differs from one load to the next' in log


def test_a_doubt_is_not_lost_by_exporting(work):
    work.suite("s.json", [{"id": "v", "input": 1, "expected": {"verdict": "vaild"}}])
    refusal = export(work, "s.json", "--out", "o.json", code=2)
    assert (
        refusal.endswith('settled = ["value:verdict=vaild"]\n')
        and not (work.path / "o.json").exists()
    )
    log = export(work, "s.json", "--out", "o.json", "--no-strict")
    assert "value:verdict=vaild" in log and "it needs no match rules" in log


MAPPED = """
    [tolerances]
    close = { absolute = 0.1 }
    unused = { absolute = 1 }

    [suites."my sums"]
    path = "t.json"
    format = "json"
    id = "case.name"
    input = "case.n"
    expect = [{ verdict_from = "case.verdict", output = "case.half" }]
    match = [{ at = "", tolerance = "close" }]
"""
RECORDS = [
    {"name": "near", "n": 10, "verdict": "valid", "half": 5.01},
    {"name": "far", "n": 11, "verdict": "valid", "half": 5},
    {"name": "negative", "n": -2, "verdict": "invalid", "half": -1},
]


def printed_config(work, config):
    work.write("t.json", RECORDS)
    work.write("vecrun.toml", config)
    printed = export(work, "--out", "o.json").partition("match rules:\n")[2]
    work.write("exported.toml", printed.encode())
    return tomllib.loads(printed)


def test_the_printed_config_judges_the_file_as_the_suite_is_judged(work):
    assert list(printed_config(work, MAPPED)["tolerances"]) == ["close"]
    work.write("adapter.py", "def half(n):\n if n < 0: raise ValueError\n return n / 2")
    flags = ("--python", "adapter.py:half", "--rejects", "ValueError")
    before, after = work.run(*flags), work.run("--config", "exported.toml", *flags)
    assert list(after.statuses.values()) == ["pass", "fail", "pass"]
    assert after.statuses == before.statuses
    assert after.report["task_id"] == before.report["task_id"]
    assert "warning" not in after.log


def test_operations_keep_their_own_rules(work):
    operations = """
    operations.half = {}
    operations.hex = { expect = [{ output = "case.name" }], match = [{ at = "", as = "hex" }] }
    """
    table = printed_config(work, MAPPED + operations)["suites"]["my sums"]
    assert table["operations"] == {"hex": {"match": [{"at": "", "as": "hex"}]}}
    exported = listed(work, "--config", "exported.toml")
    assert content(exported) == content(listed(work))
    assert exported.each("operation")["hex/far"] == "hex"


@needs_suites
@pytest.mark.slow
@pytest.mark.parametrize(
    ("example", "flags"),
    [("json-schema", ()), ("toml-test", ("--suite", "toml-1_0")), ("jsonpath", ()), ("bip340", ())],
)
def test_public_suites_are_exported_whole(work, example, flags, monkeypatch):
    monkeypatch.setenv("VECRUN_SUITES", str(SUITES))
    config = ("--config", str(local_config(example, work.path / "example")), *flags)
    export(work, *config, "--out", "o.json")
    assert content(listed(work, "o.json")) == content(listed(work, *config))


def test_it_replaces_another_suite_only_if_that_is_its_earlier_export(work):
    work.suite("s.json", [{"id": "ours", "input": 1, "expected": {}}])
    work.write("vecrun.toml", '[suites.s]\npath = "s.json"\n[suites.t]\npath = "t.json"')
    for name, code in (("theirs", 2), ("ours", 0)):
        work.suite("t.json", [{"id": name, "input": 5, "given_inputs": [], "expected": {}}])
        done = work.vecrun("export", "--suite", "s", "--out", "t.json")
        assert (done.code, name in work.read("t.json")) == (code, True), done
