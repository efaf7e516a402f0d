"""The three kinds of implementation, each as its settings describe it."""

import json
import os
import sys

import pytest


def configure(work, settings, vectors):
    work.suite("s.json", [{"id": name, **vector} for name, vector in vectors.items()])
    work.write("vecrun.toml", f'[suites.s]\npath = "s.json"\n[implementations.it]\n{settings}')


def evaluate(work, settings, expectations):
    """Each input is a Python expression, which the function evaluates."""
    work.write(
        "adapter.py",
        """
        import json, sys
        class Anything:
            __eq__ = lambda self, other: True
        class No:
            __bool__ = lambda self: False
        async def later(): pass
        async def forgets_to_await(): return later()
        def throw(error): raise error
        def f(text): return eval(text)
        """,
    )
    vectors = {text: {"input": text, "expected": e} for text, e in expectations.items()}
    configure(work, f'python = "adapter.py:f"\n{settings}', vectors)
    run = work.run()
    return run, {name.removeprefix("s/"): status for name, status in run.statuses.items()}


def test_outputs_are_plain_data(work):
    right = {
        "b'\\xAB'": {"output": "ab"},
        "(1, {'k': b''})": {"output": [1, {"k": ""}]},
        "None": {"output": None},
        "False": {"output": False},
        "10 ** 30 + 1": {"output": 10**30 + 1},
        "print('noise') or sys.__stdout__.write('more\\n') and 1": {"output": 1},
        "'\\ud800\\0'": {"output": "\ud800\0"},
        "object()": {},
    }
    nearly = {
        "True": {"output": 1},
        "float(2 ** 53 + 1)": {"output": 2**53 + 1},
        "Anything()": {"output": 1},
        "{1: 2}": {"output": {"1": 2}},
        "float('nan')": {"output": None},
        "forgets_to_await()": {},
        "(x for x in [])": {},
        "ValueError()": {},
        "No()": {},
        "not 1": {},
        "sys.exit(0)": {},
    }
    run, statuses = evaluate(work, "", right | nearly)
    assert statuses == dict.fromkeys(right, "pass") | dict.fromkeys(nearly, "fail")
    assert 'returns = "bool"' in run.results["s/not 1"]["reason"]


def test_only_declared_exceptions_reject_or_skip(work):
    settings = """
        rejects = { "json.JSONDecodeError" = "bad-json", ValueError = "bad-value" }
        unsupported = ["NotImplementedError"]
    """
    _, statuses = evaluate(
        work,
        settings,
        {
            "json.loads('')": {"verdict": "bad-json"},
            "b'\\xff'.decode()": {"verdict": "bad-value"},
            "int('x')": {"verdict": "invalid"},
            "throw(NotImplementedError())": {},
            "1 / 0": {"verdict": "invalid"},
            "int('y')": {"verdict": "bad-json"},
        },
    )
    assert list(statuses.values()) == ["pass", "pass", "pass", "skip", "fail", "fail"]


@pytest.mark.parametrize(
    ("returns", "cases"),
    [
        (
            "bool",
            {
                "True": ("valid", "pass"),
                "False": ("invalid", "pass"),
                "1": ("valid", "fail"),
                "None": ("invalid", "fail"),
            },
        ),
        (
            "reply",
            {
                "{'verdict': 'late'}": ("late", "pass"),
                "{'verdict': 'late', 'detail': 1}": (
                    "invalid",
                    "pass",
                ),  # the suite expects it above
                "{'verdict': 'error'}": ("invalid", "fail"),
                "{'verdict': 'ok'}": ("valid", "fail"),
                "{'unsupported': 'why'}": ("valid", "skip"),
                "{}": ("valid", "fail"),
                "'valid'": ("valid", "fail"),
            },
        ),
    ],
)
def test_what_a_function_returns(work, returns, cases):
    expectations = {text: {"verdict": verdict} for text, (verdict, _) in cases.items()}
    _, statuses = evaluate(work, f'returns = "{returns}"', expectations)
    assert statuses == {text: status for text, (_, status) in cases.items()}


