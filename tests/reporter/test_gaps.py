import hashlib

import pytest

ADAPTER = """
    import os
    __version__ = "1.4"

    def reply(value, given=None):
        if value == "die":
            os._exit(3)
        return value if isinstance(value, dict) else {"verdict": "valid"}
"""
CONFIG = """
[suites.s]
path = "s.json"
[implementations.mine]
python = "adapter.py:reply"
returns = "reply"
"""
GAP = "known_interop_gap"
VALID = 'observed = { verdict = "valid" }'


def vector(name, reply, **expected):
    """The implementation answers with the input."""
    return {"id": name, "input": reply, "expected": expected or {"verdict": "invalid"}}


LAX = vector("a", {"verdict": "valid"})
GOOD = vector("good", {"verdict": "invalid"})


def gap(*lines, name="G"):
    return "\n".join(["[[gap]]", f'id = "{name}"', 'reason = "Known"', *lines, ""])


def run(work, vectors, gaps, *flags, config=CONFIG):
    work.write("adapter.py", ADAPTER)
    work.write("vecrun.toml", config)
    work.write("known-gaps.toml", gaps)
    if vectors:
        work.suite("s.json", vectors)
    return work.run(*flags)


def stale(finished):
    return [(s["gap"], s["vector"], s["cause"]) for s in finished.report["stale_gaps"]]


def digest(text):
    return hashlib.sha256(text.encode("ascii")).hexdigest()[:32]


def test_a_gap_exits_2_unless_gaps_are_allowed_or_something_fails(work):
    gaps = gap('vectors = ["s/a"]', VALID)
    known = run(work, [LAX, GOOD], gaps)
    assert known.code == 2
    assert [known.results["s/a"][n] for n in ("status", "gap", "reason")] == [GAP, "G", "Known"]
    assert run(work, [LAX], gaps, "--allow-gaps").code == 0
    assert run(work, [LAX, LAX | {"id": "b"}], gaps, "--allow-gaps").code == 1


def test_a_gap_excuses_only_what_it_says_was_observed(work):
    vectors = [
        vector("v/same", {"verdict": "valid"}),
        vector("v/other-verdict", {"verdict": "ok"}),
        vector("v/crash", "die"),
        vector("v/wrong-output", {"verdict": "valid", "output": 1}, output=2),
        vector("e/same", "die"),
        vector("e/other-error", {"error": "oops"}),
        vector("o/same", {"verdict": "valid", "output": 1}, output=2),
        vector("o/true", {"verdict": "valid", "output": True}, output=2),
        vector("o/none", {"verdict": "valid"}, output=2),
    ]
    gaps = (
        gap('patterns = ["s/v/*"]', VALID, name="V")
        + gap('patterns = ["s/e/*"]', 'observed = { error = "crash" }', name="E")
        + gap('patterns = ["s/o/*"]', 'observed = { verdict = "valid", output = 1 }', name="O")
    )
    statuses = run(work, vectors, gaps).statuses
    assert statuses == {name: GAP if name.endswith("same") else "fail" for name in statuses}


def test_ids_are_exact_and_only_a_star_is_special_in_a_pattern(work):
    vectors = [LAX | {"id": name} for name in ("a*", "ab", "[x]?1", "xy1")]
    found = run(work, vectors, gap('vectors = ["s/a*"]', 'patterns = ["s/[x]?*"]', VALID))
    assert list(found.statuses.values()) == [GAP, "fail", GAP, "fail"]


def test_implementation_versions_and_expiry_narrow_a_gap(work):
    terms = {
        "yes-named": 'implementation = "mine"',
        "yes-listed": 'implementation = ["other", "mine"]',
        "no-other": 'implementation = "other"',
        "yes-version": 'versions = ["0.*", "1.*"]',
        "no-version": 'versions = ["1", "2.*"]',
        "yes-future": "expires = 2999-01-01",
        "no-past": "expires = 2001-01-01",
    }
    gaps = "".join(gap(f'vectors = ["s/{n}"]', line, VALID, name=n) for n, line in terms.items())
    found = run(work, [LAX | {"id": name} for name in terms], gaps)
    assert found.statuses == {f"s/{n}": GAP if n.startswith("yes") else "fail" for n in terms}
    assert "expired on 2001-01-01" in found.results["s/no-past"]["reason"]
    assert stale(found) == []


def test_versions_never_match_an_implementation_that_states_none(work):
    gaps = gap('vectors = ["s/a"]', 'versions = "*"', VALID)
    config = CONFIG.replace("adapter.py:reply", "builtins:dict")
    assert run(work, [LAX], gaps, config=config).statuses == {"s/a": "fail"}


def test_the_bytes_of_a_pin_are_as_documented(work):
    suite = r"""{"format": "vecrun/1", "vectors": [
      {"id": "plain", "input": {"verdict": "valid", "output": 4}, "expected": {"output": 3}},
      {"id": "bytes", "input_hex": "00FF", "given": ["fault"],
       "expected": {"verdict": ["z", "a", "z"]}},
      {"id": "fault", "input": "die", "expected": {"output_any_of": [2, null]}},
      {"id": "values", "expected": {"verdict": "invalid"}, "input": [
        {"\ud83d\ude00": 1, "\uffff": 2, "B": 3, "a": 4}, "é/\"\\\n\u007f\ud800", true,
        12345678901234567890123, -0, -0.0, 1.0, 1.50, 1E2, 1e16, 0.00001, 1e400,
        0.1000000000000000000010]}]}"""
    work.write("s.json", suite)
    texts = {
        "s/plain": '{"expected":{"outputs":[3],"verdicts":["valid"]},'
        '"input":{"output":4,"verdict":"valid"},"observed":{"output":4,"verdict":"valid"}}',
        "s/bytes": '{"expected":{"outputs":[],"verdicts":["a","z"]},"given":["die"],'
        '"input_hex":"00ff","observed":{"verdict":"valid"}}',
        "s/fault": '{"expected":{"outputs":[2,null],"verdicts":["valid"]},"input":"die",'
        '"observed":{"error":"crash"}}',
        "s/values": '{"expected":{"outputs":[],"verdicts":["invalid"]},"input":['
        r'{"B":3,"a":4,"\uffff":2,"\ud83d\ude00":1},"\u00e9/\"\\\n\u007f\ud800",true,'
        "12345678901234567890123,-0,-0.0,1.0,1.5,100.0,1e+16,1e-05,1E400,"
        '100000000000000000001E-21],"observed":{"verdict":"valid"}}',
    }
    pins = {name: result["pin"] for name, result in run(work, None, "").results.items()}
    assert pins == {name: digest(text) for name, text in texts.items()}


