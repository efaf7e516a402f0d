"""`vecrun explore`, on libraries with planted bugs."""

import json
import re
import shutil
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from support import BIN, REPOSITORY, SUITES, environment, needs_posix, needs_suites, wait_until

LIBRARY = """
    import os, re, time

    def strict(text):
        if not re.fullmatch(r"[0-9]+(,[0-9]+)*", text):
            raise ValueError(f"no list at {len(text)}")
        return [int(part) for part in text.split(",")]

    def lax(text):
        return strict(text.removesuffix(","))

    def wrong(text):
        return [number % 2**31 for number in strict(text)]

    def fragile(text):
        return strict(text) if ",," not in text else {}[len(text)]

    def dying(text):
        return strict(text) if ",," not in text else os._exit(3)

    def hanging(text):
        return strict(text) if text != "" else time.sleep(60)

    def refusing(text):
        raise ValueError("no")

    calls = []

    def flaky(text):
        calls.append(text)
        if len(calls) == 100 and not os.path.exists("once"):
            open("once", "w").close()
            raise KeyError
        return strict(text)
"""
LISTS = ["1", "1,22", "10,20,30,40,50,60,70", "7,7"]
VECTORS = [
    *({"id": t, "input": t, "expected": {"output": json.loads(f"[{t}]")}} for t in LISTS),
    {"id": "word", "input": "1,two", "expected": {"verdict": "invalid"}},
]


def project(work, *functions, vectors=VECTORS, keys="", suite=""):
    work.write("library.py", LIBRARY)
    work.suite("s.json", vectors)
    tables = (
        f'[implementations.{name}]\npython = "library.py:{name.rstrip("2")}"\n'
        f'rejects = ["ValueError"]\nsuites = ["s"]\n{keys}\n'
        for name in functions
    )
    work.write("vecrun.toml", f'[suites.s]\npath = "s.json"\n{suite}\n' + "".join(tables))


def explore(work, *flags, runs=1500):
    done = work.vecrun("explore", "--out", "found.json", "--runs", runs, *flags)
    done.found = json.loads(work.read("found.json"))["vectors"] if done.code < 2 else None
    done.inputs = [vector.get("input") for vector in done.found or ()]
    return done


@pytest.mark.parametrize(
    ("other", "smallest", "answer"),
    [
        ("lax", "0,", "lax gives [0]"),
        ("fragile", ",,", "fragile fails with exception: KeyError"),
        pytest.param("dying", ",,", "dying fails with crash", marks=pytest.mark.slow),
        pytest.param("hanging", "", "hanging fails with timeout", marks=pytest.mark.slow),
    ],
)
def test_many_hits_of_one_bug_become_its_smallest_input(work, other, smallest, answer):
    project(work, "strict", other)
    done = explore(work, runs=300)
    assert (done.code, done.inputs) == (1, [smallest]), done
    assert answer in done.found[0]["description"] and "expected" not in done.found[0]
    assert re.search(
        rf"input +{json.dumps(smallest)}\n +strict +rejects it.*\n +{other} ", done.log
    )


def test_outputs_are_compared_by_the_suites_rules_and_only_if_it_expects_some(work):
    project(work, "strict", "wrong")
    done = explore(work)
    assert (done.code, done.inputs) == (1, [str(2**31)]), done
    project(work, "strict", "wrong", suite='match = [{ at = "/*", as = "ignore" }]')
    assert explore(work).code == 0
    project(work, "strict", "wrong", vectors=[{"id": t, "input": t, "expected": {}} for t in LISTS])
    assert explore(work).code == 0


@pytest.mark.parametrize("other", ["strict2", "flaky"])
def test_two_copies_never_disagree_and_what_does_not_repeat_is_no_finding(work, other):
    project(work, "strict", other)
    done = explore(work, "--jobs", "1")
    assert (done.code, done.found) == (0, []), done
    assert ("did not happen again" in done.log) == (other == "flaky")


def test_a_failing_vector_is_shrunk_and_known(work):
    failing = {"id": "comma", "input": "10,20,30,", "expected": {"verdict": "invalid"}}
    project(work, "strict", "lax", vectors=[*VECTORS, failing])
    for done in (explore(work, "--id", "s/comma", runs=0), explore(work)):
        assert (done.code, done.inputs, done.found[0]["tags"]) == (0, ["0,"], ["known"]), done


