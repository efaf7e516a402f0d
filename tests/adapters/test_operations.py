"""One implementation of each kind does several operations, and is sent only those it declares."""

import hashlib
import json
import re

import pytest
from bundles import replace_in, reseal, sealed
from published import validate
from support import needs_posix

VECTORS = [
    {"id": "up", "operation": "to-upper", "input": "ab", "expected": {"output": "AB"}},
    {"id": "back", "operation": "reverse", "input": "ab", "expected": {"output": "ba"}},
    {"id": "empty", "operation": "reverse", "input": "", "expected": {"verdict": "invalid"}},
]
PLAIN = {"id": "plain", "input": "ab", "expected": {"output": "AB"}}
FUNCTIONS = """
import functools

def to_upper(text):
    return text.upper()

@functools.cache
def reverse(text):
    if not text:
        raise ValueError("it is empty")
    return text[::-1]
"""
STREAM = """
import json, sys
import functions
print(json.dumps({"vecrun": 1, "operations": sys.argv[1:] or None}), flush=True)
for request in map(json.loads, sys.stdin):
    name = request.get("operation", "to-upper")
    assert name in sys.argv[1:] or not sys.argv[1:], open("undeclared", "w")
    try:
        output = getattr(functions, name.replace("-", "_"))(request["input"])
        reply = {"verdict": "valid", "output": output}
    except ValueError:
        reply = {"verdict": "invalid"}
    print(json.dumps({"id": request["id"], **reply}), flush=True)
"""
COMMAND = """
import json, sys
import functions
try:
    print(json.dumps(getattr(functions, sys.argv[1].replace("-", "_"))(sys.stdin.read())))
except ValueError:
    sys.exit(1)
"""
BOTH = ["to-upper", "reverse"]
MODULE = {"python": "functions.py", "rejects": ["ValueError"]}
EXEC = {"exec": ["python", "-S", "command.py", "{operation}"]}
SERVES = ["python", "-S", "stream.py"]
slow = pytest.mark.slow


def project(work, implementations, vectors=VECTORS, suite=""):
    work.suite("s.json", vectors)
    for name, text in {"functions": FUNCTIONS, "stream": STREAM, "command": COMMAND}.items():
        work.write(f"{name}.py", text)
    lines = ['[suites.s]\npath = "s.json"', suite]
    for name, table in implementations.items():
        lines += [f"[implementations.{name}]", *(f"{k} = {json.dumps(table[k])}" for k in table)]
    work.write("vecrun.toml", "\n".join(lines))


def outcomes(run):
    """For each implementation, its statuses. A skip that the config does not allow is "skip!"."""
    found = {}
    for result in run.report["results"]:
        status = result["status"] + "!" * result.get("unannounced", False)
        found[result["implementation"]] = f"{found.get(result['implementation'], '')} {status}"
    return {name: statuses.strip() for name, statuses in found.items()}


def test_each_kind_is_sent_what_it_declares(work):
    work.write("listed.py", "from functions import *\noperations = ['to-upper']")
    work.write("exported.py", "from functions import *\nn = 1\n__all__ = ['to_upper', 'n']")
    everything, by_config, by_itself = "pass pass pass", "pass skip skip", "pass skip! skip!"
    rows = {
        "module": (MODULE, everything),
        "by-name": (MODULE | {"python": "functions"}, everything),
        "narrowed": (MODULE | {"operations": ["to-upper"]}, by_config),
        "listed": ({"python": "listed.py"}, by_itself),
        "exported": ({"python": "exported.py"}, by_itself),
        "excused": ({"python": "listed.py", "may_skip": ["s/back", "s/empty"]}, by_config),
        "widened": (MODULE | {"python": "listed.py", "operations": BOTH}, everything),
        "function": ({"python": "functions.py:to_upper", "operations": BOTH[:1]}, by_config),
        "greets": ({"stream": [*SERVES, *BOTH]}, everything),
        "silent": ({"stream": SERVES, "operations": BOTH}, everything),
        "held-back": ({"stream": [*SERVES, *BOTH], "operations": ["to-upper"]}, by_config),
        "lost-one": ({"stream": [*SERVES, "to-upper"], "operations": BOTH}, by_itself),
        "command": (EXEC | {"operations": BOTH, "reject_codes": [1]}, everything),
        "single": ({"exec": [*EXEC["exec"][:3], "to-upper"], "operations": BOTH[:1]}, by_config),
    }
    project(work, {name: table for name, (table, _) in rows.items()})
    run = sealed(work, "b", "--strict")
    assert outcomes(run) == {name: statuses for name, (_, statuses) in rows.items()}
    assert len(run.report["rows"]) == len(rows)
    blamed = [re.search('implementation "(.*?)"', e)[1] for e in run.report["errors"]]
    assert (run.code, blamed) == (1, ["listed", "exported", "lost-one"])
    validate("report", run.report)


