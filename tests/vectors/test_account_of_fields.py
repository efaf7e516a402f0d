"""Every field and name of a suite is accounted for, however the mapping reaches it."""

import json

import pytest
from listing import configure, listed

ECHO = '[implementations.i]\npython = "a.py:f"\n'
JSON = 'format = "json"\n'
IN_OUT = 'input = "case.i"\nexpect = [{ output = "case.o" }]\n'
PLAIN = {"i": 1, "o": 1}


def giving(output, more=""):
    return f'input = "case.i"\nexpect = [{{ output = "{output}" }}]\n{more}'


def failing_if(condition, asked="case.i"):
    return f'input = "{asked}"\nexpect = [{{ when = "{condition}", verdict = "invalid" }}, {{}}]'


@pytest.mark.parametrize(
    ("records", "keys", "doubt"),
    [
        ([{"i": 1}, {"i": 2, "must_fail": True}], failing_if("case.should_fail"), "name:should_f"),
        (
            [{"i": 1, "failure": False}, {"i": 2, "failuer": True}],
            failing_if("case.failure"),
            "field:failuer",
        ),
        (
            {"good": [PLAIN], "refused": [{"text": "?"}]},
            f'cases = "good"\n{IN_OUT}',
            "field:file.refused",
        ),
        (
            [{"i": 1, "m": [{"null": "yes"}]}],
            failing_if(r"case.m[?\"null\" == 'yes'] != `[]`"),
            "expected invalid",
        ),
    ],
)
def test_a_lost_check_fails_a_run(work, records, keys, doubt):
    work.write("a.py", "def f(x): return x")
    configure(work, "t.json", records, f"{JSON}{keys}\n{ECHO}")
    run = work.run()
    assert (run.code, doubt in run.log) == (1, True), run


THEN = {"i": 1, "then": {"returns": 1, "raises": "E"}}
STEPS = {"i": 1, "steps": [{"o": 1}, {"o": 2, "error": "E"}]}
EITHER = """input = "case.i"
expect = [
  { when = "has(case, 'o')", output = "case.o" },
  { when = "case.bad", verdict = "invalid" },
]"""
CODES = """input = "case.i"
expect = [
  { when = "case.bad", verdict = "invalid" },
  { when = "has(case, 'code')", verdict_from = "case.code" },
  { output = "case.o" },
]"""
OPERATIONS = """input = "case.i"
operations.a = { where = "case.k == 'a'", expect = [{ output = "case.o" }] }
operations.b = { where = "case.k == 'b'", expect = [{ verdict = "valid" }] }"""


