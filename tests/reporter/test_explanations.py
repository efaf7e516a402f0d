"""A failure explains itself, to someone who has only one report."""

import html
import re
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from bundles import replace_in, reseal, sealed
from published import validate
from support import Workspace, needs

ADAPTER = """
    import json

    def parse(text):
        return json.loads(text)

    def ping(n): return pong(n + 1)
    def pong(n): return ping(n + 1)

    def answer(asked, given=None):
        if isinstance(asked, bytes) or "reject" in asked:
            return {"verdict": "invalid"}
        if "recurse" in asked:
            return ping(0)
        output = parse(asked["json"]) if "json" in asked else asked["say"]
        return {"verdict": "valid", "output": output}
"""
CONFIG = """
[suites.s]
path = "s.json"
[implementations.one]
python = "adapter.py:answer"
returns = "reply"
"""
POEM = [f"line {n}\n" for n in range(1, 101)]
VECTORS = [
    {
        "id": "rejected",
        "description": "An old token\nis still good",
        "input": {"reject": "needle", "padding": "x" * 3000},
        "given_inputs": [{"earlier": 1}],
        "expected": {"output": {"user": "ann"}},
    },
    {"id": "raised", "input": {"json": "[1,"}, "expected": {"output_any_of": [[1], [1, None]]}},
    {"id": "recursed", "input": {"recurse": 1}, "expected": {"verdict": "too-deep"}},
    {"id": "second item", "input": {"say": [1, 5, 6]}, "expected": {"output": [1, 2, 3]}},
    {
        "id": "lines",
        "input": {"say": "".join([*POEM[:49], "changed\n", *POEM[50:]]).rstrip()},
        "expected": {"output": "".join(POEM)},
    },
    {"id": "bytes", "input_hex": "efbbbf61203d20310a", "expected": {}},
    {"id": "huge", "input": {"reject": "y" * 500_000}, "expected": {}},
    {"id": "skipped", "input": None, "expected": {}, "skip": "later", "description": "Null"},
    {"id": "fine", "input": {"say": 1}, "expected": {"output": 1}, "description": "Unsaid"},
]


def project(work, vectors=VECTORS):
    work.write("adapter.py", ADAPTER)
    work.write("vecrun.toml", CONFIG)
    work.suite("s.json", vectors, version="2.1", description="Tokens & sums")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    project(work := Workspace(tmp_path_factory.mktemp("explained")))
    reports = ("--junit", "junit.xml", "--markdown", "report.md")
    finished = work.run(*reports, env={"GITHUB_ACTIONS": "true"})
    lines = finished.stdout.splitlines()
    finished.work, finished.texts = (
        work,
        {
            "log": "\n".join(line for line in lines if not line.startswith("::")),
            "annotations": unquote("\n".join(line for line in lines if line.startswith("::"))),
            "junit": "".join(ElementTree.fromstring(work.read("junit.xml")).itertext()),
            "markdown": html.unescape(work.read("report.md")),
            "pytest": work.command("python", "-m", "pytest", "vecrun.toml").stdout,
        },
    )
    return finished


@pytest.mark.parametrize("report", ["log", "annotations", "junit", "markdown", "pytest"])
def test_each_report_has_the_question_the_expectation_and_the_answer(run, report):
    text = re.sub(r"(?m)^ +", "", run.texts[report])
    for said in (
        "description: An old token is still good",
        'given: [{"earlier":1}]',
        '"reject": "needle"',
        'expected output: {"user":"ann"}',
        "expected any of: [[1],[1,null]]",
        "expected verdict: too-deep",
        "expected output: [1,2,3]\nobserved output: [1,5,6]\nat /1",
        "at line 50, column 1\n@@ line 48\nline 48\nline 49\n- line 50\n+ changed\nline 51\n",
        "- line 100\\n\n+ line 100\n",
        'input as text: "\\ufeffa = 1\\n"',
        "(500013 bytes of JSON)",
    ):
        assert said in text
    assert "line 20\n" not in text and "Unsaid" not in text
    assert len(text) < 30_000


@pytest.mark.parametrize("report", ["log", "annotations", "junit", "markdown", "pytest"])
def test_a_traceback_keeps_the_users_frames_whole(run, report):
    quoted = [line.partition("| ")[2] for line in run.texts[report].splitlines() if "| " in line]
    functions = re.findall(r'(?m)^  File ".*", line \d+, in (\w+)\n    \S', "\n".join(quoted))
    assert {"answer", "parse", "raw_decode", "ping", "pong"} <= set(functions)
    assert len(functions) == sum(line.startswith("    ") for line in quoted) < 40


