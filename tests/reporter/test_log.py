"""The log, as a reader of a build sees it."""

import contextlib
import json
import os
import re
import subprocess

import pytest
from support import BIN, environment, needs, needs_posix

ADAPTER = """
    import os, signal, sys

    def answer(reply):
        if reply == "segfault":
            print("about to fall", file=sys.stderr, flush=True)
            os.kill(os.getpid(), signal.SIGSEGV)
        if reply == "interrupt":
            os.kill(os.getppid(), signal.SIGINT)
            signal.pause()
        if isinstance(reply, str):
            raise KeyError(reply)
        return reply
"""
CONFIG = """
[suites.s]
path = "s.json"
[implementations.one]
python = "adapter.py:answer"
returns = "reply"
"""
VALID = {"verdict": "valid"}


def vector(name, reply=VALID, **expected):
    return {"id": name, "input": reply, "expected": expected or VALID}


def wrong(name, expected, observed):
    return vector(name, VALID | {"output": observed}, output=expected)


def project(work, vectors, config=""):
    work.write("adapter.py", ADAPTER)
    work.write("vecrun.toml", CONFIG + config)
    work.suite("s.json", vectors)


def reruns(log):
    return re.findall(r"(?m)^ +rerun: (.*)$", log)


def test_many_failures_fit_on_a_screen_and_verbose_shows_all(work):
    accepted = [vector(f"accepted-{n}", verdict="invalid") for n in range(300)]
    raised = [vector(f"raised-{n}", f"key {n}") for n in range(100)]
    outputs = [wrong(f"wrong-{n}", n, -1) for n in range(53)]
    project(work, outputs + raised + accepted + [vector("fine")])
    lines = work.vecrun("run").stdout.splitlines()
    assert [line for line in lines if line.startswith("FAIL")] == [
        "FAIL  300 vectors: expected invalid, observed valid",
        "FAIL  100 vectors: exception: KeyError",
        "FAIL  53 vectors: wrong output: another number",
    ]
    assert len(lines) < 45
    assert len(reruns("\n".join(lines))) == 3
    assert lines[-5].split() == ["s", "one", "1", "453", "0", "0"]
    assert lines[-1] == "453 failures that no known gap explains (exit 1)"
    named = re.findall(r"(?m)^ +s/(\S+)", work.vecrun("run", "-v").stdout)
    assert sorted(named) == sorted(v["id"] for v in accepted + raised + outputs)


def test_the_log_says_what_to_try_next(work):
    project(work, [vector("refused", "bad", verdict="invalid"), vector("broken", "bug")])
    assert work.vecrun("run").stdout.splitlines()[-2] == 'rejects = ["KeyError"]'
    project(work, [vector("fine"), vector("broken", "bug")])
    assert "`vecrun gaps accept --reason TEXT`" in work.vecrun("run").stdout.splitlines()[-2]
    work.vecrun("gaps", "accept", "--reason", "known")
    assert "allow_gaps = true" in work.vecrun("run").stdout.splitlines()[-2]
    work.write("vecrun.toml", "allow_gaps = true\n" + work.read("vecrun.toml"))
    allowed = work.vecrun("run", "-v")
    assert allowed.code == 0 and "hint" not in allowed.stdout


def test_a_kind_for_each_vector_still_gives_a_short_log(work):
    project(work, [vector(f"v{n}", {"verdict": f"code-{n}"}) for n in range(700)])
    log = work.vecrun("run").stdout
    assert len(log.splitlines()) < 52
    assert sum(map(int, re.findall(r"(?m)^FAIL  (\d+)", log))) == 700


