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


@pytest.mark.parametrize("lonely", ["y_one.in", "y_one.out"])
def test_a_file_without_its_pair_is_an_error(work, lonely):
    work.write("vecrun.toml", FILES)
    work.write(f"cases/{lonely}", "1")
    assert "there is no file {stem}.out" in refusal(work)
