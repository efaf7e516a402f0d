"""Every file under a suite's folder is run, loaded or excluded, or else is a doubt."""

import json

import pytest
from listing import listed

ECHO = '[implementations.i]\npython = "a.py:f"\n'
NATIVE = '{"id": "a", "input": 1, "expected": {"output": 1}}\n'


@pytest.mark.parametrize(("name", "doubt"), [("b.jsonl.txt", "file:*.txt"), ("b", "file:b")])
def test_a_file_that_is_not_read_fails_a_run_until_it_is_settled(work, name, doubt):
    work.write("a.py", "def f(x): return x")
    work.write("v/a.jsonl", NATIVE)
    work.write(f"v/{name}", NATIVE)
    run = work.run("v", "--python", "a.py:f")
    assert (run.code, doubt in run.log) == (1, True), run
    work.write("vecrun.toml", f'{ECHO}[suites.s]\npath = "v"\nsettled = ["{doubt}", "glob:old"]')
    assert work.run().code == 0
    lint = json.loads(work.vecrun("lint", "--json", "-").stdout)["suites"][0]["findings"]
    assert [f["message"] for f in lint if f["kind"] == "unused-settled"] == [
        '"glob:old" in `settled` settles nothing'
    ]


FILES = 'format = "files"\ninput = "case.text"\n'
PAIRED = f'{FILES}pair = "{{stem}}.out"\n'
WHOLE_PAIR = f'{PAIRED}expect = [{{ output = "pair.text" }}]\n'
LOADING = f"""{FILES}include = "*.in"
expect = [{{ output = "load(join('.', [path, 'out'])).json.o" }}]
"""
IN_AND_OUT = {"a.in": "", "a.out": '{"o": 1}'}


@pytest.mark.parametrize(
    ("path", "files", "keys", "doubts"),
    [
        (
            "v",
            {"a.jsonl": NATIVE, "README.md": "", "LICENSE": "", ".x": "", "__pycache__/a": ""},
            "",
            [],
        ),
        (
            "v",
            {"a.jsonl": NATIVE, "b.txt": "", "c.txt": "", "d/e/f.csv": ""},
            "",
            ["file:*.txt", "file:d/*"],
        ),
        (
            "v",
            {"a.jsonl": NATIVE, "b.txt": "", "c.txt": ""},
            "settled = 'file:b.txt'",
            ["file:*.txt"],
        ),
        ("v", {"a.jsonl": NATIVE, "d/README": "", "d/.x/y": "", "e/f": ""}, "exclude = 'e'", []),
        (
            "v",
            {"a.jsonl": NATIVE, "g.py": "", "a.py": ""},
            f"generate = ['python', 'v/g.py']\n{ECHO}".replace("a.py", "v/a.py"),
            [],
        ),
        ("v", {"a.jsonl": NATIVE, "b.csv": "i\n1"}, "[suites.t]\npath = 'v'\nformat = 'csv'", []),
        (
            "v/d",
            {"a.jsonl": NATIVE, "d/b.jsonl": NATIVE, "d/c.txt": ""},
            "[suites.t]\npath = 'v'\nexclude = 'd'",
            ["file:*.txt"],
        ),
        ("v", {"n.jsonl": NATIVE} | IN_AND_OUT, f"[suites.t]\npath = 'v'\n{LOADING}", []),
        ("v/*.jsonl", {"a.jsonl": NATIVE, "b.txt": "", "d/c.jsonl": ""}, "", []),
        ("v/*.jsonl", {"a.jsonl": NATIVE, "b.jsnol": ""}, "", ["file:*.jsnol"]),
        ("v/*", {"a.jsonl": NATIVE, "d/c.jsonl": ""}, "", ["file:d/*"]),
        ("v/a.jsonl", {"a.jsonl": NATIVE, "b.jsonl": ""}, "", []),
        ("v/*.in", IN_AND_OUT | {"b.out": ""}, WHOLE_PAIR, ["file:*.out"]),
        ("v/a*.in", IN_AND_OUT | {"b.in": "", "b.out": ""}, WHOLE_PAIR, []),
        ("v", IN_AND_OUT | {"b.in": "", "b.out": ""}, f"{WHOLE_PAIR}exclude = 'b.in'", []),
        ("v", IN_AND_OUT | {"b.in": "", "b.out": ""}, f"{LOADING}exclude = 'b.in'", []),
        (
            "v/i",
            {"i/a": "", "o/a": "", "o/b": ""},
            WHOLE_PAIR.replace("{stem}.out", "../o/{name}"),
            ["file:../o/b"],
        ),
        ("v", IN_AND_OUT, PAIRED, ["field:pair"]),
        (
            "v",
            {"a.in": "", "a.out": '{"o": 1, "e": 1}'},
            WHOLE_PAIR.replace("pair.text", "pair.json.o"),
            ["field:pair.json.e"],
        ),
        ("v", {"a.in": "", "a.out": '{"o": 1, "e": 1}'}, LOADING, ["field:load().json.e"]),
    ],
)
def test_files(work, path, files, keys, doubts):
    for name, content in files.items():
        work.write(f"v/{name}", content)
    work.write("vecrun.toml", f'[suites.s]\npath = "{path}"\n{keys}')
    assert listed(work, "--suite", "s").doubts == doubts


def test_a_projects_own_files_are_no_doubt_in_its_suites_folder(work):
    work.write("a.py", "def f(x): return x")
    work.write("a.jsonl", NATIVE)
    work.write("known-gaps.toml", "")
    work.write("vecrun.toml", f'{ECHO}[suites.s]\npath = "."\ninclude = "*.jsonl"')
    reports = ["--junit", "r.xml", "--markdown", "r.md", "--html", "r.html", "--json", "r.json"]
    assert work.vecrun("run", *reports, "--out", "bundle").code == 0
    assert listed(work).doubts == []


def test_a_command_lines_adapter_is_no_doubt(work):
    work.write("a.py", "def f(x): return x")
    work.write("a.jsonl", NATIVE)
    assert work.run(".", "--python", "a.py:f").code == 0


def test_an_earlier_commits_files_are_accounted_for_by_its_own_config(work):
    work.write("v/a.jsonl", NATIVE)
    work.write("v/b.csv", "i\n1")
    other = '[suites.t]\npath = "v"\nformat = "csv"\ninput = "case.i"'
    work.write("vecrun.toml", f'[suites.s]\npath = "v"\n{other}')
    author = "-c", "user.name=a", "-c", "user.email=a@example.org"
    for words in (["init"], ["add", "."], [*author, "commit", "-m", "first"]):
        work.command("git", *words)
    assert work.vecrun("diff", "--against", "HEAD").code == 0


def test_outputs_in_a_folder_that_pair_never_leads_to(work):
    for name in ("in/a.t", "in/new/b.t", "out/a.json", "out/new/b.json"):
        work.write(name, "1")
    rules = '[{ when = "pair == null", verdict = "invalid" }, { output = "pair.json" }]'
    keys = f'format = "files"\npair = "../out/{{stem}}.json"\ninput = "case.text"\nexpect = {rules}'
    work.write("vecrun.toml", f'[suites.s]\npath = "in"\n{keys}')
    assert listed(work).doubts == ["file:../out/new/*"]


def test_licences_and_readmes_are_known_by_their_usual_names(work):
    for name in ("MIT-LICENSE.txt", "UNLICENSE", "License-MIT", "readme_en.md", "notice.jsn"):
        work.write(f"v/{name}", "x")
    work.write("v/a.jsonl", NATIVE)
    work.write("vecrun.toml", '[suites.s]\npath = "v"')
    assert listed(work).doubts == ["file:*.jsn"]
