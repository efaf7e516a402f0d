"""XML that includes other files."""

import gzip

import pytest
from bundles import contents, sealed
from listing import listed, refusal
from support import needs_posix

XI = "http://www.w3.org/2001/XInclude"


def case(text):
    return f"<t>{text}</t>"


def suite(work, content, path="v/main.xml", keys=""):
    work.write("v/main.xml", f'<r xmlns:xi="{XI}">\n{content}</r>')
    mapping = """format = 'xml'\ncases = './/t'\ninput = 'case."#text"'"""
    work.write("vecrun.toml", f"[suites.s]\npath = '{path}'\n{mapping}\n{keys}")


@pytest.mark.parametrize("path", ["v/main.xml", "v", "v/**/*.xml"])
def test_included_records_run_once_in_order_and_have_their_own_places(work, path):
    work.write("v/sub/a b.xml", f'<p>\n\n{case(2)}<include xmlns="{XI}" href="../c.xml"/></p>')
    work.write("v/c.xml.gz", gzip.compress(b'<t><xi:include href="d.txt" parse="text"/></t>'))
    work.write("v/d.txt", "<3&")
    fallback = f"<xi:fallback>{case('unused')}</xi:fallback>"
    include = f'<xi:include xml:base="sub/" href="a%20b.xml">{fallback}</xi:include>'
    suite(work, case(1) + include + case(4), path)
    found = listed(work)
    assert found.each("input") == {f"main/0/{n}": v for n, v in enumerate(["1", "2", "<3&", "4"])}
    assert [(each["file"], each["line"]) for each in found.vectors.values()] == [
        ("v/main.xml", 2),
        ("v/sub/a b.xml", 3),
        ("v/c.xml.gz", 1),
        ("v/main.xml", 2),
    ]
    assert not found.doubts


def test_an_element_of_another_namespace_includes_nothing(work):
    suite(
        work, case('<include href="a.xml">1</include><xi:include xmlns:xi="urn:x">2</xi:include>')
    )
    assert listed(work).inputs == ["12"]


def test_what_is_included_is_accounted_for(work):
    work.write("v/a.xml", '<t fails="yes">1</t>')
    work.write("v/spare.txt", "")
    lost = f'<xi:include href="b.xml"><xi:fallback>{case(2)}</xi:fallback></xi:include>'
    suite(work, f'<xi:include href="a.xml"/>{lost}', "v")
    found = listed(work)
    assert found.inputs == ["1", "2"]
    assert sorted(found.doubts) == ["field:@fails", "file:*.txt", "file:b.xml"]


def test_a_bundle_holds_what_is_included(work):
    work.write("v/a.txt", b"caf\xe9")
    work.write("f.py", "def f(x): return x")
    include = '<xi:include href="a.txt" parse="text" encoding="latin-1"/>'
    suite(work, case(include), keys="""expect = [{ output = "'café'" }]""")
    assert sealed(work, "b", "--python", "f.py:f").statuses == {"s/main/0/0": "pass"}
    assert contents(work.path / "b")["inputs/sources/s/a.txt"] == b"caf\xe9"


@pytest.mark.parametrize(
    ("include", "message"),
    [
        ('href="none.xml"/>', 'main.xml, line 2: xi:include: there is no file "none.xml"'),
        ('href="main.xml"/>', "main.xml include itself"),
        ('href="loop.xml"/>', "loop.xml, line 1: xi:include makes"),
        ('href="broken.xml"/>', "broken.xml, line 2: not valid XML"),
        ('href="a.xml" xpointer="element(/1)"/>', "only include a whole file"),
        ('href="a.xml#b"/>', "only include a whole file"),
        ("/>", "only include a whole file"),
        ('href="a.xml" parse="html"/>', 'parse="html"'),
        ('href="a.xml"><t/></xi:include>', "<t> cannot stand here"),
        ('href="a.xml"/><xi:fallback/>', "<xi:fallback> cannot stand here"),
        ('href="../outside.xml"><xi:fallback/></xi:include>', "leaves the suite"),
        ('href="%2e%2e/outside.xml" parse="text"/>', "leaves the suite"),
        ('href="outside.xml" xml:base="../"/>', "leaves the suite"),
        ('href="file:a.xml"/>', "leaves the suite"),
        ('href=".a.xml"/>', "hidden name"),
        ('href="30.xml"/>', "what xi:include repeats is past the limit"),
    ],
)
def test_what_cannot_be_included(work, include, message):
    for name in ("outside.xml", "v/a.xml", "v/.a.xml", "v/0.xml"):
        work.write(name, case(1))
    work.write("v/loop.xml", '<xi:include href="main.xml"/>')
    work.write("v/broken.xml", "<t>\n</u>")
    for n in range(30):
        work.write(f"v/{n + 1}.xml", "<p>" + f'<xi:include href="{n}.xml"/>' * 2 + "</p>")
    suite(work, f"{case(0)}<xi:include {include}", keys="[limits]\nvector_bytes = 50000")
    assert message in refusal(work)


@needs_posix
@pytest.mark.parametrize("link", ["a.xml", "a.xml.gz"])
def test_a_link_cannot_lead_out_of_the_suite(work, link):
    suite(work, '<xi:include href="a.xml"/>')
    (work.path / "v" / link).symlink_to(work.write("outside.xml", case(1)))
    assert "leaves the suite" in refusal(work)