@pytest.mark.parametrize(
    ("records", "keys", "doubts"),
    [
        ([PLAIN | {"comment": ["a", "b"], "name": "n", "id": 7, "note": None}], IN_OUT, []),
        ([PLAIN | {"note": {"fails": True}, "name": True}], IN_OUT, ["field:name", "field:note"]),
        ([PLAIN, PLAIN | {"error": None}], IN_OUT, ["field:error"]),
        ([THEN], giving("case.then"), []),
        ([THEN], giving("case.then.returns"), ["field:then.raises"]),
        ([THEN], giving("case.then && case.then.returns"), ["field:then.raises"]),
        ([THEN], giving("t.returns", 'let.t = "case.then"'), ["field:then.raises"]),
        ([THEN], giving("case.then | returns"), ["field:then.raises"]),
        ([THEN], giving("{a: case.then}.a.returns"), ["field:then.raises"]),
        ([THEN], giving("merge(`{}`, case.then).returns"), ["field:then.raises"]),
        ([THEN], giving("pick(case.then, ['returns'])"), ["field:then.raises"]),
        ([THEN], giving("omit(case.then, ['raises'])"), ["field:then.raises"]),
        (
            [THEN],
            giving("get(case.then, options.k)", "options.k = 'returns'"),
            ["field:then.raises"],
        ),
        ([THEN], giving("get(case.then, k)", "each.k = 'keys(case.then)'"), []),
        ([THEN | {"k": "then"}], giving("get(case, case.k)"), []),
        ([THEN | {"k": "then"}], giving("get(case, case.k).returns"), ["field:then.raises"]),
        ([THEN], giving("values(case.then)"), []),
        ([THEN], giving("case.then.returns", "id = 'to_string(case)'"), ["field:then.raises"]),
        (
            [THEN, {"i": 1, "then": "E"}],
            giving("[case.then.returns, case.then.raises]"),
            ["field:then"],
        ),
        ([PLAIN | {"x": 1}], IN_OUT + "let.unused = 'case.x'", ["field:x"]),
        ([STEPS], giving("case.steps[*].o"), ["field:steps.error"]),
        ([STEPS], giving("map(&o, case.steps)"), ["field:steps.error"]),
        ([STEPS], giving("s.o", "each.s = 'case.steps'"), ["field:steps.error"]),
        ([STEPS], giving("case.steps[?!error].o"), []),
        ([STEPS], giving("case.steps[0]"), ["field:steps[]"]),
        ([STEPS], giving("[case.steps[0], case.steps[-1]]"), []),
        (
            [[1, 1], [1, 1, "E"]],
            'input = "case[0]"\nexpect = [{ output = "case[1]" }]',
            ["field:[2]"],
        ),
        (
            [{"i": 1, "o": '{"v": 1, "e": 2}'}],
            giving("from_json(case.o).v"),
            ["field:from_json().e"],
        ),
        ([PLAIN, {"x": 1, "slow": True}], IN_OUT + "where = '!case.slow'", []),
        ([PLAIN, {"x": 1, "slow": True}], IN_OUT + "cases = '[?!slow]'", []),
        ([PLAIN | {"slow": False}], IN_OUT + "cases = '[?!slow]'", []),
        ([PLAIN], IN_OUT + "cases = '[?!slow]'", ["name:file.slow"]),
        ([{"a": 1, "b": 1, "c": 1}], IN_OUT + "cases = '[].{i: a, o: b}'", ["field:file.c"]),
        ([PLAIN, {"i": 1, "bad": True}], EITHER, []),
        ([PLAIN | {"bad": False}, {"i": 1, "bad": True}], EITHER, []),
        ([PLAIN | {"bad": True}, {"i": 1, "bad": True}], EITHER, ["field:bad"]),
        ([{"i": 1, "bad": True, "code": "E"}, PLAIN], CODES, ["field:code"]),
        ([{"i": 1, "code": "E"}, PLAIN | {"bad": True}], CODES, []),
        ([PLAIN | {"k": "a"}, {"i": 1, "k": "b"}], OPERATIONS, []),
        ([PLAIN | {"k": "a"}, PLAIN | {"k": "b"}], OPERATIONS, ["field:o"]),
        ([{"bad": True}, {"bda": True}], failing_if("case.bad", "case"), ["value:bda"]),
        ([{"bad": True, "bda": 1}, {"bda": 2}], failing_if("case.bad", "case"), []),
        (
            [PLAIN | {"m": "{}"}, PLAIN | {"m": '{"slow": true}'}],
            IN_OUT + "where = '!from_json(case.m).slow'",
            [],
        ),
        ([{"i": "a"}], giving("capture(case.i, '(?P<o>.)(?P<x>.?)').o"), []),
        ([{"i": "a"}], failing_if("capture(case.i, '(?P<bad>.)').bda"), ["name:capture().bda"]),
        ([PLAIN], giving("case.o || case.other"), ["name:other"]),
        ([PLAIN], giving("merge(options, case).o"), []),
        ([PLAIN | {"kind": True}, {"knid": 1}], IN_OUT + "where = 'case.kind'", ["value:knid"]),
        ([PLAIN | {"kind": True}, {"knid": 1}], IN_OUT + "cases = '[?kind]'", ["value:file.knid"]),
        ([{"i": 1, "notes": 1, "note": "x"}], giving("case.notes"), []),
        (
            [{"i": 1, "o": {"r": [{"v": 1}]}}],
            IN_OUT + "match = [{ at = '/r/v', as = 'strict-numbers' }]",
            ["check:/r/v"],
        ),
    ],
)
def test_fields_and_names(work, records, keys, doubts):
    configure(work, "t.json", records, JSON + keys)
    assert listed(work).doubts == doubts


LOOKUP = giving("lookup(file.answers, 'i', case.i).o")


