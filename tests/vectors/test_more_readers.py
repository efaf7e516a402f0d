"""The readers of text, XML and TOML, and CSV without a header."""

import tomllib

import pytest
from listing import configure, listed, refusal
from support import SUITES, needs_suites

SAVED_AS = [
    lambda text: text.encode(),
    lambda text: text.encode("utf-8-sig"),
    lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    lambda text: text.replace("\n", "\r\n").encode(),
]
TEXT = r"""
    format = "text"
    record = '(?P<a>\w+) ->(?: (?P<b>\w+)|\n  (?P<long>\w+))'
    context = ['\[(?P<part>.*)\]', '(?P<name>\w+): (?P<value>.*)']
    ignore = '#'
    input = "[group, case]"
"""
SHAPES = {
    "text": (
        "# é\nMode: up\na -> b  # é\n\n[é]\nc ->\n  d\n",
        TEXT,
        {
            3: [{"mode": "up"}, {"a": "a", "b": "b"}],
            6: [{"mode": "up", "part": "é"}, {"a": "c", "long": "d"}],
        },
    ),
    "xml": (
        '<?xml version="1.0" encoding="UTF-8"?>\n<r xmlns="u" xmlns:p="v">\n'
        '<t p:n="é"> a\n<p:b c="&lt;"/><![CDATA[&]]></t>\n<t/></r>',
        "format = 'xml'\ncases = 't'\ninput = 'case'",
        {
            3: {
                "@n": "é",
                "b": [{"@c": "<", "#text": "", "#xml": ""}],
                "#text": " a\n&",
                "#xml": ' a\n<p:b c="&lt;"/>&amp;',
            },
            5: {"#text": "", "#xml": ""},
        },
    ),
    "toml": (
        'a = [ # [é\n  [1, "]"],\n  {}, {b = 1979-05-27T07:32:00Z}]\n'
        '[[t]]\ns = """\n[x]\n"""\n[[t]]',
        "format = 'toml'\ncases = '[a, t][]'\ninput = 'case'",
        {2: [1, "]"], 3: {"b": "1979-05-27T07:32:00Z"}, 4: {"s": "[x]\n"}, 8: {}},
    ),
    "csv": (
        '# a; b\né;"#\n#"# c\n\n"";x;\n',
        "format = 'csv'\ncolumns = ['A', 'B']\ncomment = '#'\n"
        "input = \"[case.A, replace(case.b, '\\r', '')]\"",
        {2: ["é", "#\n#"], 5: ["", "x"]},
    ),
}


@pytest.mark.parametrize("save", SAVED_AS)
@pytest.mark.parametrize("format", SHAPES)
def test_records_and_their_lines_however_the_file_is_saved(work, format, save):
    text, keys, records = SHAPES[format]
    configure(work, f"t.{format}", save(text), keys)
    suite = listed(work)
    assert {vector["line"]: vector["input"] for vector in suite.vectors.values()} == records
    assert suite.doubts == []


def test_text_can_keep_its_line_ends(work):
    keys = "format = 'text'\nrecord = '(?P<a>.+)'\nnewlines = 'keep'\ninput = 'case.a'"
    configure(work, "t.txt", b"a\r\n\0\rb\n", keys)
    assert listed(work).inputs == ["a\r", "\0\rb"]


@pytest.mark.parametrize(
    ("text", "record", "doubts"),
    [
        ("a=1 b=2\n", r"(?P<k>\w)=(?P<v>\d)", ["layout:t.txt"]),
        ("a=12\n", r"(?P<k>\w)=(?P<v>\d)", ["layout:t.txt"]),
        ("a=1 # two\n", r"(?P<k>\w)=(?P<v>\d)", []),
        ("in\na\nin\nb\nend\n", r"(?s)in\n(?P<k>.*?)^end", ["layout:t.txt"]),
        ("in\na\nend\nin\nb\nend\n", r"(?s)in\n(?P<k>.*?)^end", []),
    ],
)
def test_text_that_a_record_passes_over(work, text, record, doubts):
    configure(work, "t.txt", text, f"format = 'text'\nrecord = '{record}'\ninput = 'case'")
    assert listed(work).doubts == doubts


@pytest.mark.parametrize(
    ("cases", "doubts"),
    [
        ("test", ["field:file.g", "field:file.tset", "field:@n", "field:test"]),
        (".//test", ["field:file.tset", "field:@n"]),
        (".//test[@n='1']", ["field:file.tset"]),
    ],
)
def test_elements_that_cases_passes_over(work, cases, doubts):
    text = '<r><test n="1"><test/></test><g><test n="2"/></g><tset/><other/></r>'
    configure(work, "t.xml", text, f'format = "xml"\ncases = "{cases}"\ninput = "index"')
    assert listed(work).doubts == doubts


@pytest.mark.parametrize(
    ("field", "doubts"),
    [("o", ["value:o"]), ("o[0]", ["value:o"]), ('o[0]."#text"', [])],
)
def test_an_element_that_is_compared_in_place_of_its_text(work, field, doubts):
    rules = f"""[{{ when = '''case.{field} == 'bad' ''', verdict = "invalid" }}, {{}}]"""
    keys = f"format = 'xml'\ninput = 'index'\nexpect = {rules}"
    configure(work, "t.xml", "<r><t><o>bad</o></t><t><o>good</o></t></r>", keys)
    assert listed(work).doubts == doubts


