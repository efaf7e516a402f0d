"""The HTML report, used in a real browser."""

import json
import shutil

import pytest
from support import Workspace, needs

playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
pytestmark = needs("chromium")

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
        vector("split", 1, 7),
        vector("each-its-own", 2, 3),
        vector("excused", 5, 1),
        vector("later", 1, 1, skip="needs a clock"),
        vector(f"{TAG}\ud800", TAG, TAG, tags=[TAG]),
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


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    """Opens a report, which must ask for nothing else and raise no complaint."""
    pages, trouble = [], []

    def open_page(file, **options):
        pages.append(page := browser.new_page(**options))
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda what: trouble.append(what))
        page.on("request", lambda request: request.url == file.as_uri() or trouble.append(request))
        page.goto(file.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not trouble


def listed(page):
    return page.locator("#vectors .name").all_inner_texts()


def matrix(page):
    rows = page.locator("#matrix tbody tr").all_inner_texts()
    return [" ".join(row.split()) for row in rows]


def test_the_matrix_by_suite_file_and_tag(visit, report):
    page = visit(report)
    assert page.inner_text("h1") == "7 failures that no known gap explains (exit 1)"
    assert matrix(page) == ["s 2 pass 3 fail 1 gap 1 skip 2 pass 4 fail 1 skip"]
    page.get_by_label("by file").check()
    assert matrix(page)[1] == "s: vectors/first.json 1 pass 1 fail 1 pass 1 fail"
    page.get_by_label("by tag").check()
    assert f"{TAG} 1 fail 1 fail" in matrix(page)
    page.locator("#matrix").get_by_role("button", name="easy").click()
    assert listed(page) == ["s/both-wrong", "s/fine"]
    page.get_by_role("button", name="Remove the filter").click()
    assert len(listed(page)) == 7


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
    shown = page.inner_text("#vectors details[open]")
    assert "expected: 1\nobserved: 7" in shown
    assert "vecrun run --implementation right --only s/split" in shown


def test_hostile_text_stays_text(visit, report):
    page = visit(report)
    assert f"s/{TAG}\\ud800" in listed(page)
    assert f'observed: "{TAG}"' in page.text_content("#vectors")
    assert page.locator("img, a").count() == 0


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
