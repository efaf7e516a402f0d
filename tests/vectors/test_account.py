"""All that the loader leaves out is accounted for. Each loss here has a clean twin."""

import json
import os
import xml.etree.ElementTree as ET

import pytest
from listing import configure, listed, refusal
from support import SUITES, needs_posix, needs_suites

RIGHT = '{"id": "a", "input": 1, "expected": {"output": 1}}\n'
WRONG = '{"id": "b", "input": 1, "expected": {"output": 2}}\n'
ECHO = '[implementations.i]\npython = "a.py:f"\n'
IN_OUT = 'input = "case.i"\nexpect = [{ output = "case.o" }]\n'
PAIRED = """format = "files"
input = "case.text"
expect = [{ when = "pair != null", output = "pair.text" }, { verdict = "invalid" }]
"""
LFS = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 12\n"


def folder(work, files, keys="", path="v"):
    for name, content in files.items():
        work.write(f"v/{name}", content)
    work.write("vecrun.toml", f'[suites.s]\npath = "{path}"\n{keys}')


def test_a_doubt_is_in_every_report_an_error_under_strict_and_can_be_settled(work):
    work.write("a.py", "def f(x): return x")
    folder(work, {"a.jsonl": RIGHT, "b.jsonl": ""}, ECHO)
    reports = ["--junit", "r.xml", "--markdown", "r.md", "--html", "r.html"]
    lenient = work.run("--no-strict", *reports, "--out", "b", env={"GITHUB_ACTIONS": "true"})
    [doubt] = lenient.report["doubts"]
    assert doubt.startswith('suite "s": v/b.jsonl: it has no vectors')
    assert (lenient.code, f"warning: {doubt}" in lenient.stdout) == (0, True)
    assert "::warning title=Doubt::" in lenient.stdout
    assert doubt in ET.parse(work.path / "r.xml").find(".//system-out").text
    assert all("v/b.jsonl: it has no vectors" in work.read(name) for name in ("r.md", "r.html"))
    assert json.loads(work.vecrun("analyze", "b", "--json", "-").stdout)["doubts"] == [doubt]
    work.vecrun("run", "--shard", "1/1", "--json", "shard.json")
    assert work.run("shard.json", "--strict", command="merge").code == 1
    assert work.run("--strict").report["errors"][0].startswith('suite "s": 1 vector or check')
    assert work.command("pytest", "-q", "vecrun.toml").code == 1
    folder(work, {}, f'settled = ["empty:b.jsonl"]\n{ECHO}')
    settled = work.run("--strict")
    assert (settled.code, settled.report["doubts"]) == (0, [])


def test_list_prints_the_account(work):
    records = [{"i": 1, "o": 1}, {"i": 2, "o": 2, "slow": True}]
    files = {
        "a.json": records,
        "old/b.json": records,
        "c.jsn": records,
        "README.md": "",
        "e.json": [],
    }
    keys = f'format = "json"\nexclude = "old"\nwhere = "!case.slow"\nsettled = "empty:*"\n{IN_OUT}'
    folder(work, files, keys)
    finished = work.vecrun("list", "--left-out")
    assert finished.stdout.splitlines() == [
        "left out  v/old/b.json: `exclude` names it",
        "left out  v/README.md: it is no vector",
        'doubt     v/c.jsn: no suite takes, loads or excludes this file (id "file:*.jsn")',
        "left out  v/a.json, line 6, record 1: `where` drops it",
        'settled   v/e.json: it has no records (id "empty:e.json")',
    ]
    assert "1 vector; 3 left out, 1 doubt, 1 settled" in finished.stderr


