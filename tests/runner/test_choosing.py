"""`--id`, `--exclude`, `--exclude-tag` and `--failed`, and the commands that rerun failures."""

import json
import re

import pytest
from support import needs_posix

slow = pytest.mark.slow


@pytest.fixture
def project(work):
    def vector(name, expected, *tags):
        return {"id": name, "input": 1, "expected": {"output": expected}, "tags": list(tags)}

    work.suite("s.json", [vector("a*", 2), vector("ab", 1, "slow"), vector("b", 3), vector("c", 1)])
    work.suite("t.json", [vector("d", 4), vector("e", 1)])
    config = """
        suites.s.path = "s.json"
        suites.t.path = "t.json"
        implementations.mine.python = "builtins:abs"
    """
    work.write("vecrun.toml", config)
    return work


@pytest.mark.parametrize(
    ("flags", "ids"),
    [
        ("--id s/a* --only t/e", ["s/a*", "t/e"]),
        ("--exclude t/* --exclude s/b --exclude-tag sl*", ["s/a*", "s/c"]),
        pytest.param("--only s/a* --exclude-tag slow --exclude t/d", ["s/a*"], marks=slow),
    ],
)
def test_the_flags_choose_a_part_that_says_so(project, flags, ids):
    done = project.run(*flags.split())
    assert (list(done.results), done.report["errors"]) == (ids, [])
    assert f"{len(ids)} of 6 vectors: " in done.log.splitlines()[-1]


def test_each_word_that_matches_nothing_is_an_error(project):
    done = project.run(*["--id", "s/c", "--id", "s/*", "--exclude", "s/x*", "--exclude-tag", "t"])
    assert (done.code, done.statuses) == (1, {"s/c": "pass"})
    for word in ('--id "s/*"', '--exclude "s/x*"', '--exclude-tag "t"'):
        assert f"{word} matches no vector" in done.log


@slow
def test_excluding_everything_is_red(project):
    done = project.run("--exclude", "*")
    assert done.code == 1 and "nothing was judged" in done.log


def test_failed_narrows_until_nothing_is_left(project):
    def rerun():
        done = project.vecrun("run", "--failed", "r.json", "--json", "r.json")
        return done, [result["id"] for result in json.loads(project.read("r.json"))["results"]]

    first = project.vecrun("run", "--json", "r.json")
    assert "rerun all: vecrun run --failed r.json\n" in first.log
    suite = project.read("t.json")
    project.write("t.json", "{")
    assert rerun()[0].code == 1  # This run cannot be made, and must not lose the failures.
    project.write("t.json", suite.replace("4", "1"))
    done, ids = rerun()
    assert (done.code, ids) == (1, ["s/a*", "s/b", "t/d"])
    assert re.search("1 earlier failure passed now.*--repeat", done.log)
    project.write("s.json", re.sub('"output": [23]', '"output": 1', project.read("s.json")))
    done, ids = rerun()
    assert (done.code, ids) == (0, ["s/a*", "s/b"]) and "2 of 6 vectors" in done.log
    done, ids = rerun()
    assert (done.code, ids) == (1, []) and "no vector failed in r.json" in done.log


@slow
def test_failed_refuses_what_is_not_of_this_run(project):
    project.vecrun("run", "--json", "r.json")
    assert list(project.run("--failed", "r.json", "--suite", "t").results) == ["t/d"]
    project.suite("t.json", [{"id": "e", "input": 1, "expected": {"output": 1}}])
    for flags, message in [
        (["--failed", "r.json", "--only", "s/b"], "lack 1 vector that failed: t/d"),
        (["--failed", "s.json"], "s.json: not a JSON report"),
        (["--failed", "none.json"], "none.json: cannot be read"),
        (["--failed", ""], "cannot be read"),
    ]:
        done = project.run(*flags)
        assert done.code == 1 and message in done.log, done


@needs_posix
def test_the_log_says_how_to_rerun_all_failures(project):
    command = re.search("rerun all: (.*)", project.vecrun("run").log)[1]
    project.command("sh", "-c", f"{command} --json r.json")
    results = json.loads(project.read("r.json"))["results"]
    assert [result["id"] for result in results] == ["s/a*", "s/b", "t/d"]


@slow
def test_prune_keeps_a_pattern_whose_vectors_were_excluded(project):
    gaps = '[[gap]]\nid = "G"\nreason = "r"\nobserved = {verdict = "valid", output = 1}\n'
    project.write("known-gaps.toml", gaps + 'patterns = ["t/*"]\n')
    assert project.vecrun("gaps", "prune", "--exclude", "t/d").code == 1
    assert '"t/*"' in project.read("known-gaps.toml")


def test_choosing_an_implementation_does_not_hide_a_suite_that_none_takes(project):
    config = project.read("vecrun.toml") + 'implementations.mine.suites = ["s"]\n'
    project.write("vecrun.toml", config)
    choice = "run", "--implementation", "mine", "--only", "s/c"
    done = project.vecrun(*choice)
    assert done.code == 1 and 'error: no implementation takes suite "t"' in done.log
    project.write("vecrun.toml", config + 'implementations.other.python = "builtins:abs"')
    assert project.vecrun(*choice).code == 0
