"""A site that is built several times: its history, and the addresses of its badges."""

import functools
import json
import shlex
import shutil
import subprocess
import sys
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml
from bundles import contents
from pages import matrix, off_the_screen
from support import REPOSITORY, Workspace, needs
from vecrun.base.writing import locked

DAY = 86400
PHONE = {"width": 360, "height": 740}


def run(work, report, wrong, inputs=range(8), version="1", ids="v{n}"):
    """A library that echoes its input, except the `wrong` ones."""
    vectors = [
        {"id": ids.format(n=n, place=place), "input": n, "expected": {"output": n}}
        for place, n in enumerate(inputs)
    ]
    work.suite("s.json", vectors)
    module = f"lib_{report.removesuffix('.json')}.py"
    work.write(module, f"__version__ = '{version}'\ndef f(n): return None if n in {wrong} else n")
    made = work.vecrun("run", "s.json", "--python", f"{module}:f", "--json", report)
    assert made.code == bool(wrong), made


def build(work, *arguments, day=0):
    env = {"SOURCE_DATE_EPOCH": str(day * DAY)}
    made = work.vecrun("site", *arguments, "--out", "site", env=env)
    assert made.code == 0, made
    return made


def lines(work, name="site/history.jsonl"):
    return [json.loads(line) for line in work.read(name).splitlines()]


def words(locator):
    return " ".join(locator.inner_text().split())


@pytest.fixture(scope="module")
def thrice(tmp_path_factory):
    """In the third run, the suite has lost v0 and v3, and has gained v8 and v9."""
    work = Workspace(tmp_path_factory.mktemp("history"))
    run(work, "a.json", [1, 2, 3])
    run(work, "b.json", [2, 3], version="2")
    run(work, "c.json", [5, 9], [1, 2, 4, 5, 6, 7, 8, 9], version="3")
    for day, name in enumerate("abc"):
        work.said = build(work, f"lib={name}.json", day=day).stdout
    return work


@pytest.fixture
def copy(thrice, work):
    shutil.copytree(thrice.path, work.path, dirs_exist_ok=True)
    return work


def test_a_build_waits_for_another_and_keeps_its_line(copy):
    history, vecrun = copy.path / "site/history.jsonl", Path(sys.executable).with_name("vecrun")
    whole = history.read_text()
    history.write_text(whole.splitlines(keepends=True)[0])
    with locked(history):
        arguments = [vecrun, "site", "lib=a.json", "--out", "site"]
        second = subprocess.Popen(arguments, cwd=copy.path, stderr=subprocess.PIPE, text=True)
        assert "waiting for another build" in second.stderr.readline()
        history.write_text(whole)
    second.communicate()
    assert [line["number"] for line in lines(copy)] == [1, 2, 3, 4]


def test_each_line_has_only_what_changed(thrice):
    assert "lib on s: 75% (1 fixed, 1 broke)" in thrice.said
    written = lines(thrice)
    assert [line["date"] for line in written] == [f"1970-01-0{n}T00:00:00Z" for n in (1, 2, 3)]
    scores = [line["scores"][0] for line in written]
    assert [(s["version"], s["counts"]["pass"], s["changed"]) for s in scores] == [
        ("1", 5, {"fail": ["s/v1", "s/v2", "s/v3"]}),
        ("2", 6, {"pass": ["s/v1"]}),
        ("3", 6, {"pass": ["s/v2"], "fail": ["s/v5", "s/v9"]}),
    ]
    assert ["s/v7" in json.dumps(line) for line in written] == [True, False, False]


def test_the_same_results_add_no_line_whether_in_a_report_or_a_bundle(copy):
    before = copy.read("site/history.jsonl")
    copy.vecrun("run", "s.json", "--python", "lib_c.py:f", "--out", "sealed")
    for given in ("lib=c.json", "lib=sealed"):
        assert "no change to site/history.jsonl" in build(copy, given, day=9).stdout
    assert copy.read("site/history.jsonl") == before
    assert "1970-01-10" in copy.read("site/index.html")
    assert "1 broke" in copy.read("site/index.html")


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_page_shows_what_was_fixed_and_what_broke(thrice, visit, scheme):
    page = visit(thrice.path / "site/index.html", viewport=PHONE, color_scheme=scheme)
    assert "1970-01-03" in page.inner_text("header")
    assert words(page.locator("#changes")) == (
        "lib 2 → 3 75% → 75% Vectors of the suite: 2 added, 2 removed. "
        "1 broke s/v5 1 fixed s/v2 1 new and not passed s/v9"
    )
    page.get_by_text("Earlier changes").click()
    assert words(page.locator("#earlier ul")) == "lib 1 → 2 62.5% → 75% 1 fixed s/v1"
    assert page.get_attribute(".chart .line", "d") == "M0.0 100.0L50.0 0.0L100.0 0.0"
    assert words(page.locator(".chart")) == "75% 62.5% 1970-01-01 1970-01-03"
    stroke = page.locator(".chart .line").evaluate("e => getComputedStyle(e).stroke")
    assert stroke == {"light": "rgb(11, 95, 211)", "dark": "rgb(116, 180, 255)"}[scheme]
    page.get_by_text("Table", exact=True).click()
    assert matrix(page, "#trends") == [
        "1970-01-03 3 75% 6 of 8 1 1",
        "1970-01-02 2 75% 6 of 8 1 0",
        "1970-01-01 1 62.5% 5 of 8",
    ]
    assert off_the_screen(page) == []
    page.locator("#changes").get_by_text("s/v5").click()
    assert page.inner_text("#vectors details[open] .name") == "s/v5"


