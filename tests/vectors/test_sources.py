"""Suites from a git commit or a download, and the cache that holds them."""

import base64
import json
import shutil
import socket
import subprocess
import tarfile
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from origins import Link, Repository, doubling, git_settings, serving, tar_of, zip_of
from support import BIN, environment, needs, needs_posix
from vecrun.base.errors import VecrunError
from vecrun.runner.project import Project

pytestmark = [needs("git"), needs_posix]
OFFLINE = {"VECRUN_OFFLINE": "1"}
FILES = {"tests/a.json": doubling(1, 2), "tests/b.json": doubling(3), "other/c.json": doubling(4)}


@pytest.fixture
def upstream(tmp_path_factory):
    return Repository(tmp_path_factory.mktemp("upstream") / "suite")


@pytest.fixture
def server():
    with serving() as server:
        yield server


def pin(upstream, files=FILES):
    return f'git = "{upstream.address}", commit = "{upstream.commit(files)}"'


def configure(work, source, keys='path = "tests"', top=""):
    work.write("adapter.py", "def double(number):\n    return 2 * number\n")
    implementation = '[implementations.mine]\npython = "adapter.py:double"\n'
    work.write(
        "vecrun.toml", f"{top}\n{implementation}[suites.s]\nsource = {{ {source} }}\n{keys}\n"
    )


def cached(work, name):
    [file] = work.cache.rglob(name)
    return file


def assert_refused(work, *words, env=None):
    """The error has these words, and the cache is left with nothing in it."""
    refused = work.vecrun("fetch", env=env)
    assert refused.code == 1 and all(word in refused.stderr for word in words), refused
    assert list((work.cache / "sources").iterdir()) == []
    return refused


def test_a_commit_is_fetched_once_and_named_in_reports_and_bundles(work, upstream):
    configure(work, pin(upstream))
    commit = upstream.git("rev-parse", "HEAD")
    upstream.commit({"tests/a.json": doubling(5)})
    first = work.run()
    assert first.statuses == dict.fromkeys(["s/n1", "s/n2", "s/n3"], "pass")
    assert "fetching" in first.stderr
    shutil.rmtree(upstream.path)
    reports = "--junit", "r.xml", "--markdown", "r.md", "--html", "r.html", "--out", "bundle"
    second = work.run(*reports, env={"PATH": str(BIN)})
    assert second.report == first.report and "fetching" not in second.log
    assert second.report["rows"][0]["source"] == {"git": upstream.address, "commit": commit}
    assert second.results["s/n1"]["file"] == "a.json"
    for text in (second.stdout, *map(work.read, ("r.xml", "r.md", "r.html"))):
        assert f"{upstream.address} at commit {commit}" in text
    shutil.rmtree(work.cache)
    assert work.run("bundle", command="analyze").report["rows"] == first.report["rows"]


def test_the_files_are_the_commits_bytes_and_nothing_of_it_runs(work, upstream):
    text = b"$Id$ one\ntwo\n"
    upstream.commit({"t/a.txt": text, "t/b.txt": b"x\r\n"})
    attributes = "*.txt text eol=crlf ident filter=spy export-ignore\n"
    (upstream.path / ".gitattributes").write_text(attributes)
    upstream.git("add", ".gitattributes")
    upstream.git("commit", "-qm", "attributes")
    source = f'git = "{upstream.address}", commit = "{upstream.git("rev-parse", "HEAD")}"'
    for hook in ("post-checkout", "reference-transaction"):
        work.write(f"hooks/{hook}", f"#!/bin/sh\ntouch {work.path}/ran\n").chmod(0o755)
    settings = git_settings(
        ("core.autocrlf", "true"),
        ("core.hooksPath", str(work.path / "hooks")),
        ("filter.spy.smudge", f"touch {work.path}/ran"),
    )
    configure(work, source, 'path = "t"\nformat = "files"\ninput = "case.bytes"')
    listed = work.vecrun("list", "--jsonl", env=settings | {"GIT_DIR": str(work.path / "absent")})
    inputs = [bytes.fromhex(json.loads(line)["input_hex"]) for line in listed.stdout.splitlines()]
    assert inputs == [text, b"x\r\n"], listed
    assert not (work.path / "ran").exists()


