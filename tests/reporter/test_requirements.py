"""Results by requirement, and what the commands for authors do with requirements."""

import json

import pytest
from pages import listed, matrix, off_the_screen
from published import validate

HOSTILE = "A <b>sum</b> | is\n::error::never ##[x] negative."
REQUIREMENTS = {
    "met": "Small numbers come back.",
    "fail": HOSTILE,
    "gap": "Seven comes back.",
    "skip": "Extras work.",
    "none": "Nothing tests this.",
}
ECHO = "def echo(n):\n    return 0 if n in (7, 9) else n\n"
CONFIG = """
    [suites.s]
    path = "s"
    [implementations.echo]
    python = "echo.py:echo"
    features = []
"""
GAPS = """
    [[gap]]
    id = "G"
    reason = "It has no seven."
    vectors = ["s/7"]
    observed = { verdict = "valid", output = 0 }
"""
WHOLE = {
    "met": ("met", 3, 3),
    "fail": ("fail", 1, 2),
    "gap": ("known_interop_gap", 0, 1),
    "skip": ("skip", 1, 2),
    "none": ("no_vector", 0, 0),
}


def vector(n, *tags, **members):
    return {"id": str(n), "input": n, "tags": tags, "expected": {"output": n}} | members


@pytest.fixture
def project(work):
    first = [vector(1, "met", "met", "fail"), vector(9, "fail"), vector(2, "met", "other")]
    work.suite("s/a.json", first, requirements=REQUIREMENTS)
    second = [vector(3, "met", "skip"), vector(7, "gap"), vector(4, "skip", requires=["extras"])]
    work.suite("s/b.json", second)
    work.write("echo.py", ECHO)
    work.write("vecrun.toml", CONFIG)
    work.write("known-gaps.toml", GAPS)
    return work


def standings(done):
    validate("report", done.report)
    [row] = done.report["rows"]
    return {t: (r["status"], r["counts"]["pass"], r["of"]) for t, r in row["requirements"].items()}


def words(text):
    return " ".join(text.split())


def test_each_report_shows_results_by_requirement(project):
    done = project.run("--markdown", "r.md")
    assert standings(done) == WHOLE
    assert done.report["rows"][0]["requirements"]["fail"]["sentence"] == HOSTILE
    # Without a report file, a pass is only counted, and gets no result.
    for log in (done.log, project.vecrun("run").log):
        assert "met met 3/3 Small numbers come back. fail FAIL 1/2 A <b>sum</b> |" in words(log)
        assert "gap GAP 0/1" in words(log) and "none no vector Nothing tests this." in words(log)
        assert "suite s has 5 requirements: echo meets 1\n" in log
        assert "\n::" not in log and "##[" not in log
    markdown = project.read("r.md")
    assert "| `skip` | `Extras work.` | SKIP 1/2 |" in words(markdown)
    assert "<b>" not in markdown and "::error" not in markdown


def test_meeting_every_requirement_does_not_hide_a_failure_outside_them(work):
    work.write("echo.py", ECHO)
    work.suite("s.json", [vector(1, "met"), vector(9)], requirements={"met": "It echoes."})
    log = work.run("s.json", "--python", "echo.py:echo").log
    assert "default meets 1 (but fails a vector that names no requirement)\n" in log
    work.suite("s.json", [vector(1, "met"), vector(9, "met")], requirements={"met": "It echoes."})
    for function in ("echo.py:echo", "echo.py:missing"):
        log = work.run("s.json", "--python", function).log
        assert "default meets 0" in log and "names no requirement" not in log


@pytest.mark.slow
def test_the_html_report_leads_from_a_requirement_to_its_vectors(project, visit):
    project.vecrun("run", "--exclude", "s/2", "--exclude-tag", "gap", "--html", "r.html")
    page = visit(project.path / "r.html", viewport={"width": 360, "height": 700})
    page.click("#requirements summary")
    assert matrix(page, "#requirements") == [
        "met Small numbers come back. part 2/3",
        f"fail {words(HOSTILE)} FAIL 1/2",
        "skip Extras work. SKIP 1/2",
        "none Nothing tests this. no vector",
        "gap Seven comes back. not run",
    ]
    assert not off_the_screen(page)
    page.click("#requirements a.fail")
    assert sorted(listed(page)) == ["s/1", "s/9"]


