"""What vecrun writes has no secret, no private vector and no path from outside the project."""

import hashlib
import json
import re
import tomllib

import pytest
from support import needs_posix

pytestmark = needs_posix
SECRET = 'zzStart "é/&+ zzEnd'
REPORTS = ["--json", "o/r.json", "--junit", "o/r.xml", "--html", "o/r.html", "--markdown", "o/r.md"]
SUITE = '[suites.s]\npath = "s.json"\n'
LEAKY = """
    import json, os, sys, urllib.parse
    key = os.environ.get("GIVEN") or sys.argv[-1]
    forms = [key, urllib.parse.quote(key), urllib.parse.quote_plus(key), json.dumps(key), repr(key)]
    text = " | ".join(forms)

    def f(how):
        print(text, file=sys.stderr)
        if how == "raise":
            raise ConnectionError("x" * 85 + text)
        if how == "reject":
            raise ValueError(text)
        return text

    if __name__ == "__main__" and sys.argv[1] == "exec":
        print(json.dumps(f(sys.stdin.read())))
    elif __name__ == "__main__":
        print(json.dumps({"vecrun": 1, "version": key}), flush=True)
        for request in map(json.loads, sys.stdin):
            reply = {"id": request["id"], "verdict": "valid", "output": text, "detail": text}
            print("x" * 90 + key if request["input"] == "raise" else json.dumps(reply), flush=True)
"""
VECTORS = [
    {"id": "unchecked", "input": "", "expected": {}},
    *({"id": how, "input": how, "expected": {"output": 1}} for how in ("raise", "reject", "say")),
]


def leaks(work, *logs):
    files = [file for file in (work.path / "o").rglob("*") if file.is_file()]
    texts = {str(f): f.read_text(errors="replace") for f in files} | dict(enumerate(logs))
    return {name: found for name, text in texts.items() if (found := re.findall("zz[A-Z].", text))}


def everything(work, *flags, env):
    """The logs of each command that shows or stores what an implementation says."""
    return [
        work.vecrun(*words, env=env).log
        for words in (
            ["run", *flags, "-v", *REPORTS, "--out", "o/bundle"],
            ["site", "i=o/bundle", "--out", "o/site"],
            ["explain", "s/raise", *flags],
            ["doctor", *flags],
            ["gaps", "accept", *flags, "--reason", "r", "--gaps", "o/gaps.toml", "--no-strict"],
        )
    ]


@pytest.mark.parametrize(
    "keys",
    [
        'python = "a.py:f"\npass_env = ["GIV*"]\nrejects = ["ValueError"]',
        'exec = ["python", "a.py", "exec", "${GIVEN}"]',
        'stream = ["python", "a.py", "stream"]\nenv = { GIVEN = "${GIVEN}" }',
    ],
    ids=["python", "exec", "stream"],
)
def test_a_variables_value_is_in_nothing_that_is_printed_or_stored(work, keys):
    work.write("a.py", LEAKY)
    work.suite("s.json", VECTORS)
    work.write("vecrun.toml", f"{SUITE}[implementations.i]\n{keys}")
    logs = everything(work, env={"GIVEN": SECRET})
    assert "(not recorded)" in logs[0] and (work.path / "o/gaps.toml").exists()
    assert leaks(work, *logs) == {}
    statuses = [result["status"] for result in json.loads(work.read("o/r.json"))["results"]]
    assert statuses == ["pass", "fail", "fail", "fail"]
    assert work.vecrun("analyze", "o/bundle").code == 0


def test_the_query_of_a_url_on_the_command_line_is_a_secret(work, server):
    work.suite("s.json", VECTORS)
    logs = everything(work, "s.json", "--http", f"{server.address}/v?key=zzSecretzz", env={})
    assert "rerun: vecrun run s.json --http" in logs[0]
    assert leaks(work, *logs) == {}


