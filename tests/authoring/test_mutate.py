"""`vecrun mutate`: its statuses are checked on copies on the disk, by loops of the tests' own."""

import ast
import json
import random
import runpy
import shutil
import subprocess
import sys
import textwrap
import tomllib
from pathlib import Path

import pytest
from published import validate
from support import REPOSITORY, SUITES, needs, needs_suites
from vecrun.adapters.kinds.worker.faults import Faults

PORTS = """
    'Port numbers.'
    import functools

    LARGEST = 65535


    @functools.cache
    def digits():
        return frozenset("0123456789")


    def parse(text: str) -> int:
        if not text or not digits().issuperset(text):
            raise ValueError(f"not a number: {text}")
        port = at = 0
        while at < len(text):
            port = 10 * port + int(text[at])
            at += 1
        if port > LARGEST:
            raise ValueError("too large")
        return port


    def unused(value):
        return value + 1
"""
VECTORS = [
    {"id": "web", "input": "80", "expected": {"output": 80}},
    {"id": "nine", "input": "9", "expected": {"output": 9}},
    {"id": "word", "input": "web", "expected": {"verdict": "invalid"}},
    {"id": "huge", "input": "70000", "expected": {"verdict": "invalid"}},
]
CONFIG = """
    [suites.s]
    path = "suite"

    [implementations.mine]
    python = "adapter.py:parse"
    rejects = ["ValueError"]
"""
LOOP = """
import json, sys, adapter
for vector in json.load(sys.stdin):
    try:
        answer = {"verdict": "valid", "output": adapter.parse(vector["input"])}
    except ValueError:
        answer = {"verdict": "invalid"}
    assert answer == {"verdict": "valid"} | vector["expected"]
"""


def project(work, library=PORTS, more=""):
    work.write("ports.py", library)
    work.write("adapter.py", "from ports import parse")
    work.write("vecrun.toml", textwrap.dedent(CONFIG) + textwrap.dedent(more))
    work.suite("suite/s.json", VECTORS)


def mutate(work, *flags, **keywords):
    done = work.vecrun("mutate", "--json", "mutants.json", *flags, **keywords)
    if done.code < 2:
        validate("mutants", report := json.loads(work.read("mutants.json")))
        done.mutants = report["mutants"]
    return done


def new_lines(mutant):
    return [line[1:].strip() for line in mutant["diff"].splitlines()[2:] if line[:1] == "+"]


def status_of(done, new_line):
    [status] = [mutant["status"] for mutant in done.mutants if new_line in new_lines(mutant)]
    return status


def passes(folder, loop, vectors):
    try:
        words, typed = [sys.executable, "-B", "-c", loop], json.dumps(vectors).encode()
        done = subprocess.run(words, cwd=folder, input=typed, capture_output=True, timeout=2)
    except subprocess.TimeoutExpired:
        return False
    return done.returncode == 0


def patched(work, mutant, *files):
    shutil.rmtree(copy := work.path / "copy", ignore_errors=True)
    copy.mkdir()
    for name in files:
        (shutil.copy if "." in name else shutil.copytree)(work.path / name, copy / name)
    subprocess.run(
        ["patch", "-sp1", "--binary"], cwd=copy, input=mutant["diff"].encode(), check=True
    )
    return copy


def test_it_proves_holes_and_the_written_vectors_close_them(work):
    project(work)
    before = work.read("ports.py")
    done = mutate(work, "--module", "ports", "--out", "missing.json", "--runs", "600")
    assert done.code == 1 and work.read("ports.py") == before, done
    assert status_of(done, "if port >= LARGEST:") == "missed"
    assert status_of(done, "LARGEST = 65536") == "missed"
    assert status_of(done, "if False or not digits().issuperset(text):") == "missed"
    assert status_of(done, "return frozenset('012345678')") == "caught"  # It is behind a cache.
    assert status_of(done, "at += 0") == "caught"  # It hangs.
    assert status_of(done, "return value + 2") == "unproven"
    assert "- if port > LARGEST:\n      + if port >= LARGEST:\n" in done.stdout
    assert done.stdout.startswith("MISSED ports.py:") and " 26\n\nhint: an unproven" in done.stdout

    written = json.loads(work.read("missing.json"))["vectors"]
    expected = {vector["input"]: vector["expected"] for vector in written}
    assert expected[""] == expected["65536"] == {"verdict": "invalid"}
    assert expected["65535"] == {"verdict": "valid", "output": 65535}
    assert all("against the specification" in vector["description"] for vector in written)

    (work.path / "missing.json").rename(work.path / "suite/missing.json")
    again = mutate(work, "--module", "ports", "--runs", "0")
    for first, second in zip(done.mutants, again.mutants, strict=True):
        assert second["status"] == ("unproven" if first["status"] == "unproven" else "caught")