def test_a_mismatch_is_shown_where_it_is(work):
    vectors = [
        wrong("nested", {"a": [1, True]}, {"a": [1, 1]}),
        wrong("text", "x" * 5000 + "left" + "y" * 5000, "x" * 5000 + "right" + "y" * 5000),
        wrong("hex", {"digest": "AB" * 100 + "00"}, {"digest": "ab" * 100 + "01"}),
        wrong("alike", "caf\u00e9", "cafe\u0301"),
    ]
    project(work, vectors)
    rule = 'match = [{ at = "/digest", as = "hex" }]\n[implementations'
    work.write("vecrun.toml", CONFIG.replace("[implementations", rule))
    log = work.vecrun("run").stdout
    assert re.search(r"at /a/1 \(exact\)\n +expected: true\n +observed: 1\n", log)
    expected, observed, caret = re.search(r"(.*xleft.*)\n(.*)\n(.*)", log).groups()
    assert expected.index("left") == observed.index("right") == caret.index("^")
    assert "character 5000" in caret
    assert "at /digest (hex)" in log
    assert "first difference at byte 100" in log
    assert "U+00E9 against U+0065" in log
    assert max(map(len, log.splitlines())) < 140
    line = work.read("s.json").splitlines().index('   "id": "text",')
    assert f"s/text  (s.json:{line})" in log


def test_canonical_bytes_are_shown_as_text(work):
    work.write(
        "adapter.py",
        """
        def answer(case):
            return {"verdict": "odd", "detail": {"canonical_hex": b'{"zebra":1}'.hex()}}
        """,
    )
    flags = ("--python", "adapter.py:answer", "--returns", "reply")
    log = work.vecrun("run", "builtin:envelope", *flags, "--only", "*/canonical-utf16-order").stdout
    assert re.search(r'part at byte 2:\n +expected: \{"\w+":.*\n +observed: \{"zebra":1\}\n', log)


@needs_posix
def test_a_crash_names_its_signal_and_last_words(work):
    project(work, [vector("falls", "segfault")])
    log = work.vecrun("run").stdout
    assert "killed by SIGSEGV" in log.splitlines()[2]
    assert "| about to fall" in log


def test_gaps_skips_and_stale_gaps_come_in_order(work):
    gapped = [vector(name, verdict="invalid") for name in ("a", "b")]
    project(work, [*gapped, vector("fixed"), vector("later") | {"skip": "needs a clock"}])
    gap = '[[gap]]\nid = "LAX"\nreason = "Accepts too much"\nobserved = { verdict = "valid" }\n'
    work.write("known-gaps.toml", gap + 'vectors = ["s/a", "s/b", "s/fixed"]')
    log = work.vecrun("run", "--no-strict").stdout
    assert log.partition("\n\n")[2].startswith(
        "GAP   LAX (2 vectors): Accepts too much\n      s/a, s/b\n"
        "SKIP  1 vector: needs a clock\n      s/later\n\n"
        "STALE LAX: 1 now passing\n      s/fixed\n"
    )
    assert log.endswith("known gaps; strict is off (exit 2)\n")
    allowed = work.vecrun("run", "--no-strict", "--allow-gaps").stdout
    assert allowed.endswith("allow_gaps accepts; strict is off (exit 0)\n")
    ending = ": vecrun gaps prune\nagainst the known gaps: 1 fixed (exit 1)\n"
    assert work.vecrun("run").stdout.endswith(ending)


def test_a_failure_says_when_a_gap_nearly_covers_it(work):
    project(work, [vector("a", {"verdict": "other"})])
    gap = '[[gap]]\nid = "G"\nreason = "r"\nobserved = { verdict = "invalid" }\nvectors = ["s/a"]'
    work.write("known-gaps.toml", gap)
    assert 'gap "G" lists it, but not' in work.vecrun("run").stdout


def test_names_in_a_table_stay_text_and_line_up(work):
    work.suite("s.json", [{"id": "a", "input": 1, "expected": {"output": 1}}])
    tables = (f'[implementations."{name}"]\npython = "a.py:f"\n' for name in ("漢字", "é"))
    work.write("a.py", "f = abs")
    work.write("vecrun.toml", '[suites.1e3]\npath = "s.json"\n' + "".join(tables))
    done = work.vecrun("run", "--markdown", "r.md")
    assert done.stdout.splitlines()[-5:-2] == [
        "suite    implementation      pass    fail    skip    known_interop_gap",
        "1e3      漢字                   1       0       0                    0",
        "1e3      é                      1       0       0                    0",
    ], done
    assert "| `1e3`   | `漢字`           |      1 |" in work.read("r.md")


