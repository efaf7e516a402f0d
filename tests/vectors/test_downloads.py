"""Suites from a download: archives, single files, and what can go wrong."""

import tarfile

import pytest
from origins import Link, doubling, serving, tar_of, zip_of
from pinned_suites import FILES, assert_refused, cases_in, configure
from support import needs, needs_posix
from vecrun.base.errors import VecrunError
from vecrun.vectors.sources.pinned.download import _origin_of

pytestmark = [needs("git"), needs_posix]


def test_a_download_can_be_one_file(work, server):
    configure(work, server.offer("my%20vectors.json", doubling(1).encode()), "")
    assert [(case.id, case.origin.file) for case in cases_in(work)] == [("s/n1", "my vectors.json")]


def test_a_download_that_is_one_file_needs_no_ending(work, server):
    configure(work, server.offer("latest", doubling(1).encode()), "")
    assert [case.id for case in cases_in(work)] == ["s/n1"]


def redirect_to(place):
    def answer(handler):
        handler.send_response(302)
        handler.send_header("Location", place)
        handler.end_headers()

    return answer


@pytest.mark.parametrize(("host", "keeps"), [("LOCALHOST", True), ("127.0.0.1", False)])
def test_a_password_goes_to_one_name_of_a_host_in_any_letter_case(work, server, host, keeps):
    source = server.offer("v.json", doubling(1).encode())
    configure(work, source.replace("127.0.0.1", "me:word@localhost"), "")
    server.files["/moved"] = server.files["/v.json"]
    server.files["/v.json"] = redirect_to(f"http://{host}:{server.server_port}/moved")
    assert work.vecrun("list", env={"no_proxy": "*"}).code == 0
    assert [bool(password) for _, password in server.requests] == [True, keeps]


def test_an_origin_has_a_scheme_and_that_schemes_usual_port():
    assert _origin_of("https://a/x") == _origin_of("https://a:443/y") != _origin_of("http://a:443")
    assert _origin_of("http://a") == _origin_of("http://a:80") != _origin_of("https://a")


def test_a_password_follows_a_redirect_only_to_the_same_server(work, server):
    data = doubling(1).encode()
    configure(work, server.offer("v.json", data).replace("://", "://me:word@"), "")
    with serving() as other:
        other.offer("v.json", data)
        server.files["/v.json"] = redirect_to("/moved")
        server.files["/moved"] = redirect_to(f"{other.address}/v.json")
        assert len(cases_in(work)) == 1
    assert server.requests == [("/v.json", "Basic bWU6d29yZA=="), ("/moved", "Basic bWU6d29yZA==")]
    assert other.requests == [("/v.json", None)]


def _special(kind, target=""):
    info = tarfile.TarInfo()
    info.type, info.linkname = kind, target
    return info


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zip_of({"../out.json": "x"}), '"../out.json" leaves'),
        (zip_of({"..\\out.json": "x"}), '"../out.json" leaves'),
        (tar_of({"/out.json": "x"}), '"/out.json" leaves'),
        (zip_of({"a": Link("../../..")}), 'the link "a" leaves'),
        (tar_of({"a": Link("/")}), 'the link "a" leaves'),
        (tar_of({"a": Link("."), "b": Link("a/..")}), 'the link "b" leaves'),
        (tar_of({"a": Link("."), "a/b": "x"}), 'the member "a/b" cannot be unpacked'),
        (tar_of({"a": _special(tarfile.LNKTYPE, "../proof")}), 'the link "a" leaves'),
        (tar_of({"a": _special(tarfile.FIFOTYPE)}), "a device or a pipe"),
        (tar_of({"a": "x", "./a": "y"}), "another member has its name"),
        (
            zip_of({"a": "0" * 60_000, "b": "0" * 60_000}),
            "unpacks to is past the limit (file_bytes",
        ),
        (tar_of({str(n): "" for n in range(300)}), "unpacks to is past the limit (file_bytes"),
        (b"1" * 100_001, "the download's size is past the limit"),
        (zip_of(FILES)[:-30], "the archive cannot be unpacked"),
        (b"<html>", "is no zip or tar"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_is_refused(work, server, data, cause):
    configure(work, server.offer("v.zip", data), top="limits.file_bytes = 100_000")
    with pytest.raises(VecrunError) as refusal:
        cases_in(work)
    assert cause in str(refusal.value) and server.address in str(refusal.value)
    assert [path.name for path in work.cache.rglob("*")] == ["sources"]


def test_faults_of_a_download_are_named(work, server):
    data = zip_of(FILES)
    configure(work, server.offer("v.zip", data))
    server.files["/v.zip"] = lambda handler: (handler.start(len(data)), handler.wfile.write(b"PK"))
    assert_refused(work, "cut off after 2 bytes")
    server.files["/v.zip"] = data + b" "
    assert_refused(work, "its SHA-256 is", "but `sha256` is")
    del server.files["/v.zip"]
    assert_refused(work, "answered 404")
    server.files["/v.zip"] = data
    assert len(cases_in(work)) == 3