def project(work, body, vectors, suite=""):
    work.write("a.py", f"import os\ndef f(x): return {body}")
    work.suite("s.json", vectors)
    keys = 'python = "a.py:f"\npass_env = ["GIVEN"]'
    work.write("vecrun.toml", f"{SUITE}{suite}\n[implementations.i]\n{keys}")


def test_blanking_changes_no_status(work):
    work.write("c.py", "def longer(expected, observed): return len(observed) > 15")
    rule = 'match = [{ at = "", as = "longer" }]\n[comparators]\nlonger = "c.py:longer"'
    vector = {"id": "a", "input": 1, "expected": {"output": ""}}
    project(work, "os.environ['GIVEN']", [vector], rule)
    ran = work.vecrun("run", "--out", "o/b", env={"GIVEN": SECRET})
    assert (ran.code, leaks(work, ran.log)) == (0, {}), ran
    assert work.vecrun("analyze", "o/b", "--config", "vecrun.toml").code == 0
    project(work, "os.environ['GIVEN']", [vector | {"expected": {"output": "(not recorded)"}}])
    assert work.run(env={"GIVEN": SECRET}).code == 1
    for word in ("verdict", "123456"):
        project(work, "0.1234567", [vector | {"expected": {}}])
        assert work.run(env={"GIVEN": word}).code == 0


def test_what_the_vector_holds_stays_and_a_blanked_answer_is_not_recorded(work):
    project(work, "os.environ['GIVEN']", [{"id": "a", "input": SECRET, "expected": {"output": 1}}])
    assert work.run(env={"GIVEN": SECRET}).results["s/a"]["observed"]["output"] == SECRET
    before = work.suite("s.json", [{"id": "a", "input": 1}]).read_bytes()
    assert work.vecrun("record", "--implementation", "i", env={"GIVEN": SECRET}).code == 2
    assert (work.path / "s.json").read_bytes() == before


PYPROJECT = """
    [[tool.uv.index]]
    url = "https://me:zzIndexzz@index.example/simple"
    [tool.vecrun.implementations.i]
    python = "builtins:abs"
    # env = { MODE = "zzOldzz" }
    env = { MODE = "zzNewzz" }
    [tool.vecrun.suites.s]
    path = "v"
"""


def test_a_bundle_has_only_its_own_settings_and_the_vectors_that_ran(work):
    work.write("pyproject.toml", PYPROJECT)
    work.suite("v/open.json", [{"id": "a", "input": 1, "expected": {}}])
    hidden = {"id": "zzNamezz", "tags": ["private"], "input": "zzDatazz", "expected": {}}
    private = work.suite("v/mixed.json", [hidden, {"id": "b", "input": 2, "expected": {}}])
    flags = ["--exclude-tag", "private"]
    sealed = work.run(*flags, "--out", "o/b")
    assert (sealed.code, leaks(work)) == (0, {})
    assert sealed.report == work.run(*flags).report
    assert sealed.report["part"]["text"] == "2 of 3 vectors"
    [suite] = json.loads(work.read("o/b/inputs/settings.json"))["suites"]
    assert suite["file_digests"] == {"mixed.json": hashlib.sha256(private.read_bytes()).hexdigest()}
    assert work.read("o/b/inputs/sources/s/open.json") == work.read("v/open.json")
    kept = tomllib.loads(work.read("o/b/inputs/config/pyproject.toml"))["tool"]
    assert list(kept) == ["vecrun"] and kept["vecrun"]["suites"] == {"s": {"path": "v"}}
    assert work.vecrun("analyze", "o/b").code == 0


def test_reports_and_the_site_hold_no_path_from_outside_the_project(work):
    work.write("zzLibrary/lib.py", "def f(x):\n    print(__file__)\n    raise OSError(__file__)")
    suite = work.suite("zzSuites/s.json", VECTORS)
    work.write("p/a.py", "from lib import f")
    reports = [word.replace("o/", "../o/") for word in REPORTS]
    env = {"PYTHONPATH": str(work.path / "zzLibrary")}
    ran = work.vecrun("run", suite, "--python", "a.py:f", *reports, cwd="p", env=env)
    assert "zzLibrary" in ran.log and "lib.py" in work.read("o/r.xml")
    assert work.vecrun("site", "i=o/r.json", "--out", "o/site").code == 0
    assert leaks(work) == {}


