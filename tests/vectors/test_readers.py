import pytest
from listing import configure, listed, refusal

CSV = """
    format = "csv"
    input = { key = 'case."Public Key"', note = "case.note" }
    expect = [{ verdict_from = "case.ok == 'TRUE'" }]
"""
CLEAN = 'public key,note,ok\n0010,"é, and\nmore",TRUE\n1e5,,FALSE\n'


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        b'public key;note;ok\r\n0010;"\xc3\xa9, and\nmore";TRUE\r\n1e5;;FALSE',
        'public key\tnote\tok\n0010\t"é, and\nmore"\tTRUE\n1e5\t\tFALSE\n',
        'sep=|\npublic key|note|ok\n0010|"é, and\nmore"|TRUE\n1e5||FALSE\n',
        'public key, note, ok\n0010, "é, and\nmore", TRUE\n1e5, , FALSE\n',
        "Vectors, second edition\n\n" + CLEAN + "\n,,\n",
        CLEAN.replace("public key,note,ok", "PUBLIC  KEY ,Note, Ok,,"),
    ],
)
def test_csv_as_people_save_it(work, content):
    configure(work, "t.csv", content, CSV)
    suite = listed(work)
    assert suite.inputs == [{"key": "0010", "note": "é, and\nmore"}, {"key": "1e5", "note": ""}]
    assert [e["verdict"] for e in suite.each("expected").values()] == ["valid", "invalid"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('public key,note,ok\n1,"open,TRUE\n2,b,TRUE\n', "line 2: not valid CSV: a quote is never"),
        ("public key,note,ok\n1,a,b,TRUE\n", "line 2: the row has 4 cells"),
        ("public key,note,ok\n1,TRUE\n", "line 2: the row has 2 cells"),
        ("public key,note,ok,OK\n1,a,TRUE,TRUE\n", "two columns are named ok"),
        ("public key,note,ok\n1,a,True\n", 'line 2: ok is "True", but the mapping compares it'),
        ("public key,ok\n1,TRUE\n", 'nor any other has "case.note"'),
        (CLEAN.encode("cp1252"), "line 2: the byte 0xe9 is not UTF-8"),
    ],
)
def test_csv_that_is_ambiguous(work, content, message):
    configure(work, "t.csv", content, CSV)
    assert message in refusal(work)


def test_csv_keeps_long_cells_and_spaces_in_a_stated_encoding(work):
    long = "é" * 200_000
    content = f"public key,note,ok\n{long}, a ,TRUE".encode("cp1252")
    configure(work, "t.csv", content, CSV + '    encoding = "cp1252"')
    suite = listed(work)
    assert suite.inputs == [{"key": long, "note": " a "}]
    assert "outer spaces, which are kept" in suite.notes


def test_omit_hides_a_column_in_any_letter_case(work):
    keys = "format = 'csv'\ninput = \"omit(case, ['Answer'])\""
    configure(work, "t.csv", "x,ANSWER\n1,2", keys)
    assert listed(work).inputs == [{"x": "1"}]


def test_columns_are_found_in_any_letter_case_by_any_expression(work):
    keys = "format = 'csv'\ninput = '[case.{a: Key}, case | KEY]'"
    configure(work, "t.csv", "Key\n1", keys)
    assert listed(work).inputs == [[{"a": "1"}, "1"]]


def test_a_row_of_empty_cells_is_a_record_when_quoted_and_noted_when_not(work):
    configure(work, "t.csv", 'in,out\n"",""\n,\n\nf,Zg==\n', "format = 'csv'\ninput = 'case.in'")
    suite = listed(work)
    assert suite.inputs == ["", "f"]
    assert "line 3: empty cells alone are no record" in suite.notes


@pytest.mark.parametrize(
    ("name", "content", "where", "message"),
    [
        ("csv", "ok\nTRUE", "case.ok == `true`", "compares text with a boolean"),
        ("rsp", "[PR = True]\nCOUNT = 0", "group.PR == 'true'", 'PR is "True", but the mapping'),
    ],
)
def test_comparisons_that_could_never_hold(work, name, content, where, message):
    configure(work, f"t.{name}", content, f'format = "{name}"\ninput = "case"\nwhere = "{where}"')
    assert message in refusal(work)


@pytest.mark.parametrize(
    ("paragraphs", "records"),
    [
        (["n=1", "p=2 q=3", "e=4 Result=P", "n=5", "e=6 Result=F"], ["e Result", "e Result"]),
        (["Qx=1 Qy=2 Result=P", "Msg=1 S=2 Result=F"], ["Qx Qy Result", "Msg S Result"]),
        (["Len=0 MD=1", "Len=8 MD=2", "Seed=3"], ["Len MD", "Len MD", "Seed"]),
        (["COUNT=0", "n=1", "S=2", "COUNT=1", "n=3", "S=4"], ["COUNT n S", "COUNT n S"]),
        (["COUNT=0 K=1", "K=2"], ["COUNT K", "K"]),
        (["K=1 P=2", "FAIL K=3"], ["K P", "FAIL K"]),
        (["Title", "K=1", "FAIL", "K=2", "FAIL"], ["K FAIL", "K FAIL"]),
    ],
)
def test_rsp_loses_no_record(work, paragraphs, records):
    content = "\n\n".join(paragraph.replace(" ", "\n") for paragraph in ["[X]", *paragraphs])
    configure(work, "t.rsp", content, "format = 'rsp'\ninput = 'case'")
    assert [" ".join(record) for record in listed(work).inputs] == records