def test_an_insertion_into_a_numbered_suite_fixes_and_breaks_nothing(work):
    run(work, "a.json", [2, 5], ids="{place}")
    run(work, "b.json", [2, 7], [99, *range(8)], ids="{place}")
    assert "(1 fixed, 1 broke)" in build(work, "lib=a.json", "lib=b.json").stdout
    page = work.read("site/index.html")
    assert [n for n in range(9) if f'href="#vector=s%2F{n}"' in page] == [6, 8]


def test_runs_in_order_start_a_history_only_once(copy):
    arguments = ["lib=a.json", "lib=b.json", "other=b.json", "--history", "kept/h.jsonl"]
    before = copy.read("site/history.jsonl")
    assert "lib on s: 75% (1 fixed, 0 broke)" in build(copy, *arguments).stdout
    assert "a.json is not used" in build(copy, *arguments).log
    names = [[s["implementation"] for s in line["scores"]] for line in lines(copy, "kept/h.jsonl")]
    assert names == [["lib"], ["lib", "other"]]
    assert copy.read("site/history.jsonl") == before


def test_a_later_run_replaces_only_its_own_implementation(copy):
    tables = (f'[implementations.{n}]\npython = "lib_{n}.py:f"' for n in "ab")
    copy.write("vecrun.toml", "\n".join(['[suites.s]\npath = "s.json"', *tables]))
    copy.vecrun("run", "--json", "both.json")
    said = build(copy, "both.json", "a=c.json").stdout
    assert "a on s: 75% (2 fixed, 2 broke)" in said and "b on s: 87.5%" in said
    assert "vecrun run --implementation b --id s/v2" in copy.read("site/index.html")


def test_a_build_without_a_score_or_without_the_library_breaks_no_vector(copy):
    copy.vecrun("run", "s.json", "--stream", "python absent.py", "--json", "broken.json")
    assert "lib on s: no score" in build(copy, "lib=broken.json").stdout
    assert "changed" not in lines(copy)[-1]["scores"][0]
    build(copy, "other=a.json")
    assert "lib on s: 75%\n" in build(copy, "lib=c.json").stdout
    assert len(lines(copy)) == 6


def test_any_name_and_id_is_kept(work):
    for name, wrong in (("a.json", [1]), ("b.json", [2])):
        run(work, name, wrong, ids="<b>\ud800\u2028{n}")
        said = build(work, f"a -> <b>\n={name}").stdout
    assert "(1 fixed, 1 broke)" in said
    assert "&lt;b&gt;\\ud800\\u20282</a>" in work.read("site/index.html")


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda text: text[:-20], "line 3"),
        (lambda text: "", "the history is empty"),
        (lambda text: "<!doctype html>\n", "line 1"),
        (lambda text: text + "<<<<<<< HEAD\n", "line 4"),
        (lambda text: text + "[]\n", "line 4: not a line of vecrun.history/1"),
        (lambda text: text.partition("\n")[2], "line 1: it has the number 2, where 1 is next"),
        (lambda text: text.replace('["s/v1"]', "[]"), 'line 2: the counts of "lib" on "s"'),
    ],
)
def test_a_damaged_history_is_an_error_and_nothing_is_written(copy, damage, said):
    copy.write("site/history.jsonl", damage(copy.read("site/history.jsonl")).encode())
    before = contents(copy.path / "site")
    refused = copy.vecrun("site", "lib=a.json", "--out", "site")
    assert refused.code == 2 and "site/history.jsonl" in refused.stderr, refused
    assert said in refused.stderr
    assert contents(copy.path / "site") == before


@pytest.mark.parametrize("place", ["a.json", "lib_a.py", "site", "new/index.html"])
def test_the_history_replaces_no_other_file(copy, place):
    before = contents(copy.path)
    refused = copy.vecrun("site", "lib=a.json", "--out", "new", "--history", place)
    assert refused.code == 2 and contents(copy.path) == before, refused


