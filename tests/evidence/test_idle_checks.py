"""A cross-check does not pass by comparing nothing with nothing."""

import pytest
from support import needs_posix

pytestmark = needs_posix

DOCUMENT = {"a": 1, "timing": {"wall": 2}, "extra": {"value": 1, "none": []}}


def check(work, anchors, printed=DOCUMENT):
    work.write("printed.json", printed)
    for number, (_, document) in enumerate(anchors):
        work.write(f"{number}.json", document)
    listed = ", ".join(f'{{ file = "{n}.json", at = "{at}" }}' for n, (at, _) in enumerate(anchors))
    work.write(
        "vecrun.toml",
        f"""
        [crosschecks.c]
        reference = {{ exec = ["cat", "printed.json"] }}
        candidates = {{ n = {{ exec = ["cat", "printed.json"] }} }}
        anchors = [{listed}]
        optional = ["/extra"]
        match = [{{ at = "/timing/*", as = "ignore" }}]
        """,
    )
    return work.run("c", "--out", "b", "--strict", command="crosscheck")


def test_an_anchor_that_can_check_nothing_fails(work):
    places = ["/extra/valeu", "/timing", "/extra/value", "/extra/none", "/a"]
    run = check(work, [(at, DOCUMENT) for at in places])
    anchored = [status for name, status in run.statuses.items() if "/anchor/" in name]
    assert anchored == ["fail", "fail", "pass", "pass", "pass"]
    assert "0.json has nothing at /extra/valeu" in run.log
    assert "1.json would check nothing" in run.log


@pytest.mark.slow
def test_an_anchor_for_a_section_that_is_not_printed_gets_a_note(work):
    run = check(work, [("/extra/value", DOCUMENT)], {"a": 1})
    assert run.code == 0 and "the anchor 0.json checked nothing" in run.log, run


@pytest.mark.slow
def test_an_anchor_that_lacks_the_section_that_is_printed_is_a_doubt(work):
    run = check(work, [("/extra", {"a": 1})])
    assert run.code == 1 and "it lacks /extra" in run.report["doubts"][0], run


@pytest.mark.slow
def test_a_document_whose_every_value_is_ignored_is_not_green(work):
    run = check(work, [], {"timing": {"wall": 2}})
    assert run.code == 1 and "nothing in its document was compared" in run.log, run