def test_a_function_with_an_operation_still_takes_vectors_without_one(work):
    table = {"python": "functions.py:to_upper", "operations": ["shout"]}
    project(work, {"i": table}, [PLAIN, VECTORS[0] | {"operation": "shout"}])
    assert outcomes(work.run()) == {"i": "pass pass"}


def test_a_suite_calls_only_what_the_module_offers(work):
    """The adapter is named like the library that it imports from."""
    adapter = """
        from json import dumps
        import os
        class Thing: pass
        def _hidden(value): return value
        def echo(value): return value
    """
    work.write("json.py", adapter)
    names = ["echo", "dumps", "os", "Thing", "hidden", "print"]
    work.suite("s.json", [{"id": n, "operation": n, "input": 1, "expected": {}} for n in names])
    run = work.run("s.json", "--python", "json.py", "--no-strict")
    assert (run.code, outcomes(run)) == (0, {"default": "pass" + " skip!" * 5}), run


@slow
@pytest.mark.parametrize("name", ["_hidden", "os.getcwd", "--help", "a b", "../a", "a\n", ""])
def test_a_name_is_one_plain_word(work, name):
    project(work, {"i": EXEC | {"operations": BOTH}}, [VECTORS[0] | {"operation": name}])
    run = work.run()
    assert run.code == 1 and not run.report["results"] and "operation" in run.log, run


def test_a_run_in_which_every_operation_skips_is_not_green(work):
    tables = {
        "function": {"python": "functions.py:to_upper"},
        "none": MODULE | {"operations": []},
        "stream": {"stream": SERVES},
        "command": EXEC,
    }
    project(work, tables)
    run = work.run("--no-strict")
    assert run.code == 1 and run.report["summary"]["skip"] == 12
    assert [error.partition("\n")[0] for error in run.report["errors"]] == [
        f'implementation "{name}" skipped all of suite "s"' for name in tables
    ]


def test_what_cannot_start_does_not_skip(work):
    work.write("wrong.py", "operations = {'reverse': reversed}")
    tables = {
        "missing": MODULE | {"operations": [*BOTH, "sort"]},
        "wrong": {"python": "wrong.py"},
        "gone": {"exec": ["./{operation}"], "operations": BOTH},
    }
    project(work, tables)
    run = work.run()
    assert set(outcomes(run).values()) == {"fail fail fail"}
    for cause in ('has no function "sort"', "is not a list of names", '"./to-upper" was not found'):
        assert cause in run.log


@pytest.mark.parametrize("table", [MODULE, pytest.param(EXEC | {"operations": BOTH}, marks=slow)])
def test_a_vector_without_an_operation_is_an_error_where_one_is_needed(work, table):
    project(work, {"i": table}, [PLAIN | {"id": "off", "skip": "why"}, *VECTORS, PLAIN])
    run = work.run()
    assert run.code == 1 and 'vector "s/plain" has no operation' in run.log, run


@needs_posix
@slow
def test_what_worked_without_operations_still_does(work):
    greeting = '{"vecrun": 1, "operations": 3}'
    tables = {
        "script": {"exec": ["python", "-c", "operation = 'AB'; print(f'\"{operation}\"')"]},
        "greets": {"stream": ["sh", "-c", f"echo '{greeting}'; python stream.py | sed -u 1d"]},
    }
    project(work, tables, [PLAIN])
    assert work.run("--strict").code == 0
    project(work, {"greets": tables["greets"]})
    assert "`operations` in its greeting is 3, not a list of names" in work.run().log


@needs_posix
@slow
def test_each_operation_can_have_a_program_of_its_own(work):
    project(work, {"i": {"exec": ["./{operation}.sh"], "operations": BOTH, "reject_codes": [1]}})
    for name in BOTH:
        work.write(f"{name}.sh", f"#!/bin/sh\nexec python command.py {name}\n").chmod(0o755)
    assert outcomes(sealed(work, "b")) == {"i": "pass pass pass"}
    for process in map(json.loads, work.read("b/raw/i/processes.jsonl").splitlines()):
        program = (work.path / process["command"][0]).read_bytes()
        assert process["executable_sha256"] == hashlib.sha256(program).hexdigest()