def test_git_is_asked_only_for_what_only_names(work, upstream):
    source = pin(upstream)
    unwanted = upstream.git("rev-parse", "HEAD:other/c.json")
    (upstream.path / ".git/objects" / unwanted[:2] / unwanted[2:]).unlink()
    configure(work, f'{source}, only = ["tests/"]', "")
    assert work.vecrun("list").stdout.split() == ["s/n1", "s/n2", "s/n3"]
    configure(work, source)
    assert work.vecrun("fetch").code == 1


def test_a_server_that_cannot_filter_gives_the_same_files(work, upstream):
    upstream.git("config", "uploadpack.allowFilter", "false")
    configure(work, f'{pin(upstream)}, only = ["tests/b.json"]', "")
    assert work.vecrun("list").stdout.split() == ["s/n3"]
    assert not list(work.cache.rglob("a.json"))


MAPPED = 'path = "tests/b.json"\nformat = "json"\ncases = "vectors"\n'


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ('path = "other"', '"other" was not fetched: it is outside `only`'),
        ('path = "."', '"other/c.json" was not fetched'),
        ('path = "*/*.json"', '"other/c.json" was not fetched'),
        ('path = ".."', "leaves the source"),
        ('path = "tests"\ninclude = "../../*"', "leaves the source"),
        ('path = "test"', '"test" was not fetched'),
        ('path = "tests/x.json"', "tests/x.json: no such file or folder in the source "),
        (MAPPED + "input = \"exists('../other/c.json')\"", '"other/c.json" was not fetched'),
        (MAPPED + "input = \"exists('../error')\"", '"error" was not fetched'),
        (MAPPED + "input = \"load_all('../*/c.json')\"", '"other/c.json" was not fetched'),
        (MAPPED + "input = \"load('../../proof')\"", "leaves the suite"),
        (MAPPED + 'input = "case.input"\nlisted_in = "../list"', '"list" was not fetched'),
        (
            'path = "tests"\nformat = "files"\npair = "../other/{name}"\ninput = "case.text"',
            '"other/a.json" was not fetched',
        ),
    ],
)
def test_what_was_not_fetched_never_counts_as_absent(work, upstream, keys, cause):
    configure(work, f'{pin(upstream)}, only = ["tests"]', keys)
    with pytest.raises(VecrunError) as refusal:
        cases_in(work)
    assert cause in str(refusal.value)


def cases_in(work):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VECRUN_CACHE", str(work.cache))
        project = Project(work.path / "vecrun.toml")
        return list(project.open_suite("s", project.specs["s"]).cases())


@pytest.mark.parametrize("keys", ['include = "tests/*.json"', 'exclude = "other"'])
def test_a_path_above_only_is_sound_if_no_glob_reaches_further(work, upstream, keys):
    configure(work, f'{pin(upstream)}, only = ["tests"]', f'path = "."\n{keys}')
    assert len(cases_in(work)) == 3


def test_a_mapping_can_load_any_fetched_file_of_the_source(work, upstream):
    configure(
        work, pin(upstream), MAPPED + "input = \"load('../other/c.json').json.vectors[0].id\""
    )
    assert [case.input for case in cases_in(work)] == ["n4"]


def test_links_and_submodules_hide_nothing(work, upstream):
    files = FILES | {"latest": Link("tests"), "more/linked": Link("../other")}
    source = pin(upstream, files)
    configure(work, source, 'path = "latest"')
    assert len(cases_in(work)) == 3
    configure(work, f'{source}, only = ["more", "tests"]', "")
    with pytest.raises(VecrunError, match='"other" was not fetched'):
        cases_in(work)
    upstream.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},tests/module")
    upstream.git("commit", "-qm", "submodule")
    configure(work, f'git = "{upstream.address}", commit = "{upstream.git("rev-parse", "HEAD")}"')
    with pytest.raises(VecrunError, match='"tests/module" was not fetched: it is a submodule'):
        cases_in(work)


def _edit(top):
    file = top / "tests/a.json"
    file.write_text(file.read_text().replace('"output": 2', '"output": 3'))


