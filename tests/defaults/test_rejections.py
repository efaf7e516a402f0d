"""A rejection needs evidence: nothing that a broken implementation does passes for one."""

import json

import pytest
from support import SUITES, needs, needs_posix, needs_suites

pytestmark = needs_posix
REJECTED = {"verdict": "invalid"}
UBSAN = "p.c:4:9: runtime error: signed integer overflow: 1 + 1 cannot be represented in type 'int'"


def passing(work, programs, *flags, expected=REJECTED):
    """Each program is the input of a vector. Returns those that pass."""
    vectors = [{"id": str(n), "input": p, "expected": expected} for n, p in enumerate(programs)]
    work.suite("s.json", vectors)
    statuses = work.run("s.json", *flags).statuses.values()
    return [text for text, status in zip(programs, statuses, strict=True) if status == "pass"]


def under_python(work, programs, *rejects, **more):
    work.write("a.py", "def f(text):\n    exec(text, scope := {'f': f})\n    return scope.get('r')")
    flags = (word for name in rejects for word in ("--rejects", name))
    return passing(work, programs, "--python", "a.py:f", *flags, **more)


BUGS = [
    "misspelt",
    "None.x",
    "import absent",
    "def g(): g()\ng()",
    "raise MemoryError",
    "raise NotImplementedError",
    "raise ExceptionGroup('', [NameError()])",
]


def test_pythons_own_faults_are_no_rejection_through_a_base_class(work):
    own = ["raise RuntimeError", "class E(ValueError, AttributeError): pass\nraise E"]
    assert under_python(work, [*BUGS, own[0]], "Exception") == own[:1]
    assert under_python(work, [*BUGS, *own], "RuntimeError", "ValueError") == own
    assert under_python(work, BUGS, "Exception", "RecursionError") == [BUGS[3]]


THREAD = "import threading\nt = threading.Thread(target=lambda: {}); t.start(); t.join()"
FUTURE = "from concurrent.futures import ThreadPoolExecutor as P\nr = P().submit(lambda: {})"
TASK = "import asyncio\nasync def g(): {}\nasync def h():\n asyncio.ensure_future(g())"
TASK += "\n await asyncio.sleep(0.01)\nr = h()"


def test_an_exception_in_a_thread_a_task_or_a_future_is_a_fault(work):
    good, bad = ([each.format(body) for each in (THREAD, FUTURE, TASK)] for body in ("1", "1/0"))
    assert under_python(work, [*bad, *good], expected={}) == good
    assert under_python(work, bad, "ZeroDivisionError") == []
    assert under_python(work, [bad[0] + "\nraise ValueError"], "ValueError") == []
    assert under_python(work, [good[1]], expected={"output": 1}) == [good[1]]
    flags = ["--python", "a.py:f", "--in-process"]
    assert passing(work, [*bad, *good], *flags, expected={}) == good


def test_a_thread_that_fails_after_the_last_answer_fails_the_run(work):
    late = "import threading\nthreading.Timer(0.1, lambda: 1/0).start()"
    assert under_python(work, [late], expected={}) == [late]
    ran = work.run("s.json", "--python", "a.py:f")
    assert ran.code == 1 and "ZeroDivisionError" in ran.report["errors"][0], ran


SCRIPTS = [
    "python -c 'None.x' 2>&1",
    "set -u; echo $absent",
    "echo \"p.rb:3:in 'main': undefined method 'x' for nil (NoMethodError)\" >&2; exit 1",
    f'echo "{UBSAN}"; exit 1',
    "echo 'line 1: no such key' >&2; exit 1",
]


@needs("bash")
def test_an_exit_code_rejects_only_if_it_is_stated_and_no_crash_shows(work):
    assert passing(work, SCRIPTS, "--exec", "bash {input}") == []
    log = work.vecrun("run", "s.json", "--exec", "bash {input}", "--id", "s/4").stdout
    assert log.splitlines()[-2] == "reject_codes = [1]" and "--rejects 1" in log
    assert passing(work, SCRIPTS, "--exec", "bash {input}", "--rejects", "1") == SCRIPTS[-1:]
    refused = work.vecrun("run", "s.json", "--exec", "true", "--rejects", "ValueError")
    assert refused.code == 1 and "takes an exit code" in refused.log


@needs_suites
def test_a_presets_exit_code_holds_for_its_own_suite_alone(work):
    work.suite("s.json", [{"id": "a", "input": "", "expected": REJECTED}])
    toml = f'[suites.t]\nformat = "toml-test"\npath = "{SUITES / "toml-test"}"'
    own = '[suites.s]\npath = "s.json"\n[implementations.i]\nexec = ["false"]'
    work.write("vecrun.toml", f"{toml}\n{own}")
    ran = work.run("--id", "t/invalid/control/bare-cr", "--id", "s/a", "--out", "b")
    assert ran.statuses == {"t/invalid/control/bare-cr": "pass", "s/a": "fail"}, ran


