"""What a maintainer looks for in the HTML report, in a real browser."""

import shlex

import pytest
from pages import fields, found, listed, matrix, off_the_screen, open_vector
from support import Workspace

pytestmark = pytest.mark.slow

CONFIG = """
[suites.s]
path = "s.json"
[implementations.mine]
python = "adapter.py:answer"
rejects = ["ValueError"]
"""
ADAPTER = """
    def answer(value):
        if value == "talk":
            print("looking at the input")
        if value == "no":
            raise ValueError("bad 'thing' at column 17")
        if str(value).startswith("cause"):
            raise ValueError(value)
        return "x" * 40_000 + "needle" + "x" * 40_000 if value == "huge" else "wrong"
"""
PADDING = "and some words that make the value too long for one line"
RIGHT_TO_LEFT = ["שלום", 1, "مرحبا", 2, "١", "٢"]  # noqa: RUF001


def failing(name, value, **members):
    return {"id": name, "input": value, "expected": {"output": 1}, **members}


def project(work, vectors, config=CONFIG):
    work.write("vecrun.toml", config)
    work.write("adapter.py", ADAPTER)
    work.suite("s.json", vectors)


def page_of(work, *command, **keywords):
    work.vecrun(*command, "--html", "report.html", **keywords)
    return work.path / "report.html"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("triage"))
    vectors = [
        failing("short", {"kind": "a", "list": [1, 2]}),
        failing("laid-out", {"kind": "a", "list": [1, 2], "more": PADDING}),
        failing("lines-short", 'say "hi"\nthen \\d'),
        failing("lines-long", f'say "hi"\nthen \\d\n{PADDING}'),
        failing("talk", "talk"),
        failing("no", "no"),
        failing("huge", "huge"),
        failing("large-input", "y" * 20_000),
        failing("script", RIGHT_TO_LEFT),
        failing("excused", 0),
        failing("changed", 0),
        {"id": "base", "inputs": {"size": 1}, "expected": {"output": "wrong"}},
        {"id": "derived", "inputs": {"based_on": "base", "size": 2}, "expected": {"output": 1}},
        *(
            failing(f"v{n}", f"cause {chr(97 + n % 20) * 3}", tags=[f"t{n // 2}"])
            for n in range(160)
        ),
    ]
    project(work, vectors)
    gap = '[[gap]]\nid = "{0}"\nreason = "Known"\nvectors = ["s/{0}"]\nlink = "docs/bugs.md#12"\n'
    gap += 'observed = {{ verdict = "valid", output = "{1}" }}\n'
    work.write("known-gaps.toml", gap.format("excused", "wrong") + gap.format("changed", "older"))
    return page_of(work, "run")


def test_search_ignores_layout_and_escapes_and_says_what_it_did(visit, report):
    page = visit(report)
    for texts, ids in [
        (['"kind":"a"', '"kind": "a"', '{ "kind" : "a", "list": [1, 2]'], ["short", "laid-out"]),
        (['say "hi"', r"\"hi\"\nthen", r"then \d", r"then \\d"], ["lines-short", "lines-long"]),
        (["column 17, thing", "thing: bad"], ["no"]),
        (["expected invalid, observed valid"], []),
    ]:
        for text in texts:
            page.fill("#text", text)
            assert listed(page) == [f"s/{name}" for name in ids], text
    assert "its words were looked for" in page.inner_text("#searched")
    page.fill("#text", "needle")
    assert "Shortened text could hide a match in 2 more" in page.inner_text("#searched")
    page.fill("#text", "")
    assert page.inner_text("#searched") == ""


def test_a_large_report_says_how_many_vectors_a_search_could_not_see(visit, work):
    project(work, [failing(f"v{n}", "y" * 7000 + "needle" + "y" * 7000) for n in range(800)])
    page = visit(page_of(work, "run"), "text=needle")
    assert 0 < found(page) < 800
    assert f"hide a match in {800 - found(page)} more" in page.inner_text("#searched")