@needs("patch")
@pytest.mark.slow
def test_each_diff_applies_and_has_its_status(work):
    """The file has a byte order mark, CRLF and no last newline. tomllib's below is a plain one."""
    library = textwrap.dedent(PORTS).strip().replace("'Port numbers.'", "\ufeffONE = 'é', 1")
    project(work, library.replace("\n", "\r\n").encode())
    done = mutate(work, "--module", "ports", "--out", "missing.json", "--runs", "300")
    written = {v["id"]: v for v in json.loads(work.read("missing.json"))["vectors"]}
    for mutant in done.mutants:
        copy = patched(work, mutant, "adapter.py", "ports.py")
        assert passes(copy, LOOP, VECTORS) == (mutant["status"] != "caught"), mutant
        assert mutant["status"] != "missed" or not passes(copy, LOOP, [written[mutant["vector"]]])


@pytest.mark.slow
def test_without_fork_the_statuses_are_the_same_and_no_state_is_shared(work):
    """A thread that an installed package starts is a reason not to fork."""
    library = """
        import helper

        def parse(text):
            if text not in helper.cache:
                helper.cache[text] = int(text) + 0
            if helper.cache[text] > 65535:
                raise ValueError
            return helper.cache[text]
    """
    project(work, library)
    work.write("helper.py", "cache = {}")
    forked = mutate(work, "--module", "ports", "--runs", "0").mutants
    assert {m["status"] for m in forked if "+ 1" in m["diff"]} == {"caught"}
    thread = "import threading as t\nt.Thread(target=t.Event().wait, daemon=True).start()"
    work.write("site/sitecustomize.py", thread)
    spawned = mutate(work, "--module", "ports", "--runs", "0", env={"PYTHONPATH": "site"})
    assert spawned.mutants == forked


@pytest.mark.slow
def test_a_time_out_counts_only_if_it_happens_again(work):
    library = """
        import os, time

        def parse(text):
            harmless = 1
            if harmless == 2 and not os.path.exists("slept"):
                open("slept", "w").close()
                time.sleep(30)
            if int(text) > 65535:
                raise ValueError
            return int(text)
    """
    project(work, library)
    done = mutate(work, "--module", "ports", "--runs", "0", "--jobs", "1")
    assert (work.path / "slept").exists() and status_of(done, "harmless = 2") == "unproven"


def test_a_failure_that_does_not_happen_again_is_no_catch(work):
    library = """
        import os

        def parse(text):
            harmless = 1
            if harmless == 2 and not os.path.exists("failed"):
                return open("failed", "w").close()
            if int(text) > 65535:
                raise ValueError
            return int(text)
    """
    project(work, library)
    done = mutate(work, "--module", "ports", "--runs", "0", "--jobs", "1")
    assert (work.path / "failed").exists() and status_of(done, "harmless = 2") == "unproven"


def test_a_vector_that_needs_those_before_it_catches_nothing(work):
    library = """
        import helper

        def parse(text):
            if text == "9":
                harmless = 1
                return helper.seen[0] // 8 - 1
            return helper.parse(text)
    """
    project(work, library)
    helper = """
        seen = []

        def parse(text):
            seen.append(int(text))
            return int(text) if seen[-1] < 65536 else int("no")
    """
    work.write("helper.py", helper)
    done = mutate(work, "--module", "ports", "--runs", "0", "--jobs", "1")
    assert done.code == 2 and 'does not always pass "s/nine"' in done.log, done


def test_a_bound_on_a_length_is_proved_and_a_module_that_is_not_imported_is_named(work):
    project(work)
    library = """
        from ports import parse as inner

        def parse(text):
            if len(text) > 37:
                raise ValueError
            return inner(text.lstrip("0") or "0")
    """
    work.write("package/__init__.py", library)
    work.write("package/extra.py", "")
    work.write("adapter.py", "from package import parse")
    done = mutate(work, "--module", "package", "--runs", "1000")
    assert (
        status_of(done, "if len(text) >= 37:") == status_of(done, "if len(text) > 38:") == "missed"
    )
    assert "no vector imports its .py file: package.extra" in done.log


