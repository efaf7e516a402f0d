"""The HTML report, used in a real browser."""

import json
import re
import shlex

import pytest
from local_examples import local_config
from pages import fields, found, listed, matrix, off_the_screen, open_vector
from support import Workspace, needs_suites

TAG = "</script><img src=x onerror=alert(1)><!--"
CONFIG = """
[suites.s]
path = "vectors"
[implementations.left]
python = "adapter.py:left"
[implementations.right]
python = "adapter.py:right"
"""
ADAPTER = """
    def left(pair): return pair[0]
    def right(pair): return pair[1]
"""
REJECTING = """
    __version__ = "2.5"
    def answer(value):
        if value == "no":
            raise ValueError("a rather long message, of more words than fit on one line of a phone")
        return value
    def left(pair): return answer(pair[0])
    def right(pair): return answer(pair[1])
"""


def vector(name, left, right, **members):
    return {"id": name, "input": [left, right], "expected": {"output": 1}, **members}


def make_report(work):
    work.write("vecrun.toml", CONFIG)
    work.write("adapter.py", ADAPTER)
    assert work.vecrun("run", "--html", "report.html").code == 1
    return work.path / "report.html"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("html"))
    first = [vector("fine", 1, 1, tags=["easy"]), vector("both-wrong", 2, 2, tags=["easy"])]
    second = [
        vector("split", 1, 7, tags=[TAG]),
        vector("each-its-own", 2, 3),
        vector("excused", 5, 1),
        vector("later", 1, 1, skip="needs a clock"),
        vector(f"{TAG}\ud800", TAG, TAG, tags=[TAG], description=f"About {TAG}"),
    ]
    work.suite("vectors/first.json", first)
    work.suite("vectors/second.json", second)
    work.write(
        "known-gaps.toml",
        """
        [[gap]]
        id = "FIVE"
        reason = "Says five"
        link = "javascript:alert(1)"
        implementation = "left"
        vectors = ["s/excused"]
        observed = { verdict = "valid", output = 5 }
        """,
    )
    return make_report(work)


@pytest.mark.slow
def test_the_matrix_by_suite_file_and_tag(visit, report):
    page = visit(report)
    assert page.inner_text("h1").startswith("7 failures that no known gap explains")
    assert matrix(page) == ["s 2 pass 3 fail 1 gap 1 skip 2 pass 4 fail 1 skip"]
    page.get_by_label("by file").check()
    assert matrix(page)[1] == "vectors/first.json 1 pass 1 fail 1 pass 1 fail"
    page.get_by_label("by tag").check()
    assert f"{TAG} 1 pass 1 fail 2 fail" in matrix(page)
    page.locator("#matrix").get_by_role("button", name="easy").click()
    assert listed(page) == ["s/both-wrong", "s/fine"]
    page.get_by_role("button", name="Remove the filter").click()
    assert len(listed(page)) == 7


@pytest.mark.slow
def test_filters(visit, report):
    page = visit(report)
    page.get_by_label("implementations disagree (3)").check()
    assert listed(page) == ["s/split", "s/each-its-own", "s/excused"]
    page.get_by_label("pass", exact=True).uncheck()
    page.get_by_label("known gap").uncheck()
    assert listed(page) == ["s/split", "s/each-its-own"]
    page.select_option("#implementation", label="left")
    assert listed(page) == ["s/each-its-own"]
    page = visit(report)
    page.fill("#text", "CLOCK")
    assert listed(page) == ["s/later"]


def test_details_by_keyboard_alone(visit, report):
    page = visit(report)
    page.keyboard.press("/")
    page.keyboard.type("s/split")
    for _ in range(7):  # past the implementation, four statuses and the disagreement
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert "expected: 1\nobserved: 7" in page.inner_text("#vectors details[open]")
    for _ in range(2):  # past the link
        page.keyboard.press("Tab")
    command = page.inner_text(":focus")
    assert command.startswith("vecrun run --implementation right ")
    assert command.endswith(" s/split")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Copied").wait_for()
    page.keyboard.press("/")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.press("ControlOrMeta+v")
    assert page.input_value("#text") == command