@pytest.mark.parametrize(
    ("document", "keys", "doubts"),
    [
        ({"v": 1, "by": {"who": "x"}, "tags": ["a"], "none": []}, IN_OUT, []),
        ({"meta": {"more": [{"x": 1}]}}, IN_OUT, ["field:file.meta.more"]),
        ({"more": [[{"x": 1}]]}, IN_OUT, ["field:file.more"]),
        ({"more": [{"x": 1}]}, giving("[case.o, file.more]"), []),
        (
            {"more": [{"x": 1}]},
            IN_OUT + "check = [{that = 'length(file.more) > `0`', otherwise = ''}]",
            ["field:file.more"],
        ),
        ({"tests": [{"i": 1}], "answers": [PLAIN]}, LOOKUP, []),
        ({"tests": [{"i": 1}], "answers": [PLAIN | {"e": 1}]}, LOOKUP, ["field:file.answers.e"]),
        ({"a": {"b": [PLAIN]}}, giving("[case.o, get(file, options.k)]", "options.k = 'a'"), []),
        (
            {"a": 1, "bad": [PLAIN]},
            giving("[case.o, get(file, options.k)]", "options.k = 'a'"),
            ["field:file.bad"],
        ),
        ({"tests": {"a": PLAIN}, "bad": {"b": {"x": 1}}}, IN_OUT, ["field:file.bad"]),
        ({"more": [PLAIN]}, IN_OUT + "operations = { a = {}, b.cases = 'more' }", []),
    ],
)
def test_around_the_records(work, document, keys, doubts):
    configure(work, "t.json", {"tests": [PLAIN]} | document, f'{JSON}cases = "tests"\n{keys}')
    assert listed(work).doubts == doubts


GROUPED = f'{JSON}groups = "@"\ncases = "tests"\n'
XML = """format = "xml"\ninput = 'case."@i"'\n"""
XML_TEXT = XML + """expect = [{ output = 'case.o[0]."#text"' }]"""
TREE = {"cases": [{"cases": [PLAIN]}, PLAIN]}


@pytest.mark.parametrize(
    ("name", "content", "keys", "doubts"),
    [
        ("t.json", [{"tests": [PLAIN], "bad": [{}], "n": 1}], GROUPED + IN_OUT, ["field:file.bad"]),
        (
            "t.json",
            [{"tests": [PLAIN], "keys": [{}]}],
            GROUPED + giving("[case.o, group.keys]"),
            [],
        ),
        (
            "t.json",
            [{"tests": [{"i": 1}], k: True} for k in ("bad", "bda")],
            GROUPED + failing_if("group.bad"),
            ["value:group.bda"],
        ),
        ("t.json", TREE, f"""{JSON}cases = "leaves(@, 'cases')"\n{IN_OUT}""", []),
        (
            "t.json",
            TREE | {"x": [{}]},
            f"""{JSON}cases = "leaves(@, 'cases')"\n{IN_OUT}""",
            ["field:file.x"],
        ),
        ("t.jsonl", '{"i": 1, "o": 1, "x": 1}', JSON + IN_OUT, ["field:x"]),
        (
            "t.yaml",
            "a: &a [{k: 1}]\ntests: [{i: *a, o: 1}]",
            f"format = 'yaml'\ncases = 'tests'\n{IN_OUT}",
            [],
        ),
        (
            "t.toml",
            "[[tests]]\ni = 1\no = 1\n[[bad]]\nx = 1",
            f"format = 'toml'\ncases = 'tests'\n{IN_OUT}",
            ["field:file.bad"],
        ),
        (
            "t.csv",
            "I,O,Comment,Error Code\n1,1,a,2",
            f"format = 'csv'\n{IN_OUT}",
            ["field:error code"],
        ),
        ("t.csv", "i,,o\n1,x,1", f"format = 'csv'\n{IN_OUT}", ["field:[1]"]),
        ("t.csv", "1,x,1", f"format = 'csv'\ncolumns = ['i', '', 'o']\n{IN_OUT}", []),
        ("t.rsp", "[L = 1]\ni = 1\no = 1\nFAIL", f"format = 'rsp'\n{IN_OUT}", ["field:FAIL"]),
        (
            "t.txt",
            "1 1 x",
            f"format = 'text'\nrecord = '(?P<i>.) (?P<o>.) (?P<e>.)'\n{IN_OUT}",
            ["field:e"],
        ),
        (
            "t.xml",
            '<r><v>1</v><t i="1" id="a"><note>n</note><o>a<b>b</b></o></t></r>',
            f"cases = 't'\n{XML_TEXT}",
            [],
        ),
        ("t.xml", '<r><t i="1" bad="1"><o>a</o><e/></t></r>', XML_TEXT, ["field:@bad", "field:e"]),
        ("t.xml", '<r><t i="1"><o><e code="1"/></o></t></r>', XML_TEXT, ["field:o.e.@code"]),
        ("t.xml", '<r><t i="1">answer</t></r>', XML, ["field:#text"]),
        ("t.xml", '<r><t i="1"/><bad x="1"/></r>', f"cases = 't'\n{XML}", ["field:file.bad"]),
        (
            "t.xml",
            '<r><g><t i="1"/></g><g k="1"><u/></g></r>',
            f"cases = 'g/t'\n{XML}",
            ["field:file.g"],
        ),
        (
            "t.json",
            PLAIN | {"e": 1},
            'format = "files"\ninput = "case.json.i"\nexpect = [{ output = "case.json.o" }]',
            ["field:json.e"],
        ),
    ],
)
def test_each_reader(work, name, content, keys, doubts):
    configure(work, name, content, keys)
    assert listed(work).doubts == doubts


