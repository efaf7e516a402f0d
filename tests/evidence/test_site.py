"""`vecrun site`: its page in a real browser, its badges, and what it refuses."""

import json
import shutil
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from bundles import contents, replace_in
from pages import fields, found, listed, matrix, off_the_screen, open_vector
from support import Workspace

STORED = Path(__file__).parent / "stored"
TAG = "</text><img src=x onerror=alert(1)>"
LINK = "https://example.org/issues/7"
CONFIG = """
    strict = true
    [suites.s]
    path = "s.json"
    [implementations.exact]
    python = "adapter.py:exact"
    [implementations.nearly]
    python = "adapter.py:nearly"
"""
ADAPTER = """
    __version__ = "3.1"
    def exact(n): return n
    def nearly(n): return -n if n == 7 else n
    def halved(n): return n if n < 1001 else None
"""
GAPS = f"""
    [[gap]]
    id = "SEVEN"
    reason = "Negates seven"
    link = "{LINK}"
    implementation = "nearly"
    vectors = ["s/v7"]
    observed = {{ verdict = "valid", output = -7 }}
    [[gap]]
    id = "STALE"
    reason = "Was fixed"
    implementation = "exact"
    vectors = ["s/v8"]
    observed = {{ verdict = "invalid" }}
"""


def numbers(count):
    return [
        {"id": f"v{n}", "input": n, "expected": {"output": n}, "tags": ["odd" if n % 2 else "even"]}
        for n in range(count)
    ]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """A report of two implementations, with a stale gap, and a bundle of an unnamed third."""
    work = Workspace(tmp_path_factory.mktemp("site"))
    work.write("vecrun.toml", CONFIG)
    work.write("adapter.py", ADAPTER)
    work.write("known-gaps.toml", GAPS)
    work.suite("s.json", numbers(2002), version="2<&>", description=f"Numbers. {TAG}")
    assert "known gaps: 1 fixed" in work.vecrun("run", "--json", "two.json").log
    work.vecrun("run", "--python", "adapter.py:halved", "--out", "third")
    made = work.vecrun("site", "two.json", "halved=third", "--out", "site")
    assert made.code == 0, made
    return work


@pytest.fixture
def copy(runs, work):
    shutil.copytree(runs.path, work.path, dirs_exist_ok=True)
    return work


def texts_of(svg):
    return [text.text for text in ElementTree.parse(svg).findall(".//{*}text")]


def test_each_pair_has_a_badge_and_2001_of_2002_is_not_100(runs):
    for name, score in {"exact": "100%", "nearly": "99.9%", "halved": "50%"}.items():
        assert texts_of(runs.path / f"site/badges/{name}/s.svg") == ["s 2<&>", score]
        endpoint = json.loads(runs.read(f"site/badges/{name}/s.json"))
        assert (endpoint["schemaVersion"], endpoint["message"]) == (1, score)


@pytest.mark.slow
def test_the_page_leads_from_the_scores_into_a_failure(runs, visit):
    page = visit(runs.path / "site/index.html")
    assert page.inner_text("h1") == "s 2<&>"
    assert f"Numbers. {TAG}" in page.inner_text("header")
    assert matrix(page, "#scores") == [
        "exact 3.1 100% 2,002 pass",
        "nearly 3.1 99.9% 2,001 pass 1 gap",
        "halved 3.1 50% 1,001 pass 1,001 fail",
    ]
    assert matrix(page)[0] == "odd 1,001 pass 1,000 pass 1 gap 500 pass 501 fail"
    page.get_by_label("by file").check()
    assert matrix(page) == ["s.json 2,002 pass 2,001 pass 1 gap 1,001 pass 1,001 fail"]
    assert "SEVEN Negates seven" in page.inner_text("#gaps")
    assert page.get_by_role("link", name=LINK).get_attribute("href") == LINK
    page.locator("#gaps").get_by_text("1 vector").click()
    assert listed(page) == ["s/v7"]
    page.locator("#scores").get_by_text("1,001 fail").click()
    assert found(page) == 1001
    shown = fields(open_vector(page, "s/v1501"))
    assert [shown[n] for n in ("input", "expected valid", "observed valid")] == [
        "1501",
        "1501",
        "null",
    ]
    assert "(badges/exact/s.svg)" in page.inner_text("#badges")
    page.set_viewport_size({"width": 360, "height": 740})
    page.reload()
    assert off_the_screen(page) == []


def test_it_replaces_and_removes_only_what_it_wrote(copy):
    copy.write("site/CNAME", "example.org")
    copy.write("site/badges/nearly/s.json", "edited")
    assert copy.vecrun("site", "other=third", "--out", "site").code == 0
    assert set(contents(copy.path / "site")) == {
        ".vecrun-files",
        "CNAME",
        "index.html",
        "history.jsonl",
        "badges/nearly/s.json",
        "badges/other/s.json",
        "badges/other/s.svg",
    }
    copy.write("site/index.html", "<p>Our own page")
    before = contents(copy.path / "site")
    refused = copy.vecrun("site", "two.json", "--out", "site")
    assert refused.code == 2 and "index.html is not replaced" in refused.stderr, refused
    assert "--out takes the folder to write into" in refused.stderr
    assert contents(copy.path / "site") == before