def test_text_is_not_compared_with_a_number(work):
    configure(work, "t.rsp", "Len = 0", "format = 'rsp'\ninput = 'case'\nwhere = 'case.Len != `0`'")
    assert "compares text with a number" in refusal(work)


RSP = """\
# a comment
Plen = 24

[ENCRYPT]

[mod = L=1024, N=160, SHA-1]

Key = 00ff

Count = 0
Input = 01
Input = 02
PT =

Count = 1
Input = 03
FAIL

Key = 11ee

Count = 2
Input = 04
Result = F (3 - S changed)

[DECRYPT]
COUNT = 0
Input = 05
COUNT = 1
Input = 06
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_rsp_headers_shared_fields_and_records(work, newline):
    content = RSP.replace("\n", newline).encode()
    configure(work, "t.rsp", content, "format = 'rsp'\ninput = '[group, case]'")
    suite = listed(work)
    assert suite.each("line") == {"t/0/0": 10, "t/0/1": 15, "t/0/2": 21, "t/1/0": 26, "t/1/1": 28}
    groups, cases = zip(*suite.inputs, strict=True)
    assert cases[:3] == (
        {"Count": "0", "Input": ["01", "02"], "PT": ""},
        {"Count": "1", "Input": "03", "FAIL": True},
        {"Count": "2", "Input": "04", "Result": "F (3 - S changed)"},
    )
    headers = {"ENCRYPT": True, "mod": "L=1024", "L": "1024", "N": "160", "SHA-1": True}
    written = ["ENCRYPT", "mod = L=1024, N=160, SHA-1"]
    assert groups[1] == headers | {"headers": written, "Plen": "24", "Key": "00ff"}
    assert groups[2]["Key"] == "11ee"
    assert groups[3] == {"Plen": "24", "DECRYPT": True, "headers": ["DECRYPT"]}


FILES = """
    [suites.s]
    path = "cases"
    format = "files"
    pair = "{stem}.out"
    id = "path"
    input = "case.bytes"
    expect = [
      { when = "starts_with(case.name, 'n_')", verdict = "invalid" },
      { output = "[pair.text, pair.json, pair.bytes]" },
    ]
"""


def test_files_and_their_pairs(work):
    work.write("vecrun.toml", FILES)
    work.write("cases/deep/y_one.in", b"\xef\xbb\xbf\xff\r")
    work.write("cases/deep/y_one.out", "[1]")
    work.write("cases/n_empty.in", b"")
    suite = listed(work)
    assert suite.each("input_hex") == {"deep/y_one": "efbbbfff0d", "n_empty": ""}
    assert suite.vectors["deep/y_one"]["expected"]["output"] == ["[1]", [1], "5b315d"]


def test_a_broken_pair_is_not_taken_for_a_missing_one(work):
    rules = """[{ when = "has(pair, 'json')", output = "pair.json" }, { verdict = "invalid" }]"""
    keys = f"format = 'files'\npair = 'a.out'\ninput = 'case.text'\nexpect = {rules}"
    configure(work, "a.in", "1", keys)
    work.write("a.out", "[1,]")
    assert "a.out, line 1: not valid JSON" in refusal(work)


def test_a_pair_that_no_file_has_is_doubted(work):
    keys = "format = 'files'\npair = 'a.ot'\nwhere = '!pair'\ninput = 'length(case.bytes)'"
    configure(work, "a.in", "é", keys)
    suite = listed(work)
    assert suite.inputs == [2]
    assert suite.doubts == ["name:pair"]


def test_text_keeps_line_ends_and_tells_of_a_dropped_mark(work):
    configure(work, "a.in", b"\xef\xbb\xbfa\r\n", "format = 'files'\ninput = 'case.text'")
    suite = listed(work)
    assert suite.inputs == ["a\r\n"]
    assert "a.in: `text` drops a byte order mark" in suite.notes


def test_a_mark_that_is_under_test_can_be_kept(work):
    keys = "format = 'files'\nbyte_order_mark = 'keep'\ninput = 'case.text'"
    configure(work, "a.in", b"\xef\xbb\xbfa", keys)
    suite = listed(work)
    assert (suite.inputs, suite.notes) == (["\ufeffa"], "1 vector\n")


def test_an_exclusion_may_start_with_a_dot(work):
    work.write("vecrun.toml", FILES + '    exclude = "./old"')
    work.write("cases/n_new.in", "1")
    work.write("cases/old/n_old.in", "1")
    assert list(listed(work).vectors) == ["n_new"]


@pytest.mark.parametrize("lonely", ["y_one.in", "y_one.out"])
def test_a_file_without_its_pair_is_an_error(work, lonely):
    work.write("vecrun.toml", FILES)
    work.write(f"cases/{lonely}", "1")
    assert "there is no file {stem}.out" in refusal(work)