def test_a_pin_holds_the_input_the_expectation_and_the_answer(work):
    pin = digest(
        '{"expected":{"outputs":[3],"verdicts":["valid"]},"input":{"output":4,"verdict":"valid"},'
        '"observed":{"output":4,"verdict":"valid"}}'
    )
    answer = {"verdict": "valid", "output": 4}
    vectors = [
        vector("same", answer, output=3),
        vector("respelt", answer, verdict=["valid"], output_any_of=[3]) | {"tags": ["new"]},
        vector("input", answer | {"detail": "x"}, output=3),
        vector("expectation", answer, output=5),
        vector("given", answer, output=3) | {"given": ["same"]},
    ]
    gaps = gap(VALID, "[gap.pins]", *(f'"s/{v["id"]}" = "{pin}"' for v in vectors))
    found = run(work, vectors, gaps)
    assert list(found.statuses.values()) == [GAP, GAP, "fail", "fail", "fail"]
    assert stale(found) == [("G", f"s/{n}", "changed") for n in ("expectation", "given", "input")]

    for change, status in (({"detail": "new"}, GAP), ({"output": 5}, "fail")):
        work.write("other.py", f"def reply(value): return value | {change}")
        flags = "--only", "s/same", "--python", "other.py:reply", "--returns", "reply"
        assert work.run(*flags).statuses == {"s/same": status}


def test_a_pin_overrules_a_pattern_of_its_gap(work):
    gaps = gap('patterns = ["s/*"]', 'pins = { "s/a" = "00" }', VALID)
    assert run(work, [LAX], gaps).statuses == {"s/a": "fail"}


def test_stale_gaps_are_shown_and_fail_unless_strict_is_off(work):
    gaps = gap('vectors = ["s/good", "s/gone"]', 'patterns = ["s/x*"]', VALID) + gap(
        'patterns = ["s/*"]', VALID, name="P"
    )
    lenient = run(work, [GOOD, LAX], gaps, "--allow-gaps", "--no-strict")
    assert lenient.code == 0
    assert stale(lenient) == [
        ("G", "s/gone", "matches_nothing"),
        ("G", "s/good", "passes"),
        ("G", "s/x*", "matches_nothing"),
        ("P", "s/good", "passes"),
    ]
    assert "s/gone" in lenient.stdout
    assert work.run("--allow-gaps", "--strict").code == 1


@pytest.mark.parametrize(
    "flags",
    [
        [],
        ["--only", "s/good"],
        ["--suite", "s"],
        ["--shard", "1/2"],
        ["--shard", "2/2"],
        ["s.json"],
    ],
)
def test_filters_shards_skips_and_other_versions_make_nothing_stale(work, flags):
    work.suite("t.json", [LAX])
    gaps = gap('vectors = ["s/a", "s/skipped"]', 'patterns = ["t/*"]', VALID) + gap(
        'vectors = ["s/good"]', 'versions = "0.*"', VALID, name="OLD"
    )
    vectors = [LAX, GOOD, LAX | {"id": "skipped", "skip": "why"}]
    config = CONFIG + '[suites.t]\npath = "t.json"'
    found = run(work, vectors, gaps, "--strict", "--allow-gaps", *flags, config=config)
    assert (found.code, stale(found)) == (0, [])


def test_no_gap_excuses_a_vector_that_was_not_run(work):
    gaps = gap('patterns = ["*"]', 'observed = { error = "crash" }')
    found = run(work, [LAX], gaps, "--allow-gaps", "--stream", "python -c 'exit(1)'")
    assert (found.code, found.statuses) == (1, {"s/a": "fail"})


@pytest.mark.parametrize(
    ("gaps", "words"),
    [
        (gap('vectors = ["s/a"]'), '"observed" is missing'),
        (gap('vectors = ["s/a"]', VALID).replace('reason = "Known"', ""), '"reason" is missing'),
        (gap('vectors = ["s/a"]', "observed = { output = 1 }"), "one of `verdict` and `error`"),
        (gap('vectors = ["s/a"]', 'observed = { error = "not_run" }'), "no gap excuses"),
        (gap('vector = ["s/a"]', VALID), 'did you mean "vectors"'),
        (gap(VALID), "lists no vector"),
        (gap('vectors = ["s/a"]', VALID) * 2, "repeated"),
        ("[[gap]", "not valid TOML"),
    ],
)
def test_a_bad_gaps_file_is_an_error(work, gaps, words):
    found = run(work, [LAX], gaps)
    assert found.code == 1
    assert "known-gaps.toml" in found.stderr
    assert words in found.stderr


def test_a_named_gaps_file_must_exist(work):
    assert run(work, [GOOD], "", config='gaps = "missing.toml"' + CONFIG).code == 1
