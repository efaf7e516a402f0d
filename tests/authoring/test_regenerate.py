import json

import pytest
from support import REPOSITORY, needs_posix

GENERATOR = """
import json, os, pathlib, sys, time
out = pathlib.Path(sys.argv[1])
def write(name, output, indent=None):
    vector = {"id": name, "input": name, "expected": {"output": output}}
    (out / name).parent.mkdir(exist_ok=True)
    (out / name).write_text(json.dumps({"format": "vecrun/1", "vectors": [vector]}, indent=indent))
"""


def project(work, body, path="v/a.json", more=""):
    work.write("gen.py", GENERATOR + body)
    generate = 'generate = ["python", "gen.py", "{out}"]'
    work.write("vecrun.toml", f'[suites.s]\npath = "{path}"\n{generate}\n{more}')


def committed(work, name="a.json", output=1):
    work.suite(f"v/{name}", [{"id": name, "input": name, "expected": {"output": output}}])


def snapshot(work):
    return {p: p.read_bytes() for p in work.path.rglob("*") if p.is_file()}


def outside_the_copies(files):
    return {path: content for path, content in files.items() if ".vecrun-kept" not in path.parts}


def test_the_envelope_suite_is_what_its_generator_makes(work):
    done = work.vecrun("regenerate", "--check", "--config", REPOSITORY / "vecrun.toml")
    assert done.code == 0 and "byte for byte" in done.stdout, done


@pytest.mark.parametrize(("output", "words"), [(1, "bytes only"), (2, "a change of meaning")])
def test_check_tells_meaning_from_bytes_and_writes_nothing(work, output, words):
    project(work, f'write("a.json", {output})')
    committed(work)
    before = snapshot(work)
    done = work.vecrun("regenerate", "--check")
    assert done.code == 1 and words in done.stdout.splitlines()[-1], done
    assert snapshot(work) == before
    assert work.vecrun("regenerate").code == 0
    assert json.loads(work.read("v/a.json"))["vectors"][0]["expected"] == {"output": output}
    assert work.vecrun("regenerate", "--check").code == 0


def test_only_the_suites_files_are_touched(work):
    body = 'write("a.json", 1); write("sub/b.json", 1); write("README", 1); write("own.json", 5)'
    project(work, body, "v", 'exclude = "own.json"')
    for name in ("a.json", "stale.json", "own.json", "README"):
        committed(work, name)
    kept = work.read("v/own.json"), work.read("v/README")
    done = work.vecrun("regenerate")
    assert done.code == 0 and "removed  s/stale.json" in done.stdout, done
    names = {file.name for file in outside_the_copies(snapshot(work))} - {"gen.py", "vecrun.toml"}
    assert names == {"a.json", "b.json", "own.json", "README"}
    assert (work.read("v/own.json"), work.read("v/README")) == kept


@pytest.mark.parametrize("path", ["v", "v/a.json", "v/*.json"])
def test_a_suite_that_does_not_exist_yet(work, path):
    project(work, 'write("a.json", 1)', path)
    assert work.vecrun("regenerate").code == 0
    assert "vectors" in work.read("v/a.json")


def test_a_pair_above_the_suites_folder(work):
    body = """
(out / "a.txt").write_text("1")
(out / "../want").mkdir()
(out / "../want/a.json").write_text("2")
"""
    mapping = 'format = "files"\npair = "../want/{stem}.json"\ninput = "case.text"\n'
    project(work, body, "v", mapping + 'expect = [{ output = "pair.json" }]')
    assert work.vecrun("regenerate").code == 0
    assert work.read("want/a.json") == "2"


@pytest.mark.parametrize(
    ("body", "more", "words"),
    [
        ('write("a.json", 2); sys.exit("no entropy")', "", "no entropy"),
        ('write("a.json", 2); time.sleep(60)', "generate_timeout = 0.3", "timed out"),
        ('(out / "a.json").write_text("{")', "", "{out}/a.json, line 1"),
        ('write("other.json", 2)', "", "did not write"),
        ('write("a.json", os.urandom(8).hex())', "", "not deterministic"),
        ('write("a.json", 2)', "count = 2", "count"),
        (
            'write("a.json", 2)',
            '[suites.t]\npath = "t.json"\ngenerate = ["no-such-generator", "{out}"]',
            "not found",
        ),
    ],
)
def test_a_bad_generator_loses_nothing(work, tmp_path_factory, body, more, words):
    project(work, body, more=more)
    committed(work)
    before = snapshot(work)
    done = work.vecrun("regenerate", env={"TMPDIR": str(tmp_path_factory.mktemp("t"))})
    assert done.code == 2 and words in done.stderr, done
    assert snapshot(work) == before


