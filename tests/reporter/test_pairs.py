"""`then`: one implementation reads another's output."""

import json
import re
import shlex
import sys
from collections import Counter

import jsonschema
import pytest
from pages import fields, found, matrix, off_the_screen, open_vector
from support import REPOSITORY

CODEC = """
    import json, os, pathlib, secrets

    NAME, FLAW = os.environ["NAME"], os.environ.get("FLAW")
    __version__ = os.environ.get("VERSION")

    def _note(operation):
        with open("calls", "a") as calls:
            calls.write(f"{NAME} {operation}\\n")

    def encode(value):
        _note("encode")
        if value == "two":
            if FLAW == "rejects":
                raise ValueError("no twos")
            if FLAW == "raises":
                raise KeyError("oops")
            if FLAW == "dies":
                os._exit(3)
            if FLAW == "skips":
                raise NotImplementedError
            if FLAW in ("none", "silent"):
                return None if FLAW == "none" else ""
        salt = secrets.token_urlsafe(9) + os.environ.get("KEY", "")
        has_dialect = NAME == "dialect" and not pathlib.Path("mended").exists()
        return "~" * has_dialect + json.dumps([value, salt])

    def decode(text):
        _note("decode")
        if FLAW == "refuses" or not isinstance(text, str):
            raise ValueError("no")
        if FLAW == "quotes" and text[0] == "~":
            raise RuntimeError(text.replace('"', ""))
        if text[0] == "~" and FLAW in ("garbles", "says-x", "says-y"):
            return text if FLAW == "garbles" else FLAW
        value, salt = json.loads(text.lstrip("~") if NAME == "dialect" else text)
        assert salt.endswith(os.environ.get("KEY", ""))
        return value
"""
VALUES = {"one": 1, "two": "two", "three": [3, {"a": None}]}
SUITE = '[suites.trip]\npath = "values.json"\nthen = { operation = "decode" }\n'


def codec(name, keys="", **env):
    variables = ", ".join(f'{key} = "{value}"' for key, value in {"NAME": name, **env}.items())
    return (
        f'[implementations.{name}]\npython = "codec.py"\nrejects = ["ValueError"]\n'
        f'unsupported = ["NotImplementedError"]\nenv = {{ {variables} }}\n{keys}\n'
    )


def vector(name, value, **members):
    stated = {"id": name, "operation": "encode", "input": value, "expected": {"output": value}}
    return {key: each for key, each in (stated | members).items() if each != "absent"}


def project(work, *tables, suite=SUITE, more=()):
    work.write("codec.py", CODEC)
    work.suite("values.json", [*(vector(*item) for item in VALUES.items()), *more])
    work.write("vecrun.toml", suite + "".join(tables or map(codec, ("a", "b", "dialect"))))
    return work


def tally(done):
    return {
        row["implementation"]: (row["counts"]["pass"], row["counts"]["total"])
        for row in done.report["rows"]
        if row["counts"]["total"]
    }


def result_of(done, name, vector="two"):
    key = name, f"trip/{vector}"
    [found] = (r for r in done.report["results"] if (r["implementation"], r["id"]) == key)
    return found


NAMES = ("a", "b", "dialect")
GRID = {
    f"{producer} -> {consumer}": (0 if producer == "dialect" != consumer else 3, 3)
    for producer in NAMES
    for consumer in NAMES
}