def test_a_plug_ins_records_and_what_its_function_is_given(work):
    work.write(
        "p.py", "def read(data, options): return [{'i': {'a': 1}, 'x': 1}]\ndef f(v): return 1"
    )
    keys = 'format = "mine"\ninput = "f(case.i)"\nid = "case.i.a"\n'
    configure(work, "t.dat", "", f'{keys}[readers]\nmine = "p.py:read"\n[functions]\nf = "p.py:f"')
    assert listed(work).doubts == ["field:x"]


def test_a_doubt_names_the_first_record_that_has_the_field(work):
    lines = [json.dumps(PLAIN | ({"x": 1} if n in (700, 900) else {})) for n in range(1, 1000)]
    configure(work, "t.jsonl", "\n".join(lines), JSON + IN_OUT)
    assert 't.jsonl, line 700: nothing reads "x"' in listed(work).notes


@pytest.mark.parametrize(
    ("where", "doubts"), [("case.k == 'a'", []), ("case.k == 'b'", ["field:o"])]
)
def test_another_suite_reads_only_the_records_that_it_takes(work, where, doubts):
    other = f'[suites.t]\npath = "t.json"\n{JSON}{IN_OUT}where = "{where}"'
    records = [PLAIN | {"k": "a"}, {"i": 1, "k": "b"}]
    configure(work, "t.json", records, f'{JSON}input = "[case.i, case.k]"\n{other}')
    assert listed(work, "--suite", "s").doubts == doubts


def test_a_name_is_no_doubt_in_a_part_of_a_presets_files(work):
    work.write("p.toml", f"{JSON}{failing_if('case.bad')}")
    work.write("v/a.json", [{"i": 1}])
    assert listed(work, "v", "--format", "p.toml").doubts == ["name:bad"]
    assert listed(work, "v/a.json", "--format", "p.toml").doubts == []


def test_a_suites_settled_adds_to_its_presets(work):
    record = {"name": "a", "selector": "$", "document": 1, "result": [1], "result_paths": ["$"]}
    keys = 'format = "jsonpath-cts"\nsettled = "field:x"\ntags = "case.tgas"'
    configure(work, "cts.json", {"tests": [record | {"x": 1, "y": 1}]}, keys)
    assert listed(work).doubts == ["field:y", "name:tgas"]


@pytest.mark.parametrize(
    ("document", "keys", "doubt"),
    [
        ({"a": [PLAIN], "b": [PLAIN]}, f"cases = 'a || b'\n{IN_OUT}", "field:file.b"),
        (
            {"a": [{"i": 1, "bad": True}], "bad": True, "draft": True},
            f"cases = 'a'\n{failing_if('case.bad')}",
            "field:file.bad",
        ),
        (
            [{"bad": True, "a": [{"i": 1}]}, {"fails": True, "a": [{"i": 1}]}],
            f"groups = '@'\ncases = 'a'\n{failing_if('group.bad')}",
            "field:file.fails",
        ),
    ],
)
def test_a_list_or_a_flag_that_the_picking_passes_over(work, document, keys, doubt):
    configure(work, "t.json", document, JSON + keys)
    assert listed(work).doubts == [doubt]