def test_a_path_sees_all_of_an_elements_text(work):
    text = "<r><t><k>x<b/>y</k></t><t><k>xy</k></t><t><k>x</k></t></r>"
    configure(work, "t.xml", text, """format = 'xml'\ncases = "t[k='xy']"\ninput = 'index'""")
    assert listed(work).inputs == [0, 1]


def test_xml_groups_entities_and_a_declared_encoding(work):
    text = '<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE r [<!ENTITY e "é">]>'
    text += '<r v="&e;"><g n="1"><t>&e;&e;</t></g></r>'
    asked = """'[file."@v", group."@n", case."#text"]'"""
    configure(
        work, "t.xml", text.encode("latin-1"), f"format = 'xml'\ngroups = 'g'\ninput = {asked}"
    )
    assert listed(work).inputs == [["é", "1", "éé"]]


DOUBLING = "".join(f'<!ENTITY e{n + 1} "&e{n};&e{n};">' for n in range(40))


@pytest.mark.parametrize(
    ("name", "text", "keys", "message"),
    [
        ("t.text", "a -> b\na => b\n", TEXT, 'line 2: no pattern takes this line: "a => b"'),
        ("t.text", "a => b\n", TEXT, '`record` fails at "=> b\\n", with \'->(?: '),
        ("t.text", "a", "record = '(?<a>.)'", "a named group is (?P<name>...)"),
        ("t.text", "a", "record = '.'", "`record` names no field"),
        ("t.text", "a", "", 'the key "record" is missing'),
        ("t.xml", "<r>\n<t></r>", "", "t.xml, line 2: not valid XML: mismatched tag"),
        ("t.text", "a", "record = '(?P<b>b)'\nignore = '.'", "matches at none of its lines"),
        ("t.xml", "<r><t/></r>", "cases = '//t'", "a path starts below the root"),
        ("t.xml", "<r><t/></r>", "cases = 't/@a'", "is no ElementTree path\nhint: "),
        ("t.xml", "<r><t/></r>", "cases = 'r/t'", "picks none of its elements: r, t"),
        ("t.xml", "<r><t/></r>", "cases = 'case'", "picks none of its elements: r, t"),
        ("t.xml", "<r><t/></r>", "id = 'case.@a'", 'as in case."public key" or case."@id"'),
        (
            "t.xml",
            "<r><t><o>2</o></t></r>",
            """expect = [{ output = 'case.o."#text"' }]""",
            'the items have it: write [0]."#text"',
        ),
        (
            "t.xml",
            f'<!DOCTYPE r [<!ENTITY e0 "x">{DOUBLING}]><r><t a="&e40;"/></r>',
            "",
            "past the limit",
        ),
        ("t.xml", '<!DOCTYPE r [<!ENTITY e "&e;">]><r><t>&e;</t></r>', "", "past the limit"),
        (
            "t.xml",
            '<!DOCTYPE r [<!ENTITY e SYSTEM "vecrun.toml">]><r><t>&e;</t></r>',
            "",
            "not defined",
        ),
        (
            "t.xml",
            '<!DOCTYPE r SYSTEM "r.dtd"><r><t a="&e;"/></r>',
            "",
            "&e; is not defined in this",
        ),
        ("t.xml", "<r>" * 400 + "</r>" * 400, "", "the nesting is past the limit"),
        ("t.csv", "1,5;2\n3,5;4\n", "columns = ['a', 'b']", "both with ',' and with ';'"),
        ("t.toml", "[[t]]\na = ", "", "t.toml: not valid TOML"),
        ("t.toml", "[t]\na = nan", "", "nan is a number that JSON cannot hold"),
        (
            "t.csv",
            "1,2\n3\n",
            "columns = ['a', 'b']",
            "line 2: the row has 1 cell, but `columns` has 2",
        ),
    ],
)
def test_what_cannot_be_read(work, name, text, keys, message):
    configure(
        work, name, text, keys if keys is TEXT else f"format = '{name[2:]}'\ninput = 'case'\n{keys}"
    )
    assert message in refusal(work)


def test_a_header_is_no_record_of_a_file_without_one(work):
    configure(work, "t.csv", "a,b\n1,2", "format = 'csv'\ncolumns = ['a', 'b']\ninput = 'case'")
    assert listed(work).doubts == ["layout:t.csv"]


@needs_suites
def test_toml_is_read_as_the_standard_library_reads_it(work):
    def plain(value):
        """None for a document with a value that JSON lacks, or with a fraction."""
        return (
            value
            if not any(w in repr(value) for w in ("datetime", ".", "nan", "inf", "e+", "e-"))
            else None
        )

    folder = SUITES / "toml-test/tests"
    wanted = {}
    for name in (folder / "files-toml-1.0.0").read_text().split():
        if name.startswith("valid/") and name.endswith(".toml"):
            data = (folder / name).read_bytes()
            value = tomllib.loads(data.decode("utf-8-sig"))
            if "nan" not in repr(value) and "inf" not in repr(value):
                work.write(name, data)
                wanted[name.removeprefix("valid/").removesuffix(".toml")] = plain(value)
    work.write(
        "vecrun.toml",
        "[suites.s]\npath = 'valid'\nformat = 'toml'\ncases = '[@]'\nid = 'path'\ninput = 'case'",
    )
    found = listed(work).each("input")
    assert len(found) == len(wanted) > 180
    assert {name: found[name] for name in wanted if wanted[name]} == {
        n: v for n, v in wanted.items() if v
    }