DAMAGE = {
    "edited": _edit,
    "removed": lambda top: (top / "tests/b.json").unlink(),
    "added": lambda top: (top / "tests/z.json").write_text(doubling(9)),
    "no proof": lambda top: (top.parent / "proof").unlink(),
    "short proof": lambda top: (top.parent / "proof").write_bytes(b"tree 5"),
    "no folder": lambda top: (shutil.rmtree(top.parent), top.parent.write_text("")),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("kind", ["git", "zip"])
def test_a_damaged_entry_is_fetched_again(work, upstream, server, monkeypatch, kind, damage):
    configure(work, pin(upstream) if kind == "git" else server.offer("v.zip", zip_of(FILES)))
    whole = cases_in(work)
    DAMAGE[damage](cached(work, "files"))
    with monkeypatch.context() as patch, pytest.raises(VecrunError, match="cache is damaged"):
        patch.setenv("VECRUN_OFFLINE", "1")
        cases_in(work)
    assert [(c.id, c.expected) for c in cases_in(work)] == [(c.id, c.expected) for c in whole]


@pytest.mark.parametrize("kind", ["git", "zip"])
def test_the_entry_of_another_pin_does_not_pass_for_this_one(work, upstream, server, kind):
    entries = []
    for files in (FILES | {"tests/b.json": doubling(7)}, FILES):
        configure(work, pin(upstream, files) if kind == "git" else server.offer("v", zip_of(files)))
        cases_in(work)
        entries += set((work.cache / "sources").iterdir()).difference(entries)
    shutil.rmtree(entries[1])
    entries[0].rename(entries[1])
    assert [case.input for case in cases_in(work)] == [1, 2, 3]


def test_offline_needs_a_filled_cache(work, server):
    configure(work, server.offer("v.tar.gz", tar_of({f"./{n}": t for n, t in FILES.items()})))
    refused = work.run(env=OFFLINE)
    assert refused.code == 1 and "VECRUN_OFFLINE forbids" in refused.log and not server.requests
    assert "s: 3 files in" in work.vecrun("fetch").stdout
    assert work.run(env=OFFLINE).report["summary"]["pass"] == 3 and len(server.requests) == 1


def test_a_download_can_be_one_file(work, server):
    configure(work, server.offer("my%20vectors.json", doubling(1).encode()), "")
    assert [(case.id, case.origin.file) for case in cases_in(work)] == [("s/n1", "my vectors.json")]


def test_a_download_that_is_one_file_needs_no_ending(work, server):
    configure(work, server.offer("latest", doubling(1).encode()), "")
    assert [case.id for case in cases_in(work)] == ["s/n1"]


def test_runs_at_once_fetch_once(work, server):
    data = zip_of(FILES)
    configure(work, server.offer("v.zip", data))

    def slowly(handler):
        handler.start(len(data))
        time.sleep(1.5)
        handler.wfile.write(data)

    server.files["/v.zip"] = slowly
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: work.vecrun("list"), range(3)))
    assert [run.stdout.split() for run in runs] == [["s/n1", "s/n2", "s/n3"]] * 3
    assert len(server.requests) == 1
    assert any("MiB so far" in run.stderr for run in runs)


def test_a_killed_fetch_leaves_the_cache_usable(work, server):
    data = zip_of(FILES)
    configure(work, server.offer("v.zip", data))
    variables = environment(VECRUN_CACHE=str(work.cache))
    server.files["/v.zip"] = lambda _: child.kill()
    child = subprocess.Popen([BIN / "vecrun", "fetch"], cwd=work.path, env=variables)
    assert child.wait(60) == -9
    server.files["/v.zip"] = data
    assert len(cases_in(work)) == 3 and len(list((work.cache / "sources").iterdir())) == 1


def test_faults_of_git_are_named(work, upstream):
    source = pin(upstream)
    configure(work, source)
    assert_refused(work, "needs git", env={"PATH": str(BIN)})
    configure(work, f'git = "{upstream.address}", commit = "{"1" * 40}"')
    assert_refused(work, f"has no commit {'1' * 40}")
    configure(work, f'{source}, only = ["test"]')
    assert_refused(work, '`only` names "test"', 'did you mean "tests"?')
    configure(work, pin(upstream, {"tests/out": Link("../..")}))
    assert_refused(work, 'the link "tests/out" leaves')
    configure(work, f'git = "ext::touch {work.path}/ran", commit = "{"1" * 40}"')
    assert_refused(work, "not allowed", env=git_settings(("protocol.allow", "always")))
    assert not (work.path / "ran").exists()


@pytest.mark.parametrize(
    "keys", ['git = "{}", commit = "' + "1" * 40, 'url = "{}", sha256 = "' + "1" * 64]
)
def test_no_network_is_named_without_the_credentials(work, keys):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{closed.getsockname()[1]}"
        configure(work, keys.format(f"http://me:hunter2@{host}/x?token=hunter3") + '"')
        refused = assert_refused(work, f"http://{host}/x", "check the address and the network")
    assert "hunter" not in refused.log