def test_a_seed_gives_the_same_bytes_whatever_the_jobs(work):
    project(work, "strict", "lax", "wrong", "fragile")
    files = [explore(work, "--jobs", jobs) and work.read("found.json") for jobs in (1, 2)]
    assert files[0] == files[1] and len(json.loads(files[0])["vectors"]) >= 3


def test_the_found_suite_fits_the_other_commands_and_is_not_replaced_once_changed(work):
    project(work, "strict", "lax", suite='match = [{ at = "", as = "unordered" }]')
    work.write("library.py", LIBRARY + "\n    def turned(text): return lax(text)[::-1]\n")
    assert explore(work).code == 1
    before = work.write("before.json", work.read("found.json").encode())
    assert work.run("found.json", "--reference", "strict").report["summary"]["fail"] == 1
    assert work.vecrun("record", "found.json", "--implementation", "strict").code == 0
    assert work.vecrun("lint", "found.json").code == 0
    assert work.vecrun("diff", before, "found.json").code == 1
    assert work.run("found.json", "--implementation", "strict").code == 0

    recorded = work.read("found.json")
    refused = explore(work)
    assert refused.code == 2 and "recorded or edited" in refused.log
    assert work.read("found.json") == recorded

    suite = json.loads(recorded)
    suite["vectors"].append({"id": "mine", "input": "1,2,", "expected": {"output": [1, 2]}})
    work.write("found.json", suite)
    statuses = work.run("found.json", "--python", "library.py:turned").statuses
    assert statuses["found/mine"] == "pass"


def test_json_lines_are_written_and_kept_like_json(work):
    project(work, "strict", "lax")
    flags = "explore", "--out", "found.jsonl", "--runs", "300"
    assert [work.vecrun(*flags).code for _ in range(2)] == [1, 1]
    assert work.vecrun("record", "found.jsonl", "--implementation", "strict").code == 0
    assert json.loads(work.read("found.jsonl").splitlines()[1])["input"] == "0,"
    assert "recorded or edited" in work.vecrun(*flags).log


@pytest.mark.parametrize(
    ("out", "said"),
    [
        ("found.yaml", "a found suite is JSON"),
        ("folder/found.json", "would become a file of suite"),
        ("taken.json", "taken.t.json is not replaced"),
    ],
)
def test_a_bad_place_is_refused_before_the_search(work, out, said):
    project(work, "strict", "lax", suite='[suites.t]\npath = "folder"')
    work.write("vecrun.toml", work.read("vecrun.toml").replace('suites = ["s"]', ""))
    work.suite("folder/t.json", VECTORS)
    work.write("taken.t.json", "mine")
    done = work.vecrun("explore", "--out", out, "--runs", "1000000000")
    assert done.code == 2 and said in done.log and not (work.path / out).exists(), done


def test_a_second_suite_gets_its_own_file_unless_out_is_a_stream(work):
    project(work, "strict", "lax", suite='[suites.t]\npath = "t.json"')
    work.write("vecrun.toml", work.read("vecrun.toml").replace('suites = ["s"]', ""))
    work.suite("t.json", VECTORS)
    done = work.vecrun("explore", "--out", "-", "--runs", "600")
    assert json.loads(done.stdout)["found_in"]["suite"] == "s"
    assert 'without the vectors of "t"' in done.log and not [*work.path.glob("-*")]
    assert explore(work, runs=600).inputs == ["0,"]
    assert json.loads(work.read("found.t.json"))["found_in"]["suite"] == "t"


def test_a_constant_takes_no_runs_and_a_text_is_seldom_asked_twice(work):
    work.write("adapter.py", "def note(x): print(ascii(x), file=open('asked', 'a'))")
    vectors = [
        {"id": name, "operation": name, "input": value, "expected": {}}
        for name, value in (("note", "1,22"), ("same", None))
    ]
    work.write("adapter.py", work.read("adapter.py") + "\ndef same(x): pass")
    work.suite("s.json", vectors)
    done = explore(work, "s.json", "--python", "adapter.py", "--jobs", "1", runs=300)
    asked = work.read("asked").splitlines()
    assert "in 300 varied inputs" in done.log and len(set(asked)) > 265, done


