"""What a reader of the site does, in a real browser: search, open a vector, follow a badge."""

import json
import re
import shlex
from pathlib import Path

import pytest
from pages import fields, found, listed, matrix, off_the_screen, open_vector
from support import Workspace

pytestmark = pytest.mark.slow
PHONE = {"width": 360, "height": 640}
LONG_TAG = "optional/additionalPropertiesOfNestedObjects_unevaluated.json"
ADAPTER = """
    def right(text): return int(text.removeprefix("port "))
    def low(text):
        if (port := right(text)) > 25: raise ValueError(f"port {port} is above limit 25")
        return port
    def odd(text): return right(text) | 1
"""
TABLE = """
    [suites.s]
    path = "s.json"
    [implementations.{0}]
    python = "adapter.py:{0}"
    rejects = ["ValueError"]
"""
GAPS = """
    [[gap]]
    id = "EVEN"
    reason = "Mistakes port 1 for its neighbour"
    implementation = "odd"
    vectors = ["s/v4"]
    observed = { verdict = "valid", output = 5 }
"""


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """The config's own library passes everything, so a command that falls back on it is green."""
    work = Workspace(tmp_path_factory.mktemp("page"))
    vectors = [
        {"id": f"v{n}", "input": f"port {n}", "expected": {"output": n}, "tags": [f"t{n}"]}
        for n in range(30)
    ]
    vectors[28]["tags"] = [LONG_TAG]
    vectors[3]["tags"] = [each["tags"][0] for each in vectors]  # Only a shared tag has a row.
    work.suite("s.json", vectors)
    work.write("adapter.py", ADAPTER)
    work.write("vecrun.toml", TABLE.format("right"))
    work.write("odd.toml", TABLE.format("odd"))
    work.write("gaps.toml", GAPS)
    low = "--python", "adapter.py:low", "--rejects", "ValueError"
    work.vecrun("run", "--json", "right.json")
    work.vecrun("run", *low, "--json", "low.json", "--out", "low")
    work.vecrun("run", "--config", "odd.toml", "--gaps", "gaps.toml", "--json", "odd.json")
    work.vecrun("run", "--python", "absent.py:f", "--json", "absent.json")
    for n in (1, 2):
        work.vecrun("run", *low, f"--shard={n}/2", f"--json={n}.json")
    work.vecrun("merge", "1.json", "2.json", "--json", "merged.json")
    return work


def site(runs, *given):
    made = runs.vecrun("site", *given, "--out", folder := "site-" + "-".join(given))
    assert made.code == 0, made
    return runs.path / folder / "index.html"


@pytest.fixture(scope="module")
def three(runs):
    return site(runs, "right.json", "low=low.json", "odd.json")


def is_in_view(locator):
    """Whether the whole of it is in the window, and not under the links to the sections."""
    return locator.evaluate(
        """e => {
            const { top, bottom } = e.getBoundingClientRect();
            return top >= byId("sections").getBoundingClientRect().bottom && bottom <= innerHeight;
        }"""
    )


@pytest.mark.parametrize("given", ["low=low.json", "low=low", "low=merged.json"])
def test_a_rejection_has_its_message_and_a_command_that_fails_again(runs, visit, given):
    shown = fields(open_vector(visit(site(runs, given)), "s/v27"))
    assert shown["observed invalid"] == "ValueError: port 27 is above limit 25"
    again = runs.vecrun(*shlex.split(shown["rerun"])[1:])
    assert again.code == 1 and "port 27 is above limit 25" in again.log, again


def test_the_command_keeps_the_config_and_the_format(runs, three, work, visit):
    command = fields(open_vector(visit(three), "s/v22"))["rerun"]
    assert command == "vecrun run --config odd.toml --gaps gaps.toml --id s/v22"
    assert runs.vecrun(*command.split()[1:]).code == 1
    tests = [{"name": "b", "selector": "$.b", "document": {"b": 1}, "result": [1]}]
    work.write("cts.json", json.dumps({"tests": tests}))
    work.write("adapter.py", "def find(query): return []")
    work.vecrun("run", "cts.json", "--format=jsonpath-cts", "--python=adapter.py:find", "--json=r")
    command = fields(open_vector(visit(site(work, "lib=r")), "/b"))["rerun"]
    assert "wrong output" in work.vecrun(*shlex.split(command)[1:]).log