@pytest.mark.parametrize("can_keep", [True, False])
def test_a_generator_that_writes_in_place_loses_nothing(work, tmp_path_factory, can_keep):
    project(work, 'out = pathlib.Path("v"); write("a.json", 2)')
    committed(work)
    if not can_keep:
        work.write(".vecrun-kept", "a file where the folder belongs")
    before, temporary = snapshot(work), tmp_path_factory.mktemp("t")
    done = work.vecrun("regenerate", env={"TMPDIR": str(temporary)})
    assert done.code == 2 and "put back" in done.stderr and ".vecrun-kept" in done.stderr, done
    assert outside_the_copies(snapshot(work)) == outside_the_copies(before)
    [saved] = (work.path / ".vecrun-kept" if can_keep else temporary).rglob("a.json")
    assert '"output": 2' in saved.read_text()


def test_a_file_that_cannot_be_written_keeps_the_others_as_they_were(work):
    project(work, 'write("a.json", 2); write("sub/b.json", 2)', "v")
    committed(work)
    work.write("v/sub", "a file where a folder is needed")
    before = snapshot(work)
    assert work.vecrun("regenerate").code == 2
    assert snapshot(work) == before


FAILING_DISK = """
    import os, sys

    failed = []

    def refuse(event, arguments):
        if event == "os.rename":
            name = os.path.basename(arguments[1])
            if name == "z.json" or (failed and name == os.environ["STUCK"]):
                failed.append(name)
                raise OSError(5, "Input/output error")

    sys.addaudithook(refuse)
"""


@needs_posix
@pytest.mark.parametrize("stuck", ["", "a.json"])
def test_a_failed_rename_undoes_the_earlier_ones(work, stuck):
    project(work, 'write("a.json", 2); write("sub/b.json", 2); write("z.json", 2)', "v")
    work.write("site/sitecustomize.py", FAILING_DISK)
    committed(work)
    committed(work, "../linked.json")
    (work.path / "v/link.json").symlink_to("../linked.json")
    before = snapshot(work)
    variables = {"PYTHONPATH": "site", "PYTHONDONTWRITEBYTECODE": "1"}
    done = work.vecrun("regenerate", env=variables | {"STUCK": stuck})
    assert done.code == 2 and "z.json: cannot be written" in done.stderr, done
    assert (work.path / "v/link.json").is_symlink() and not (work.path / "v/sub").exists()
    after = snapshot(work)
    if stuck:
        assert "v/a.json could not be put back" in done.stderr
        saved = work.path / done.stderr.split()[-1] / "v/a.json"
        after = outside_the_copies(after) | {work.path / "v/a.json": saved.read_bytes()}
    assert after == before


def test_a_broken_suite_is_repaired_but_a_stranger_is_not_deleted(work):
    project(work, 'write("a.json", 1)', "v")
    work.write("v/a.json", "<<<<<<< HEAD")
    assert work.vecrun("regenerate").code == 0
    stranger = work.write("v/package.json", {"name": "x"})
    assert work.vecrun("regenerate").code == 2
    assert stranger.exists()


def test_another_suites_file_is_not_deleted(work):
    project(work, 'write("a.json", 1)', "v", '[suites.t]\npath = "v/t.json"')
    committed(work, "t.json")
    assert work.vecrun("regenerate").code == 2
    assert (work.path / "v/t.json").exists()


def test_no_generator_is_not_green(work):
    work.write("vecrun.toml", '[suites.s]\npath = "v"')
    assert work.vecrun("regenerate", "--check").code == 2


def test_the_generator_is_not_deleted_as_a_stale_vector(work):
    mapping = 'format = "files"\ninput = "case.text"\nexpect = [{ verdict = "valid" }]'
    project(work, 'write("a.json", 1)', ".", mapping)
    before = snapshot(work)
    assert work.vecrun("regenerate").code == 2
    assert snapshot(work) == before


def test_under_strict_nothing_is_up_to_date_beside_a_doubt(work):
    work.suite("v/a.json", [{"id": "a", "input": 1, "expected": {}}])
    work.write("a.txt", work.read("v/a.json"))
    work.write("gen.py", "import shutil, sys; shutil.copy('a.txt', sys.argv[1] + '/a.json')")
    generate = 'generate = ["python", "gen.py", "{out}"]'
    work.write("vecrun.toml", f'strict = true\n[suites.s]\npath = "v"\n{generate}')
    assert work.vecrun("regenerate", "--check").code == 0
    work.write("v/b.jsn", work.read("v/a.json"))
    done = work.vecrun("regenerate", "--check")
    assert (done.code, "up to date" in done.stdout) == (2, False), done
