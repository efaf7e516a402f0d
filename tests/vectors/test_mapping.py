from decimal import Decimal

import pytest
from listing import configure, listed, refusal

VALID, INVALID = {"verdict": "valid"}, {"verdict": "invalid"}


def test_groups_without_ids_null_results_codes_and_either_way(work):
    cases = [
        {"expression": "a", "result": None},
        {"expression": "b.", "error": "syntax"},
        {"expression": "c", "bench": "full"},
        {"expression": "d", "can_fail": True, "result": False},
    ]
    keys = """
        format = "json"
        groups = "@"
        cases = "cases"
        where = "!has(case, 'bench')"
        input = { given = "group.given", query = { text = "case.expression" } }
        expect = [
          { when = "has(case, 'error')", verdict_from = "case.error" },
          { when = "case.can_fail", verdict = ["valid", "invalid"], output = "case.result" },
          { output = "case.result" },
        ]
    """
    configure(work, "t.json", [{"given": None, "cases": cases}, {"cases": cases[:1]}], keys)
    suite = listed(work)
    assert suite.each("expected") == {
        "t/0/0": VALID | {"output": None},
        "t/0/1": {"verdict": "syntax"},
        "t/0/3": {"verdict": ["valid", "invalid"], "output": False},
        "t/1/0": VALID | {"output": None},
    }
    assert suite.inputs[0] == {"given": None, "query": {"text": "a"}}
    assert suite.inputs[3] == {"query": {"text": "a"}}
    assert "`where` dropped 1 record" in suite.notes


def test_groups_within_groups_and_repeated_ids(work):
    inner = {"name": "in", "tests": [{"x": 1}, {"x": 2}]}
    keys = """
        format = "json"
        groups = ["parts", "sections"]
        cases = "tests"
        id = ["groups[0].name", "group.name"]
        input = "[file.version, case.x]"
    """
    configure(work, "t.json", {"version": 7, "parts": [{"name": "out", "sections": [inner]}]}, keys)
    assert listed(work).each("input") == {"out/in": [7, 1], "out/in#2": [7, 2]}


def test_groups_of_uneven_depth(work):
    tree = {"cases": [{"n": 1}, {"cases": [{"n": 2}, {"cases": [{"n": 3}]}]}]}
    keys = 'format = "json"\ncases = "leaves(@, \'cases\')"\ninput = "case.n"'
    configure(work, "t.json", tree, keys)
    assert listed(work).inputs == [1, 2, 3]


def test_named_groups_of_rows(work):
    rows = [["{a}", "1"], ["{b}", ["x", "y"]], ["{", False]]
    keys = """
        format = "json"
        groups = "@"
        cases = "testcases"
        id = ["group_key", "case[0]"]
        input = "case[0]"
        expect = [
          { when = "case[1] == `false`", verdict = "invalid" },
          { output_any_of = "to_array(case[1])" },
        ]
    """
    configure(work, "t.json", {"Level 1": {"testcases": rows}}, keys)
    assert listed(work).each("expected") == {
        "Level 1/{a}": VALID | {"output_any_of": ["1"]},
        "Level 1/{b}": VALID | {"output_any_of": ["x", "y"]},
        "Level 1/{": INVALID,
    }


def test_a_condition_on_a_field_that_no_record_has_is_doubted(work):
    rules = '[{ when = "case.fial || case.x == `2`", verdict = "invalid" }, { verdict = "valid" }]'
    configure(work, "t.json", [{"x": 1}], f'format = "json"\ninput = "case"\nexpect = {rules}')
    assert 'the mapping reads "fial", which no record has' in listed(work).notes


def test_other_fields_that_nothing_has_are_doubted(work):
    keys = """
        format = "json"
        groups = "@"
        id = "case.nmae"
        input = "[case.x, group.kye]"
        tags = "case.tgas"
        expect = [{ output = "case.y || case.x" }]
    """
    configure(work, "t.json", [[{"x": 1}]], keys)
    suite = listed(work)
    assert list(suite.vectors) == ["t/0/0"]
    assert sorted(suite.doubts) == ["name:group.kye", "name:nmae", "name:tgas", "name:y"]


@pytest.mark.parametrize(
    ("when", "taken"),
    [
        ("!case.a.ok", [1, 2]),
        ("!!case.a.ok", [0]),
        ("!case.a.ok && has(case.a, 'ok')", [1]),
        ("case.a.ok == true", [0]),
        ("case.a.ok == false", [1]),
        ("case.a.ok != null", [0, 1]),
    ],
)
def test_conditions_mean_what_they_say(work, when, taken):
    records = [{"a": {"ok": True}}, {"a": {"ok": False}}, {"a": {}}]
    configure(work, "t.json", records, f'format = "json"\ninput = "index"\nwhere = "{when}"')
    assert listed(work).inputs == taken