STREAM = """
    import json, sys
    print('{"vecrun": 1}', flush=True)
    for request in map(json.loads, sys.stdin):
        noise = "noise\\n" * 30_000
        print(noise, request["input"], noise, sep="\\n", file=sys.stderr)
        print(json.dumps({"id": request["id"], "verdict": "valid"}), flush=True)
"""


@pytest.mark.parametrize("flag", [["--stream", "python s.py"], ["--python", "builtins:print"]])
def test_a_sanitizers_report_fails_a_process_that_goes_on(work, flag):
    work.write("s.py", STREAM)
    for text, code in (("all is well", 0), (UBSAN, 1), ("Exception in thread Thread-1:", 1)):
        work.suite("s.json", [{"id": "a", "input": text, "expected": {}}])
        assert work.run("s.json", *flag).code == code


SERVICE = """
    import json, sys
    from http.server import BaseHTTPRequestHandler, HTTPServer

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            open("seen", "ab").write(self.headers["Content-Type"].encode() + b" " + body + b"\\n")
            self.send_response(400)
            self.end_headers()
            self.wfile.write(body)

    HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""
SERVED = 'http = "http://127.0.0.1:{port}/"\nserve = ["python", "s.py", "{port}"]'


def test_a_status_with_a_traceback_is_no_rejection(work):
    work.write("s.py", SERVICE)
    work.write("vecrun.toml", f"[implementations.i]\n{SERVED}")
    bodies = [
        json.dumps({"error": 'Traceback (most recent call last):\n  File "a.py"\nKeyError: 1'}),
        "<pre>TypeError: x<br> &nbsp; &nbsp;at f (node:internal/a:1:2)</pre>",
        "no such key",
    ]
    assert passing(work, bodies) == bodies[-1:]


def test_a_service_that_logs_a_traceback_with_its_rejections_fails_the_run(work):
    logging = "print('Traceback (most recent call last):', flush=True); self.send_response"
    work.write("s.py", SERVICE.replace("self.send_response", logging))
    work.suite("s.json", [{"id": "a", "input": "x", "expected": REJECTED}])
    config = (
        f'[suites.s]\npath = "s.json"\nsettled = ["no-accept:i"]\n[implementations.i]\n{SERVED}'
    )
    work.write("vecrun.toml", config)
    ran = work.run()
    assert ran.code == 1 and "it logged a traceback" in ran.log, ran
    work.write("vecrun.toml", f'{config}\ncrash_pattern = "FATAL"')
    assert work.run().code == 0


@pytest.mark.parametrize("flags", [["--suite", "bad"], ["--exclude", "s/a"], ["--shard", "1/1"]])
def test_accepting_nothing_shows_in_any_run_of_all_the_implementations_own_vectors(work, flags):
    for name in ("s", "bad"):
        work.suite(f"{name}.json", [{"id": n, "input": n, "expected": REJECTED} for n in "ab"])
    config = '[suites.s]\npath = "s.json"\n[suites.bad]\npath = "bad.json"\n'
    config += '[implementations.other]\nexec = ["grep", "-q", "z"]\nreject_codes = [1]\n'
    config += '[implementations.dead]\nexec = ["false"]\nreject_codes = [1]\n'
    work.write("vecrun.toml", f'{config}suites = ["bad"]')
    ran = work.run(*flags)
    assert ran.code == 1 and "no-accept:dead" in ran.log, ran
    assert ("no-accept:other" in ran.log) == (flags[0] == "--shard"), ran


@pytest.mark.parametrize(
    ("neighbour", "sent"), [(5, 'application/json "abc"'), ("5", "text/plain; charset=utf-8 abc")]
)
def test_text_goes_as_its_neighbours_do_whatever_the_filters(work, neighbour, sent):
    work.write("s.py", SERVICE)
    command = '[implementations.e]\nexec = ["sh", "-c", "cat > piped"]'
    work.write("vecrun.toml", f"[implementations.i]\n{SERVED}\n{command}")
    inputs = {"text": "abc", "other": neighbour}
    work.suite("s.json", [{"id": n, "input": v, "expected": {}} for n, v in inputs.items()])
    work.run("s.json", "--id", "s/text")
    assert work.read("seen") == f"{sent}\n"
    assert work.read("piped") == sent.rpartition(" ")[2]