@pytest.mark.parametrize(
    ("functions", "flags", "said"),
    [
        (["refusing", "refusing2"], [], "accept no input"),
        (["strict", "missing"], [], "cannot start"),
        (["strict", "lax"], ["--only", "nothing"], "matches no vector"),
    ],
)
def test_it_cannot_judge(work, functions, flags, said):
    project(work, *functions)
    done = explore(work, *flags)
    assert done.code == 2 and said in done.log and not (work.path / "found.json").exists()


def test_an_implementation_that_supports_nothing_agrees_with_nobody(work):
    project(work, "strict")
    work.write("idle.py", "def f(text): raise NotImplementedError")
    idle = '[implementations.idle]\npython = "idle.py:f"\nunsupported = ["NotImplementedError"]'
    work.write("vecrun.toml", work.read("vecrun.toml") + idle)
    done = explore(work, runs=10)
    assert done.code == 2 and '"idle" supports none' in done.log, done


@pytest.mark.parametrize(("keys", "code"), [("", 2), ('may_skip = ["s/*"]', 0)])
def test_an_implementation_that_lacks_the_operation_must_declare_that(work, keys, code):
    work.suite("s.json", [vector | {"operation": "parse"} for vector in VECTORS[:2]])
    work.write("one.py", "def parse(text): return [int(part) for part in text.split(',')]")
    work.write("two.py", "def read(text): return []")
    tables = (f'[implementations.{name}]\npython = "{name}.py"\n' for name in ("one", "two"))
    work.write("vecrun.toml", "".join(tables) + keys)
    done = explore(work, "s.json", runs=0)
    assert done.code == code and ('"two" skips all' in done.log) == bool(code), done


def test_shared_members_keep_their_types_and_sizes_are_bounded(work):
    work.write(
        "adapter.py",
        """
        import json

        def mix(case):
            with open("asked", "a") as asked:
                print(json.dumps(case), file=asked)
            key, items = bytes.fromhex(case["key"]), case["options"]["items"]
            size = len(key) + case["count"] % 7 + sum(items) + len(case.get("note", "").strip())
            return 1 / (len(items) - 3) and size > 0
        """,
    )
    inputs = [
        {"key": "00ff00ff", "count": 3, "options": {"items": [1, 2]}},
        {"key": "abcdef12", "count": 40, "options": {"items": [5], "x": None}, "note": "hello"},
    ]
    vectors = [
        {"id": f"v{n}", "operation": "mix", "input": value, "expected": {"output": True}}
        for n, value in enumerate(inputs)
    ]
    work.suite("s.json", vectors)
    done = explore(work, "s.json", "--python", "adapter.py", "--jobs", "1")
    assert done.inputs == [{"key": "", "count": 0, "options": {"items": [0, 0, 0]}}], done
    assert done.found[0]["operation"] == "mix"
    sizes = [
        len(json.dumps(json.loads(line), separators=(",", ":"), ensure_ascii=False))
        for line in work.read("asked").splitlines()
    ]
    assert max(sizes) <= 4 * len(json.dumps(inputs[1], separators=(",", ":")))


def test_an_input_gets_no_member_that_no_input_has(work):
    work.write("adapter.py", "def f(tree, note=None): return True")
    inputs = [{"tree": {"": {"leaf": 1}}, "note": "hello"}, {"tree": {}}]
    vectors = [{"id": f"v{n}", "input": value, "expected": {}} for n, value in enumerate(inputs)]
    work.suite("s.json", vectors)
    work.write("vecrun.toml", '[implementations.mine]\npython = "adapter.py:f"\nspread = true')
    done = explore(work, "s.json")
    assert (done.code, done.found) == (0, []), done


def test_bytes_reach_a_command(work):
    vectors = [{"id": "v", "input_hex": "0102030405", "expected": {}}]
    work.suite("s.json", vectors)
    work.write("even.sh", "[ $(($(wc -c) % 2)) = 1 ]")
    tables = '[implementations.any]\nexec = ["sh", "-c", "cat >/dev/null"]\n'
    tables += '[implementations.odd]\nexec = ["sh", "even.sh"]\nreject_codes = [1]\n'
    work.write("vecrun.toml", tables)
    done = explore(work, "s.json", runs=10)
    assert (done.code, [v["input_hex"] for v in done.found]) == (1, [""]), done