@pytest.mark.parametrize(
    ("files", "keys", "doubts"),
    [
        (
            {"valid/a.jsonl": RIGHT, "invalid/b.jsonl": WRONG},
            'include = ["valid/*.jsonl", "invlaid/*.jsonl"]',
            ["file:invalid/*"],
        ),
        (
            {"valid/a.jsonl": RIGHT, "invalid/b.jsonl": WRONG},
            'include = ["valid/*.jsonl", "extra/*.jsonl"]',
            ["file:invalid/*"],
        ),
        (
            {"draft6/a.jsonl": RIGHT, "draft7/b.jsonl": WRONG},
            'include = "draft6/*"',
            ["file:draft7/*"],
        ),
        ({"a.jsonl": RIGHT, "sub/b.jsonl": WRONG}, 'include = "*"', ["file:sub/*"]),
        ({"a.jsonl": RIGHT, "sub/b.jsonl": WRONG}, 'include = ["*", "sub/*"]', []),
        ({"a.jsonl": RIGHT, "sub/b.jsonl": WRONG}, 'include = "*"\nexclude = "sub"', []),
        ({"a.jsonl": RIGHT, "sub/b.jsonl": WRONG}, 'include = "*"\n[suites.t]\npath = "v/sub"', []),
        ({"a.jsonl": RIGHT, "b.json": {"format": "vecrun/1", "vectors": []}}, "", ["empty:b.json"]),
        (
            {"a.jsonl": RIGHT, "b.txt": WRONG, "LIST": "a.jsonl\nb.txt"},
            'listed_in = "LIST"',
            ["file:*.txt"],
        ),
        ({"a.jsonl": RIGHT, "b.jsonl": WRONG, "LIST": "./a.jsonl"}, 'listed_in = "LIST"', []),
        (
            {"a.jsonl": RIGHT, "b.jsonl": WRONG, "LIST": "a.jsonl\nb.jsonl"},
            'listed_in = "LIST"\ninclude = "a.*"',
            ["file:*.jsonl"],
        ),
        ({"a.jsonl": RIGHT}, 'listed_in = "/no/such/list"', []),
        (
            {"a.in": "", "a.out": "", "b.in": "", "README.out": ""},
            f'include = "*.in"\npair = "{{stem}}.out"\n{PAIRED}',
            [],
        ),
        (
            {"a.in": "", "a.out": "", "b.out": ""},
            f'include = "*.in"\npair = "{{stem}}.out"\n{PAIRED}',
            ["file:*.out"],
        ),
        (
            {"a.in": "", "a.out": "", "b.out": ""},
            f'pair = "{{stem}}.out"\n{PAIRED}',
            ["file:b.out"],
        ),
        (
            {"a.in": "", "a.otu": ""},
            f'include = "*.in"\npair = "{{stem}}.out"\n{PAIRED}',
            ["file:*.otu", "name:pair"],
        ),
        (
            {"a/in": "", "a/out": "", "b/in": "", "c/out": "", "c/other": ""},
            f'include = "*/in"\npair = "out"\n{PAIRED}',
            ["file:c/*"],
        ),
    ],
)
def test_files(work, files, keys, doubts):
    folder(work, files, keys)
    assert listed(work, "--suite", "s").doubts == doubts


def test_what_is_hidden_is_noted_unless_it_is_plainly_no_vector(work):
    folder(work, {"a.jsonl": RIGHT, ".well-known/b.jsonl": WRONG, ".git/c.jsonl": WRONG})
    suite = listed(work)
    assert (list(suite.vectors), suite.doubts) == (["a"], [])
    assert "what is hidden is not read: v/.well-known;" in suite.notes


@needs_posix
@pytest.mark.parametrize("target", ["nowhere", "link", ".", "../v"])
def test_a_link_that_leads_nowhere_or_in_a_circle(work, target):
    folder(work, {"a.jsonl": RIGHT})
    (work.path / "v/link").symlink_to(target)
    suite = listed(work)
    assert (list(suite.vectors), suite.doubts) == (["a"], ["file:link"])


def test_a_folder_that_cannot_be_listed(work, monkeypatch):
    """Permissions do not stop root, as which tests often run."""
    folder(work, {"a.jsonl": RIGHT, "locked/b.jsonl": WRONG})
    scandir = os.scandir

    def refusing(path):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    assert listed(work).doubts == ["file:locked"]


@pytest.mark.parametrize(
    ("files", "keys"),
    [
        ({"a.in": LFS}, PAIRED),
        ({"a.in": "", "a.out": LFS}, f'pair = "{{stem}}.out"\n{PAIRED}'),
        ({"a.csv": LFS}, 'format = "csv"\ninput = "case"'),
    ],
)
def test_a_pointer_of_git_lfs_is_refused(work, files, keys):
    folder(work, files, keys)
    assert "is a Git LFS pointer" in refusal(work)


A, B = '{"i": 1, "o": 1}', '{"i": 2, "o": 3}'


@pytest.mark.parametrize(
    ("name", "text", "keys"),
    [
        ("t.json", f'{{"tests": {{"a": {A}, "a": {B}}}}}', 'cases = "tests"'),
        ("t.json", f'{{"a": [{A}], "a": [{B}]}}', 'groups = "@"'),
        ("t.yaml", f"a: {A}\na: {B}", ""),
    ],
)
def test_members_with_one_name_are_each_a_record(work, name, text, keys):
    configure(work, name, text, f'format = "{name[2:]}"\n{keys}\n{IN_OUT}')
    assert listed(work).inputs == [1, 2]


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        (f'{{"tests": [{A}], "tests": [{B}]}}', 'cases = "tests"'),
        (f'{{"tests": [{A}], "tests": []}}', 'cases = "tests"'),
        (f'{{"tests": {{"a": {A}, "a": {B}}}}}', 'cases = "values(tests)"'),
        (f'[{{"tests": [{A}], "tests": [{B}]}}]', 'groups = "@"\ncases = "tests"'),
    ],
)
def test_a_repeated_name_that_loses_records_is_refused(work, text, keys):
    configure(work, "t.json", text, f'format = "json"\n{keys}\n{IN_OUT}')
    assert "is repeated, which loses records" in refusal(work)


