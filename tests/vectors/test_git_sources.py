"""Suites from a git commit, and the part of it that `only` names."""

import json
import shutil
from pathlib import Path

import pytest
from origins import Link, doubling, git_settings
from pinned_suites import FILES, assert_refused, cases_in, configure, pin
from support import BIN, needs, needs_posix
from vecrun.base.errors import VecrunError

pytestmark = [needs("git"), needs_posix]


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
    address = "file://.../suite"  # A report holds no path from outside the project.
    assert second.report["rows"][0]["source"] == {"git": address, "commit": commit}
    assert second.results["s/n1"]["file"] == "a.json"
    assert f"{upstream.address} at commit {commit}" in second.stdout
    for text in map(work.read, ("r.xml", "r.md", "r.html")):
        assert f"{address} at commit {commit}" in text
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


@pytest.mark.parametrize("takes_tips", ["true", "false"])
@pytest.mark.parametrize("is_the_tip", [True, False])
def test_a_server_of_the_first_protocol_gives_the_same_files(
    work, upstream, is_the_tip, takes_tips
):
    upstream.git("config", "uploadpack.allowTipSHA1InWant", takes_tips)
    source = pin(upstream).replace("file://", "ssh://host")
    if not is_the_tip:
        upstream.commit({"tests/b.json": doubling(9)})
    # This stands in for ssh, and runs the command here without passing on the protocol's version.
    work.write("ssh.sh", 'unset GIT_PROTOCOL; exec sh -c "$2"')
    env = {"GIT_SSH_COMMAND": f"sh {work.path}/ssh.sh", "GIT_SSH_VARIANT": "simple"}
    configure(work, f'git = "ssh://host{upstream.path}", commit = "{"1" * 40}"')
    assert_refused(work, f"has no commit {'1' * 40}", env=env)
    configure(work, f'{source}, only = ["tests/b.json"]', "")
    assert work.vecrun("list", env=env).stdout.split() == ["s/n3"]
    assert not list(work.cache.rglob("a.json"))


def test_a_server_of_plain_files_gives_a_commit(work, upstream, server):
    source = pin(upstream).replace(upstream.address, server.address)
    upstream.commit({"tests/b.json": doubling(9)})
    upstream.git("update-server-info")
    folder = upstream.path / ".git"
    for file in filter(Path.is_file, folder.rglob("*")):
        server.offer(file.relative_to(folder).as_posix(), file.read_bytes())
    configure(work, f'{source}, only = ["tests/b.json"]', "")
    assert work.vecrun("list").stdout.split() == ["s/n3"]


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