def test_an_earlier_releases_run_gets_no_command_and_says_what_it_lacks(work, visit):
    report = Path(__file__).parent / "stored/1.1/reports/failures.json"
    assert work.vecrun("site", report, "--out", "site").code == 0
    page = visit(work.path / "site/index.html", "status=fail")
    shown = fields(open_vector(page, listed(page)[0]))
    assert "input" in shown and "rerun" not in shown
    page.fill("#feature", "nowhere")
    assert "The runs kept no input of" in page.inner_text("#matched")


def test_a_search_picks_the_same_vectors_for_all_and_tallies_them(three, visit):
    page = visit(three, "matrix=2")
    assert len(matrix(page)) == 10 and page.input_value("#matrix-pages input") == "2"
    page.fill("#feature", "port 1")  # The gap of v4 has this text too.
    assert set(listed(page)) == {f"s/v{n}" for n in (1, *range(10, 20))}
    assert matrix(page, "#matches") == ["11 of 30 11 pass 11 pass 6 pass 5 fail"]
    assert matrix(page, "#list") == matrix(page, "#matches")
    page.locator("#matrix-pages").get_by_text("Next").click()
    page.reload()
    assert matrix(page) == ["t19 1 pass 1 pass 1 pass"]
    page.locator("#matches").get_by_text("5 fail").click()
    assert found(page) == 5
    page.fill("#text", "above limit")
    assert (found(page), matrix(page), page.input_value("#feature")) == (0, [], "above limit")
    assert is_in_view(page.locator("#text"))
    page.get_by_text("Clear the filters").click()
    assert len(matrix(page)) == 10 and page.locator("#matches").is_hidden()


def test_a_vector_that_all_pass_shows_its_input(three, visit):
    assert fields(open_vector(visit(three), "s/v13")) == {
        "input": '"port 13"',
        "expected valid": "13",
    }


def test_a_library_that_never_started_fails_nothing(runs, visit):
    page = visit(site(runs, "right.json", "gone=absent.json"))
    assert 'no score 30 not run implementation "gone"' in matrix(page, "#scores")[1]
    assert matrix(page)[0] == "t0 2 pass 2 not run"
    assert page.locator(".fail:visible").count() == 0
    assert "default" not in page.inner_text("body")


def test_a_badge_leads_to_its_score(runs, visit):
    names = [f"lib{n}" for n in range(12)]
    file = site(runs, *(f"{name}=low.json" for name in names))
    markdown = visit(file).locator("#badges pre").last.text_content()
    anchor = re.fullmatch(r"\[!\[conformance]\([^()]+\)]\(index.html#([^()]+)\)", markdown)[1]
    for address in (anchor, "implementation=lib9&suite=s"):  # Release 1.1 gave out the second.
        page = visit(file, address, viewport=PHONE)
        assert is_in_view(page.locator("#scores tr", has_text="lib9").locator(".score"))


def test_on_a_phone_each_section_is_one_tap_away(three, visit):
    page = visit(three, viewport=PHONE)
    page.fill("#feature", "port")
    places = {"Badges": "#badges li", "Search": "#feature", "Vectors": "#text", "Scores": ".score"}
    for name, place in places.items():
        link = page.locator("#sections").get_by_text(name)
        assert 0 <= link.bounding_box()["y"] < PHONE["height"]
        link.click()
        assert is_in_view(page.locator(place).first), name
    assert page.input_value("#text") == "port" and off_the_screen(page) == []


@pytest.mark.parametrize("width", [430, 820, 1280])
def test_the_breakdown_breaks_no_word(three, visit, width):
    page = visit(three, viewport={"width": width, "height": 800})
    lines = page.locator("#matrix th button", has_text="Nested").evaluate(
        """e => [...e.childNodes].filter(node => node.data).map(node => {
            const range = new Range();
            range.selectNode(node);
            return range.getClientRects().length;
        })"""
    )
    assert lines == [1, 1, 1, 1] and off_the_screen(page) == []
