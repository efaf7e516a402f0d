"""No output flag of any command replaces what vecrun did not write."""

import json
import os
import shutil

import click
import pytest
from support import REPOSITORY, needs, needs_posix

STORED = REPOSITORY / "tests/evidence/stored"
GOOD = '{"id":"a","input":1,"expected":{"output":1}}\n'
ECHO = '[implementations.i]\npython = "a.py:f"\n'
FILES = '[suites.t]\npath = "t"\nformat = "files"\ninput = "case.text"\n'
FILES += 'expect = [{ verdict = "valid" }]\n'
FOREIGN_JUNIT = '<?xml version="1.0"?>\n<!-- by another tool -->\n<testsuite tests="0"/>\n'
REPORTS = ("--json", "r.json", "--junit", "r.xml", "--markdown", "r.md", "--html", "r.html")


@pytest.fixture
def project(work):
    work.write("a.py", "def f(x): return x")
    work.write("s.jsonl", GOOD)
    work.write("vecrun.toml", ECHO + '[suites.s]\npath = "s.jsonl"\n')
    return work


def contents(work):
    files = (file for file in work.path.rglob("*") if file.is_file() and file.suffix != ".pyc")
    return {file: file.read_bytes() for file in files}


def refused(work, *words, why):
    before = contents(work)
    done = work.vecrun(*words)
    assert done.code != 0 and why in done.stderr, done
    assert contents(work) == before
    return done


def test_every_path_on_a_command_line_has_a_role():
    """A new flag that takes a plain text would be hidden from the guard."""
    from vecrun.runner.cli import vecrun

    commands = [vecrun.get_command(None, name) for name in vecrun.list_commands(None)]
    commands += [inner for c in commands for inner in getattr(c, "commands", {}).values()]
    paths = [p for c in commands for p in c.params if p.metavar in ("FILE", "DIR", "BUNDLE")]
    assert len(paths) > 40
    assert [p.name for p in paths if not isinstance(p.type, click.Path)] == []


@pytest.mark.parametrize(
    "words",
    [
        "run --python a.py:f --json s.jsonl other.jsonl",
        pytest.param(
            "run --junit notes --markdown other.jsonl --html a.py", marks=pytest.mark.slow
        ),
        "run --mistyped --json=notes --html other.jsonl",
        pytest.param("analyze b.zip --markdown notes", marks=pytest.mark.slow),
        pytest.param("compare b.zip b.zip --json notes", marks=pytest.mark.slow),
        "diff s.jsonl s.jsonl --json other.jsonl --markdown notes",
        pytest.param("lint --json other.jsonl", marks=pytest.mark.slow),
        "pack b.zip notes",
        pytest.param("demo --json notes", marks=pytest.mark.slow),
        pytest.param("crosscheck none --out o --json notes", marks=pytest.mark.slow),
        pytest.param("merge none.json --junit notes", marks=pytest.mark.slow),
    ],
)
def test_a_file_of_the_users_is_not_replaced(project, words):
    shutil.copy(STORED / "stream-1.zip", project.path / "b.zip")
    project.write("notes", "## My notes on vecrun: the report has vecrun.report/1\n")
    project.write("other.jsonl", '{"id":"b","input":{"schema": "vecrun.report/1"},"expected":{}}')
    why = "No such option" if "mistyped" in words else "is not replaced: it exists already"
    refused(project, *words.split(), why=why)


def test_each_report_replaces_its_own_kind_and_no_other(project):
    project.write("r.json", (STORED / "project/shard-1.json").read_bytes())
    project.write("r.xml", FOREIGN_JUNIT.encode("utf-16"))
    project.write("r.md", "").chmod(0o600)
    assert project.vecrun("run", *REPORTS).code == 0
    assert (project.path / "r.md").stat().st_mode & 0o777 == 0o600
    crossed = "--json", "r.xml", "--junit", "r.html", "--markdown", "r.json", "--html", "r.md"
    refused(project, "run", *crossed, why="no earlier JSON report")
    refused(project, "lint", "--json", "r.json", why="no earlier report of `vecrun lint`")
    assert project.vecrun("run", *REPORTS, "--mistyped").code == 1
    assert all("mistyped" in project.read(name) for name in REPORTS[1::2])
    assert project.vecrun("run", *REPORTS).code == 0


@pytest.mark.parametrize(
    ("flags", "more", "why"),
    [
        ([], "", "an input of this command"),
        (["--suite", "s"], "", 'a file of suite "t"'),
        (["--mistyped"], "", "No such option"),
        pytest.param(["--gaps", "none.toml"], "", 'a file of suite "t"', marks=pytest.mark.slow),
        pytest.param([], "mistyped = 1", "mistyped", marks=pytest.mark.slow),
    ],
)
def test_a_suites_file_stays_even_if_it_is_empty_or_junit(project, flags, more, why):
    project.write("vecrun.toml", project.read("vecrun.toml") + FILES + more)
    project.write("t/empty", "")
    project.write("t/case.xml", FOREIGN_JUNIT)
    before = contents(project)
    done = project.vecrun("run", "--json", "t/empty", "--junit", "t/case.xml", *flags)
    assert done.code == 1 and contents(project) == before, done
    assert why in done.stderr or "--gaps" in flags


@pytest.mark.slow
def test_a_report_beside_a_suites_files_is_written_again(project):
    project.write("vecrun.toml", ECHO + '[suites.s]\npath = "."\ninclude = "*.jsonl"')
    project.write("r.xml", FOREIGN_JUNIT)
    assert project.vecrun("run", "--junit", "r.xml").code == 0
    project.write("s.jsonl", "{")
    assert project.vecrun("run", "--junit", "r.xml").code == 1
    assert 'errors="1"' in project.read("r.xml")