@slow
@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"python": "functions.py:reverse", "operations": BOTH}, 'write python = "functions.py"'),
        ({"exec": ["cat"], "operations": BOTH}, "`exec` must hold {operation}"),
        (EXEC | {"operations": ["-x"]}, "operations"),
    ],
)
def test_a_config_that_cannot_tell_operations_apart_is_refused(work, table, cause):
    project(work, {"i": table})
    run = work.run()
    assert run.code == 1 and "[implementations.i]" in run.log and cause in run.log, run


def test_a_slip_in_a_name_is_a_doubt_but_a_sister_operation_is_not(work):
    work.write("a.py", "def to_ascii_n(x): pass\ndef roundtrip(x): pass")
    names = ["to-ascii-n", "to-ascii-t", "round-trip"]
    work.suite("s.json", [{"id": n, "operation": n, "input": 1, "expected": {}} for n in names])
    [doubt] = work.run("s.json", "--python", "a.py").report["doubts"]
    assert '"roundtrip" and not "round_trip"' in doubt


OWN_RULES = """
match = [{ at = "", as = "hex" }]
operations.reverse.match = []
operations.to-upper.match = [{ at = "", as = "number-text" }]
"""
UNDER_RULES = [
    {"id": "number", "operation": "to-upper", "input": "1e1", "expected": {"output": "10"}},
    {"id": "no-hex", "operation": "to-upper", "input": "ab", "expected": {"output": "ab"}},
    {"id": "exact", "operation": "reverse", "input": "ab", "expected": {"output": "BA"}},
    {"id": "hex", "input": "ab", "expected": {"output": "ab"}, "description": "In any case"},
]
MIXED = {"i": {"stream": [*SERVES, *BOTH]}}


def test_an_operation_has_its_own_rules_and_pins_in_a_run_and_in_its_bundle(work):
    project(work, MIXED, UNDER_RULES, OWN_RULES)
    run = sealed(work, "b")
    assert outcomes(run) == {"i": "pass fail fail pass"}
    pinned = (
        '{"expected":{"outputs":["BA"],"verdicts":["valid"]},"input":"ab",'
        '"observed":{"output":"ba","verdict":"valid"},"operation":"reverse"}'
    )
    assert run.results["s/exact"]["pin"] == hashlib.sha256(pinned.encode()).hexdigest()[:32]
    assert '"description":"In any case"' in work.read("b/inputs/cases/s.jsonl")
    replace_in(work.path / "b/inputs/cases/s.jsonl", '"to-upper"', '"reverse"')
    reseal(work.path / "b")
    assert work.vecrun("analyze", "b").code == 1


@slow
def test_a_gap_does_not_follow_a_vector_to_another_operation(work):
    wrong = {"id": "v", "operation": "reverse", "input": "1", "expected": {"output": "2"}}
    project(work, {"i": MODULE}, [wrong])
    assert work.vecrun("gaps", "accept", "--reason", "why").code == 0
    before = work.run()
    project(work, {"i": MODULE}, [wrong | {"operation": "to-upper"}])
    after = work.run()
    assert (before.code, after.code) == (2, 1)
    assert before.report["task_id"] != after.report["task_id"]


def test_lint_tells_operations_apart(work):
    again = UNDER_RULES[0] | {"id": "again", "expected": {"output": "1e1"}}
    project(work, {"i": MODULE}, [*UNDER_RULES[:3], again], OWN_RULES)
    [suite] = json.loads(work.vecrun("lint", "--json", "-").stdout)["suites"]
    assert [(finding["kind"], *finding["vectors"]) for finding in suite["findings"]] == [
        ("duplicate", "s/number", "s/again"),
        ("unused-rule",),
    ]
    assert 'at "" matches nothing' in suite["findings"][1]["message"]


@slow
def test_lint_finds_that_the_declared_operations_alone_are_weak(work):
    tables = {"all": MODULE, "part": MODULE | {"operations": ["reverse"]}}
    project(work, tables, [VECTORS[0], VECTORS[2]])
    [suite] = json.loads(work.vecrun("lint", "--json", "-").stdout)["suites"]
    [finding] = suite["findings"]
    assert finding["kind"] == "weak" and '"part"' in finding["message"]