def test_a_private_dialect_fails_only_its_row(work):
    done = project(work).run("--markdown", "report.md")
    assert (done.code, tally(done), done.report["errors"]) == (1, GRID, [])
    calls = Counter(work.read("calls").splitlines())
    assert calls == {f"{n} {op}": c for n in NAMES for op, c in (("encode", 3), ("decode", 9))}
    assert re.search(r"consumer +a +b +dialect\na +3/3 +3/3 +3/3\n", done.stdout)
    assert re.search(r"\ndialect +FAIL 0/3 +FAIL 0/3 +3/3\n", done.stdout)
    assert re.search(r"dialect.*\| +FAIL 0/3 \| +FAIL 0/3 \| +3/3 \|", work.read("report.md"))
    failure = result_of(done, "dialect -> a")
    assert (failure["input"], failure["observed"]) == ("two", {"verdict": "invalid"})
    assert failure["produced"].startswith('~["two", ')
    assert 'produced by dialect: "~[' in done.stdout
    schema = json.loads((REPOSITORY / "reporter/schemas/report.json").read_bytes())
    jsonschema.validate(done.report, schema)

    [command] = re.findall(r"rerun: vecrun run (.*-> b.*)", done.stdout)
    work.write("calls", "")
    assert tally(work.run(*shlex.split(command))) == {"dialect -> b": (0, 1)}
    assert work.read("calls") == "dialect encode\nb decode\n"


@pytest.mark.parametrize(
    ("flaw", "way", "words"),
    [
        ("rejects", "rejection", "rejected the input: ValueError: no twos"),
        ("raises", "KeyError", "failed: exception: KeyError"),
        ("dies", "crash", "failed: crash"),
        ("none", "no output", "gave no output, only null"),
        ("silent", "no output", 'gave no output, only ""'),
    ],
)
def test_a_producer_that_fails_is_never_the_expected_rejection(work, flaw, way, words):
    refused = vector("refused", "two", expected={"verdict": "invalid"})
    project(work, codec("a"), codec("b", FLAW=flaw), more=[refused])
    done = work.run("--out", "bundle")
    for pair in ("b -> a", "b -> b"):
        result = result_of(done, pair, "refused")
        assert (result["status"], result["observed"]["type"]) == ("fail", way)
        assert result["cause"].startswith(f'producer: "b" {words}')
        assert (result["raw"], result["observed"]["error"]) == ("raw/b/answers.jsonl", "producer")
        assert "hint" not in result
    assert work.vecrun("gaps", "accept", "--reason", "known").code == 0
    assert work.run().code == 2


def test_a_gap_for_the_consumer_does_not_excuse_the_producer(work):
    project(work, codec("b", FLAW="rejects"))
    gap = 'id = "G"\nreason = "r"\nobserved = { verdict = "invalid" }\nvectors = ["trip/two"]'
    work.write("known-gaps.toml", f"[[gap]]\n{gap}")
    assert result_of(work.run(), "b -> b")["status"] == "fail"


def test_gaps_are_by_pair_and_a_random_output_leaves_them_pinned(work):
    project(work, codec("a", VERSION="1.0"), codec("b", FLAW="quotes"), codec("dialect"))
    assert work.vecrun("gaps", "accept", "--reason", "a dialect").code == 0
    gaps = work.read("known-gaps.toml")
    assert set(re.findall('implementation = "(.*)"', gaps)) == {"dialect -> a", "dialect -> b"}
    done = work.run("--repeat", "2", "--out", "bundle")
    assert (done.code, done.report["summary"]["known_interop_gap"]) == (2, 6), done
    assert "no implementation here" not in done.log
    assert work.vecrun("analyze", "bundle").code == 0
    for pattern, code in (("* -> 1.*", 2), ("* -> 2.*", 1)):
        line = 'implementation = "dialect -> a"'
        work.write("known-gaps.toml", gaps.replace(line, f'{line}\nversions = "{pattern}"'))
        assert work.run().code == code
    work.write("known-gaps.toml", gaps.replace("trip/one", "trip/gone"))
    assert "matches_nothing" in {stale["cause"] for stale in work.run().report["stale_gaps"]}
    work.write("mended", "")
    assert work.vecrun("gaps", "prune").code == 0
    assert "[[gap]]" not in work.read("known-gaps.toml")