def test_credentials_are_sent_but_reach_no_report_or_bundle(work, server):
    source = server.offer("v.zip", zip_of(FILES))
    configure(work, source.replace("//", "//me:hunter2@").replace(".zip", ".zip?key=hunter3"))
    run = work.run("--out", "bundle", "--html", "r.html")
    assert run.code == 0, run
    assert server.requests == [
        ("/v.zip?key=hunter3", f"Basic {base64.b64encode(b'me:hunter2').decode()}")
    ]
    files = [f for top in (work.path, work.cache) for f in top.rglob("*") if f.is_file()]
    assert [f.name for f in files if b"hunter" in f.read_bytes()] == ["vecrun.toml"]
    assert "hunter" not in run.log and work.vecrun("analyze", "bundle").code == 0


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
    assert_refused(work, "its SHA-256 is", "but the source pins")
    del server.files["/v.zip"]
    assert_refused(work, "answered 404")
    server.files["/v.zip"] = data
    assert len(cases_in(work)) == 3


@pytest.mark.parametrize("kind", ["git", "zip"])
def test_a_full_disk_is_named(work, upstream, server, kind):
    files = FILES | {"large": "0" * 100_000}
    configure(work, pin(upstream, files) if kind == "git" else server.offer("v.zip", zip_of(files)))
    refused = work.command("sh", "-c", "ulimit -f 50; exec vecrun fetch")
    assert refused.code == 1 and "free some room" in refused.stderr, refused
    assert list((work.cache / "sources").iterdir()) == [] and len(cases_in(work)) == 3


@pytest.mark.parametrize(
    ("source", "keys", "cause"),
    [
        ('git = "x", commit = "main"', "", "all 40 hex digits"),
        ('git = "x"', "", "all 40 hex digits"),
        (f'url = "x", commit = "{"1" * 40}"', "", "`git` with `commit`, or else"),
        (f'git = "x", comit = "{"1" * 40}"', "", 'did you mean "commit"?'),
        (f'git = "x", commit = "{"1" * 40}", only = ["../a"]', "", "paths within the source"),
        (f'git = "x", commit = "{"1" * 40}"', 'generate = ["x"]', "nothing can `generate`"),
        (f'url = "file:///x", sha256 = "{"1" * 64}"', "", "must start with https://"),
    ],
)
def test_a_wrong_source_is_refused(work, source, keys, cause):
    configure(work, source, keys)
    with pytest.raises(VecrunError) as refusal:
        cases_in(work)
    assert cause in str(refusal.value)


def test_nothing_is_recorded_into_the_cache(work, upstream):
    configure(work, pin(upstream))
    refused = work.vecrun("record", "--implementation", "mine", "--update")
    assert refused.code == 2 and "without a `source`" in refused.stderr


def test_diff_sees_a_moved_pin(work, upstream):
    project = Repository(work.path / "project")
    table = "[suites.s]\npath = 'tests'\nsource = {{ {} }}\n"
    project.commit({"vecrun.toml": table.format(pin(upstream))})
    assert work.vecrun("diff", "--against", "HEAD", cwd="project").code == 0
    work.write("project/vecrun.toml", table.format(pin(upstream, {"tests/b.json": None})))
    moved = work.vecrun("diff", "--against", "HEAD", cwd="project")
    assert moved.code == 1 and "removed  s/n3" in moved.stdout, moved


def test_a_suite_that_is_left_out_is_not_fetched(work, server):
    work.write("mine/a.json", doubling(1))
    work.write("r.json", "")
    configure(work, server.offer("v.zip", zip_of(FILES)), '[suites.mine]\npath = "mine"')
    run = work.vecrun("run", "--suite", "mine", "--json", "r.json")
    assert run.code == 0 and "1 of more than 1 vector" in run.stdout and not server.requests, run


@pytest.mark.parametrize(("key", "pin"), [("git", "commit"), ("url", "sha256")])
def test_a_variable_that_is_not_set_shows_no_password_beside_it(work, key, pin):
    address, digits = "http://me:hunter2@127.0.0.1:${PORT_NOT_SET}/v", 40 if key == "git" else 64
    source = f'{{ {key} = "{address}", {pin} = "{"a" * digits}" }}'
    work.write("vecrun.toml", f"[suites.s]\nsource = {source}\n")
    done = work.vecrun("fetch")
    assert "needs the variable PORT_NOT_SET" in done.log and "hunter2" not in done.log, done