def test_constants_output_tables_and_the_default_verdict(work):
    keys = """
        format = "json"
        input = { url = "case.url", strict = true, args = [2, "case.url"] }
        expect = [
          { when = "case.todo", skip = "unfinished" },
          { when = "has(case, 'host')", output = { host = "case.host", port = "case.port" } },
          { when = "case.ok" },
        ]
    """
    records = [{"url": "a", "host": "h", "port": None}, {"url": "b", "host": "i"}]
    configure(work, "t.json", [*records, {"url": "c", "ok": True}, {"todo": True}], keys)
    suite = listed(work)
    assert suite.inputs[0] == {"url": "a", "strict": True, "args": [2, "a"]}
    assert list(suite.each("expected").values())[:3] == [
        VALID | {"output": {"host": "h", "port": None}},
        VALID | {"output": {"host": "i"}},
        VALID,
    ]
    assert suite.vectors["t/0/3"]["skip"] == "unfinished"


def test_members_as_records(work):
    keys = 'format = "yaml"\ncases = "@"\nid = "key"\ninput = "key"\nexpect = [{ output = "case" }]'
    configure(work, "t.yaml", "mouse: mice\nox: oxen", keys)
    assert listed(work).each("expected")["ox"] == VALID | {"output": "oxen"}


@pytest.mark.parametrize("name", ["t.jsonl", "t.json"])
def test_lines_with_tags_features_skips_and_a_repeated_member(work, name):
    lines = '{"x": 1, "x": 2, "ok": true, "t": ["a", "b"]}\n{"x": 3, "ok": false, "needs": "big"}\n'
    keys = """
        format = "json"
        input = "case.x"
        tags = ["case.t", "'all'"]
        requires = "case.needs"
        expect = [{ when = "case.x == `4`", skip = "later" }, { verdict_from = "case.ok" }]
    """
    configure(work, name, lines + '{"x": 4}', keys)
    suite = listed(work)
    first, second, third = suite.vectors.values()
    assert (first["input"], first["expected"], first["tags"]) == (2, VALID, ["a", "b", "all"])
    assert (second["line"], second["expected"], second["requires"]) == (2, INVALID, ["big"])
    assert third["skip"] == "later"
    assert 'line 1: the member "x" is repeated' in suite.notes


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("get(case, 'a b')", " X,Y "),
        ("pick(case, ['n', 'none'])", {"n": "0010"}),
        ("keys(omit(case, ['n', 'long']))", ["a b", "json"]),
        ("split(lower(trim(case.\"a b\")), ',')", ["x", "y"]),
        ("to_number(case.n)", 10),
        ("to_number(case.long)", Decimal("0.12345678901234567890123")),
        ("to_string(to_number(case.long))", "0.12345678901234567890123"),
        ("from_json(case.json)", [None]),
        ("twice", ["0010", "0010"]),
    ],
)
def test_functions(work, expression, value):
    record = {"a b": " X,Y ", "n": "0010", "long": "0.12345678901234567890123", "json": "[null]"}
    keys = f"format = 'json'\nlet.twice = '[case.n, case.n]'\ninput = '''{expression}'''"
    configure(work, "t.json", [record], keys)
    assert listed(work).inputs == [value]


