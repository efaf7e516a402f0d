"""Debuggers, printed output, coverage and `async def`, from the command line and from pytest."""

import json
import re
import sys

import pytest
from support import BIN, needs, needs_posix

slow = pytest.mark.slow
ADAPTER = """
    import os, sys
    import mylib

    def answer(name):
        secret = name.upper() + "!"
        print("working on", name)
        if name == "stop":
            breakpoint()
        if name == "trace":
            import pdb; pdb.set_trace()
        if name == "exit":
            sys.exit(0)
        if name == "die":
            os._exit(0)
        return mylib.echo(name)
"""
LIBRARY = """\
def echo(name):
    inner = name * 2
    if name == "raises":
        raise KeyError(name)
    if name == "wrong":
        return "other"
    return name
"""


def project(work, *names, keys="", library="mylib.py"):
    work.write("adapter.py", ADAPTER)
    work.write(library, LIBRARY)
    work.suite("s.json", [{"id": n, "input": n, "expected": {"output": n}} for n in names])
    config = 'suites.s.path = "s.json"\n[implementations.mine]\npython = "adapter.py:answer"\n'
    work.write("vecrun.toml", config + keys)


def run_pytest(work, *flags, **keywords):
    return work.command(sys.executable, "-m", "pytest", *flags, **keywords)


def test_a_breakpoint_in_a_child_is_no_rejection_and_names_the_flag(work):
    project(work, keys='rejects = ["BaseException"]')
    vectors = [{"id": n, "input": n, "expected": {"verdict": "invalid"}} for n in ("stop", "trace")]
    work.suite("s.json", vectors)
    gap = 'id = "G"\nreason = "r"\nobserved = {verdict = "valid"}\npins = {"s/stop" = "00"}'
    work.write("known-gaps.toml", f"[[gap]]\n{gap}")
    done = work.run()
    assert [r["observed"]["error"] for r in done.results.values()] == ["breakpoint"] * 2
    assert "adapter.py:9" in done.log and "rerun: vecrun run --id s/stop --in-process" in done.log
    assert "prune" not in done.log and "gaps accept" not in done.log
    assert "if it needs another Python, use the command that `vecrun explain` prints" in done.log


@needs_posix
def test_a_rerun_under_another_python_does_not_offer_in_process(work):
    project(work, "stop", keys='interpreter = "elsewhere/python"')
    work.write("elsewhere/python", f'#!/bin/sh\nexec "{sys.executable}" "$@"\n').chmod(0o755)
    done = work.run()
    assert done.results["s/stop"]["observed"]["error"] == "breakpoint"
    assert "rerun: vecrun run --id s/stop\n" in done.log and "`vecrun explain`" in done.log


def test_in_process_stops_at_a_breakpoint_and_judges_as_a_child_does(work):
    project(work, "stop", "wrong", "raises", "exit", "fine")
    done = work.vecrun("run", "--in-process", "--json", "-", typed="p secret\nc\n")
    assert "'STOP!'" in done.stderr and "not contained" in done.stderr
    here = json.loads(done.stdout)["results"]
    in_child = work.run(env={"PYTHONBREAKPOINT": "0"}).report["results"]
    assert [r.get("pin") for r in here] == [r.get("pin") for r in in_child]
    assert [r["status"] for r in here] == ["pass", "fail", "fail", "fail", "pass"]


@slow
@pytest.mark.parametrize(
    ("name", "flags", "keys", "words"),
    [
        ("stop", [], 'rejects = ["Exception"]', "debugger was quit"),
        ("die", [], "", r"os._exit\(0\)"),
        ("fine", ["--out", "bundle"], "", "seals no bundle"),
        ("fine", ["--repeat", "2"], "", "fresh processes"),
        ("fine", [], 'interpreter = "elsewhere/python"', "another Python"),
        ("fine", ["--exec", "cat"], "", "no `python` implementation"),
        ("fine", ["--python", "missing:f"], "", "No module named 'missing'"),
    ],
)
def test_in_process_is_red_where_it_cannot_judge(work, name, flags, keys, words):
    project(work, name, keys=keys)
    done = work.vecrun("run", "--in-process", *flags, typed="q\ny\n")
    assert done.code == 1 and re.search(words, done.log), done


