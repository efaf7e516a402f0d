"""A slip in a condition or an expectation is doubted or refused. Each has a clean twin."""

import pytest
from listing import configure, listed, refusal

RIGHT = '{"id": "a", "input": 1, "expected": {"output": 1}}\n'
WRONG = '{"id": "b", "input": 1, "expected": {"output": 2}}\n'
ECHO = '[implementations.i]\npython = "a.py:f"\n'


def rules(*conditions):
    listed = (f'{{ when = "{c}", verdict = "invalid" }}' if c else "{}" for c in conditions)
    return f'format = "json"\ninput = "index"\nexpect = [{", ".join(listed)}]'


@pytest.mark.parametrize(
    ("records", "conditions", "doubts"),
    [
        ([{"a": True}], ["case.a && case.b", "case.a", ""], ["name:b"]),
        (
            [{"meta": {"check": True}}],
            ["case.meta.chek", ""],
            ["field:meta.check", "name:meta.chek"],
        ),
        ([{"fails": True}, {"fail": True}], ["case.fails == true", ""], ["field:fail"]),
        (
            [{"shouldFail": True}],
            ["has(case, 'should_fail')", ""],
            ["field:shouldFail", "name:should_fail"],
        ),
        (
            [{"errors": [{"fatl": True}]}],
            ["length(case.errors[?fatal]) > `0`", ""],
            ["field:errors.fatl", "name:errors.fatal"],
        ),
        ([{"error": True, "errors": 1}, {"errors": 0}], ["case.error", ""], ["field:errors"]),
        ([{"result": True}], ["case.results", "case.result"], ["name:results"]),
        (
            [{"case2": True, "pk": True}],
            ["case.case1 || case.sk", ""],
            ["field:case2", "field:pk", "name:case1", "name:sk"],
        ),
        ([{"r": "Invalid"}], ["case.r == 'invalid'", ""], ["value:r=Invalid"]),
        ([{"r": "invalid"}], ["case.r == 'invlaid'", ""], ["value:r=invalid"]),
        ([{"r": "Invalid"}], ["contains(['invalid', 'bad'], case.r)", ""], ["value:r=Invalid"]),
        ([{"r": ["Slow"]}], ["contains(case.r, 'slow')", ""], ["value:r=Slow"]),
        ([{"r": "Bad-1"}], ["starts_with(case.r, 'bad-')", ""], ["value:r=Bad-"]),
        ([{"r": "y_1"}], ["starts_with(case.r, 'n_')", ""], []),
        ([{"r": "Invalid"}], ["case.r == 'invalid'", "case.r == 'Invalid'"], []),
        (
            [{"r": "valid"}, {"r": "SHA-224"}],
            ["case.r == 'invalid' || case.r == 'SHA-256'", ""],
            [],
        ),
        ([{"ok": "false"}], ["case.ok == false", ""], ["value:ok=false"]),
        ([{"ok": 0}], ["case.ok == false", ""], ["value:ok=0"]),
        ([{"n": "3"}], ["case.n == `3`", ""], ["value:n=3"]),
        (
            [{"ok": "false"}],
            ["case.ok && index == `0`", ""],
            ["value:false in case.ok && index == `0`"],
        ),
        (
            [{"steps": [{"bad": True}]}],
            ["case.steps.bad", ""],
            ["value:bad", "field:steps[]", "name:steps.bad"],
        ),
        (
            [{"e": {"fatal": True}}],
            ["!case.e[?fatal]", ""],
            ["value:!case.e[?fatal]", "field:e.fatal", "name:e.fatal"],
        ),
        ([{"all": [{"n": 0}]}], ["!case.all[?n == index]", ""], ["name:all.index"]),
        ([{"all": [{"path": "a"}, {}]}], ["!case.all[?path == 'a']", ""], []),
    ],
)
def test_conditions(work, records, conditions, doubts):
    configure(work, "t.json", records, rules(*conditions))
    assert listed(work).doubts == doubts


