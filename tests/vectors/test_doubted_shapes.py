"""Files and configs in which a record or a check hides. Each has a twin that raises no doubt."""

import json

import pytest
from listing import configure, listed, refusal
from vecrun.base.values import as_list

IN_OUT = 'input = "case.i"\nexpect = [{ output = "case.o" }]\n'
TEXT = "format = 'text'\nrecord = '(?P<i>\\w+) -> (?P<o>\\w+)'\n" + IN_OUT
JSON = "format = 'json'\n"
XML = """format = "xml"\ninput = 'case."@i"'\nexpect = [{ output = 'case."@o"' }]\n"""
PAIRS = JSON + 'cases = "tests"\ninput = "case[0]"\nexpect = [{ output = "case[1]" }]'
VERDICTS = 'input = "case.i"\nexpect = [{ verdict_from = "case.ok" }]\n'
BY_LET = JSON + 'input = "case.i"\nlet.w = "case.o"\nexpect = [{ output = "w" }]'
NESTED = JSON + 'input = "case.i"\nexpect = [{ output = "case.e.o" }]'
MARKED = JSON + 'input = "case.o"\nexpect = [{ when = "case.o == false", verdict = "no" }, {}]'
IGNORING = 'match = [{{ at = "{}", as = "ignore" }}, {{ at = "{}", as = "strict-numbers" }}]'
NEEDING = JSON + IN_OUT + "requires = \"case.big && 'bignum'\""
UNLESS = "format = 'csv'\nwhere = '!case.s'\n" + IN_OUT
TWO = '[{{"i": {}, "o": 1}}, {{"i": {}, "o": 1}}]'
ONLY = JSON + 'input = "case"\noptions.m = "lax"\nwhere = "case.i == {}"'
KINDS = '<r><t k="sign" i="a" o="a"/><t k="{}" i="a" o="a"/></r>'
FIRST = 'format = "xml"\ninput = "case.i[0]"\nexpect = [{ output = "case.o[0]" }]'
HOLDER = '{"tests": [{"i": 1, "o": 1}], "i": 2, "o": 3}'
TABLE = JSON + 'input = "case.i"\nexpect = [{ output = { o = "case.o" } }]\n'
JOINED = (
    JSON
    + """cases = "asked"
input = "case.n"
expect = [{ output = "lookup(file.answers, 'n', case.n).o" }]"""
)


def answered(count, of):
    answers = [{"n": n, "o": n} for n in range(of)]
    return json.dumps({"asked": [{"n": n} for n in range(count)], "answers": answers})


def native(**members):
    vector = {"id": "a", "input": 1, "expected": {"output": {"steps": [{"value": 1}]}}}
    return json.dumps({"format": "vecrun/1", "vectors": [vector | members]})


def rule(at, kind="strict-numbers"):
    return f'match = [{{ at = "{at}", as = "{kind}" }}]'