@pytest.mark.slow
def test_the_site_credits_only_what_a_scored_run_has_shown(project, visit):
    project.vecrun("run", "--json", "first.json")
    project.vecrun("run", "--python", "echo.py:missing", "--json", "broken.json")
    project.write("s/a.json", project.read("s/a.json").replace("Small", "All"))
    project.write("echo.py", "def echo(n):\n    return n\n")
    project.vecrun("run", "--out", "second")
    runs = ("old=first.json", "new=second", "broken=broken.json")
    assert project.vecrun("site", *runs, "--out", "site").code == 0
    page = visit(project.path / "site/index.html")
    assert page.locator("#requirements thead th").all_inner_texts() == ["requirement", "new", "old"]
    assert {
        "met All numbers come back. met 3/3 not run",
        "met Small numbers come back. not run met 3/3",
        "gap Seven comes back. met 1/1 GAP 0/1",
    } <= set(matrix(page, "#requirements"))
    page.click("#requirements a.known_interop_gap")
    assert (listed(page), page.input_value("#implementation")) == (["s/7"], "old")


@pytest.mark.parametrize(
    ("arguments", "met", "fail"),
    [
        (["--id", "s/1"], ("part", 1, 3), ("part", 1, 2)),
        (["--tag", "met"], ("met", 3, 3), ("part", 1, 2)),
        (["--exclude-tag", "fail"], ("part", 2, 3), ("not_run", 0, 2)),
        (["s/a.json"], ("part", 2, 3), ("fail", 1, 2)),
        (["--fail-fast"], ("part", 1, 3), ("fail", 1, 2)),
    ],
)
def test_a_part_meets_only_what_it_ran_in_full(project, arguments, met, fail):
    live = standings(project.run(*arguments))
    assert (live["met"], live["fail"]) == (met, fail)
    assert standings(project.run(*arguments, "--out", "b")) == live
    analysed = project.vecrun("analyze", "b", "--json", "-")
    analysed.report = json.loads(analysed.stdout)
    assert (analysed.code, standings(analysed)) == (0, live)


def test_a_path_that_stands_in_for_a_suite_meets_nothing(project):
    project.suite("other/s.json", [vector(1, "met")], requirements=REQUIREMENTS)
    done = project.run("other/s.json", "--suite", "s")
    assert standings(done)["met"] == ("part", 1, None)
    assert "part 1/?" in done.log and "echo meets 0 (5 not run in full)" in done.log


def test_shards_add_up_and_must_agree(project):
    def shard(index):
        done = project.run("--shard", f"{index}/2")
        project.write(f"{index}.json", done.report)
        return standings(done)["met"]

    assert {shard(1), shard(2)} == {("part", 1, 3), ("part", 2, 3)}
    assert standings(project.run("1.json", "2.json", command="merge")) == WHOLE
    project.write("s/a.json", project.read("s/a.json").replace("Small", "All"))
    shard(2)
    assert "differ in their requirements" in project.vecrun("merge", "1.json", "2.json").log


def test_a_report_cannot_claim_more_than_its_results_show(project):
    report = project.run().report
    report["rows"][0]["requirements"]["fail"]["counts"] |= {"pass": 2, "fail": 0}
    project.write("r.json", report)
    assert "do not add up" in project.vecrun("merge", "r.json").log


def test_each_pair_has_its_own_standing(work):
    vectors = [vector(n, "back", operation="encode") for n in (1, 2)]
    work.suite("s.json", vectors, requirements={"back": "A number is read back."})
    work.write("a.py", "def encode(n): return str(n)\ndef decode(text): return int(text)\n")
    work.write("b.py", "def decode(text): return 1\n")
    config = '[suites.s]\npath = "s.json"\nthen = { operation = "decode" }\n'
    work.write(
        "vecrun.toml", config + "".join(f'[implementations.{n}]\npython = "{n}.py"\n' for n in "ab")
    )
    done = work.run("--out", "bundle")
    assert "requirement a -> a a -> b back met 2/2 FAIL 1/2" in words(done.log), done


def test_a_long_list_keeps_what_needs_attention(work):
    numbers = range(10, 50)
    vectors = [*(vector(n, f"r{n}") for n in numbers), vector(9, "r49")]
    work.suite("s.json", vectors, requirements={f"r{n}": f"Rule {n}." for n in numbers})
    work.write("echo.py", ECHO)
    brief, full = (
        work.vecrun("run", "s.json", "--python", "echo.py:echo", *v) for v in ([], ["-v"])
    )
    assert "r49 FAIL 1/2 Rule 49." in words(brief.log) and "meets 39; -v shows 20 more" in brief.log
    assert (brief.log.count("met 1/1"), full.log.count("met 1/1")) == (19, 39)