def test_a_function_that_cannot_be_called_rejects_nothing(work):
    work.write("adapter.py", "def add(a, b, given=()): return a + b + len(given)")
    vectors = {
        "sum": {"inputs": {"a": 1, "b": 2}, "expected": {"output": 3}},
        "again": {"inputs": {"based_on": "sum", "submission_index": 3}, "expected": {"output": 5}},
        "text": {"inputs": {"a": 1, "b": "x"}, "expected": {"verdict": "invalid"}},
        "typo": {"inputs": {"a": 1, "c": 2}, "expected": {"verdict": "invalid"}},
    }
    configure(work, 'python = "adapter.py:add"\nspread = true\nrejects = ["TypeError"]', vectors)
    assert list(work.run().statuses.values()) == ["pass", "pass", "pass", "fail"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ('python = "json:laods"', 'no function "laods"'),
        ('python = "json:loads"\nrejects = ["JSONError"]', "not an exception class"),
        ('python = "json:loads"\nversion = "0.0"', 'the config says "0.0"'),
        ('python = "json:loads"\ncwd = "nowhere"', "does not exist"),
        ('exec = ["no-such-program"]', "was not found"),
    ],
)
def test_a_wrong_setting_is_an_error_of_the_run(work, settings, cause):
    configure(work, settings, {"one": {"input": "1", "expected": {"output": 1}}})
    run = work.run()
    assert run.code == 1
    assert cause in run.report["errors"][0]


def test_another_interpreter_needs_no_vecrun(work):
    assert work.command(sys.executable, "-m", "venv", "--without-pip", "bare").code == 0
    work.write(
        "adapter.py",
        "import importlib.util\ndef f(_): return bool(importlib.util.find_spec('msgspec'))",
    )
    python = next(work.path.glob("bare/[bS]*/python*")).relative_to(work.path).as_posix()
    settings = f'python = "adapter.py:f"\ninterpreter = "{python}"'
    configure(work, settings, {"one": {"input": 0, "expected": {"output": False}}})
    assert work.run().code == 0


def test_only_basic_and_named_variables_are_inherited(work):
    settings = 'python = "os:getenv"\npass_env = ["WANTED"]\nenv = { SET = "c" }'
    values = {"TOKEN": None, "WANTED": "b", "SET": "c", "LANG": "C.UTF-8"}
    configure(
        work, settings, {n: {"input": n, "expected": {"output": v}} for n, v in values.items()}
    )
    assert work.run(env={"TOKEN": "a", "WANTED": "b", "LANG": "C.UTF-8"}).code == 0


def test_a_stream_sees_numbers_as_written_and_nothing_of_the_expectation(work):
    numbers = "[1.0,-0,-0.0,1E+400,0.1234567890123456789012345,123456789012345678901234567890]"
    work.write(
        "s.jsonl",
        f'{{"id": "secret", "input": {numbers}, "expected": {{"verdict": "invalid"}}}}\n'
        '{"id": "b", "input_hex": "00ff", "given": ["secret"], "expected": {"verdict": "invalid"}}',
    )
    work.write(
        "spy.py",
        """
        import json, sys
        print('{"vecrun": 1}', flush=True)
        for line in sys.stdin:
            open("seen", "a").write(line)
            print(json.dumps({"id": json.loads(line)["id"], "verdict": "invalid"}), flush=True)
        """,
    )
    assert work.run("s.jsonl", "--stream", "python spy.py", "--no-strict").code == 0
    first, second = work.read("seen").splitlines()
    assert first == f'{{"id":1,"suite":"s","input":{numbers}}}'
    assert json.loads(second).keys() == {"id", "suite", "given", "input_base64"}
    assert json.loads(second)["input_base64"] == "AP8="


@pytest.mark.parametrize(
    ("settings", "vector"),
    [
        ("", {"inputs": {"a": [1]}, "expected": {"output": {"a": [1]}}}),
        ("", {"input": "not JSON, and not read", "expected": {}}),
        ('stdout = "text"', {"input": "é\r\n", "expected": {"output": "é\r\n"}}),
        ('stdout = "hex"', {"input_hex": "00FF", "expected": {"output": "00ff"}}),
    ],
)
@pytest.mark.parametrize("source", ["sys.stdin.buffer", "open('{input}', 'rb')"])
def test_a_command_gets_its_input_unchanged(work, settings, vector, source):
    command = ["python", "-c", f"import sys; sys.stdout.buffer.write({source}.read())"]
    configure(work, f"exec = {json.dumps(command)}\n{settings}", {"one": vector})
    assert work.run().code == 0