@pytest.mark.parametrize(
    "conditions", [["", "case.a"], ["case.a || case.b", "case.c && case.b", ""]]
)
def test_a_rule_that_cannot_be_reached_is_refused(work, conditions):
    configure(work, "t.json", [{"a": True}], rules(*conditions))
    assert "expect[1] cannot be reached" in refusal(work)


def test_a_misspelt_option(work):
    configure(work, "t.json", [{}], rules("options.strict", "") + "\noptions.stirct = true")
    assert listed(work).doubts == ["name:options.strict"]


LONG = "0.12345678901234567890123"


@pytest.mark.parametrize(
    ("record", "expression", "value"),
    [
        ('{"e": [{"fatal": true}]}', "!case.e[?fatal]", False),
        ('{"e": [{"fatal": false}]}', "!case.e[?fatal]", True),
        (
            '{"e": [{"a": 1}]}',
            "[!case.e[*].a, !case.e[].b, !case.*, !case.e[1:]]",
            [False, True] * 2,
        ),
        ('{"e": [1]}', "!!case.e[?@]", True),
        ('{"t": "bad-1"}', "[case.t[:3], case.t[4:], case.t[::-1]]", ["bad", "1", "1-dab"]),
        (
            '{"a": [1]}',
            "[case.a == `[true]`, contains(case.a, true), case.a[0] == true]",
            [False] * 3,
        ),
        (
            f'{{"n": {LONG}}}',
            f"[case.n == `{LONG}`, case.n > `0.1`, case.n < `{LONG}1`]",
            [True] * 3,
        ),
        ('{"a": "2024-01-31", "b": "09"}', "[case.a < '2024-02-01', case.b < '10']", [True, True]),
        (
            '{"m": [{"null": 1, "true": 2}]}',
            r"[case.m[?\"null\" == `1`].\"true\", {\"false\": null}]",
            [[2], {"false": None}],
        ),
        ('{"a": null}', "{flag: true, n: case.a || false}", {"flag": True, "n": False}),
    ],
)
def test_expressions_mean_what_they_appear_to(work, record, expression, value):
    configure(work, "t.json", f"[{record}]", f'format = "json"\ninput = "{expression}"')
    assert listed(work).inputs == [value]


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("case.size > case.most", '"10" and "9" are texts'),
        ("max([case.size, case.most])", '"9" and "10" are texts'),
        ("'1.10.0' > '1.9.0'", "are texts"),
        ("get(case.all, 'n')", "takes an index"),
        (r"case.size == \"null\"", 'starts from "null", which is not a variable'),
        ("case.all < `1`", "have no order"),
        ("case.all[?n == case.size]", "case is looked up in each item"),
        ("map(&[n, case.size], case.all)", "case is looked up in each item"),
        ("case.all[?n == valid]", "valid is read as the name of a field"),
        ("!case.size == '9'", "the ! applies only to the value right after it"),
        ("!case.all | length(@)", "the ! applies only"),
    ],
)
def test_expressions_that_cannot_mean_what_they_appear_to(work, expression, message):
    record = {"size": "10", "most": "9", "all": [{"n": "valid"}]}
    configure(work, "t.json", [record], f'format = "json"\ninput = "{expression}"')
    assert message in refusal(work)


def test_a_slice_of_bytes_and_a_long_constant(work):
    keys = f'format = "files"\ninput = "case.bytes[4:]"\nexpect = [{{ output.n = {LONG} }}]'
    configure(work, "a.bin", "HEADbody", keys)
    [vector] = listed(work).vectors.values()
    assert (vector["input_hex"], str(vector["expected"]["output"]["n"])) == (b"body".hex(), LONG)


@pytest.mark.parametrize(
    ("record", "doubts"),
    [
        ({"r": "success", "o": 3}, ["check:success"]),
        ({"r": "Valid", "o": 3}, ["check:Valid", "value:verdict=Valid"]),
        ({"r": "false"}, ["name:o", "value:verdict=false"]),
        ({"r": "invalid", "o": 3}, []),
        ({"r": "syntax"}, ["name:o"]),
        ({"r": "syntax", "o": ""}, []),
    ],
)
def test_outputs_beside_other_verdicts(work, record, doubts):
    rule = '{ verdict_from = "case.r", output = "case.o" }'
    configure(work, "t.json", [record], f'format = "json"\ninput = "index"\nexpect = [{rule}]')
    assert listed(work).doubts == doubts