@pytest.mark.parametrize(
    ("name", "text", "keys", "doubt"),
    [
        ("t.txt", "#\nb -> c\na -> a\n", TEXT + r"ignore = '#\s*.*'", "layout:t.txt"),
        ("t.txt", "#\nb -> c\na -> a\n", TEXT + r"context = '#\s*(?P<s>.*)'", "layout:t.txt"),
        ("t.txt", "# one\nb -> c\n", TEXT + r"ignore = '#\s*.*'", None),
        ("t.txt", "/*\nb -> c\n*/\na -> a\n", TEXT + r"ignore = '(?s)/\*.*?\*/'", None),
        ("t.txt", "b - > c\na -> a\n", TEXT + r"ignore = '\s*(#.*)?'", "layout:t.txt"),
        ("t.txt", " # b\n\na -> a\n", TEXT + r"ignore = '\s*(#.*)?'", None),
        ("t.txt", "prose\n prose\na -> a\n", TEXT + "ignore = ' |(?!.*->)'", None),
        (
            "t.yaml",
            "- i: a\n  ok: false\n  i: b\n  ok: false\n",
            "format = 'yaml'\n" + VERDICTS,
            "layout:t.yaml:i",
        ),
        ("t.json", '[{"i": 1, "o": 2, "o": 1}]', BY_LET, "layout:t.json:o"),
        ("t.json", '[{"i": 1, "e": {"o": 2, "o": 1}}]', NESTED, "layout:t.json:o"),
        ("t.json", '[{"i": {"k": 2, "k": 1}, "e": {"o": 1}}]', NESTED, None),
        (
            "t.json",
            '[{"i": 1, "o": 1, "more": [{"i": 2, "o": 3}]}]',
            JSON + IN_OUT,
            "field:more",
        ),
        (
            "t.json",
            '[{"i": {"i": 2, "o": 3}, "o": 1, "more": [{"i": 2}]}]',
            JSON + IN_OUT,
            "field:more",
        ),
        ("t.xml", '<r><t i="a" o="a"><t i="b" o="c"/></t></r>', XML, "field:t"),
        ("t.xml", '<r><t i="a" o="a"><t i="b" o="c"/></t></r>', XML + 'cases = ".//t"', None),
        ("t.xml", '<r><t i="a" o="a"><t>words</t></t></r>', XML, "field:t"),
        ("t.json", '{"tests": [[1, 1]], "test": [[2, 3]]}', PAIRS, "field:file.test"),
        (
            "t.json",
            '{"tests": [[1, 1]], "test": ["a"], "keys": [[2, 3]]}',
            PAIRS,
            "field:file.keys",
        ),
        (
            "t.csv",
            'i,ok\n"a,invalid\n1,valid\nb",invalid\n',
            "format = 'csv'\n" + VERDICTS,
            "layout:t.csv",
        ),
        ("t.csv", 'i,ok\n"a\nb",invalid\n', "format = 'csv'\n" + VERDICTS, None),
        ("t.json", native(), rule("/step", "ordered"), "check:/step"),
        ("t.json", native(), rule("/steps/*/valeu"), "check:/steps/*/valeu"),
        ("t.json", native(), rule("/**/valeu"), "check:/**/valeu"),
        ("t.json", native(), rule("/**/value"), None),
        ("t.json", native(), rule("/other"), None),
        ("t.json", native(), rule("/step", "ignore"), None),
        ("t.json", native(operation="decode"), "operations.decod." + rule(""), "check:decod"),
        ("t.json", native(operation="decode"), "operations.decode." + rule(""), None),
        ("t.json", native(skip="false"), "", "value:skip=false"),
        ("t.json", native(skip="not yet"), "", None),
        (
            "t.json",
            '[{"i": "ES256", "o": 1}, {"i": "RS256", "o": 1}]',
            JSON + IN_OUT + "where = \"case.i == 'ES256'\"",
            None,
        ),
        ("t.json", native(), IGNORING.format("/steps", "/steps/0/value"), "check:/steps/0/value"),
        ("t.json", native(), IGNORING.format("/*/0", "/steps/0"), "check:/steps/0"),
        ("t.json", native(), IGNORING.format("/steps/0/value", "/steps"), None),
        ("t.json", '[{"i": 1, "o": 1, "big": false}]', NEEDING, "value:requires=false"),
        ("t.json", '[{"i": 1, "o": 1, "big": true}, {"i": 1, "o": 1}]', NEEDING, None),
        ("t.json", '[{"i": 1, "ok": 1}, {"i": 2, "ok": 0}]', JSON + VERDICTS, "value:verdict=1"),
        ("t.json", '[{"i": 1, "ok": "Y"}]', JSON + VERDICTS, "value:verdict=Y"),
        ("t.json", '[{"i": 1, "ok": 1}, {"i": 2, "ok": 2}]', JSON + VERDICTS, None),
        ("t.csv", "i,o,s\na,a,\nb,b,no\n", UNLESS, "value:no in !case.s"),
        ("t.csv", "i,o,s\na,a,\nb,b,0\nc,c,17\n", UNLESS, None),
        ("t.rsp", "i = 1\no = 1\n\ni: 2\n", "format = 'rsp'\n" + IN_OUT, "field:i: 2"),
        ("t.rsp", "i = 1\no = 1\nit is so\n", "format = 'rsp'\n" + IN_OUT, "field:it is so"),
        ("t.rsp", "i: 2\n\ni = 1\no = 1\n", "format = 'rsp'\n" + IN_OUT, "layout:t.rsp"),
        ("t.json", TWO.format('"1.1"', 1.1), ONLY.format("'1.1'"), "value:i=1.1"),
        ("t.json", TWO.format('"1.1"', 1.2), ONLY.format("'1.1'"), None),
        ("t.json", TWO.format('"lax"', '"Lax"'), ONLY.format("options.m"), "value:i=Lax"),
        ("t.json", TWO.format('"p256r1"', '"p256k1"'), ONLY.format("'p256r1'"), None),
        ("t.xml", KINDS.format("sing"), XML + "cases = \"t[@k='sign']\"", "value:@k=sing"),
        ("t.xml", KINDS.format("verify"), XML + "cases = \"t[@k='sign']\"", None),
        (
            "t.xml",
            "<r><t><i>a</i><o>a</o><i>b</i><o>c</o></t></r>",
            FIRST,
            ["field:i[]", "field:o[]"],
        ),
        ("t.xml", "<r><t><i>a</i><o>a</o><o>c</o></t></r>", FIRST, "field:o[]"),
        ("t.json", HOLDER, JSON + IN_OUT + 'cases = "tests"', "field:file"),
        ("t.json", HOLDER, JSON + IN_OUT + 'cases = "tests"\ntags = "file.o"', None),
        (
            "t.jsonl",
            '{"i": 1, "o": 1, "more": [{"i": 2, "o": 3}]}',
            JSON + IN_OUT,
            "field:more",
        ),
        ("t.json", native(description="a\n- id: b\n  input: 1"), "", "value:description"),
        ("t.json", native(description="a\n- id: its name"), "", None),
        (
            "t.json",
            '[{"i": 1, "o": 1}, {"i": 2}]',
            TABLE + rule("", "subset"),
            "check:empty table",
        ),
        ("t.json", '[{"i": 1, "o": 1}, {"i": 2}]', TABLE, None),
        ("t.json", answered(4, of=5), JOINED, "check:lookup by n"),
        ("t.json", answered(5, of=5), JOINED, None),
        ("t.json", answered(3, of=9), JOINED, None),
        ("t.json", '[{"o": 0}, {"o": 2}]', MARKED, "value:o=0"),
        ("t.json", '[{"o": 0}, {"o": false}]', MARKED, None),
    ],
)
def test_what_hides_is_doubted(work, name, text, keys, doubt):
    configure(work, name, text, keys)
    assert listed(work).doubts == as_list(doubt)