@pytest.mark.parametrize(
    ("keys", "parts"),
    [
        ("", ['no "input"', "the record has: x, ok"]),
        (
            'input = "case.x"\nexpect = [{ output = "case.y" }]',
            ["t.json, line 2, record 0", 'output = "case.y" is absent', "the record has: x, ok"],
        ),
        ('input = { x = "case.z" }', ['nor any other has "case.z"', "the record has: x, ok"]),
        ('input = "x"', ["not a variable", '"case.x"']),
        ('input = "case.x["', ["is not JMESPath"]),
        ('input = "nothing(case)"', ["Unknown function"]),
        ('input = "to_number(case.ok)"', ['"FALSE" is not a number']),
        ('input = "case"\nwhere = "!case.ok"', ['the text "FALSE" would count as true']),
        ('input = "case"\nwhere = "case.no"', ['where = "case.no" dropped every record']),
        ('input = "case"\nexpect = [{ output = { y = "case.y" } }]', ['other has "case.y"']),
        ('input = "case"\nwhere = "case.ok"', ['gives "FALSE", not true, false or null']),
        ('input = "case"\nexpect = [{ when = "case.no", verdict = "valid" }]', ["no rule"]),
        ('input = "case"\nexpect = [{ output = "" }]', ["not empty"]),
        ('input = "case"\nexpect = [{ ouput = "case.x" }]', ['did you mean "output"']),
        ('input = "case"\nexpect = [{ output_any_of = "case.x" }]', ["not a list of outputs"]),
        ('input = "case"\nexpect = [{ verdict_from = "case" }]', ["not a verdict"]),
        ('input = "case"\ncases = "tests"', ['cases = "tests" gives nothing']),
        ('input = "case"\nid = "case"', ["not text"]),
        ('input = "case"\nlet.a = "`true`"\nwhere = "a"', ["not a variable"]),
        ('input = "case"\ndelimiter = ";"', ['does not take "delimiter"']),
        ('input = "options"\noptions.day = 2001-02-03', ["JSON cannot hold a date"]),
    ],
)
def test_mappings_that_would_hide_a_typo(work, keys, parts):
    configure(work, "t.json", [{"x": 1, "ok": "FALSE"}], f'format = "json"\n{keys}')
    message = refusal(work)
    assert [part for part in parts if part not in message] == [], message


def test_a_whole_expression_can_be_true_false_or_null(work):
    keys = 'format = "json"\ninput = { a = "false", b = "null" }\nexpect = [{ output = "true" }]'
    configure(work, "s.json", [{}], keys)
    [vector] = listed(work).vectors.values()
    assert (vector["input"], vector["expected"]["output"]) == ({"a": False, "b": None}, True)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('inptu = "case"', 'unknown key "inptu" in operations.two\nhint: did you mean "input"?'),
        ('expect = [{ ouput = "case" }]', 'unknown key "ouput" in operations.two.expect[0]'),
        ('let = { a = "case", "b c" = 1, d = 1 }', 'operations.two.let."b c": expected text'),
    ],
)
def test_a_mistake_in_an_operation_names_it(work, keys, message):
    tables = {"one": 'input = "case"', "two": keys, "three": keys}
    operations = "".join(f"[suites.s.operations.{n}]\n{text}\n" for n, text in tables.items())
    configure(work, "a.json", [1], f'format = "json"\n{operations}')
    assert message in refusal(work)


@pytest.mark.parametrize(
    "spelling",
    ["*.n | [0]", "@.*.n | [0]", "[@][*].case.n | [0]", "map(&case.n, [@])[0]", "all.*.n | [0]"],
)
def test_an_expression_over_all_variables_gives_each_record_its_own_value(work, spelling):
    keys = f'format = "json"\nlet = {{ all = "@" }}\ninput = "{spelling}"'
    configure(work, "t.json", [{"n": 1}, {"n": 2}, {"n": 3}], keys)
    assert listed(work).inputs == [1, 2, 3]


def test_an_operation_keeps_a_variable_that_it_reads_through_the_scope(work):
    keys = """
        format = "json"
        let = { twice = "[case.n, case.n]" }
        operations.a.input = "get(@, 'twice')"
    """
    configure(work, "t.json", [{"n": 1}, {"n": 2}], keys)
    assert listed(work).inputs == [[1, 1], [2, 2]]


@pytest.mark.parametrize(
    ("record", "variable", "spelling"),
    [
        ('"out": 2, "out": 1', "", "case.out"),
        ('"out": 2, "out": 1', "", "@.case.out"),
        ('"out": 2, "out": 1', "", "[case][0].out"),
        ('"out": 2, "out": 1', "", "get(@, 'case').out"),
        ('"out": 2, "out": 1', 'let.it = "case"', "it.out"),
        ('"out": 2, "out": 1', 'let.it = "case"', "get(it, 'out')"),
        ('"steps": [{"out": 2, "out": 1}]', "", "case.steps[*].out"),
        ('"steps": [{"out": 2, "out": 1}]', 'each.step = "case.steps"', "step.out"),
    ],
)
def test_a_repeated_answer_is_doubted_however_its_path_starts(work, record, variable, spelling):
    keys = f'format = "json"\n{variable}\ninput = "case.n"\nexpect = [{{ output = "{spelling}" }}]'
    configure(work, "t.json", f'[{{"n": 1, {record}}}]', keys)
    assert listed(work).doubts == ["layout:t.json:out"]
