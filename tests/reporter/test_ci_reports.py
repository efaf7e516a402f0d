"""JUnit XML, Markdown, GitHub Actions and the recipes, each read as its consumer would read it."""

import json
import re
import shutil
from html.parser import HTMLParser
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
import yaml
from markdown_it import MarkdownIt
from support import REPOSITORY, needs

HOSTILE = [
    "::error::forged",
    "a\n  ::stop-commands::x\r::add-mask::y",
    "x ##[error]forged ##vso[task.complete]",
    "</pre></code></script><img src=x>]]>&amp;",
    "a | b \\| `c` ``` [d](http://e) **f**",
    "\x1b[31m\0\x0b\ufffe\ud800\u202e",
    "\\x1b[31m\\x00\\x0b\\ufffe\\ud800\\u202e",
    "100%0A, sure: yes",
]
CONFIG = """
[suites.s]
path = "s.json"
[implementations.one]
python = "adapter.py:answer"
returns = "reply"
"""
REPORTS = ("--junit", "junit.xml", "--markdown", "report.md", "--html", "report.html")
PASS = {"id": "pass", "input": {"verdict": "valid"}, "expected": {"verdict": "valid"}}
SKIP = PASS | {"id": "skip", "skip": "needs a clock"}
GAP = PASS | {"id": "gap", "input": {"verdict": "invalid"}}
FAIL = GAP | {"id": "fail"}


def project(work, vectors, folder="."):
    work.write(f"{folder}/adapter.py", "def answer(reply): return reply")
    work.write(f"{folder}/vecrun.toml", CONFIG)
    work.suite(f"{folder}/s.json", vectors)
    if GAP["id"] in [vector["id"] for vector in vectors]:
        gap = '[[gap]]\nid = "G"\nreason = "Too strict"\nvectors = ["s/gap"]\n'
        work.write(f"{folder}/known-gaps.toml", gap + 'observed = { verdict = "invalid" }')