def test_a_wrong_output_is_pinned_unless_it_is_random(work):
    others = codec("a", FLAW="garbles"), codec("dialect")
    project(work, *others, codec("b", FLAW="says-x")).vecrun("gaps", "accept", "--reason", "r")
    assert work.run().code == 2
    results = project(work, *others, codec("b", FLAW="says-y")).run().report["results"]
    assert {r["implementation"] for r in results if r["status"] == "fail"} == {"dialect -> b"}


@pytest.mark.parametrize(("made", "code"), [("value", 1), ("os.urandom(9).hex()", 2)])
def test_an_exceptions_message_is_pinned_unless_its_input_is_random(work, made, code):
    project(work, '[implementations.a]\npython = "codec.py"\n')
    source = f"import os\ndef encode(value): return {made}\ndef decode(text):\n"
    source += "    if os.path.exists('broken'): raise OSError(open('broken').read())\n"
    work.write("codec.py", source + "    return 1")
    work.write("broken", "no key")
    settled = SUITE + 'settled = ["no-accept:a"]\n'
    work.write("vecrun.toml", work.read("vecrun.toml").replace(SUITE, settled))
    assert work.vecrun("gaps", "accept", "--reason", "r").code == 0
    assert work.run().code == 2
    work.write("broken", "bad padding")
    assert work.run().code == code


def test_pruning_a_gap_of_everyone_keeps_it_for_the_pairs_that_need_it(work):
    project(work, codec("a"), codec("b", 'operations = ["encode"]'), codec("dialect"))
    gap = 'id = "G"\nreason = "r"\nobserved = { verdict = "invalid" }\npatterns = ["trip/*"]'
    work.write("known-gaps.toml", f"[[gap]]\n{gap}")
    assert work.vecrun("gaps", "prune").code == 0
    assert re.findall("implementation = (.*)", work.read("known-gaps.toml")) == ['"dialect -> a"']
    assert work.run().code == 2


def test_shards_merge_into_the_whole_grid(work):
    project(work)
    for number in (1, 2):
        work.vecrun("run", "--shard", f"{number}/2", "--json", f"{number}.json")
    done = work.run("1.json", "2.json", command="merge")
    assert (done.code, tally(done), done.report["errors"]) == (1, GRID, [])
    assert "part" not in done.report
    assert "FAIL 0/3" in done.stdout


def test_a_bundle_is_analyzed_and_compared_by_pair(work):
    project(work).run("--out", "before")
    work.write("mended", "")
    assert work.run("--out", "after").code == 0
    (work.path / "codec.py").unlink()
    done = work.vecrun("analyze", "before", "--whole")
    assert (done.code, "FAIL 0/3" in done.stdout) == (0, True), done
    assert work.vecrun("compare", "after", "before", "--json", "c.json").code == 0
    pairs = json.loads(work.read("c.json"))["pairs"]
    regressed = {pair["right"]["implementation"] for pair in pairs if pair["regressions"]}
    assert (len(pairs), regressed) == (9, {"dialect -> a", "dialect -> b"})
    assert all(not p["differences"]["outputs"] for p in pairs if not p["regressions"])
    work.write("vecrun.toml", work.read("vecrun.toml").replace('"decode"', '"parse"'))
    assert work.vecrun("analyze", "before", "--whole").code == 1


def test_a_bundle_of_only_some_pairs_is_not_whole(work):
    project(work, codec("a"), codec("b"))
    work.run("--implementation=a -> a", "--implementation=b -> b", "--out", "own")
    done = work.vecrun("analyze", "own", "--whole")
    assert (done.code, "only some pairs" in done.log) == (1, True)


def test_an_implementation_that_is_named_like_a_pair_makes_no_grid(work):
    table = '[implementations."old -> new"]\npython = "same.py"\n'
    work.write("same.py", "def encode(value): return value")
    done = project(work, table, suite=SUITE.partition("then")[0]).vecrun("run", "--json=r.json")
    assert (done.code, "consumer" in done.stdout) == (0, False)
    assert work.vecrun("site", "r.json", "--out", "site").code == 0
    assert "read by" not in work.read("site/index.html")
    assert "named like a pair" in project(work, table).run().log


