"""A run that holds only some of the vectors says so, wherever it is shown."""

import json
import sys
from xml.etree import ElementTree

import jsonschema
import pytest
from support import REPOSITORY

slow = pytest.mark.slow
CONFIG = """
[suites.s]
path = "s"
[suites.t]
path = "t.json"
[implementations.i]
python = "builtins:abs"
"""
REPORTS = ("--junit", "r.xml", "--markdown", "r.md", "--html", "r.html")
ON_GITHUB = {"GITHUB_ACTIONS": "true"}


def vectors(*names):
    return [{"id": n, "input": 1, "expected": {"output": 1}, "tags": [f"is-{n}"]} for n in names]


@pytest.fixture
def project(work):
    """It has five vectors: three in the suite s, and two in t."""
    work.suite("s/one.json", vectors("a"))
    work.suite("s/two.json", vectors("b", "c"))
    work.suite("t.json", vectors("d", "e"))
    work.suite("other/s.json", vectors("a"))
    work.suite("unrelated.json", vectors("z"))
    work.write("vecrun.toml", CONFIG)
    return work


def said(work, run):
    """What each form of a run shows of it."""
    properties = ElementTree.fromstring(work.read("r.xml")).iter("property")
    return [
        run.stdout.splitlines()[-1 if "evidence holds" not in run.stdout else -2],
        "".join(line for line in run.stdout.splitlines() if line.startswith("::notice")),
        json.loads(work.read(".report.json")).get("part", {}).get("text", ""),
        "".join(p.get("value") for p in properties if p.get("name") == "part"),
        work.read("r.md").splitlines()[0],
        work.read("r.html").partition("<h1")[2].partition("</h1>")[0],
    ]


@pytest.mark.parametrize(
    ("flags", "text"),
    [
        ("--only s/a", "1 of 5 vectors"),
        ("--suite t", "2 of 5 vectors"),
        pytest.param("s/two.json", "2 of 5 vectors", marks=slow),
        pytest.param("other/s.json", "1 of 5 vectors", marks=slow),
        pytest.param("--tag is-a --tag is-d", "2 of 5 vectors", marks=slow),
        pytest.param("t.json unrelated.json", "3 of 6 vectors", marks=slow),
        pytest.param("s --only s/b", "1 of 5 vectors", marks=slow),
    ],
)
def test_a_part_says_so_everywhere(project, flags, text):
    run = project.run(*flags.split(), *REPORTS, "--out", "b", env=ON_GITHUB)
    assert run.code == 0 and all(text in form for form in said(project, run)), run
    schema = json.loads((REPOSITORY / "reporter/schemas/report.json").read_text())
    jsonschema.validate(run.report, schema)
    analyzed = project.run("b", *REPORTS, command="analyze", env=ON_GITHUB)
    assert all(text in form for form in said(project, analyzed)), analyzed
    assert text in analyzed.stdout.splitlines()[-1]


@pytest.mark.parametrize("flags", ["", "--only * --suite s --suite t", "unrelated.json"])
def test_a_whole_run_says_nothing_of_it(project, flags):
    run = project.run(*flags.split(), *REPORTS, env=ON_GITHUB)
    assert run.code == 0 and "part" not in run.report
    assert not any(" of " in form for form in said(project, run))


@pytest.mark.slow
def test_shards_are_parts_and_so_is_the_merge_of_filtered_ones(project):
    held = 0
    for index in (1, 2):
        shard = project.run("--suite", "s", "--shard", f"{index}/2")
        held += len(shard.results)
        assert f"shard {index}/2: {len(shard.results)} of 5 vectors" in shard.stdout
        project.write(f"{index}.json", project.read(".report.json").encode())
    merged = project.run("1.json", "2.json", command="merge")
    assert held == 3 and "3 of 5 vectors: 3 passed" in merged.stdout
    shares = {"s": {"vectors": 3, "of": 3}, "t": {"vectors": 0, "of": 2}}
    assert merged.report["part"]["suites"] == shares


@pytest.mark.parametrize(
    ("table", "text"),
    [
        ('path = "missing"', "2 of more than 5 vectors"),
        ('path = "missing"\ncount = 10', "2 of 15 vectors"),
        (
            'path = "t.json"\nformat = "mine"\ninput = "case"\nexpect = [{ verdict = "valid" }]',
            "2 of more than 5",
        ),
    ],
)
@pytest.mark.slow
def test_a_suite_that_is_left_out_cannot_fail_the_run_or_run_code(project, table, text):
    project.write("tools.py", "open('imported', 'w')\ndef read(data, options): return [{}]")
    project.write("vecrun.toml", f'{CONFIG}[suites.u]\n{table}\n[readers]\nmine = "tools.py:read"')
    run = project.run("--suite", "t")
    assert run.code == 0 and text in run.stdout, run
    assert not (project.path / "imported").exists()


def test_the_first_releases_filtered_shards_are_no_whole_either(work):
    for name in ("shard-1.json", "shard-2.json"):
        shard = json.loads((REPOSITORY / "tests/evidence/stored/project" / name).read_text())
        shard["selection"]["tags"] = ["some"]
        work.write(name, shard)
    merged = work.run("shard-1.json", "shard-2.json", command="merge")
    assert f"{len(merged.results)} of an unknown number of vectors" in merged.stdout


@pytest.mark.parametrize(
    ("flags", "text"),
    [
        (["-k", "is-a or is-d"], "2 of 5 vectors"),
        pytest.param(["-k", "is-a or is-d", "-n", "2"], "2 of 5 vectors", marks=slow),
        pytest.param(["-n", "2"], None, marks=slow),
        pytest.param(["--deselect", "vecrun.toml::i[s/a]"], "4 of 5 vectors", marks=slow),
    ],
)
def test_pytest_says_so_too(project, flags, text):
    reports = "--json-report", "--junitxml", "r.xml"
    ran = project.command(sys.executable, "-m", "pytest", "vecrun.toml", *reports, *flags)
    assert ran.code == 0 and json.loads(project.read(".report.json"))["vecrun"].get("part") == text
    shown = [(text or " vectors") in form for form in (ran.stdout, project.read("r.xml"))]
    assert shown == [bool(text)] * 2, ran