def test_a_history_that_windows_saved_still_grows(copy):
    text = copy.read("site/history.jsonl").strip().replace("\n", "\r\n")
    copy.write("site/history.jsonl", text.encode("utf-16"))
    build(copy, "lib=a.json")
    assert [line["number"] for line in lines(copy)] == [1, 2, 3, 4]


def badges(work):
    files = work.path.glob("site/badges/*/s.json")
    return {file.parent.name: json.loads(file.read_text())["message"] for file in files}


@pytest.mark.parametrize("forgotten", ["history.jsonl", ".vecrun-files"])
def test_a_name_that_differs_in_case_moves_no_badge(copy, forgotten):
    (copy.path / "site" / forgotten).unlink()
    if forgotten == ".vecrun-files":
        (copy.path / "site/index.html").unlink()
        shutil.rmtree(copy.path / "site/badges")
    build(copy, "Lib=a.json", "lib=a.json")
    first = badges(copy)
    assert "lib" in first and len({name.casefold() for name in first}) == 2
    build(copy, "Lib=a.json")
    assert badges(copy).keys() == first.keys() - {"lib"}


def test_no_badge_has_a_path_that_jekyll_leaves_out(copy):
    build(copy, *(f"{name}=a.json" for name in ("@scope/pkg", "_x", "#1", "x~", "/", "a -> b")))
    assert len(badges(copy)) == 6
    assert not [name for name in badges(copy) if name[0] in "._#~" or name[-1] == "~"]


def test_a_badge_that_release_1_1_published_stays_current(copy):
    old = "badges/_scope_pkg~5b9874c85552/s"
    listing = copy.read("site/.vecrun-files").replace("badges/lib/s", old)
    copy.write("site/.vecrun-files", listing)
    (copy.path / "site/badges/lib").rename((copy.path / "site" / old).parent)
    for report, score in (("a.json", "62.5%"), ("b.json", "75%")):
        build(copy, f"@scope/pkg={report}")
        assert badges(copy) == {"_scope_pkg~5b9874c85552": score, "scope_pkg~5b9874c85552": score}


@pytest.fixture
def published(copy):
    """Serves the folder `published`, or gives the status in the file `status`."""

    class Pages(SimpleHTTPRequestHandler):
        def do_GET(self):
            if (copy.path / "status").exists():
                return self.send_error(int(copy.read("status")))
            return super().do_GET()

    handler = functools.partial(Pages, directory=copy.path / "published")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@needs("curl")
@pytest.mark.slow
def test_the_pages_recipe_keeps_the_history_and_never_publishes_without_it(copy, published):
    recipe = yaml.safe_load((REPOSITORY / "examples/ci/github-pages.yml").read_text())
    *_, action, _, fetch, make, upload = recipe["jobs"]["build"]["steps"]
    site = copy.path / upload["with"]["path"]

    def deploys(library):
        shutil.rmtree(site, ignore_errors=True)
        config = f'[suites.s]\npath = "s.json"\n[implementations.lib]\npython = "{library}.py:f"'
        copy.write("vecrun.toml", config)
        assert copy.vecrun("run", *shlex.split(action["with"]["args"])).code == 1
        env = {"SITE": published, "no_proxy": "127.0.0.1"}
        if copy.command("bash", "-ec", f"{fetch['run']}\n{make['run']}", env=env).code:
            return False
        return shutil.copytree(site, copy.path / "published", dirs_exist_ok=True)

    assert deploys("lib_a") and deploys("lib_b") and deploys("lib_c")
    assert len(lines(copy, "published/history.jsonl")) == 3
    copy.write("status", "403")
    assert not deploys("lib_a")
    (copy.path / "status").unlink()
    copy.write("s.json", "{")
    assert not deploys("lib_a")


@pytest.mark.slow
def test_a_badges_markdown_has_the_public_address(copy, published, browser, visit):
    name = "lib (new) [1]"
    path = "badges/lib%20%28new%29%20%5B1%5D/s"

    def markdown(base):
        return f"[![conformance]({base}{path}.svg)]({base}#{path.replace('badges', 'score')})"

    build(copy, f"{name}=c.json", "--url", "https://example.org/a (b)/index.html")
    page = visit(copy.path / "site/index.html")
    assert page.text_content("#badges pre") == markdown("https://example.org/a%20%28b%29/")
    build(copy, f"{name}=c.json")
    page.reload()
    assert "file:" not in page.text_content("#badges") and "--url" in page.text_content("#badges")
    shutil.copytree(copy.path / "site", copy.path / "published/a (b)")
    with browser.new_page() as page:
        page.goto(f"{published}/a (b)/index.html?from=mail")
        assert page.text_content("#badges pre") == markdown(f"{published}/a%20%28b%29/")