@pytest.mark.parametrize(
    ("settings", "passing"),
    [
        ("", []),
        ("reject_codes = [1]", ["exit(1)"]),
        ("reject_codes = [3]", ["exit(3)"]),
        ('reject_codes = [1]\ncrash_pattern = ""', ["exit(1)", "1/0", "("]),
    ],
)
def test_a_command_rejects_only_by_its_codes(work, settings, passing):
    programs = ["exit(1)", "exit(3)", "1/0", "("]
    vectors = {text: {"input": text, "expected": {"verdict": "invalid"}} for text in programs}
    configure(work, f'exec = ["python", "{{input}}"]\n{settings}', vectors)
    assert [name[2:] for name, status in work.run().statuses.items() if status == "pass"] == passing


def test_a_command_never_loses_given_or_an_unreadable_output(work):
    vectors = {
        "first": {"input": "print('x')", "expected": {"output": "x"}},
        "later": {"input": "pass", "given": ["first"], "expected": {}},
    }
    configure(work, 'exec = ["python", "-"]', vectors)
    assert [r["observed"]["error"] for r in work.run().report["results"]] == ["protocol", "not_run"]
    vectors["later"]["expected"] = {"output": ["print('x')"]}
    configure(work, 'exec = ["python", "-c", "print(open(\'{given}\').read())"]', vectors)
    assert work.run().statuses["s/later"] == "pass"


def test_an_edited_adapter_is_never_taken_from_cached_bytecode(work):
    configure(work, 'python = "adapter.py:f"', {"one": {"input": 0, "expected": {"output": 1}}})
    for output, code in ((1, 0), (2, 1)):
        os.utime(work.write("adapter.py", f"def f(_): return {output}"), (1e9, 1e9))
        assert work.run(env={"PYTHONDONTWRITEBYTECODE": ""}).code == code


def test_a_traceback_inside_a_flood_is_still_no_rejection(work):
    flood = "import sys; sys.stderr.write('noise\\n' * 50_000)\n"
    endings = {"crash": "raise ValueError('x' * 300_000)", "rejection": "sys.exit(1)"}
    vectors = {
        n: {"input": flood + e, "expected": {"verdict": "invalid"}} for n, e in endings.items()
    }
    configure(work, 'exec = ["python", "-"]\nreject_codes = [1]', vectors)
    assert work.run("--out", "sealed").statuses == {"s/crash": "fail", "s/rejection": "pass"}
    assert work.vecrun("analyze", "sealed").code == 0


def test_a_request_is_one_line_for_a_reader_that_knows_every_line_end(work):
    work.write(
        "a.py",
        """
        import json, sys
        print('{"vecrun": 1}', flush=True)
        for data in sys.stdin.buffer:
            for request in map(json.loads, data.decode().splitlines()):
                reply = {"id": request["id"], "verdict": "valid", "output": request["input"]}
                print(json.dumps(reply), flush=True)
        """,
    )
    values = ["a\x85b", {"\u2028": "\\\u2029"}, "\u0105\u2027"]
    vectors = [{"id": str(n), "input": v, "expected": {"output": v}} for n, v in enumerate(values)]
    work.suite("s.json", vectors)
    assert work.run("s.json", "--stream", "python a.py").code == 0


def test_output_that_cannot_be_read_is_explained_in_a_whole_sentence(work):
    texts = {"repeated": '{"k": 1, "k": 2}', "broken": "{"}
    work.suite(
        "s.json", [{"id": n, "input": t, "expected": {"output": 1}} for n, t in texts.items()]
    )
    repeated, broken = (r["reason"] for r in work.run("s.json", "--exec", "cat").results.values())
    assert 'standard output cannot be read as JSON: the member "k" is repeated;' in repeated
    assert "standard output is not valid JSON: " in broken


def test_an_optional_library_that_misses_a_module_of_its_own_is_broken(work):
    work.suite("s.json", [{"id": "a", "input": 1, "expected": {}}])
    work.write("a.py", "from mylib import f")
    work.write("vecrun.toml", '[implementations.i]\npython = "a.py:f"\noptional = true')
    assert work.run("s.json").statuses == {"s/a": "skip"}
    work.write("mylib/__init__.py", "from .helpr import f")
    assert work.run("s.json").statuses == {"s/a": "fail"}