def test_a_shortened_value_says_so(visit, report):
    page = visit(report)
    opened = open_vector(page, "s/huge")
    assert opened.get_by_role("button", name="Show all").count() == 0
    opened.get_by_role("button", name="Show more (some is left out)").click()
    assert opened.locator(".left-out").inner_text() == "30,008 characters are left out here"
    assert fields(opened)["observed valid"].count("x") == 50_000 - 2
    assert "only this excerpt" in fields(open_vector(page, "s/large-input"))["input"]


def test_an_opened_vector_has_all_that_explains_it(visit, report):
    page = visit(report)
    assert fields(open_vector(page, "s/talk"))["printed"] == "looking at the input"
    derived = fields(open_vector(page, "s/derived"))
    assert (derived["based on"], derived["with"]) == ("s/base", '{"size":2}')
    changed = fields(open_vector(page, "s/changed"))
    assert "older" in changed["was"]
    assert "wrong" in changed["is"]
    assert "docs/bugs.md#12" in page.inner_text("#gaps")
    assert "docs/bugs.md#12" in open_vector(page, "s/excused").inner_text()
    assert page.locator("a:not([href^='#'])").count() == 0


def test_what_a_whole_run_printed_is_shown_without_secrets_or_paths_but_on_no_site(visit, work):
    project(work, [failing("talk", "talk")], CONFIG + 'env = { KEY = "${KEY}" }')
    talking = "import os\nprint('loaded', __file__, os.environ['KEY'])\n"
    work.write("adapter.py", talking + work.read("adapter.py"))
    file = page_of(work, "run", env={"KEY": "a-secret-value"})
    assert "loaded adapter.py" in visit(file).text_content("#printed")
    assert "a-secret-value" not in file.read_text()
    work.vecrun("run", "--out", "sealed", env={"KEY": "a-secret-value"})
    work.vecrun("site", "sealed", "--out", "site")
    assert "looking at the input" not in work.read("site/index.html")


def test_merge_and_analyze_keep_the_message_and_the_rerun_command(visit, work):
    project(work, [failing("talk", "talk"), failing("no", "no")])
    for n in (1, 2):
        work.vecrun("run", "--shard", f"{n}/2", "--json", f"{n}.json")
    work.vecrun("run", "--out", "sealed")
    for command in (["merge", "1.json", "2.json"], ["analyze", "sealed"]):
        shown = fields(open_vector(visit(page_of(work, *command)), "s/no"))
        assert shown["observed invalid"] == "ValueError: bad 'thing' at column 17"
        assert work.run(*shlex.split(shown["rerun"])[2:]).statuses == {"s/no": "fail"}


def test_the_reference_is_named_with_its_own_message(visit, work):
    lax = '[implementations.lax]\npython = "builtins:len"'
    project(work, [{"id": "no", "input": "no"}, {"id": "yes", "input": "yes"}], CONFIG + lax)
    work.vecrun("run", "--reference", "mine", "--out", "sealed")
    shown = fields(open_vector(visit(page_of(work, "analyze", "sealed")), "s/no"))
    assert "column 17" in shown["expected invalid, from the reference mine"]
    assert shown["observed valid"] == "2"
    assert work.run(*shlex.split(shown["rerun"])[2:]).statuses == {"s/no": "fail"}


def test_vectors_that_were_not_run_stand_apart_from_failures(visit, work):
    absent = '[implementations.broken]\npython = "broken.py:answer"'
    project(work, [failing("a", 1), failing("b", 2)], CONFIG + absent)
    work.write("broken.py", "import an_absent_library")
    page = visit(file := page_of(work, "run"))
    assert matrix(page) == ["s 2 fail 2 not run"]
    assert "not run" not in page.inner_text("#causes")
    page.locator("#matrix").get_by_role("button", name="2 not run").click()
    assert page.get_by_label("not run").is_checked()
    assert fields(open_vector(page, "s/a"))["message"] == "the implementation cannot start"
    rows = visit(file, java_script_enabled=False).locator("#totals tr").all_inner_texts()
    assert (rows[0].split()[-2:], rows[2].split()[2:]) == (["not", "run"], [*"00002"])


