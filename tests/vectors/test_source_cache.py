"""The cache that holds the files of a source."""

import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from origins import doubling, tar_of, zip_of
from pinned_suites import FILES, cases_in, configure, pin
from support import BIN, environment, needs, needs_posix
from vecrun.base.errors import VecrunError

pytestmark = [needs("git"), needs_posix]


OFFLINE = {"VECRUN_OFFLINE": "1"}


def cached(work, name):
    [file] = work.cache.rglob(name)
    return file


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


@pytest.mark.parametrize("kind", ["git", "zip"])
def test_a_full_disk_is_named(work, upstream, server, kind):
    files = FILES | {"large": "0" * 100_000}
    configure(work, pin(upstream, files) if kind == "git" else server.offer("v.zip", zip_of(files)))
    refused = work.command("sh", "-c", "ulimit -f 50; exec vecrun fetch")
    assert refused.code == 1 and "free some room" in refused.stderr, refused
    assert list((work.cache / "sources").iterdir()) == [] and len(cases_in(work)) == 3
