"""Files that name other files, joins, the functions of text, `each` and operations."""

import pytest
from listing import configure, listed, printed, refusal
from support import needs, needs_posix


def manifest(work, record, expression):
    work.write("v/data/a.json", "[1]")
    work.write("v/data/b.json", "[2]")
    work.write("v/.hidden/a.json", "[3]")
    work.write("outside.json", "[4]")
    configure(work, "v/manifest.json", [record], f'format = "json"\ninput = """{expression}"""')


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("load('data/a.json').json", [1]),
        ("load('./data/../data/a.json').[name, text, bytes]", ["a.json", "[1]", "5b315d"]),
        ("[exists('data/a.json'), exists('data/c.json'), exists('data')]", [True, False, False]),
        (
            "[keys(load_all('*/*.json')), load_all('data/*').*.json]",
            [["data/a.json", "data/b.json"], [[1], [2]]],
        ),
        ("load_all('none/*')", {}),
        ('lookup(`[{"k": true}, {"k": 1, "v": 2}, 3]`, \'k\', `1.0`).v', 2),
        ("replace('a→b→', '→', '')", "ab"),
        (
            "[capture('x = 12', '(?P<n>[0-9]+)(?P<unit>s)?'), capture('x', '(?P<n>[0-9])')]",
            [{"n": "12"}, None],
        ),
        ("words(case.line)", ["a", "b c", "", "d's"]),
        ("[from_hex('00 Ff')]", ["00ff"]),
        (
            "map(&from_base64(@), ['Zm9v\\nYg==', 'Zm8', '-_8', '+/8=', ''])",
            ["666f6f62", "666f", "fbff", "fbff", ""],
        ),
        ("map(&get(`[7, 8]`, @), `[1, -2, 2, -3]`)", [8, 7, None, None]),
        ("[pick(`[7, 8, 9]`, `[2, 0, -1]`), pick(`[7]`, `[]`)]", [[9, 7, 9], []]),
        ("split(from_hex('ff0a000a'), '\\n')", ["ff", "00", ""]),
        ("split(from_hex('01ff02'), from_hex('ff'))", ["01", "02"]),
        (
            "capture(from_hex('c3a9ff0a80'), '(?s)é(?P<a>\\\\xff)(?P<b>.*)')",
            {"a": "ff", "b": "0a80"},
        ),
        ("from_codepoints(' 0041 U+030A 1F600')", "A\u030a\U0001f600"),
        ("unescape(case.escaped)", {"é": ["\U0001f600", "\ud800", "A\n\t\r\\n", "\\q", 1]}),
    ],
)
def test_functions(work, expression, value):
    escaped = {r"\xe9": [r"\uD83D\uDE00", r"\x{D800}", r"\u0041\n\t\r\\n", r"\q", 1]}
    manifest(work, {"line": """ a 'b c' "" "d's" """, "escaped": escaped}, expression)
    assert listed(work).inputs == [value]


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("from_base64('Zm9v!')", '"Zm9v!" is not base64'),
        ("from_base64('Zm9vY')", "is not base64"),
        ("from_base64('Zg==Zg==')", "is not base64"),
        ("get(`[7, 8]`, `true`)", "takes an index"),
        ("get('text', `0`)", "takes a name, not 0"),
        ("pick(`[7, 8]`, `[0, 2]`)", "no item 2 in a list of 2"),
        ("pick('text', ['a'])", "takes an object or a list"),
        ("split(`1`, ',')", "takes text or bytes, not 1"),
        ("split('a', from_hex('61'))", "cannot look for bytes"),
        ("capture(from_hex('61'), '(?<n>a)')", "'(?<n>a)' is not a regular expression"),
        (
            "load('data/a.jsn')",
            'there is no file "data/a.jsn" (v/data/a.jsn)\nhint: did you mean "a.json"?',
        ),
        ("load('../outside.json')", '"../outside.json" leaves the suite'),
        ("exists('/etc/passwd')", "leaves the suite"),
        ("load_all('../*.json')", "leaves the suite"),
        ("load('.hidden/a.json')", 'passes through the hidden name ".hidden"'),
        ("load('data')", "is a folder"),
        ('lookup(`[{"k": 1}, {"k": 1}]`, \'k\', `1`)', 'finds 2 items whose "k" is 1'),
        (
            "lookup(`[{\"k\": 12}]`, 'k', '12')",
            'finds no item whose "k" is "12"; did you mean "12"?',
        ),
        ("lookup(`[{\"tcId\": 1}]`, 'tcid', `1`)", 'no item has it; did you mean "tcId"?'),
        ("from_hex('abc')", '"abc" is not hex'),
        ("from_codepoints('110000')", "there is no code point 110000"),
        ("words('a \"b')", "is never closed"),
        ("capture('a', '(')", "is not a regular expression"),
    ],
)
def test_errors_name_the_record(work, expression, message):
    manifest(work, {}, expression)
    assert (said := refusal(work)).startswith("v/manifest.json, line 2, record 0: ")
    assert message in said