def test_back_undoes_a_step_however_many_vectors_were_opened_and_closed(visit, report):
    page = visit(report)
    page.fill("#text", "lines-")
    for name in ["s/lines-short", "s/lines-long"] * 2:
        open_vector(page, name)
    page.go_back()
    assert found(page) == 173


def test_the_pages_of_the_matrix_and_the_causes_are_in_the_address(visit, report):
    def shown(page):
        return matrix(page), page.inner_text("#causes")

    first = shown(page := visit(report, "by=tag"))
    page.locator("#matrix-pages").get_by_text("Next").click()
    page.locator("#cause-pages").get_by_text("Next").click()
    page.locator("#causes button").first.click()
    second = shown(page)
    assert first[0] != second[0]
    assert first[1] != second[1]
    assert shown(visit(report, page.url.partition("#")[2])) == second
    for _ in range(3):
        page.go_back()
    assert shown(page) == first


def test_a_tag_that_only_one_vector_has_makes_no_row(work, visit):
    tags = [["example-1", "table"], ["example-2", "table"], ["example-3"], []]
    project(work, [failing(f"v{n}", 0, tags=own) for n, own in enumerate(tags)])
    page = visit(report := page_of(work, "run"), "by=tag")
    rows = page.locator("#matrix tbody th")
    assert rows.all_inner_texts() == ["table", "(other tags)", "(no tag)"]
    rows.get_by_text("(other tags)").click()
    assert found(page) == 1
    assert found(visit(report, "tag=example-2")) == 1


def test_json_keeps_its_order_around_arabic_and_hebrew(visit, report):
    text = open_vector(visit(report), "s/script").locator("pre").first
    lefts = text.evaluate(
        """pre => {
            const walker = document.createTreeWalker(pre, NodeFilter.SHOW_TEXT), lefts = [];
            for (let node; node = walker.nextNode(); ) for (let n = 0; n < node.length; n++) {
                const range = new Range();
                range.setStart(node, n), range.setEnd(node, n + 1);
                lefts.push(range.getBoundingClientRect().left);
            }
            return lefts;
        }"""
    )
    seen = "".join(c for _, c in sorted(zip(lefts, text.text_content(), strict=True)))
    # Each word reads from the right, and everything else from the left.
    assert seen == f'["{RIGHT_TO_LEFT[0][::-1]}",1,"{RIGHT_TO_LEFT[2][::-1]}",2,"١","٢"]'  # noqa: RUF001


def test_the_next_page_is_a_few_keys_away(visit, report):
    page = visit(report)
    page.keyboard.press("/")
    for _ in range(7):  # past four statuses, Previous and the number
        page.keyboard.press("Tab")
    for number in (2, 3):
        page.keyboard.press("Enter")
        assert page.url.endswith(f"#page={number}")
    page.locator("#vector-pages").get_by_text("Previous").press("Enter")
    page.keyboard.press("Enter")
    assert listed(page)[0] == "s/short"


def test_no_number_breaks_on_a_phone_without_javascript(visit, work):
    name = "a-suite-with-a-rather-long-name"
    project(work, [failing(f"v{n}", n) for n in range(1200)], CONFIG.replace(".s]", f".{name}]"))
    phone = {"width": 320, "height": 640}
    page = visit(page_of(work, "run"), java_script_enabled=False, viewport=phone)
    cells = page.locator("#totals td")
    assert cells.nth(3).inner_text() == "1200"
    assert cells.nth(3).bounding_box()["height"] < 30
    assert off_the_screen(page) == []