def on_github(work):
    summary = str(work.path / "summary.md")
    workspace = str(work.path)
    return {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": summary, "GITHUB_WORKSPACE": workspace}


def commands(log):
    """What GitHub's runner would obey: (name, properties, message)."""
    assert "##[" not in log
    found = re.findall(r"(?m)^\s*::([\w-]+) ?(.*?)::(.*)$", log)
    pairs = [[pair.split("=", 1) for pair in listed.split(",") if pair] for _, listed, _ in found]
    return [
        (name, {key: unquote(value) for key, value in properties}, unquote(message))
        for (name, _, message), properties in zip(found, pairs, strict=True)
    ]


class Rendered(HTMLParser):
    """Markdown as a browser gets it."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.text, self.rows = set(), "", []
        self._in_cell = False
        self.feed(MarkdownIt().enable("table").render(markdown))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        if tag == "tr":
            self.rows.append([])
        if tag == "td":
            self.rows[-1].append("")
            self._in_cell = True

    def handle_endtag(self, tag):
        self._in_cell &= tag != "td"

    def handle_data(self, data):
        self.text += data
        if self._in_cell:
            self.rows[-1][-1] += data


def run_and_compare(work, *arguments):
    """Make every report of one run, and check that they tell one story."""
    run = work.run(*arguments, *REPORTS, env=on_github(work))
    summary, errors = run.report["summary"], run.report["errors"]
    junit = ElementTree.fromstring(work.read("junit.xml"))
    not_run = sum(result.get("cause") == "not run" for result in run.report["results"])
    wanted = {
        "tests": ("testcase", summary["total"] + len(errors)),
        "failures": ("failure", summary["fail"] - not_run),
        "errors": ("error", len(errors)),
        "skipped": ("skipped", summary["skip"] + summary["known_interop_gap"] + not_run),
    }
    for attribute, (tag, count) in wanted.items():
        assert len(list(junit.iter(tag))) == int(junit.get(attribute)) == count
        assert sum(int(suite.get(attribute)) for suite in junit) == count
    assert all(float(e.get("time")) >= 0 for e in (*junit, *junit.iter("testcase")))
    names = [(case.get("classname"), case.get("name")) for case in junit.iter("testcase")]
    assert len(set(names)) == len(names)
    red = run.code == 1
    assert bool(summary["fail"] or errors) == red
    assert any(name == "error" for name, _, _ in commands(run.log)) == red
    for file in ("report.md", "summary.md"):
        heading = work.read(file).splitlines()[0]
        assert heading.endswith(f"(exit {run.code})")
        assert ("❌" in heading) == red
        rows = Rendered(work.read(file)).rows[1:]
        totals = [sum(int(row[column]) for row in rows) for column in range(2, 6)]
        totals[1] += sum(int(cell) for row in rows for cell in row[6:])
        assert totals == [summary[s] for s in ("pass", "fail", "skip", "known_interop_gap")]
    assert f"(exit {run.code})</h1>" in work.read("report.html")
    assert ('<header class="fail">' in work.read("report.html")) == red
    return run, junit


@pytest.mark.parametrize(
    ("vectors", "flags", "code"),
    [
        ([PASS, SKIP], [], 0),
        ([PASS, GAP], [], 2),
        ([PASS, GAP], ["--allow-gaps"], 0),
        ([PASS, GAP, SKIP, FAIL], ["--allow-gaps"], 1),
        ([PASS | {"id": "gap"}], ["--strict"], 1),
        ([SKIP], [], 1),
        ([PASS], ["--only", "nothing"], 1),
        ([PASS], ["--stream", "no-such-program"], 1),
        ([PASS], ["--mistyped"], 1),
        ([PASS, PASS], [], 1),
        ([], [], 1),
    ],
)
def test_all_reports_agree_with_the_exit_code(work, vectors, flags, code):
    project(work, vectors)
    run, _ = run_and_compare(work, *flags)
    assert run.code == code


def test_junit_gives_reasons(work):
    project(work, [GAP, SKIP, FAIL])
    _, junit = run_and_compare(work)
    gap, skip, fail = junit.iter("testcase")
    assert gap.find("skipped").get("message") == "known gap G: Too strict"
    assert skip.find("skipped").get("message") == "needs a clock"
    assert (fail.get("name"), fail.get("file")) == ("s/fail", "s.json")
    assert "expected valid, observed invalid" in fail.find("failure").text


def test_junit_has_times_and_files_from_the_repository_root(work):
    project(work, [PASS, SKIP, FAIL], "sub")
    work.write(".git/HEAD", "")
    work.write("sub/adapter.py", "import time\ndef answer(reply): time.sleep(0.1); return reply")
    work.vecrun("run", "--junit", "junit.xml", "--out", "bundle", cwd="sub")
    [suite] = junit = ElementTree.fromstring(work.read("sub/junit.xml"))
    times = [float(case.get("time")) for case in suite.iter("testcase")]
    assert min(times[0], times[2]) >= 0.1 and times[1] == 0
    assert (
        float(junit.get("time")) == float(suite.get("time")) == pytest.approx(sum(times), abs=0.01)
    )
    assert {case.get("file") for case in suite.iter("testcase")} == {"sub/s.json"}


def hostile_project(work):
    replies = ("verdict", "error", "unsupported")
    vectors = [
        PASS | {"id": f"{member} {text}", "input": {member: text}, "tags": [text]}
        for text in HOSTILE
        for member in replies
    ]
    project(work, vectors)
    name = json.dumps(HOSTILE[4] + HOSTILE[3])
    work.write("vecrun.toml", CONFIG.replace("implementations.one", f"implementations.{name}"))


def test_hostile_text_stays_text(work):
    hostile_project(work)
    run, junit = run_and_compare(work, "-v")
    assert [name for name, _, _ in commands(run.log)] == ["error"] * 10 + ["notice"]
    assert not re.search("[\0-\x09\x0b-\x1f\u202e]", run.log)
    page = Rendered(work.read("report.md"))
    assert page.tags <= {"h2", "h3", "p", "pre", "code", "strong"} | {
        *("table", "thead", "tbody", "tr", "th", "td")
    }
    assert page.rows[1][1] == HOSTILE[4] + HOSTILE[3]
    names = {case.get("name") for case in junit.iter("testcase")}
    for text in filter(str.isprintable, HOSTILE):
        assert f"s/verdict {text}" in page.text
        assert f"s/verdict {text}" in names


@pytest.mark.parametrize("flag", ["--junit", "--markdown", "--html"])
def test_a_report_on_standard_output_gives_no_commands(work, flag):
    hostile_project(work)
    assert commands(work.vecrun("run", flag, "-", "--only", "*", "--only", HOSTILE[1]).log) == []


def test_a_hostile_error_is_red_everywhere(work):
    project(work, [{"id": "a", "inputs": {"based_on": "\n".join(HOSTILE)}}])
    run, _ = run_and_compare(work)
    assert [name for name, _, _ in commands(run.log)] == ["error"]
    assert "img" not in Rendered(work.read("report.md")).tags
    assert "<img" not in work.read("report.html")


@pytest.mark.parametrize("file", ["sub/s.json", "vectors, v2/s.json"])
def test_an_annotation_is_at_the_vector_from_the_repository_root(work, file):
    project(work, [PASS], "sub")
    work.suite(file, [PASS, FAIL | {"id": "50%0A, sure: yes"}])
    work.write("sub/vecrun.toml", CONFIG.replace("s.json", f"../{file}"))
    log = work.vecrun("run", cwd="sub", env=on_github(work)).log
    [(level, properties, message)] = commands(log)
    line = work.read(file).splitlines().index('   "id": "50%0A, sure: yes",')
    assert level == "error"
    assert properties == {"file": file, "line": str(line), "title": "s/50%0A, sure: yes"}
    assert "expected valid, observed invalid" in message
    assert log.endswith("(exit 1)\n")
    assert commands(work.vecrun("run", cwd="sub").log) == []


@pytest.mark.parametrize(
    ("marks", "start", "named"),
    [
        ({"lib/.git/HEAD": ""}, "lib/sub", "sub/s.json"),
        ({"lib/.git/HEAD": ""}, ".", "sub/s.json"),
        ({".git/HEAD": "", "lib/.git/HEAD": ""}, "lib/sub", "sub/s.json"),
        ({".git/HEAD": "", "lib/.git": "gitdir: ../.git/modules/lib"}, "lib/sub", "lib/sub/s.json"),
    ],
    ids=["a folder", "run from the workspace", "inside another checkout", "a submodule"],
)
def test_a_checkout_may_be_anywhere_in_the_workspace(work, marks, start, named):
    project(work, [FAIL | {"expected": {"output": 1}}], "lib/sub")
    for name, text in marks.items():
        work.write(name, text)
    flags = ["lib/sub/s.json", "--python", "lib/sub/adapter.py:answer"] * (start == ".")
    log = work.vecrun("run", *flags, "--junit", work.path / "j.xml", cwd=start, env=on_github(work))
    assert [properties["file"] for _, properties, _ in commands(log.log)] == [named]
    assert ElementTree.fromstring(work.read("j.xml")).find("*/testcase").get("file") == named


@pytest.mark.parametrize(
    ("adapter", "flags", "why"),
    [
        ("import an_absent_library", [], "cannot start"),
        (
            "def answer(reply): return reply\ndef broken(reply): 1 / 0",
            ["--reference", "two", "--no-strict"],
            "gave no answer",
        ),
    ],
    ids=["cannot start", "the reference fails"],
)
def test_vectors_that_were_not_run_are_one_error_and_no_failures(work, adapter, flags, why):
    expected = {} if flags else {"expected": PASS["expected"]}
    project(work, [{"id": f"v{n}", "input": PASS["input"], **expected} for n in range(20)])
    work.write("adapter.py", adapter)
    reference = '[implementations.two]\npython = "adapter.py:broken"'
    work.write("vecrun.toml", CONFIG + reference * bool(flags))
    done = work.vecrun("run", *flags, *REPORTS, env=on_github(work))
    assert done.code == 1
    junit = ElementTree.fromstring(work.read("junit.xml"))
    for totals in (junit, junit.find("testsuite[@name='s.one']")):
        assert (totals.get("failures"), totals.get("skipped")) == ("0", "20")
    assert (junit.get("errors"), len(junit.findall(".//error"))) == ("1", 1)
    assert [why in each.get("message") for each in junit.iter("skipped")] == [True] * 20
    [error, warning, *others] = commands(done.log)
    assert "error" not in [name for name, _, _ in others]
    assert (error[0], warning[:2]) == (
        "error",
        ("warning", {"title": "20 vectors not run under one"}),
    )
    assert re.findall("(?m)^### (Failures|Not run)", work.read("report.md")) == ["Not run"]


def test_githubs_limits_are_kept(work):
    noise = "<😀%" * 400
    failing = [
        PASS | {"id": f"{n}{noise}", "input": {"verdict": f"{n % 300}{noise}", "detail": noise}}
        for n in range(900)
    ]
    project(work, failing)
    earlier = "earlier in this step\n" * 30_000
    work.write("summary.md", earlier)
    log = work.vecrun("run", env=on_github(work)).log
    assert [name for name, _, _ in commands(log)].count("error") == 10
    assert all(len(message.encode("utf-16-le")) <= 2 * 4096 for _, _, message in commands(log))
    summary = work.read("summary.md")
    assert len(summary.encode()) <= 1024 * 1024
    assert summary.startswith(earlier + "\n## ❌ vecrun: 900 failures")
    assert "left out" in summary[-200:]


def test_an_unwritable_summary_is_only_a_warning(work):
    project(work, [PASS])
    run = work.run(env=on_github(work) | {"GITHUB_STEP_SUMMARY": "no/such/folder"})
    assert (run.code, [name for name, _, _ in commands(run.log)]) == (0, ["warning"])


@needs("bash")
def test_the_gitlab_recipe_runs(work):
    recipe = yaml.safe_load((REPOSITORY / "examples/ci/gitlab.yml").read_text())
    project(work, [PASS, GAP, SKIP])
    total = recipe["shard"]["parallel"]
    for index, job in [*((n, "shard") for n in range(1, total + 1)), (1, "merge")]:
        env = {"CI_NODE_INDEX": str(index), "CI_NODE_TOTAL": str(total)}
        run = work.command("bash", "-ec", "\n".join(recipe[job]["script"]), env=env)
        assert run.code == 0, run
    junit = ElementTree.fromstring(work.read(recipe["merge"]["artifacts"]["reports"]["junit"]))
    assert [case.get("name") for case in junit.iter("testcase")] == ["s/pass", "s/gap", "s/skip"]


@needs("actionlint")
def test_actionlint_accepts_the_workflows(work):
    """With the placeholder made local, it also checks their inputs against action.yml."""
    shutil.copy(REPOSITORY / "action.yml", work.path)
    (work.path / ".git").mkdir()
    for file in [*REPOSITORY.glob("examples/ci/github*"), *REPOSITORY.glob(".github/workflows/*")]:
        text = file.read_text().replace("OWNER/vecrun@REF", "./")
        work.write(f".github/workflows/{file.name}", text)
    run = work.command("actionlint")
    assert run.code == 0, run