PATCH = [{"op": "replace", "path": "/denominator", "value": 0}]


@pytest.mark.parametrize(
    ("vector", "doubts"),
    [
        ({"inputs": {"based_on": "half", "denominator": 0}}, []),
        ({"inputs": {"basedOn": "half", "denominator": 0}}, ["value:basedOn"]),
        ({"inputs": {"basedOn": "CarePlan/7"}}, []),
        ({"input": {"based_on": "half"}}, ["value:based_on"]),
        ({"inputs": {"based_on": "half", "patch": PATCH}}, ["value:patch"]),
        ({"inputs": {"doc": {}, "patch": PATCH}}, []),
        ({"inputs": {"based_on": "half", "Denominator": 0}}, ["value:Denominator"]),
        ({"inputs": {"based_on": "half", "submissionIndex": 2}}, ["value:submissionIndex"]),
        ({"inputs": {"given": ["half"]}}, ["value:given"]),
        ({"inputs": {"based_on": "half", "edit": PATCH}}, ["value:edit"]),
        ({"inputs": {"based_on": "half", "edits": PATCH}}, ["value:edits"]),
        ({"inputs": {"based_on": "half", "edit": "a text"}}, []),
        ({"inputs": {"based_on": "half"}, "edit": PATCH}, []),
        ({"input": {"n": 1, "given_inputs": [{"n": 0}]}}, ["value:given_inputs"]),
        (
            {"inputs": {"based_on": "half", "givenInputs": [{"denominator": 1}]}},
            ["value:givenInputs"],
        ),
        ({"input": {"n": 1, "given_inputs": [1, 2]}}, []),
        ({"input": {"n": 1}, "given_inputs": [{"n": 0}]}, []),
        ({"input": 1, "expected": {"verdict": "invalid", "output": 7}}, ["check:invalid"]),
        ({"input": 1, "expected": {"verdict": ["invalid", "valid"], "output": 7}}, []),
    ],
)
def test_native_vectors(work, vector, doubts):
    work.suite("s.json", [{"id": "half", "inputs": {"denominator": 2}}, {"id": "v", **vector}])
    assert listed(work, "s.json").doubts == doubts


def test_two_suites_cannot_share_a_whole_id(work):
    work.write("a.py", "def f(x): return x")
    work.write("a.jsonl", RIGHT.replace('"a"', '"extra/b"'))
    work.write("b.jsonl", WRONG)
    work.write(
        "vecrun.toml", f'suites.s.path = "a.jsonl"\nsuites."s/extra".path = "b.jsonl"\n{ECHO}'
    )
    assert 'also has a vector "s/extra/b"' in refusal(work)
    assert work.command("pytest", "-q", "vecrun.toml").code == 1
    work.write("a.jsonl", RIGHT)
    assert len(listed(work).vectors) == 2


def test_a_chain_that_doubles_is_refused_before_any_of_it_is_listed(work):
    vectors = [{"id": "0", "inputs": {"text": "seed"}}]
    for n in range(1, 60):
        copy = {"op": "copy", "from": "", "path": f"/{n}"}
        vectors.append({"id": str(n), "inputs": {"based_on": str(n - 1)}, "patch": [copy]})
    work.suite("s.json", vectors)
    finished = work.vecrun("list", "s.json")
    assert (finished.code, finished.stdout) == (1, "")
    assert "the size of the patched input is past the limit" in finished.stderr


@pytest.mark.parametrize("character", ["\x85", "\u2028", "\u2029"])
def test_yaml_keeps_what_only_its_first_version_took_for_a_line_break(work, character):
    text = f"a {character} b"
    content = f"- \"{text}\"\n- '{text}'\n- {text} # {character}- x\n"
    configure(work, "t.yaml", content.encode(), 'format = "yaml"\ninput = "case"')
    assert listed(work).inputs == [text] * 3