@pytest.mark.parametrize(
    ("text", "keys", "doubts"),
    [
        ('[{"i": 1, "o": 2, "o": 1}]', "", ["layout:t.json:o"]),
        ('[{"i": 1, "o": 1, "o": 1, "c": 1, "c": 2}]', "settled = 'field:c'", []),
        (f'{{"v": 1, "v": 2, "tests": [{A}]}}', 'cases = "tests"', []),
        (f'{{"tests": [{A}], "more": [{B}]}}', 'cases = "tests"', ["field:file.more"]),
        (f'{{"tests": [{A}], "about": [{{"i": 1}}]}}', 'cases = "tests"', ["field:file.about"]),
        (
            f'[{{"tests": [{A}]}}, {{"in": {{"tests": [{B}]}}}}]',
            'cases = "[].tests[]"',
            ["field:file.in.tests"],
        ),
        (
            f'[{{"tests": [{A}]}}, {{"tests": [{B}]}}]',
            'cases = "[0].tests"',
            ["field:file.tests"],
        ),
        (f'[{{"tests": [{A}], "on": true}}, {{"tests": [{B}]}}]', 'cases = "[?on].tests[]"', []),
        (f"[{A}, {B}]", 'cases = "[:1]"', []),
        (f'{{"tests": [{A}], "usual": {B}}}', 'cases = "tests"\ntags = "file.usual.o"', []),
    ],
)
def test_records(work, text, keys, doubts):
    configure(work, "t.json", text, f'format = "json"\n{keys}\n{IN_OUT}')
    assert listed(work).doubts == doubts


def test_records_that_another_suite_takes_are_not_lost(work):
    suite = '[suites.{0}]\npath = "t.json"\nformat = "json"\ncases = "{0}"\ninput = "case"\n'
    work.write("t.json", f'{{"s": [{A}], "t": [{B}]}}')
    work.write("vecrun.toml", suite.format("s") + suite.format("t"))
    assert listed(work).doubts == []


@pytest.mark.parametrize(
    ("name", "text", "doubts"),
    [
        ("t.csv", "i,o\na,X\nb,X\ni,o,error\nc,c,\n", ["layout:t.csv"]),
        ("t.csv", "a,X,\ni,o,error\nc,c,\n", ["layout:t.csv"]),
        ("t.csv", "Sums,,\n# made, by, hand\ni,o,error\nc,c,\n", []),
        ("t.csv", "i,o,error\na,a,\no,i,error\nb,b,\n", ["layout:t.csv"]),
        ("t.rsp", "i = 1\no = 1\ni = 2\no = 2\n", ["layout:t.rsp"]),
        ("t.rsp", "x = 1\ny = 2\nerror = 3\n\ni = 2\no = 2\n", ["layout:t.rsp"]),
        ("t.rsp", "x = 1\n\ni = 2\no = 2\n", []),
    ],
)
def test_rows_and_paragraphs(work, name, text, doubts):
    keys = f"format = '{name[2:]}'\ntags = 'case.error'\nsettled = 'name:error'\n{IN_OUT}"
    configure(work, name, text, keys)
    assert listed(work).doubts == doubts


def test_a_first_record_with_more_names_is_a_record(work):
    configure(
        work, "t.rsp", "x = 0\ny = 0\ni = 1\no = 1\n\ni = 2\no = 2", f"format = 'rsp'\n{IN_OUT}"
    )
    assert listed(work).inputs == ["1", "2"]


@needs_suites
@pytest.mark.parametrize(
    ("file", "count", "asked", "unread"),
    [
        (
            "RSADPComponent800_56B.rsp",
            60,
            "[case.COUNT, case.n, case.e, case.c, case.Result]",
            "field:k",
        ),
        ("SigGen15_186-3.rsp", 150, "[group.n, group.e, case.SHAAlg, case.Msg, case.S]", "field:e"),
    ],
)
def test_the_awkward_layouts_of_cavp(work, file, count, asked, unread):
    configure(
        work, file, (SUITES / "cavp" / file).read_bytes(), f"format = 'rsp'\ninput = '{asked}'"
    )
    suite = listed(work)
    assert (len(suite.inputs), suite.doubts) == (count, [unread])
    assert all(map(all, suite.inputs))