def test_hostile_text_stays_text(visit, report):
    page = visit(report)
    assert f"s/{TAG}\\ud800" in listed(page)
    opened = open_vector(page, "onerror")
    assert fields(opened)["observed valid"] == f'"{TAG}"'
    assert f"About {TAG}" in opened.inner_text()
    open_vector(page, "s/excused")
    assert page.locator("img, a:not([href^='#'])").count() == 0
    opened.locator("summary").click()
    opened.locator("summary").click()
    page.reload()
    assert "onerror" in page.inner_text("details[open] .name")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_the_contrast_that_wcag_asks(visit, report, scheme):
    page = visit(report, color_scheme=scheme)

    def luminance(selector, name):
        colour = page.locator(selector).first.evaluate(f"e => getComputedStyle(e).{name}")
        channels = [int(part) / 255 for part in colour[4:-1].split(",")]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    ground = luminance("body", "backgroundColor")
    assert (ground < 0.5) == (scheme == "dark")
    for selector in ("h2", ".count.pass", ".count.fail", ".count.skip", ".count.known_interop_gap"):
        darker, lighter = sorted([ground, luminance(selector, "color")])
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5


def test_the_verdict_and_totals_need_no_script(visit, report):
    page = visit(report, java_script_enabled=False)
    assert "(exit 1)" in page.inner_text("h1")
    assert page.locator("#totals tr").last.inner_text().split() == ["s", "right", *"2410"]


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    """Under `right`: 130 wrong rejections, 3 wrong acceptances and 3 wrong outputs."""
    work = Workspace(tmp_path_factory.mktemp("crowded"))
    lines = [f"line {n}" for n in range(60)]
    vectors = [vector(f"v{n}", 1, "no" if n < 130 else 1) for n in range(150)]
    vectors += [vector(f"lax{n}", "no", 1, expected={"verdict": "invalid"}) for n in range(3)]
    vectors += [vector("a b", 1, 2), vector("a  b", 1, 2)]
    vectors.append(vector("long", lines, ["first", *lines[1:]], expected={"output": lines}))
    work.suite("vectors/many.json", vectors)
    work.write("vecrun.toml", re.sub("(python = .*)", r'\1\nrejects = ["ValueError"]', CONFIG))
    work.write("adapter.py", REJECTING)
    assert work.vecrun("run", "--html", "report.html").code == 1
    return work.path / "report.html"


@pytest.mark.slow
def test_an_opened_vector_has_its_whole_outputs_folded(visit, crowded):
    opened = open_vector(visit(crowded), "s/long")
    shown = fields(opened)
    assert json.loads(shown["expected valid"]) == [f"line {n}" for n in range(60)]
    assert json.loads(shown["observed valid"])[:2] == ["first", "line 1"]
    assert json.loads(shown["input"])[1][0] == "first"
    text = opened.locator("pre").first
    hides_some = "e => e.scrollHeight > e.clientHeight"
    assert text.evaluate(hides_some)
    opened.get_by_role("button", name="Show all").first.click()
    assert not text.evaluate(hides_some)


@pytest.mark.slow
def test_a_view_can_be_linked_reloaded_and_left_by_back(visit, crowded):
    page = visit(crowded)
    page.locator("#matrix").get_by_role("button", name="136 fail").click()
    assert (found(page), page.input_value("#implementation")) == (136, "right")
    page.locator("#vector-pages").get_by_text("Next").click()
    open_vector(page, "s/v57")
    for same in (visit(crowded, page.url.partition("#")[2]), page):
        same.reload()
        assert (found(same), same.inner_text("details[open] .name")) == (136, "s/v57")
        assert 0 <= same.locator("details[open]").bounding_box()["y"] < same.viewport_size["height"]
    page.go_back()
    assert (listed(page)[0], page.locator("details[open]").count()) == ("s/v0", 0)
    page.go_back()
    assert (found(page), page.input_value("#implementation")) == (156, "")
    assert "no vector s/gone" in visit(crowded, "vector=s/gone").inner_text("#missing")


@pytest.mark.slow
def test_after_a_return_the_controls_and_the_list_agree(visit, crowded):
    page = visit(crowded)
    page.fill("#text", "lax")
    page.get_by_label("pass", exact=True).uncheck()
    page.goto("about:blank")
    page.go_back()
    assert (page.input_value("#text"), found(page)) == ("lax", 3)
    assert not page.get_by_label("pass", exact=True).is_checked()