def test_a_module_that_the_worker_uses_too_is_mutated_apart_from_its_copy(work):
    project(work)
    adapter = """
        import json

        def parse(text):
            json.scanner.py_make_scanner(json.JSONDecoder())("1", 0)
            return int(text) if int(text) < 65536 else int("no")
    """
    work.write("adapter.py", adapter)
    done = mutate(work, "--module", "json.scanner", "--runs", "0")
    assert done.code == 0 and {m["status"] for m in done.mutants} == {"caught", "unproven"}, done


@pytest.mark.slow
def test_a_mutant_that_is_only_slow_does_not_hold_up_the_search(work):
    library = """
        import time

        def parse(text):
            time.sleep(0 / 5)
            return int(text) if int(text) < 65536 else int("no")
    """
    project(work, library)
    done = mutate(work, "--module", "ports", "--runs", "2000")
    assert status_of(done, "time.sleep(1 / 5)") == "unproven"


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ([], "nothing to mutate"),
        (["--module", "prots"], 'never imports a module "prots"'),
        (["--module", "_struct"], "has no .py file"),
        (["--module", "ports", "--exec", "true"], "needs a `python` implementation"),
        (["--module", "idle"], "changes any answer"),
    ],
)
def test_it_cannot_judge(work, flags, said):
    project(work)
    work.write("idle.py", "def f(x): return x + 1")
    work.write("adapter.py", "import _struct, idle\nfrom ports import parse")
    done = mutate(work, "--runs", "10", *flags)
    assert done.code == 2 and said in done.log, done


@pytest.mark.parametrize(
    ("body", "code", "status"),
    [
        ("return int(text)", 0, "caught"),
        ("return ports.parse(text or '0')", 1, "missed"),
        ("return ports.parse(text)", 1, "unproven"),
        ("raise KeyError", 2, None),
        ("a syntax error", 2, None),
    ],
)
def test_a_broken_copy_must_be_caught(work, body, code, status):
    copy = '[implementations.copy]\npython = "copy_.py:parse"\nrejects = ["ValueError"]\n'
    project(work, more=copy + 'mutant_of = "mine"')
    work.write("copy_.py", f"import ports\ndef parse(text): {body}")
    done = mutate(work, "--runs", "300")
    assert done.code == code, done
    assert not status or [(m["file"], m["status"]) for m in done.mutants] == [("copy", status)]
    if status == "caught":
        assert [row["implementation"] for row in work.run().report["rows"]] == ["mine"]
        assert work.run("--implementation", "copy").code == 1


def test_a_proof_at_a_bound_leads_to_the_other_side_of_it(work):
    work.suite("s.json", [{"id": "a", "input": {"iat": 1000, "exp": 1200}, "expected": {}}])
    work.write(
        "life.py",
        """
        def check(token):
            if token["exp"] - token["iat"] > 300:
                raise ValueError
        """,
    )
    flags = "s.json", "--python", "life.py:check", "--rejects", "ValueError", "--module", "life"
    done = mutate(work, *flags, "--runs", "40")  # So few find only one side by chance.
    for bound in (299, 301):
        assert status_of(done, f'if token["exp"] - token["iat"] > {bound}:') == "missed"


def test_it_says_what_is_left_to_do_and_its_file_does_not_describe_the_suite(work):
    other = '[implementations.other]\nexec = ["a"]\n'
    project(work, more=other + '[implementations.copy]\nexec = ["b"]\nmutant_of = "other"')
    work.write("ports.py", "def parse(text):\n    unused = 1\n    return int(text)")
    work.suite("suite/s.json", VECTORS[:2], description="Ports", requirements={"digits": "Only."})
    done = mutate(work, "--module", "ports", "--runs", "0", "-v")
    assert "tries a copy of another: copy\n" in done.stdout
    assert "UNPROVEN ports.py:2: a constant is changed\n      - unused = 1\n" in done.stdout

    # Its size changes, or Python's cached bytecode would hide an edit made within a second.
    work.write("ports.py", "def parse(text):\n    return int(text) if text else 0\n")
    done = mutate(work, "--module", "ports", "--runs", "200", "--out", "suite/missing.json")
    assert "the `tags` of its requirements" in done.stdout
    [row] = work.run("--implementation", "mine").report["rows"]
    assert row["suite_description"] == "Ports" and row["counts"]["pass"] > 2