def test_the_table_says_what_weakens_its_counts(work):
    others = 'codes = "ignore"\n[implementations.gone]\nexec = ["no-such-program"]\noptional = true'
    project(work, [vector("a")], others)
    log = work.vecrun("run", "--shard", "1/1").stdout
    assert re.search(r"(?m)^s +one \(codes ignored\) +1 +0 +0 +0$", log)
    assert re.search(r"(?m)^s +gone \(absent\) +0 +0 +1 +0$", log)
    assert log.count("note: optional implementation") == 1
    assert log.splitlines()[-1].startswith("shard 1/1: ")


def test_an_implementation_that_cannot_start_is_said_once(work):
    work.suite("s.json", [vector(f"v{n}") for n in range(200)])
    work.write("broken.py", "import sys\nsys.exit('first words\\nlast words')")
    log = work.vecrun("run", "s.json", "--stream", "python broken.py").log
    assert log.count("first words") == 1
    assert "200 vectors not run" in log
    assert len(log.splitlines()) < 15


def test_a_run_that_cannot_be_made_prints_only_why(work):
    project(work, [vector("a"), {"id": "b", "inputs": {"based_on": "aa"}, "expected": VALID}])
    error, hint, last = work.vecrun("run").log.splitlines()
    assert error.startswith("error: s.json")
    assert hint.startswith("hint: ")
    assert last == "the run could not be made (exit 1)"


@needs_posix
def test_the_last_line_explains_an_interruption(work):
    project(work, [vector("a", "interrupt")])
    assert re.search(r"SIGINT.*\(exit 130\)\n\Z", work.vecrun("run").log)


@needs("bash")
@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
@pytest.mark.slow
def test_rerun_commands_work_when_pasted(work, encoding):
    names = ["it's $(touch x) `a` !b", "nul\0\n\ud800.", "##[error]", "é😀", "z" * 200_000]
    vectors = [vector(name, {"verdict": f"kind-{n}"}) for n, name in enumerate(names)]
    starred = [vector(name, {"verdict": "starred"}) for name in ("a*", "ab")]
    project(work, vectors + starred, '[implementations."t wo"]\npython = "builtins:repr"')
    (work.path / "vecrun.toml").rename(work.path / "my\tconfig.toml")
    env = {"PYTHONIOENCODING": encoding}
    log = work.vecrun("run", "--config", "my\tconfig.toml", env=env).stdout
    script = "\n".join(f"{line} --json {n}.json" for n, line in enumerate(reruns(log)))
    work.command("bash", "-c", script)
    selected = [json.loads(work.read(f"{n}.json"))["results"] for n in range(6)]
    assert [[(r["id"], r["implementation"]) for r in results] for results in selected] == [
        [(f"s/{name}", "one")] for name in ["a*", *names]
    ]
    assert not (work.path / "x").exists()


@needs_posix
@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_only_on_a_terminal(work, no_color, coloured):
    project(work, [vector("\x1b[2J", verdict="invalid")])
    assert "\x1b" not in work.vecrun("run").log
    ours, theirs = os.openpty()
    env = environment(NO_COLOR=no_color, TERM="xterm")
    process = subprocess.Popen([BIN / "vecrun", "run"], cwd=work.path, env=env, stdout=theirs)
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError):  # how Linux says that the terminal has closed
        while block := os.read(ours, 4096):
            shown += block
    os.close(ours)
    assert process.wait() == 1
    assert (b"\x1b[1;31mFAIL" in shown) == coloured
    assert b"\x1b[2J" not in shown


def test_code_that_is_not_written_yet_is_not_taken_for_a_rejection(work):
    work.write("a.py", "def f(n):\n    raise [NotImplementedError, KeyError][n]\n")
    bad = {"verdict": "invalid"}
    work.suite("s.json", [{"id": f"v{n}", "input": n, "expected": bad} for n in (0, 1)])
    log = work.vecrun("run", "s.json", "--python", "a.py:f").stdout
    assert log.splitlines()[-2] == 'rejects = ["KeyError"]'
    assert "--rejects NotImplementedError" not in log
    assert "if KeyError is how it rejects an input, add --rejects KeyError to --python" in log