@needs_posix
@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("../outside.json", "leaves the suite"),
        (".hidden/a.json", "hidden"),
        ("gone", "cannot be read"),
    ],
)
def test_a_link_is_judged_by_where_it_leads(work, target, message):
    manifest(work, {}, "exists('link')")
    (work.path / "v/link").symlink_to(target)
    assert message in refusal(work)


FOLDERS = """
    [suites.s]
    path = "v"
    format = "files"
    include = "*/in"
    exclude = "*/notes"
    input = "case.text"
    expect = [{ when = "exists('error')", verdict = "invalid" }, { output = "load('out').text" }]
"""


@pytest.mark.parametrize(
    ("files", "doubts"),
    [([], []), (["b/eror", "b/in", "b/out"], ["file:b/eror"]), (["b/out"], ["file:b/*"])],
)
def test_files_that_are_loaded_are_accounted_for(work, files, doubts):
    work.write("vecrun.toml", FOLDERS)
    for name in ("a/in", "a/out", "a/notes", *files):
        work.write(f"v/{name}", "1")
    assert listed(work).doubts == doubts
    account = printed(work, "--left-out").stdout
    assert ("v/a/notes" in account, "v/a/out" in account) == (True, False)


@needs("git")
def test_what_is_loaded_is_part_of_the_bundle_and_the_diff(work):
    work.write("a.py", "def f(x): return x")
    manifest(work, {}, "load('data/a.json').json")
    work.write("vecrun.toml", work.read("vecrun.toml") + "\nexpect = [{}]")
    assert work.run("--python", "a.py:f", "--out", "b").code == 0
    assert work.read("b/inputs/sources/s/data/a.json") == "[1]"
    assert work.vecrun("run", "--python", "a.py:f", "--json", "v/data/a.json").code == 1
    for words in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=t", "-c", "user.email=t@t", "commit", "-mt"],
    ):
        work.command("git", *words)
    assert work.vecrun("diff", "--against", "HEAD").code == 0
    work.write("v/data/a.json", "[5]")
    assert "/input/0: 1 -> 5" in work.vecrun("diff", "--against", "HEAD").stdout


def test_a_join_follows_each_records_own_file(work):
    for folder, answer in (("a", 1), ("b", 2)):
        work.write(f"v/{folder}/prompt.json", [{"id": n} for n in range(20)])
        work.write(f"v/{folder}/answers.json", [[{"id": n, "v": answer * n} for n in range(20)]])
    joined = "lookup(load('answers.json').json[], 'id', case.id).v"
    work.write(
        "vecrun.toml",
        f'suites.s = {{ path = "v/*/prompt.json", format = "json", input = "{joined}" }}',
    )
    assert listed(work).inputs == [*range(20), *range(0, 40, 2)]


def test_each_given_and_description(work):
    keys = """
        format = "json"
        each = { row = "case.rows", cell = "row" }
        let.twice = "[cell, cell]"
        input = "twice"
        given = "case.before"
        description = "case.about"
    """
    records = [
        {"rows": [[1, 2], [3]], "before": [0], "about": "sums"},
        {"rows": [[4]]},
        {"rows": []},
    ]
    configure(work, "t.json", records, keys)
    suite = listed(work)
    assert suite.each("input") == {
        "t/0/0/0/0": [1, 1],
        "t/0/0/0/1": [2, 2],
        "t/0/0/1/0": [3, 3],
        "t/0/1/0/0": [4, 4],
    }
    assert list(suite.each("given").values()) == [[0], [0], [0], None]
    assert list(suite.each("description").values()) == ["sums", "sums", "sums", None]
    assert suite.doubts == ["empty:each.row"]