def test_diff_sees_an_operation_and_its_rules(work):
    project(work, {}, UNDER_RULES, OWN_RULES)
    git = "git", "-c", "user.name=t", "-c", "user.email=t@example.org"
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "x"]):
        assert work.command(*git, *words).code == 0
    number, no_hex, exact, plain = UNDER_RULES
    edited = [number | {"expected": {"output": "10.0"}}, no_hex, exact, plain | {"operation": "x"}]
    project(work, {}, edited, OWN_RULES.replace("operations.reverse.match = []", ""))
    report = json.loads(work.vecrun("diff", "--against", "HEAD", "--json", "-").stdout)
    validate("diff", report)
    rule = {"at": "", "old": None, "new": "hex", "loosened": True, "operation": "reverse"}
    assert report["rules"] == [{"suite": "s", **rule}]
    [change] = report["changes"]
    assert change["differences"] == [{"path": "/operation", "new": "x"}] and change["loosened"]


@slow
def test_record_asks_each_operation_and_keeps_what_its_rules_accept(work):
    new = {"id": "new", "operation": "reverse", "input": "xy"}
    lacking = {"id": "lacking", "operation": "sort", "input": "xy"}
    project(work, MIXED, [*UNDER_RULES, new, lacking], OWN_RULES)
    done = work.vecrun("record", "--implementation", "i", "--update")
    assert done.code == 0 and "does not declare the operation sort" in done.log, done
    outputs = [
        v.get("expected", {}).get("output") for v in json.loads(work.read("s.json"))["vectors"]
    ]
    assert outputs == ["10", "AB", "ba", "ab", "yx", None]


@needs_posix
def test_explain_replays_the_operation(work):
    project(work, {"m": MODULE, **MIXED, "e": EXEC | {"operations": BOTH}})
    shown = work.vecrun("explain", "up").stdout
    assert "operation: to-upper" in shown
    commands = re.findall("replay it without vecrun:\n  (.*)", shown)
    assert ["AB" in work.command("sh", "-c", command).stdout for command in commands] == [True] * 3


def test_doctor_tries_each_operation(work):
    work.write("half.py", "def to_upper(text): return text.upper()\ndef reverse(text): return 0")
    tables = {
        "half": {"python": "half.py"},
        "part": {"stream": [*SERVES, "reverse"]},
        "none": {"python": "functions.py:reverse"},
    }
    project(work, tables)
    done = work.vecrun("doctor", "--no-strict")
    _, half, part, none = done.stdout.split("\nimplementation ")
    assert "it passes s/up" in half and "but fails s/back" in half
    assert "it passes s/back" in part and "skip: to-upper" in part and "PROBLEM" not in part
    assert "PROBLEM  it does not declare these operations" in none
    assert done.code == 1 and not (work.path / "undeclared").exists()


@slow
def test_the_api_takes_a_module(work):
    project(work, {})
    script = """
        import functions
        from vecrun.runner import Implementation, run
        report = run("s.json", implementations={
            "bare": functions,
            "table": {"python": functions, "rejects": ["ValueError"]},
            "named": Implementation(python="functions.py", operations=["to-upper"]),
        })
        print(*(result.status for result in report.results))
    """
    work.write("script.py", script)
    done = work.command("python", "script.py")
    assert done.stdout == "pass pass fail pass pass pass pass skip skip\n", done


@slow
def test_pytest_selects_an_operation_and_fails_where_all_skip(work):
    project(work, {"i": MODULE | {"operations": ["reverse"]}})
    done = work.command("pytest", "vecrun.toml", "-k", "reverse")
    assert done.code == 0 and "2 passed, 1 deselected" in done.log, done
    done = work.command("pytest", "vecrun.toml", "-k", "upper")
    assert done.code == 1 and "1 skipped" in done.log, done


def test_one_misspelt_operation_among_right_ones_is_a_doubt(work):
    work.write("a.py", "def same(x): return x")
    names = {"a": "same", "b": "same", "c": "saem"}
    vectors = [
        {"id": n, "operation": name, "input": 1, "expected": {}} for n, name in names.items()
    ]
    work.suite("s.json", vectors)
    work.write("vecrun.toml", '[implementations.i]\npython = "a.py"\noperations = ["same"]')
    run = work.run("s.json", "--strict")
    assert (run.code, "value:saem" in run.report["doubts"][0]) == (1, True), run
