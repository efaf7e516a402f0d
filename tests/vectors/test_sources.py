"""A suite's `source` in the config: its errors, its credentials, and the commands that meet it."""

import base64
import socket

import pytest
from origins import Repository, doubling, zip_of
from pinned_suites import FILES, assert_refused, cases_in, configure, pin
from support import needs, needs_posix
from vecrun.base.errors import VecrunError

pytestmark = [needs("git"), needs_posix]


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