OPERATIONS = """
    format = "json"
    cases = "good"
    where = "!case.off"
    id = "case.n"
    let.half = "to_number(case.text)"
    operations.parse.where = "has(case, 'text')"
    operations.parse.input = "case.text"
    operations.parse.expect = [{ output = "half" }]
    operations.print = { where = "case.n > `1`", input = "case.n", id = "index" }
    operations.refuse = { cases = "bad", input = "case.text", expect = [{ verdict = "invalid" }] }
"""


def test_operations_take_their_own_records(work):
    good = [{"n": 1, "text": "1"}, {"n": 2, "text": "2"}, {"n": 0, "off": True}]
    work.write("v/b.json", {"good": [{"n": 3}]})
    work.write("v/a.json", {"good": good, "bad": [{"n": 4, "text": "x"}]})
    work.write("vecrun.toml", f'[suites.s]\npath = "v"{OPERATIONS}')
    suite = listed(work)
    assert suite.each("input") == {
        "parse/1": "1",
        "parse/2": "2",
        "print/1": 2,
        "refuse/4": "x",
        "print/0": 3,
    }
    assert (suite.vectors["print/0"]["operation"], suite.doubts) == ("print", [])
    work.write("v/b.json", {"good": [{"n": 1}]})
    assert listed(work).doubts == ["empty:operations:v/b.json"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("format = 'json'\noperations.'a b' = {}", "letters, digits, - and _"),
        ("format = 'json'\noperations.a = { tags = 'x' }", 'unknown key "tags"'),
        (
            "format = 'json'\noperations.a.input = 'x'",
            'suite "s", operation "a", input: "x" starts',
        ),
        (
            "format = 'csv'\noperations.a.cases = 'x'",
            'operation "a": the format "csv" does not take "cases"',
        ),
        ("operations.a.input = 'case'", 'the format "native" does not take "input"'),
        (
            "format = 'json'\ninput = 'x'\neach.x = 'case.n'",
            'each.x = "case.n" gives 1, not a list',
        ),
        ("format = 'json'\ninput = 'case'\ngiven = 'case.n'", "`given` gives 1, not a list"),
    ],
)
def test_wrong_keys(work, keys, message):
    configure(work, "t.json", [{"n": 1}], keys)
    assert message in refusal(work)


@pytest.mark.parametrize(
    ("expression", "value", "doubts"),
    [
        ("get(case.keys, case.at).k", 2, ["field:keys.bad"]),
        ("get(case.keys, case.at)", {"k": 2, "bad": True}, []),
        ("get(file.table, case.at).v", "b", ["field:keys"]),
        ("pick(case.keys, [case.at])[*].k", [2], ["field:keys.bad"]),
        ("[case.at, get(case.keys, `0`)]", [1, {"k": 1}], ["field:keys[]"]),
        ("[case.at, pick(case.keys, `[1, 0]`)[*].k]", [1, [2, 1]], ["field:keys.bad"]),
    ],
)
def test_what_an_index_reads_is_accounted_for(work, expression, value, doubts):
    document = {"tests": [{"at": 1, "keys": [{"k": 1}, {"k": 2, "bad": True}]}]}
    document |= {"table": [{"v": "a"}, {"v": "b"}]} if "table" in expression else {}
    configure(work, "t.json", document, f'format = "json"\ncases = "tests"\ninput = "{expression}"')
    found = listed(work)
    assert (found.inputs, found.doubts) == ([value], doubts)


def test_a_shared_input_can_name_a_field_that_one_operation_has(work):
    document = {"sign": [{"text": "a"}], "verify": [{"text": "a", "mark": "b"}]}
    table = "input = { text = 'case.text', mark = 'case.mark' }\n"
    keys = "operations.sign.cases = 'sign'\noperations.verify.cases = 'verify'\nformat = 'json'\n"
    configure(work, "t.json", document, keys + table)
    found = listed(work)
    assert (found.inputs, found.doubts) == ([*document["sign"], *document["verify"]], [])
    configure(work, "t.json", document, keys + table.replace("case.mark", "case.tag"))
    assert 'nor any other has "case.tag"' in refusal(work)
    configure(work, "t.json", document, f"{keys}{table}operations.sign.{table}")
    assert 'nor any other of the operation "sign" has "case.mark"' in refusal(work)