def test_failed_and_fail_fast(work):
    project(work, codec("dialect"), codec("a"))
    done = work.run("--fail-fast", "--out", "bundle")
    errors = [r["observed"].get("error") for r in done.report["results"] if "observed" in r]
    assert (errors, done.report["summary"]["pass"]) == ([None] + ["not_run"] * 8, 3)
    assert work.vecrun("analyze", "bundle").code == 0
    work.vecrun("run", "--id", "trip/two", "--json", "red.json")
    work.write("mended", "")
    done = work.run("--failed", "red.json")
    assert (done.code, set(tally(done).values())) == (0, {(1, 1)})


STREAM = """
    import json, sys
    print(json.dumps({"vecrun": 1, "operations": ["encode", "decode"]}), flush=True)
    for request in map(json.loads, sys.stdin):
        value, encodes = request["input"], request["operation"] == "encode"
        output = json.dumps([value, ""]) if encodes else json.loads(value)[0]
        print(json.dumps({"id": request["id"], "verdict": "valid", "output": output}), flush=True)
"""
BARE = """
    import json, sys
    from http.server import BaseHTTPRequestHandler, HTTPServer

    def answer(operation, data):
        value = json.loads(data)
        return json.dumps([value, ""] if operation == "encode" else value[0]).encode()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = answer(self.path[1:], self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    if sys.argv[1].isdigit():
        HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
    sys.stdout.buffer.write(answer(sys.argv[1], sys.stdin.buffer.read()))
"""
COMMAND = """
[implementations.command]
exec = ["python", "bare.py", "{operation}"]
operations = ["encode", "decode"]
"""
KINDS = """
[implementations.stream]
stream = ["python", "stream.py"]
[implementations.service]
http = "http://127.0.0.1:{port}/{operation}"
serve = ["python", "bare.py", "{port}"]
operations = ["encode", "decode"]
"""


def test_every_kind_produces_and_consumes(work):
    work.write("stream.py", STREAM)
    work.write("bare.py", BARE)
    suite = SUITE.replace('"decode"', '"decode", format = "text"')
    done = project(work, codec("a"), COMMAND, KINDS, suite=suite).run("--out", "bundle")
    assert (done.code, list(tally(done).values())) == (0, [(3, 3)] * 16), done


SETTLED = 'settled = ["value:then.input"]\n'


def test_bare_text_among_json_is_a_doubt(work):
    work.write("echo.py", "def encode(value): return value")
    reader = '[implementations.cat]\nexec = ["cat"]\noperations = ["decode"]\n'
    done = project(work, '[implementations.echo]\npython = "echo.py"\n', reader).run()
    assert "value:then.input" in done.report["errors"][0]
    for n in (1, 2, 3):  # No shard has both.
        work.vecrun("run", f"--shard={n}/3", f"--json={n}.json", f"--out=bundle{n}")
        assert json.loads(work.read(f"{n}.json"))["doubts"] == []
    assert work.run("1.json", "2.json", "3.json", command="merge").report == done.report
    work.write("vecrun.toml", work.read("vecrun.toml").replace("then =", SETTLED + "then ="))
    assert work.run().report["errors"] == []
    assert "unused-settled" not in work.vecrun("lint").log


MAPPED = """
    [functions]
    backwards = "tools.py:backwards"

    [suites.trip]
    path = "words.json"
    format = "json"
    cases = "@"
    id = "case"
    input = { word = "case" }

    [suites.trip.operations.pack]
    then = { operation = "unpack", input = "from_hex(backwards(output))" }
    expect = [{ output = "case" }]

    [suites.trip.operations.sign]
    then = { operation = "verify", input = "merge(input, {signature: output})" }
    expect = [{ verdict = "valid" }]

    [suites.trip.operations.count]
    expect = [{ output = "length(case)" }]

    [implementations.packer]
    python = "tools.py"
    operations = ["pack", "unpack", "count"]

    [implementations.signer]
    python = "tools.py"
    operations = ["sign", "verify", "unpack"]
"""
TOOLS = """
    def backwards(text): return text[::-1]
    def pack(v): return "no hex" if v["word"] == "bad" else v["word"].encode().hex()[::-1]
    def unpack(data): return data.decode()
    def count(given): return len(given["word"])
    def sign(given): return given["word"].upper()
    def verify(given): assert given["signature"] == given["word"].upper()
"""