@pytest.mark.parametrize(
    ("value", "part"),
    [
        ("theme=dark; session=zzStart-0123456", "key.split('=')[-1]"),
        ('{"user": "u", "password": "zzStart-0123456"}', "json.loads(key)"),
        ("-----BEGIN K-----\nzzStart0123456\nzzEnd0123456A==\n-----END K-----", "key.split()"),
        ("https://zzStart-0123456@127.0.0.1/x", "key[8:].split('@')"),
        ("zzStart0 " * 40, "key[:66]"),
    ],
    ids=["cookie", "json", "pem", "url", "cut"],
)
def test_a_part_of_a_secret_is_blanked_too(work, value, part):
    work.write("a.py", f"import json, os\nkey = os.environ['K']\ndef f(_): raise OSError({part})")
    work.suite("s.json", VECTORS)
    work.write("vecrun.toml", f'{SUITE}[implementations.i]\npython = "a.py:f"\npass_env = ["K"]')
    log = work.vecrun("run", *REPORTS, env={"K": value}).log
    assert "(not recorded)" in log and leaks(work, log) == {}


def test_blanking_does_not_hide_a_crash(work):
    work.write("check.sh", "set -u; echo $absent")
    work.suite("s.json", [{"id": "a", "input": 1, "expected": {"verdict": "invalid"}}])
    keys = 'exec = ["bash", "${SCRIPT}"]\nreject_codes = [1]'
    work.write("vecrun.toml", f"{SUITE}[implementations.i]\n{keys}")
    assert work.run(env={"SCRIPT": "check.sh"}).statuses == {"s/a": "fail"}


def test_a_secret_that_is_repeated_in_a_command_is_not_stored(work):
    work.suite("s.json", VECTORS[:1])
    keys = 'exec = ["true", "zzStart"]\nenv = { TOKEN = "zzStart" }'
    work.write("vecrun.toml", f"{SUITE}[implementations.i]\n{keys}")
    assert work.vecrun("run", "--out", "o").code == work.vecrun("analyze", "o").code == 0
    assert leaks(work) == {}


def test_a_note_has_no_secret_under_pytest(work):
    work.suite("s.json", VECTORS[:1])
    tables = 'i = { exec = ["true"] }\ngone = { exec = ["./${K}"], optional = true }'
    work.write("vecrun.toml", f"{SUITE}[implementations]\n{tables}")
    log = work.command("pytest", "vecrun.toml", env={"K": "zzStart"}).log
    assert "is absent" in log and leaks(work, log) == {}


def test_the_query_of_a_gaps_link_is_no_secret(work):
    work.write("a.py", "def f(x):\n    if x: raise ArithmeticError('integer overflow')")
    work.suite("s.json", VECTORS[:2])
    work.write("vecrun.toml", f'{SUITE}[implementations.i]\npython = "a.py:f"')
    work.vecrun("gaps", "accept", "--reason", "r", "--link", "https://example.org/?q=overflow")
    assert work.run().code == 2


def test_a_folder_with_a_space_is_left_out_of_the_reports_too(work, tmp_path_factory):
    library = tmp_path_factory.mktemp("outside") / "a zzStart/zzEnd/library.py"
    library.parent.mkdir(parents=True)
    library.write_text("def f(x): raise OSError(2, 'gone', __file__)")
    work.suite("s.json", VECTORS)
    outside = {"PYTHONPATH": str(library.parent)}
    work.vecrun("run", "s.json", "--python", "library:f", *REPORTS, env=outside)
    assert "library.py" in work.read("o/r.json") and leaks(work) == {}