def test_only_a_licence_is_taken_for_one(work):
    for name in ("license-expressions.txt", "notices.txt", "LICENSE-MIT", "readme.txt"):
        work.write(f"v/{name}", f"{name[:6]} -> a\n")
    work.write("vecrun.toml", f"[suites.s]\npath = 'v'\n{TEXT}")
    assert listed(work).inputs == ["licens", "notice"]


def test_a_native_file_with_another_ending_is_doubted(work):
    for name in ("a.json", "b", "c.json.txt", "a.json.bak", "a.json~"):
        work.write(f"v/{name}", native())
    work.write("v/notes.txt", "The format: vecrun/1")
    work.write("vecrun.toml", "[suites.s]\npath = 'v'")
    assert sorted(listed(work).doubts) == ["file:*.bak", "file:*.json~", "file:*.txt", "file:b"]


def test_cases_may_give_what_json_cannot_hold(work):
    keys = JSON + 'cases = "{}"\ninput.b = "case.b"\nexpect = [{{}}]'
    configure(work, "t.json", '{"tests": ["aa"]}', keys.format("&tests"))
    assert "JSON cannot hold" in refusal(work)
    configure(work, "t.json", '{"tests": ["aa"]}', keys.format("tests[].{b: from_hex(@)}"))
    assert listed(work).inputs == [{"b": "aa"}]