@pytest.mark.slow
def test_merge_replaces_no_shard(project):
    shards = "shard-1.json", "shard-2.json"
    for name in shards:
        shutil.copy(STORED / "project" / name, project.path)
    refused(project, "merge", "--json", *shards, why="it is the report of a shard")
    refused(project, "merge", "--json", *shards, "--mistyped", why="No such option")
    for _ in range(2):
        project.vecrun("merge", *shards, "--json", "whole.json")
        assert json.loads(project.read("whole.json"))["results"]
    project.vecrun("run", "--shard", "1/2", "--gaps", "none.toml", "--json", shards[0])
    refused(project, "merge", "--json", *shards, why="it is the report of a shard")


@needs("bash")
def test_descriptors_and_pipes_are_written_to(project):
    os.mkfifo(project.path / "pipe")
    (project.path / "link").symlink_to("/dev/fd/3")
    script = """
        cat pipe > piped &
        { echo before >&2; echo first >&3
          vecrun run --junit /dev/stderr --markdown link --html pipe --json /dev/fd/1 > out
          echo after >&2; echo last >&3; } 2> log 3> three
        wait
    """
    assert project.command("bash", "-ec", script).code == 0
    assert project.read("log").startswith("before\n<?xml")
    assert project.read("log").endswith("(exit 0)\nafter\n")
    assert project.read("three").startswith("first\n## ") and "last" in project.read("three")
    assert project.read("piped").endswith("</html>\n") and (project.path / "pipe").is_fifo()
    assert json.loads(project.read("out"))["exit_code"] == 0


@needs_posix
@pytest.mark.parametrize(
    ("target", "why"),
    [("loop", "loop: cannot be written"), ("/dev/fd/7", "cannot be written"), (".", "a folder")],
)
@pytest.mark.slow
def test_a_place_that_cannot_be_written_is_a_clear_error(project, target, why):
    (project.path / "loop").symlink_to("loop")
    assert refused(project, "run", "--json", target, why=why).code == 1


@pytest.mark.slow
def test_the_gaps_commands_write_into_no_suite(project):
    project.write("vecrun.toml", ECHO + FILES.replace('"valid"', '"invalid"'))
    project.write("t/empty.toml", "")
    words = "gaps", "accept", "--reason", "r", "--gaps", "t/empty.toml"
    refused(project, *words, why="is a file of a suite")


@pytest.mark.slow
def test_looking_at_a_config_runs_none_of_its_code(project):
    project.write("tools.py", "open('imported', 'w')\ndef name(text): return text")
    loading = FILES.replace('"case.text"', '"load(name(case.text))"')
    project.write("vecrun.toml", loading + '[functions]\nname = "tools.py:name"')
    project.write("t/a", "a")
    project.write("r.json", "")
    assert project.vecrun("analyze", STORED / "stream-1.zip", "--json", "r.json").code == 0
    assert not (project.path / "imported").exists()


@pytest.mark.slow
def test_what_appears_during_the_run_is_not_replaced(project):
    project.write("a.py", "def f(x): open('r.json', 'w').write('mine'); return x")
    assert project.vecrun("run", "--json", "r.json").code == 1
    assert project.read("r.json") == "mine"


@pytest.mark.slow
def test_a_saved_request_replaces_only_a_saved_request(project):
    project.write("s.jsonl", GOOD + GOOD.replace('"a"', '"b"').replace("1", "2"))
    for vector, content in (("s/a", "1"), ("s/b", "2")):
        assert project.vecrun("explain", vector, "--exec", "cat", "--save", "d").code == 0
        assert project.read("d/input") == content
    project.write("d/input", "edited")
    refused(
        project, "explain", "s/a", "--exec", "cat", "--save", "d", why="d/input is not replaced"
    )


@pytest.mark.slow
def test_a_command_that_cannot_judge_leaves_no_earlier_output(project):
    assert project.vecrun("lint", "--json", "l.json").code == 0
    assert project.vecrun("lint", "--json", "l.json", "--mistyped").code == 2
    assert not (project.path / "l.json").exists()


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("run --config bad.toml --config vecrun.toml", 1),
        pytest.param("run -j 1 --jobs=2", 1, marks=pytest.mark.slow),
        ("gaps accept --reason a --reason b", 1),
        pytest.param("diff --against a --against b", 2, marks=pytest.mark.slow),
    ],
)
def test_a_flag_with_two_values_is_refused(project, words, code):
    assert refused(project, *words.split(), why="give it once").code == code


@pytest.mark.slow
def test_both_files_of_a_repeated_flag_turn_red(project):
    same = "--junit", "one.xml", "--junit", "one.xml", "--timeout", "5", "--timeout", "5.0"
    assert project.vecrun("run", *same).code == 0
    assert project.vecrun("run", "--junit", "one.xml", "--junit", "two.xml").code == 1
    assert 'errors="1"' in project.read("one.xml") and 'errors="1"' in project.read("two.xml")


@needs("sh")
@pytest.mark.slow
def test_the_rerun_command_keeps_a_path_that_starts_with_a_dash(project):
    project.write("-d.jsonl", GOOD.replace('"output":1', '"output":2'))
    log = project.vecrun("run", "--", "-d.jsonl").stdout
    again = project.command("sh", "-c", log.partition("rerun: ")[2].partition("\n")[0])
    assert "1 failure" in again.stdout, again