def test_each_operation_of_a_mapping_has_its_own_then(work):
    work.write("vecrun.toml", MAPPED)
    work.write("tools.py", TOOLS)
    work.write("words.json", ["good", "bad"])
    done = work.run("--out", "bundle")
    pairs = {"packer -> packer": (1, 2), "packer -> signer": (1, 2), "signer -> signer": (2, 2)}
    assert tally(done) == {"packer": (2, 2), "signer": (0, 2), **pairs}
    assert (done.report["errors"], "part" in done.report) == ([], False)
    assert re.search(r"\nsigner +- +2/2\n", done.stdout)
    failure = result_of(done, "packer -> signer", "pack/bad")
    assert (failure["observed"]["type"], failure["produced"]) == ("unusable output", "no hex")
    assert work.vecrun("analyze", "bundle", "--whole").code == 0
    part = work.run("--implementation", "signer -> signer")
    assert (part.code, part.report["part"]["text"]) == (0, "2 of 6 vectors")
    assert work.run("--implementation", "packer", "--id", "trip/count/bad").code == 0
    for number in (1, 2):
        work.vecrun("run", "--shard", f"{number}/2", "--json", f"{number}.json")
    merged = work.run("1.json", "2.json", command="merge")
    assert (tally(merged), "part" in merged.report) == (tally(done), False)


def test_no_accept_counts_by_implementation(work):
    project(work, codec("a"), codec("dialect", 'operations = ["encode"]'))
    work.vecrun("gaps", "accept", "--reason", "a dialect")
    assert work.run().code == 2
    assert work.run("--implementation", "dialect -> a").code == 2
    project(work, codec("a"), codec("b", FLAW="refuses"))
    done = work.vecrun("gaps", "accept", "--reason", "all")
    assert done.code == 1
    assert set(re.findall(r"no-accept:\w+", done.log)) == {"no-accept:b"}


@pytest.mark.parametrize(
    ("keys", "env", "members", "line"),
    [
        ("", {"FLAW": "skips"}, {}, 'may_skip = ["trip/two", "trip/other"]'),
        ("", {}, {"requires": ["f"]}, "features = []"),
    ],
)
def test_a_skip_is_declared_by_the_implementation_that_makes_it(work, keys, env, members, line):
    other, able = [vector("other", "two", **members)], codec("a", 'features = ["f"]')
    [error] = project(work, able, codec("b", keys, **env), more=other).run().report["errors"]
    assert error.endswith(f"[implementations.b] in the config:\n{line}")
    assert project(work, able, codec("b", line, **env), more=other).run().code == 0


ONLY_ENCODES, ONLY_DECODES = (codec("a", f'operations = ["{n}"]') for n in ("encode", "decode"))
ABSENT = '[implementations.x]\nexec = ["no-such-program"]\noperations = ["decode"]\n'
OPEN = [vector("open", 1, expected="absent")]