@pytest.mark.slow
def test_any_name_stays_text_and_inside_the_site(runs, work, visit):
    names = [TAG.replace("=", ""), "../../up", "Lib", "lib"]
    made = work.vecrun("site", *(f"{n}={runs.path / 'third'}" for n in names), "--out", "a/site")
    assert made.code == 0, made
    assert all(file.startswith("a/site/") for file in contents(work.path))
    page = visit(work.path / "a/site/index.html")
    assert {f"{name} 3.1" for name in names} == {
        *page.locator("#scores tbody th").all_inner_texts()
    }
    badges = [link.get_attribute("href") for link in page.locator("a.badge").all()]
    assert len({badge.casefold() for badge in badges}) == 4
    assert all(texts_of(work.path / "a/site" / unquote(badge))[1] == "50%" for badge in badges)
    assert page.locator("img").count() == 0


def refusal(work, *arguments, code=2):
    finished = work.vecrun("site", *arguments, "--out", "refused")
    assert finished.code == code and not (work.path / "refused").exists(), finished
    return finished.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["third"], 'only called "default"'),
        (["two.json", "--url", "file:///site"], "the address of the site's folder"),
        (["two.json", "--url", "https://me:secret@example.org"], "with no password"),
        (["one=two.json"], "the run has several: exact, nearly"),
        (["s.json"], "not a JSON report"),
        (["absent.json"], "absent.json"),
        ([f"x={STORED / 'crosscheck-1.zip'}"], "cross-check"),
    ],
)
def test_what_is_no_named_run_is_refused(runs, arguments, said):
    assert said in refusal(runs, *arguments)


@pytest.mark.parametrize(
    ("flag", "said"),
    [
        ("--only=s/v1", "1 of 2002 vectors"),
        pytest.param("--fail-fast", "1000 vectors of it never ran", marks=pytest.mark.slow),
        pytest.param("--exclude=s/v1", "2001 of 2002 vectors", marks=pytest.mark.slow),
        pytest.param("--shard=1/2", "of 2002 vectors", marks=pytest.mark.slow),
    ],
)
def test_a_part_is_refused(copy, flag, said):
    copy.vecrun("run", "--python", "adapter.py:halved", flag, "--json", "part.json")
    assert said in refusal(copy, "lib=part.json")


def test_two_suites_of_one_name_are_refused(copy):
    copy.suite("s.json", [*numbers(2001), {"id": "v2001", "input": 1, "expected": {"output": 1}}])
    copy.vecrun("run", "--python", "adapter.py:exact", "--json", "easier.json")
    assert 'differ in the vectors or match rules of suite "s"' in refusal(
        copy, "two.json", "lib=easier.json"
    )


@pytest.mark.slow
def test_an_edited_report_or_bundle_is_refused(copy):
    replace_in(copy.path / "two.json", '"known_interop_gap","suite"', '"pass","suite"')
    assert "two.json" in refusal(copy, "two.json")
    replace_in(copy.path / "third/summary.json", '"fail": 1001', '"fail": 0')
    assert "summary.json" in refusal(copy, "lib=third", code=1)


@pytest.mark.slow
def test_a_run_with_errors_has_no_score(copy):
    copy.vecrun("run", "--stream", "python absent.py", "--json", "broken.json")
    assert copy.vecrun("site", "two.json", "lib=broken.json", "--out", "site").code == 0
    assert texts_of(copy.path / "site/badges/lib/s.svg")[1] == "no score"
    assert texts_of(copy.path / "site/badges/exact/s.svg")[1] == "100%"


@pytest.mark.slow
def test_merged_shards_join_a_whole_run(copy):
    for n in (1, 2):
        copy.vecrun("run", "--python=adapter.py:halved", f"--shard={n}/2", f"--json={n}.json")
    copy.vecrun("merge", "1.json", "2.json", "--json", "merged.json")
    made = copy.vecrun("site", "two.json", "lib=merged.json", "--out", "site")
    assert "lib on s: 50%" in made.stdout, made


@pytest.mark.slow
def test_bundles_of_the_first_release_make_a_site(work):
    bundles = [f"{kind}={STORED / kind}-1.zip" for kind in ("stream", "exec")]
    made = work.vecrun("site", *bundles, "--out", "site")
    assert made.code == 0 and made.stdout.count("%") == 2, made


def test_a_suite_is_described_by_its_preset(work):
    tests = [
        {"name": "a", "selector": " $", "invalid_selector": True},
        {"name": "b", "selector": "$.b", "document": {}, "result": []},
    ]
    work.write("cts.json", json.dumps({"tests": tests}))
    work.write("adapter.py", "def find(query): return []")
    flags = ("--format", "jsonpath-cts", "--python", "adapter.py:find", "--out", "sealed")
    assert work.vecrun("run", "cts.json", *flags).code == 1
    assert work.vecrun("site", "mine=sealed", "--out", "site").code == 0
    page = work.read("site/index.html")
    assert "<title>Conformance to The JSONPath Compliance Test Suite (RFC 9535)</title>" in page
    assert "2 vectors from local files in this suite's format" in page
    assert "Format jsonpath-cts" not in page