def test_files_share_their_requirements(project):
    project.suite("s/c.json", [], requirements={"met": REQUIREMENTS["met"], "other": "More."})
    done = project.run()
    assert (standings(done)["other"], done.report["doubts"]) == (("met", 1, 1), [])
    project.suite("s/c.json", [], requirements={"met": "Something else."})
    assert 's/c.json, requirement "met": s/a.json words it differently' in project.run().log


def test_lint_fails_for_a_requirement_that_nothing_tests(work):
    vectors = [vector(1, "a", "b", skip="disputed"), vector(2, "a"), vector(3, "a", skip="later")]
    work.suite("s.json", vectors, requirements={"a": "A.", "b": "B.", "c": "C."})
    done = work.vecrun("lint", "s.json", "--json", "-")
    validate("lint", report := json.loads(done.stdout))
    assert [finding["message"] for finding in report["suites"][0]["findings"]] == [
        'only skipped vectors have the tag "b": B.',
        'no vector has the tag "c": C.',
    ]
    assert done.code == 1 and "2 untested requirements, 0 pieces of advice (exit 1)" in done.log
    work.suite("s.json", vectors, requirements={"a": "A."})
    assert work.vecrun("lint", "s.json", "--strict").code == 0


@pytest.mark.parametrize("name", ["out.json", "out.jsonl"])
def test_export_keeps_them_and_notices_their_drift(project, name):
    assert project.vecrun("export", "--out", name).code == 0
    project.write("out.toml", CONFIG.replace('"s"', f'"{name}"'))
    assert standings(project.run("--config", "out.toml")) == WHOLE
    project.write("s/a.json", project.read("s/a.json").replace("Small", "All"))
    drift = project.vecrun("export", "--out", name, "--check")
    assert drift.code == 1 and "now: All numbers come back." in drift.log


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "s.yaml",
            "format: vecrun/1\nrequirements: {id: a, 4.3: B.}\nvectors: [{id: a, input: 1}]",
        ),
        ("s.jsonl", '{"format":"vecrun/1","requirements":{"id":"a"}}\n{"id":"a","input":1}'),
    ],
)
def test_record_leaves_them_as_they_are(work, name, text):
    work.write(name, text)
    work.write("echo.py", ECHO)
    done = work.vecrun("record", name, "--python", "echo.py:echo")
    assert done.code == 0 and "\n1 expectation changed\n" in done.log, done
    assert work.read(name).splitlines()[:-1] == text.splitlines()[:-1]
    assert "expected" in work.read(name).splitlines()[-1]


def test_diff_and_regenerate_show_their_changes(work):
    stated = {"same": "A b.", "reworded": "Old.", "removed": "Gone.", "thinned": "T."}
    olds = [vector(n, "thinned", "same") for n in (1, 2, 3)]
    work.suite("s.json", olds, requirements=stated)
    stated = {"same": "A\nb.", "reworded": "New.", "thinned": "T.", "added": "Fresh."}
    news = [vector(1, "same", id="one"), olds[1]]
    work.suite("new.json", news, requirements=stated)
    done = work.vecrun("diff", "s.json", "new.json", "--json", "-", "--markdown", "d.md")
    validate("diff", report := json.loads(done.stdout))
    assert [tuple(each.values())[1:] for each in report["requirements"]] == [
        ("reworded", "Old.", "New.", [], False),
        ("removed", "Gone.", None, [], True),
        ("thinned", "T.", "T.", ["new/one"], True),
        ("added", None, "Fresh.", [], False),
    ]
    assert (report["summary"]["requirements_changed"], report["summary"]["loosened"]) == (4, 2)
    assert "its tag is gone from new/one" in work.read("d.md")
    copy = "import shutil, sys; shutil.copy('new.json', sys.argv[1] + '/s.json')"
    generate = json.dumps(["{python}", "-c", copy, "{out}"])
    work.write("vecrun.toml", f'[suites.s]\npath = "s.json"\ngenerate = {generate}')
    assert 'LOOSENED  s: the requirement "removed"' in work.vecrun("regenerate").log
    assert work.read("s.json") == work.read("new.json")
    work.suite("new.json", news, requirements=stated | {"added": "Fresher."})
    assert work.vecrun("diff", "s.json", "new.json").code == 1