@slow
def test_in_process_gives_each_implementation_its_own_copy_of_a_library(work):
    """vecrun has imported a `click` of its own, which must not be the one that is tested."""
    work.suite("s.json", [{"id": "a", "input": 0, "expected": {"output": "new new new"}}])
    adapter = """
        def f(_):
            import click, os, space.lib
            return " ".join([click.AGE, space.lib.AGE, os.environ["AGE"]])
    """
    config = 'suites.s.path = "s.json"\n'
    for age in ("old", "new"):
        work.write(f"{age}/click.py", f"AGE = {age!r}")
        work.write(f"{age}/space/lib.py", f"AGE = {age!r}")
        work.write(f"{age}/adapter.py", adapter)
        config += f'implementations.{age} = {{python = "adapter:f", cwd = "{age}", '
        config += f'env = {{AGE = "{age}"}}}}\n'
    work.write("vecrun.toml", config)
    old, new = work.run("--in-process").report["results"]
    assert (old["observed"]["output"], new["status"]) == ("old old old", "pass")


def test_pdb_stops_in_the_users_frames(work):
    project(work, "fine", "raises", "wrong")
    done = run_pytest(work, "vecrun.toml", "--pdb", typed="p inner\nc\np secret\nc\n")
    assert "'raisesraises'" in done.log and "'WRONG!'" in done.log
    assert done.code == 1 and "2 failed, 1 passed" in done.log


@slow
@pytest.mark.parametrize(
    ("flag", "name", "typed", "code"),
    [
        ("--trace", "fine", "until 7\np secret\nc\n", 0),
        ("--vecrun-in-process", "stop", "p secret\nc\n", 0),
        ("--vecrun-in-process", "stop", "p secret\nq\n", 2),
    ],
)
def test_pytest_steps_through_a_vector(work, flag, name, typed, code):
    project(work, name, keys='rejects = ["Exception"]')
    done = run_pytest(work, "vecrun.toml", flag, typed=typed)
    assert f"'{name.upper()}!'" in done.log and done.code == code, done


def test_what_was_printed_is_shown_with_its_failure(work):
    project(work, "fine", "wrong", "raises")
    done = work.run()
    assert re.findall("working on (.*)", done.log) == ["wrong", "raises"]
    assert "working on" not in json.dumps(done.report)
    assert "working on fine" in work.vecrun("run", "-v").log


@slow
def test_pytest_shows_what_was_printed(work):
    project(work, "fine", "wrong")
    assert re.findall("working on (.*)", run_pytest(work, "vecrun.toml").log) == ["wrong"]
    shown = run_pytest(work, "vecrun.toml", "-s").log
    assert re.findall("working on (.*)", shown) == ["fine", "wrong"]


STREAM = """
    import { createInterface } from "node:readline";
    console.log(JSON.stringify({ vecrun: 1 }));
    for await (const line of createInterface({ input: process.stdin })) {
      const { id, input } = JSON.parse(line);
      console.error("working on", input);
      console.log(JSON.stringify({ id, verdict: "valid", output: "fine" }));
    }
"""


@slow
@needs("node")
def test_a_stream_shows_what_it_printed_and_leaves_its_coverage(work):
    project(work, "fine", "wrong")
    work.write("a.mjs", STREAM)
    flags = "--stream", "node a.mjs"
    assert "working on wrong" in work.vecrun("run", *flags).log
    done = work.vecrun("run", *flags, "--id", "s/fine", env={"NODE_V8_COVERAGE": "v8"})
    assert done.code == 0 and "working on" not in done.log
    assert any("a.mjs" in file.read_text() for file in (work.path / "v8").iterdir())


@slow
def test_explain_shows_bytes_as_text(work):
    project(work)
    vector = {"id": "a", "input_hex": "clé = 1".encode().hex(), "expected": {"verdict": "valid"}}
    work.suite("s.json", [vector])
    assert re.search("as text: +.clé = 1", work.vecrun("explain", "s/a").log)


def covered(work, file):
    return json.loads(work.read("coverage.json"))["files"][file]["executed_lines"]