def test_every_fault_compiles_and_none_is_in_a_message_or_an_annotation():
    text = textwrap.dedent(
        """
        from typing import Literal
        def f(a: Literal["x"] = 1, *b) -> "int":
            "A doc."
            if(a)in[1,2]and"é"<a<=3or(b # or c
                 )is not None: raise KeyError("a message", 5)
            assert a-1, "why" + "not"
            log.warning("x %s", 7)
            return(a)if"b"else f"{a + 8}"
        """
    ).replace("3or", "3 or")
    faults = [*Faults(text)]
    assert len(faults) > 20
    for fault in faults:
        start, end = fault["span"]
        mutant = text[:start] + fault["new"] + text[end:]
        assert ast.dump(ast.parse(mutant)) != ast.dump(ast.parse(text))
        assert fault["new"] == "pass" or all(
            part in mutant
            for part in ('["x"]', '"int"', "A doc.", '"a message", 5', '"why" +', '%s", 7', "+ 8")
        )


TOML_LOOP = """
import json, sys, adapter
for vector in json.load(sys.stdin):
    try:
        answer = adapter.decode(bytes.fromhex(vector["input_hex"]))
    except ValueError:
        answer = None
    assert answer == vector["answer"]
"""


@needs_suites
@needs("patch")
@pytest.mark.slow
def test_tomllib_under_toml_test(work):
    shutil.copytree(Path(tomllib.__file__).parent, work.path / "toml_copy")
    [adapter] = (REPOSITORY / "tests/configs/toml-test").glob("*.py")
    work.write("adapter.py", adapter.read_text().replace("tomllib", "toml_copy"))
    config = f'[suites.toml]\nformat = "toml-test"\npath = "{SUITES.as_posix()}/toml-test/tests"\n'
    config += '[implementations.mine]\npython = "adapter.py:decode"\nrejects = ["ValueError"]\n'
    work.write("vecrun.toml", config)
    done = mutate(work, "--module", "toml_copy", "--out", "missing.json", "--runs", "600")
    written = {v["id"]: v for v in json.loads(work.read("missing.json"))["vectors"]}
    assert len(written) >= 6 and any(v["input_hex"] == b"[[a".hex() for v in written.values())

    decode = runpy.run_path(str(adapter))["decode"]

    def with_answer(digits):
        try:
            return {"input_hex": digits, "answer": decode(bytes.fromhex(digits))}
        except ValueError:
            return {"input_hex": digits, "answer": None}

    tests = SUITES / "toml-test/tests"
    names = [n for n in (tests / "files-toml-1.0.0").read_text().split() if n.endswith(".toml")]
    suite = {f"toml/{n[:-5]}": with_answer((tests / n).read_bytes().hex()) for n in names}
    suite = {n: v for n, v in suite.items() if (v["answer"] is None) == ("/invalid/" in n)}
    for status in ("caught", "missed", "unproven"):
        for mutant in random.Random(1).sample(
            [m for m in done.mutants if m["status"] == status], 6
        ):
            copy = patched(work, mutant, "adapter.py", "toml_copy")
            if status != "caught":
                assert passes(copy, TOML_LOOP, [*suite.values()]), mutant
            if status != "unproven":
                telling = suite.get(mutant["vector"]) or with_answer(
                    written[mutant["vector"]]["input_hex"]
                )
                assert not passes(copy, TOML_LOOP, [telling]), mutant

    again = mutate(work, "missing.json", "--module", "toml_copy", "--runs", "0")
    pairs = zip(done.mutants, again.mutants, strict=True)
    assert {second["status"] for first, second in pairs if first["status"] == "missed"} == {
        "caught"
    }


@pytest.mark.slow
def test_under_a_profile_a_new_vector_is_an_edit_and_the_example_has_no_hole(work):
    for name in ("verifier.py", "vectors.yaml", "vecrun.toml"):
        shutil.copy(REPOSITORY / "examples/dpop" / name, work.path)
    flags = "--implementation", "pyjwt", "--module", "verifier", "--runs", "400"
    assert mutate(work, *flags).code == 0

    assert mutate(work, *flags, "--exclude-tag", "check-11", "--out", "missing.json").code == 1
    written = json.loads(work.read("missing.json"))["vectors"]
    assert all(v["inputs"].keys() == {"based_on"} and len(v["edit"]) <= 2 for v in written)
    assert {v["edit"][0]["path"] for v in written} & {"/claims/iat", "/now", "/window"}
    config = work.read("vecrun.toml").replace('"vectors.yaml"', '["vectors.yaml", "missing.json"]')
    work.write("vecrun.toml", config.replace("count", "# count"))
    assert work.run("--implementation", "pyjwt").code == 0


@pytest.mark.slow
def test_the_built_in_suite_has_no_hole(work):
    flags = "--config", REPOSITORY / "vecrun.toml", "--module", "vecrun.envelope", "--runs", "300"
    done = mutate(work, *flags)
    assert done.code == 0, done