@pytest.mark.slow
def test_search_takes_a_cause_as_it_stands_and_knows_names(visit, crowded):
    page = visit(crowded)
    for text, count in [
        ("expected invalid, observed valid", 3),
        ("expected valid, observed invalid", 130),
        ("right 2.5", 156),
        ("line 59", 1),
        ("nowhere", 0),
    ]:
        page.fill("#text", text)
        assert found(page) == count, text
    assert "No vector matches" in page.inner_text("#vectors")
    page.get_by_role("button", name="Show all vectors").click()
    assert (found(page), page.input_value("#text")) == (156, "")
    page.locator("#causes").get_by_text("expected invalid, observed valid").click()
    assert listed(page) == ["s/lax0", "s/lax1", "s/lax2"]


@pytest.mark.slow
def test_turning_a_page_shows_its_head_and_a_page_can_be_chosen(visit, crowded):
    page = visit(crowded)
    page.locator("#vector-pages").get_by_text("Next").click()
    assert 0 < page.locator("#vectors .name").first.bounding_box()["y"] < 300
    page.fill("#vector-pages input", "4")
    page.keyboard.press("Enter")
    assert listed(page) == [f"s/v{n}" for n in range(144, 150)]


@pytest.mark.slow
def test_ids_that_differ_in_spaces_look_different(visit, crowded):
    names = visit(crowded, "text=wrong output").locator("#vectors .name")
    assert names.all_inner_texts()[:2] == ["s/a b", "s/a  b"]
    assert names.nth(0).screenshot() != names.nth(1).screenshot()


def test_nothing_is_off_a_phones_screen(visit, crowded):
    page = visit(crowded, "vector=s/long", viewport={"width": 360, "height": 740})
    assert off_the_screen(page) == []
    assert page.locator("#causes .what").first.bounding_box()["width"] > 280


@needs_suites
@pytest.mark.slow
def test_a_reader_of_the_jsonpath_report_finds_the_main_cause_and_reruns_it(visit, work):
    example = local_config("jsonpath", work.path).parent
    (example / "known-gaps.toml").unlink()
    work.vecrun("run", "--html", "report.html")
    page = visit(work.path / "report.html")
    page.locator("#matrix").get_by_role("button", name="453 fail").click()
    assert found(page) == 453
    main = page.locator("#causes button").first
    assert "Unexpected character: ?" in main.inner_text()
    main.click()
    assert found(page) == 288
    shown = fields(open_vector(page, "cts/filter, existence, present with null"))
    assert json.loads(shown["input"])["selector"] == "$[?@.a]"
    assert json.loads(shown["expected valid"]) == [{"a": None, "d": "e"}]
    again = work.run(*shlex.split(shown["rerun"])[2:])
    assert again.statuses == {"cts/filter, existence, present with null": "fail"}


@pytest.mark.slow
def test_a_hundred_thousand_vectors(visit, work):
    vectors = (vector(f"v{n}", 1, 1 if n % 100 else 2) for n in range(100_000))
    work.write("vectors/many.jsonl", "\n".join(map(json.dumps, vectors)).encode())
    page = visit(make_report(work))
    assert matrix(page) == ["s 100,000 pass 99,000 pass 1,000 fail"]
    assert page.locator("*").count() < 2000
    page.locator("#vector-pages").get_by_text("Next").click()
    assert listed(page)[0] == "s/v5000"
    page.fill("#text", "v99999")
    assert listed(page) == ["s/v99999"]


@pytest.mark.slow
def test_every_kind_of_result_opens_with_what_was_expected(visit, work):
    expectations = {
        "no-output": {"verdict": "invalid"},
        "verdicts": {"verdict": ["expired", "invalid"]},
        "null": {"output": None},
        "empty": {"output": []},
        "any": {"output_any_of": [2, 3]},
    }
    vectors = [vector(name, 1, 1, expected=e) for name, e in expectations.items()]
    work.suite("vectors/a.json", [*vectors, vector("skipped-first", 1, 7, requires=["clock"])])
    config = CONFIG.replace(':left"', ':left"\nfeatures = []')
    work.write("vecrun.toml", config + 'features = ["clock"]')
    work.write("adapter.py", ADAPTER)
    assert work.vecrun("run", "--html", "report.html").code == 1
    page = visit(work.path / "report.html")
    for name in [*expectations, "skipped-first"]:
        page.locator("#vectors summary", has_text=f"s/{name}").click()
        answer = page.locator("#vectors details[open] .answer.fail").last
        assert answer.locator("h3").first.inner_text(timeout=5000).startswith("expected"), name
        page.locator("#vectors details[open] summary").click()