@pytest.mark.parametrize("flags", [[], pytest.param(["-n", "2", "--cov-branch"], marks=slow)])
def test_pytest_cov_measures_the_child_which_stays_isolated(work, flags):
    pytest.importorskip("pytest_cov")
    project(work, "wrong", "die", "fine", library="src/mylib/__init__.py")
    work.write("pytest.ini", "[pytest]\npythonpath = src\nfilterwarnings = error")
    done = run_pytest(work, "vecrun.toml", "--cov=mylib", "--cov-report=json", *flags)
    assert done.code == 1 and "2 failed, 1 passed" in done.log, done
    assert covered(work, "src/mylib/__init__.py") == [1, 2, 3, 5, 6, 7]


@slow
def test_coverage_run_measures_a_child_in_another_folder(work):
    pytest.importorskip("coverage")
    project(work, "fine", keys='cwd = "elsewhere"')
    work.write("elsewhere/empty", "")
    work.write(".coveragerc", "[run]\nsource = .\nrelative_files = true\nomit = adapter.py")
    done = work.command(BIN / "coverage", "run", "-m", "vecrun.runner", "run")
    assert (done.code, done.stderr) == (0, "")
    work.command(BIN / "coverage", "json")
    assert covered(work, "mylib.py") == [1, 2, 3, 5, 7]
    assert "adapter.py" not in work.read("coverage.json")


@pytest.mark.parametrize("flags", [[], pytest.param(["--in-process"], marks=slow)])
def test_an_async_adapter_has_one_event_loop(work, flags):
    adapter = """
        import asyncio
        loops = set()

        async def answer(name):
            await asyncio.sleep(0)
            loops.add(asyncio.get_running_loop())
            if name == "rejects":
                raise ValueError(name)
            if name == "cancelled":
                raise asyncio.CancelledError
            if name == "stops":
                asyncio.get_running_loop().stop()
                await asyncio.sleep(60)
            return {"raises": len(loops)}[name[:-1]] if name.startswith("raises") else len(loops)
    """
    project(work, keys='rejects = ["ValueError", "RuntimeError"]')
    work.write("adapter.py", adapter)
    one, invalid = {"output": 1}, {"verdict": "invalid"}
    expected = {"a": one, "rejects": invalid, "raises": invalid, "cancelled": invalid}
    expected |= {"stops": invalid, "b": one}
    work.suite("s.json", [{"id": n, "input": n, "expected": e} for n, e in expected.items()])
    done = work.run(*flags)
    assert list(done.statuses.values()) == ["pass", "pass", "fail", "fail", "fail", "pass"]
    assert "in answer" in done.log and "base_events" not in done.log


@pytest.mark.parametrize("flag", ["--lf", pytest.param("--sw", marks=slow)])
def test_pytest_reruns_only_what_failed(work, flag):
    project(work, "fine", "a[1]::b", "last")
    work.write("mylib.py", "def echo(name): return name.replace('[', '')")
    run_pytest(work, "vecrun.toml", flag)
    *summary, tally = run_pytest(work, "vecrun.toml", flag).stdout.splitlines()
    assert re.search(r"= 1 failed, \d deselected", tally)
    assert "this run holds 1 of 3 vectors" in summary


@slow
@pytest.mark.parametrize("spread", [[], ["-n", "2"]])
def test_a_config_in_testpaths_lives_beside_other_tests(work, spread):
    project(work, "fine", "wrong")
    work.write("tests/test_own.py", "def test_my_own(): pass")
    work.write("pytest.ini", "[pytest]\ntestpaths = tests vecrun.toml")
    whole = run_pytest(work, ".", *spread)
    assert whole.code == 1 and "1 failed, 2 passed" in whole.log
    own = run_pytest(work, "-k", "my_own", *spread)
    assert own.code == 0 and "0 of 2 vectors" in own.log, own
    assert run_pytest(work, "-k", "nothing", *spread).code == 1
    if not spread:
        assert "vecrun =" not in run_pytest(work, "tests").log
        work.write("s.json", "{")
        assert run_pytest(work, "-k", "my_own").code == 1