@pytest.mark.parametrize(
    ("tables", "keywords", "words", "said"),
    [
        ([ONLY_ENCODES], {}, "run", 'has no consumer: the operation "decode"'),
        ([ONLY_DECODES], {}, "run", 'has no producer: the operation "encode"'),
        ([ONLY_ENCODES], {}, "doctor", "has no consumer"),
        ([ONLY_ENCODES], {}, "explain trip/one", "has no consumer"),
        ([ONLY_ENCODES, ABSENT, "optional = true"], {}, "run", '"x" (not installed)'),
        ([ONLY_ENCODES, ABSENT], {}, "run", '"x": cannot start'),
        ([codec("a"), ABSENT.replace("decode", "x")], {}, "run", '"x": cannot start'),
        ([codec("a"), '[implementations.x]\nexec = ["cat"]'], {}, "run", '"x" skipped 3 vectors'),
        ([ONLY_ENCODES, codec("b")], {}, "run --implementation 'b -> a'", 'no pair "b -> a"'),
        ([], {}, "run --implementation 'a -> c'", 'there is no implementation "c"'),
        ([], {"more": [vector("x", 1, operation="absent")]}, "run", "each vector needs the op"),
        ([], {"more": OPEN}, "run", "nothing is expected of it"),
        ([], {"more": OPEN}, "run --reference a", "only a pair can answer it"),
        ([], {"more": OPEN}, "record --implementation a", "or a `then` can be recorded"),
        ([], {}, "explore", "no search can judge the answers of a pair"),
        ([codec("a")], {}, "mutate --module codec", "no search can judge"),
        ([], {}, "export --out plain.json", "has `then`, which no exported file can state"),
        (
            [],
            {"suite": SUITE.replace('" }', '", input = "input" }')},
            "run",
            "never reads `output`",
        ),
        ([], {"suite": SUITE.replace('" }', '", input = "ouput" }')}, "run", "not a variable"),
        ([], {"suite": SUITE.replace('" }', '", control = true }')}, "run", "`control` needs"),
        ([], {"suite": SUITE.replace("then", "operations.encod.then")}, "run", "but no vectors"),
    ],
)
def test_what_cannot_be_judged_is_refused(work, tables, keywords, words, said):
    done = project(work, *tables, **keywords).vecrun(*shlex.split(words))
    assert done.code != 0
    assert said in done.log, done


def test_an_optional_consumer_that_is_absent_skips_its_column(work):
    done = project(work, codec("a"), ABSENT, "optional = true").run()
    assert (done.code, tally(done)) == (0, {"a -> a": (3, 3), "a -> x": (0, 3)}), done
    assert "SKIP 0/3" in done.stdout


def test_a_secret_reaches_the_consumer_and_nothing_else(work):
    secret = {"TOKEN": "hunter2hunter2"}
    project(work, *(codec(name, KEY="${TOKEN}") for name in ("a", "dialect")))
    done = work.run("--out", "bundle", "-v", env=secret)
    assert tally(done) == {name: n for name, n in GRID.items() if "b" not in name}
    explained = work.vecrun("explain", "trip/two", "--save", "saved", env=secret)
    assert "it holds a secret" in explained.stdout
    stored = "".join(f.read_text(errors="ignore") for f in work.path.rglob("*") if f.is_file())
    assert "hunter2" not in done.log + explained.log + stored
    assert work.vecrun("analyze", "bundle").code == 0


def test_explain_shows_both_exchanges_and_replays_each(work):
    done = project(work).vecrun("explain", "trip/two", "--implementation", "dialect -> a")
    assert done.stdout.count("\nimplementation ") == 1
    order = r'producer: dialect.*"input":"two".*reply: .*~.*consumer: a.*"input":"~.*"invalid"'
    assert re.search(order, done.stdout, re.DOTALL), done
    producer, consumer = re.findall(r"without vecrun:\n  (.*)", done.stdout)
    assert '~["two"' in work.command("sh", "-c", producer).stdout
    assert "JSONDecodeError" in work.command("sh", "-c", consumer).log
    assert work.vecrun("explain", "trip/two").stdout.count("\nimplementation ") == 9


def test_doctor_list_and_diff_know_of_then(work):
    done = project(work, codec("a"), codec("dialect")).vecrun("doctor")
    assert (done.code, done.stdout.count("PROBLEM")) == (1, 1)
    assert "under dialect -> a\n  PROBLEM" in done.stdout
    assert project(work, codec("a")).vecrun("doctor").code == 0
    assert '{"operation":"decode"}' in work.vecrun("list", "--id", "trip/one").stdout
    git = "git", "-c", "user.name=t", "-c", "user.email=t@example.org"
    for words in ("init", "add .", "commit -m first"):
        work.command(*git, *words.split())
    project(work, codec("a"), suite=SUITE.partition("then")[0])
    assert "no longer read back" in work.vecrun("diff", "--against", "HEAD").stdout