@pytest.mark.slow
def test_under_a_profile_the_search_gets_past_the_signature(work):
    for name in ("verifier.py", "vectors.yaml"):
        shutil.copy(REPOSITORY / "examples/dpop" / name, work.path)
    lax = work.read("verifier.py").replace(
        '== proof.request["method"]', 'in ("", proof.request["method"])'
    )
    work.write("lax.py", lax.encode())
    tables = (
        f'[implementations.{name}]\npython = "{name}.py:verify"\nreturns = "bool"\nfeatures = []\n'
        for name in ("verifier", "lax")
    )
    work.write("vecrun.toml", "".join(tables))
    done = explore(work, "vectors.yaml", runs=3000)
    assert (
        'token-request with the edit [{"op":"replace","path":"/claims/htm","value":""}]' in done.log
    )
    statuses = work.run("found.json", "--reference", "verifier").statuses
    assert "fail" in statuses.values()


@needs_posix
@pytest.mark.slow
def test_ctrl_c_writes_what_was_found(work):
    project(work, "strict", "lax")
    counting = "\n    def lax(text):\n        calls.append(0)\n        if len(calls) == 9000:\n"
    counting += (
        "            open('far', 'w').close()\n        return strict(text.removesuffix(','))\n"
    )
    work.write("library.py", LIBRARY + counting)
    words = [BIN / "vecrun", "explore", "--out", "found.json", "--runs", "1000000000"]
    with subprocess.Popen(words, cwd=work.path, env=environment()) as process:
        wait_until((work.path / "far").exists)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    assert [v["input"] for v in json.loads(work.read("found.json"))["vectors"]] == ["0,"]


# Together, these pass all of toml-test. Each has a pattern for its smallest input.
PLANTED = [
    ('if not src.startswith("]]", pos):', "if False:", rb"\[\[a"),
    ("(57344 <= codepoint", "(57343 <= codepoint", rb".{,3}\\uDFFF.{,3}"),
    ('if char != "=":', "if False:", rb"(?s)a[^=]{1,2}0"),
    ('"[["\n    pos = skip_chars(src, pos, TOML_WS)', '"[["', rb"\[\[ a\]\]"),
]


@needs_suites
@pytest.mark.slow
def test_bugs_that_pass_toml_test_are_found_and_shrunk(work):
    shutil.copytree(Path(tomllib.__file__).parent, work.path / "planted")
    source = work.read("planted/_parser.py")
    for old, new, _ in PLANTED:
        assert old in source, sys.version
        source = source.replace(old, new)
    work.write("planted/_parser.py", source.encode())
    [adapter] = (REPOSITORY / "tests/configs/toml-test").glob("*.py")
    config = f'[suites.toml]\nformat = "toml-test"\npath = "{SUITES.as_posix()}/toml-test/tests"\n'
    for name in ("tomllib", "planted"):
        work.write(f"with_{name}.py", adapter.read_text().replace("tomllib", name))
        config += f'[implementations.{name}]\npython = "with_{name}.py:decode"\n'
        config += 'rejects = ["ValueError"]\n'
    work.write("vecrun.toml", config)
    first, second = (row["counts"] for row in work.run().report["rows"])
    assert first == second
    done = explore(work, runs=40_000)
    inputs = [bytes.fromhex(vector["input_hex"]) for vector in done.found]
    for *_, smallest in PLANTED:
        assert any(re.fullmatch(smallest, each) for each in inputs), done


SERVICE = """
    import os
    from http.server import BaseHTTPRequestHandler, HTTPServer

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            if b",," in self.rfile.read(int(self.headers["Content-Length"])):
                os._exit(1)
            self.send_response(200)
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    print(server.server_port, flush=True)
    server.serve_forever()
"""


@pytest.mark.slow
def test_a_service_that_dies_for_good_cannot_be_judged(work):
    work.suite("s.json", [{"id": text, "input": text, "expected": {}} for text in LISTS])
    words = [sys.executable, work.write("service.py", SERVICE)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as service:
        address = f"http://127.0.0.1:{service.stdout.readline().strip()}/"
        done = explore(work, "s.json", "--http", address, runs=300)
        service.kill()
    assert done.code == 2, done