def test_the_json_report_carries_the_vector(run):
    validate("report", run.report)
    results = run.results
    for name in ("description", "input"):
        assert results["s/rejected"][name] == VECTORS[0][name]
    assert results["s/rejected"]["given"] == [{"earlier": 1}]
    assert results["s/bytes"]["input_hex"] == VECTORS[5]["input_hex"]
    assert "input" not in results["s/huge"] and len(results["s/huge"]["input_excerpt"]) < 1100
    skipped = results["s/skipped"]
    assert (skipped["input"], skipped["description"], skipped["cause"]) == (None, "Null", "later")
    assert {"input", "description", "expected"} <= results["s/fine"].keys()
    assert "cause" not in results["s/fine"]


@pytest.mark.slow
def test_passes_carry_each_vector_once_and_within_an_allowance(work):
    vectors = [
        {"id": f"v{n}", "input": "x" * 16_000, "expected": {"verdict": "valid"}} for n in range(600)
    ]
    work.suite("s.json", vectors)
    work.write("adapter.py", "def f(text): pass")
    tables = (f'[implementations.{name}]\npython = "adapter.py:f"' for name in "ab")
    work.write("vecrun.toml", "\n".join(['[suites.s]\npath = "s.json"', *tables]))
    carrying = [r["implementation"] for r in work.run().report["results"] if "input" in r]
    assert set(carrying) == {"a"} and 8 * 2**20 / 16_500 < len(carrying) < 8 * 2**20 / 16_000


def test_reports_name_the_suites_version_and_description(run):
    [row] = run.report["rows"]
    assert (row["suite_version"], row["suite_description"]) == ("2.1", "Tokens & sums")
    for report in ("log", "markdown"):
        assert "suite s, version 2.1: Tokens & sums" in run.texts[report]
    assert '"suite_version" value="2.1"' in run.work.read("junit.xml")


def test_explain_and_list_show_the_description(run):
    for command in (("explain", "s/fine"), ("list", "-v")):
        assert "Unsaid" in run.work.vecrun(*command).stdout


def test_the_digest_is_of_the_whole_suites_meaning(run, work):
    def digest(*flags):
        return work.run(*flags).report["rows"][0]["suite_digest"]

    whole = run.report["rows"][0]["suite_digest"]
    project(work, [vector | {"description": "reworded"} for vector in reversed(VECTORS)])
    assert digest("--only", "s/fine", "--shard", "2/3") == whole == run.report["task_id"]
    work.write("vecrun.toml", CONFIG.replace("[impl", 'match = [{ at = "", as = "hex" }]\n[impl'))
    assert digest("--only", "s/fine") != whole
    project(work, [VECTORS[0] | {"expected": {}}, *VECTORS[1:]])
    assert digest("--only", "s/fine") != whole


@pytest.mark.slow
def test_a_bundle_has_the_same_members_and_they_cannot_be_forged(run, work):
    project(work)
    report = sealed(work, "b").report
    assert [{n: v for n, v in r.items() if n != "raw"} for r in report["results"]] == run.report[
        "results"
    ]
    assert report["rows"] == run.report["rows"]
    summary = work.path / "b/summary.json"
    honest = summary.read_bytes()
    forgeries = {"needle": "1.1.0", "An old token": "1.0.0", "Tokens &": "1.1.0"}
    for text, release in forgeries.items():
        summary.write_bytes(honest)
        replace_in(summary, text, "forged")
        reseal(work.path / "b", vecrun=release)
        analyzed = work.vecrun("analyze", "b")
        assert analyzed.code == 1 and "forged" in analyzed.stderr, analyzed


@needs("node")
def test_a_node_stack_keeps_its_message_and_its_own_frames(work):
    work.suite("s.json", [{"id": "a", "input": "", "expected": {}}])
    work.write("lib.cjs", "function decode() { throw new RangeError('too far: 7') }\ndecode()")
    run = work.run("s.json", "--exec", "node lib.cjs")
    assert re.search(r"\| RangeError: too far: 7\n +\| +at decode \(", run.stdout)
    assert run.results["s/a"]["cause"].endswith("RangeError: too far: N")


@pytest.mark.slow
def test_large_inputs_keep_every_report_within_its_limits(work):
    big = {"reject": 1} | {f"m{n}": "<😀%" * 70 for n in range(30)}
    outputs = {"output": ["<&>" * 120] * 25}
    vectors = [{"id": str(n), "input": big, "expected": outputs} for n in range(800)]
    project(work, vectors)
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "summary.md"}
    log = work.vecrun("run", "--junit", "junit.xml", env=env).stdout
    messages = [line.split("::")[2] for line in log.splitlines() if line.startswith("::error")]
    assert len(messages) == 10
    assert all(
        len(text.encode()) <= 4096 and "input" in text and "rerun" in text for text in messages
    )
    sizes = {file.name: file.stat().st_size for file in work.path.iterdir()}
    assert sizes["summary.md"] < 1 << 20 and "rerun" in work.read("summary.md")
    assert sizes["junit.xml"] < 12_000_000
    assert len(log.splitlines()) < 60