@pytest.mark.parametrize("flags", [(), pytest.param(("-n", "2"), marks=pytest.mark.slow)])
def test_pytest_has_an_item_for_each_pair_and_vector(work, flags):
    done = project(work).command(sys.executable, "-m", "pytest", "vecrun.toml", *flags)
    assert "6 failed, 21 passed" in done.stdout, done
    assert "FAILED vecrun.toml::dialect -> a[trip/two]" in done.stdout
    assert "produced by dialect" in done.stdout
    assert flags or work.read("calls").count("encode") == 9


@pytest.mark.slow
@pytest.mark.parametrize("file", ["report.html", "site/index.html"])
def test_a_page_shows_the_grid_and_what_each_producer_made(work, visit, file):
    project(work, codec("a"), codec("b", FLAW="rejects"), codec("dialect"))
    work.vecrun("run", "--html", "report.html", "--json", "report.json")
    assert work.vecrun("site", "report.json", "--out", "site").code == 0
    page = visit(work.path / file)
    assert matrix(page, "#pairs") == [
        "a 3/3 3/3 3/3",
        "b FAIL 2/3 FAIL 2/3 FAIL 2/3",
        "dialect FAIL 0/3 FAIL 0/3 3/3",
    ]
    page.locator("#pairs tr", has_text="0/3").locator("a").first.click()
    page.wait_for_function("() => document.querySelector('#implementation').selectedIndex > 0")
    assert (found(page), "dialect -> a" in page.inner_text("#implementation :checked")) == (3, True)
    answers = open_vector(page, "two").locator(".answer")
    ours, theirs = (answers.filter(has_text=name) for name in ("dialect -> a", "b -> a"))
    assert fields(ours)["produced"].startswith('"~[')
    assert "--implementation 'dialect -> a' --id trip/two" in fields(ours)["rerun"]
    assert "produced" not in fields(theirs)
    assert '"b" rejected the input' in theirs.inner_text()
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")
    assert off_the_screen(page) == []


def test_a_site_names_a_lone_implementation_in_its_pair(work):
    work.write("same.py", "def encode(value): return value\ndef decode(value): return value")
    project(work, "", more=[vector("direct", 1, operation="decode")])
    assert work.vecrun("run", "--python", "same.py", "--json", "report.json").code == 0
    assert "only called" in work.vecrun("site", "report.json", "--out", "site").log
    assert "like a pair" in work.vecrun("site", "x -> y=report.json", "--out", "site").log
    assert work.vecrun("site", "mine=report.json", "--out", "site").code == 0
    page = work.read("site/index.html")
    assert all(text in page for text in ("read by mine", "mine -&gt; mine", ">4 vectors"))
    assert json.loads(work.read("site/badges/mine/trip.json"))["label"] == "trip (1 of 4 vectors)"
    assert "only a part of the suite (1 of 4 vectors)" in page
    assert all("input" in result for result in json.loads(work.read("report.json"))["results"])
    work.write("same.py", work.read("same.py").replace("return value", "return value or 1 / 0", 1))
    for value in (5, 0):
        project(work, "", more=[vector("direct", 1, operation="decode"), vector("new", value)])
        work.vecrun("run", "--python", "same.py", "--json", "report.json")
        assert work.vecrun("site", "mine=report.json", "--out", "site").code == 0
    last = json.loads(work.read("site/history.jsonl").splitlines()[-1])
    changed = {score["implementation"]: score.get("changed") for score in last["scores"]}
    assert (last["number"], changed) == (3, {"mine": None, "mine -> mine": {"fail": ["trip/new"]}})
