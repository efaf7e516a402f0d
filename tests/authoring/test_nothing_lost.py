"""What `regenerate` and `record` leave alone, and what is left of them after a SIGKILL."""

import subprocess
import time

import pytest
from support import BIN, environment, needs_posix

pytestmark = needs_posix
slow = pytest.mark.slow
GENERATOR = """
    import os, pathlib, sys, time
    if "PAUSE" in os.environ:
        pathlib.Path("paused").touch()
        while not os.path.exists("go"):
            time.sleep(0.02)
    for name in "a.txt", "sub/b.txt", "z.txt":
        file = pathlib.Path(sys.argv[-1], name)
        file.parent.mkdir(exist_ok=True)
        file.write_text("new")
"""
FILES = 'format = "files"\ninput = "case.text"\nexpect = [{ verdict = "valid" }]\n'
KILLER = """
    import os, signal, sys

    changes = []

    def count(event, arguments):
        opens = event == "open" and arguments[2] & os.O_CREAT
        if opens or event in ("os.rename", "os.remove"):
            file = str(arguments[1 if event == "os.rename" else 0])
            if file.startswith(os.getcwd()):
                changes.append(file)
                if os.environ["KILL_AT"] in (str(len(changes)), os.path.basename(file)):
                    os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(count)
"""


def project(work, top="", more="", generate='"gen.py"'):
    work.write("gen.py", GENERATOR)
    command = f'generate = ["{{python}}", "-B", {generate}, "{{out}}"]\n'
    work.write("vecrun.toml", f'{top}\n[suites.s]\npath = "v"\n{FILES}{command}{more}')
    for name in ("a.txt", "stale.txt", "z.txt"):
        work.write(f"v/{name}", "old")


def tree(work, folder="."):
    """Every file with its content, and every folder."""
    entries = (work.path / folder).rglob("*")
    return {str(e.relative_to(work.path)): e.is_file() and e.read_text() for e in entries}


OLD = {"v/a.txt": "old", "v/stale.txt": "old", "v/z.txt": "old"}
NEW = {"v/a.txt": "new", "v/sub": False, "v/sub/b.txt": "new", "v/z.txt": "new"}
ADAPTER = '[implementations.i]\ncwd = "v"\nexec = ["sh", "-c", "cat <table.txt"]'


@pytest.mark.parametrize(
    ("file", "settings", "why"),
    [
        ("gaps.txt", {"top": 'gaps = "v/gaps.txt"'}, "is the gaps file"),
        ("table.txt", {"more": ADAPTER}, "the config names in [implementations.i]"),
        ("t.txt", {"more": '[suites.t]\npath = ["v/t.txt", "gone"]'}, 'may belong to suite "t"'),
        pytest.param("gen.py", {"generate": '"-m", "v.gen"'}, "in [suites.s]", marks=slow),
        pytest.param("t.txt", {"more": '[suites.t]\npath = "${UNSET}"'}, "UNSET", marks=slow),
    ],
)
def test_a_file_with_another_use_is_not_removed(work, file, settings, why):
    project(work, **settings)
    work.write(f"v/{file}", GENERATOR if file == "gen.py" else "# mine")
    before = tree(work)
    done = work.vecrun("regenerate")
    assert done.code == 2 and f"v/{file}" in done.stderr and why in done.stderr, done
    assert tree(work) == before


def test_a_program_that_the_config_does_not_name_can_be_had_back(work):
    project(work)
    work.write("v/helper.py", "# mine")
    done = work.vecrun("regenerate")
    assert done.code == 0 and "removed v/helper.py" in done.stdout, done
    assert work.read(".vecrun-kept/1/v/helper.py") == "# mine"


def test_nothing_is_removed_beyond_a_link_but_the_suite_may_be_one(work):
    project(work, more='[suites.t]\npath = "missing"')
    (work.path / "v").rename(work.path / "real")
    (work.path / "v").symlink_to("real")
    work.write("elsewhere/kept.txt", "mine")
    (work.path / "real/link").symlink_to("../elsewhere")
    done = work.vecrun("regenerate")
    assert done.code == 2 and "v/link/kept.txt, which is reached through a link" in done.stderr
    (work.path / "real/link").unlink()
    assert work.vecrun("regenerate").code == 0
    assert (tree(work, "v"), work.read("elsewhere/kept.txt")) == (NEW, "mine")


@pytest.mark.parametrize(
    ("target", "state", "flags"),
    [("nowhere", NEW, ["--check"]), ("nowhere", OLD, []), (".", NEW, [])],
)
@pytest.mark.slow
def test_what_cannot_be_read_is_not_up_to_date(work, target, state, flags):
    project(work)
    (work.path / "v/stale.txt").unlink()
    for name in filter(state.get, state):
        work.write(name, state[name])
    (work.path / "v/link").symlink_to(target)
    before = tree(work)
    done = work.vecrun("regenerate", *flags)
    assert done.code == 2 and "v/link" in done.stderr and "up to date" not in done.stdout, done
    assert tree(work) == before


@pytest.mark.slow
def test_record_does_not_vouch_for_what_it_did_not_read(work):
    work.write("v/a.jsonl", '{"id":"a","input":1,"expected":{}}')
    work.write("v/b.jsnol", '{"id":"b","input":1}')
    work.write("vecrun.toml", '[suites.s]\npath = "v"')
    words = "record", "--python", "builtins:abs"
    assert work.vecrun(*words).code == 2
    done = work.vecrun(*words, "--no-strict")
    assert done.code == 0 and "in what was read" in done.stdout and "jsnol" in done.stderr, done
    (work.path / "v/b.jsnol").unlink()
    (work.path / "v/loop").symlink_to(".")
    assert work.vecrun(*words).code == 2


def paused(work, temporary, *flags):
    variables = environment(PAUSE="1", TMPDIR=str(temporary))
    command = [BIN / "vecrun", "regenerate", *flags]
    process = subprocess.Popen(command, cwd=work.path, env=variables, stderr=subprocess.PIPE)
    while not (work.path / "paused").exists():
        assert process.poll() is None
        time.sleep(0.02)
    return process


def test_check_undoes_no_other_commands_write(work, tmp_path_factory):
    project(work)
    temporary = tmp_path_factory.mktemp("t")
    with paused(work, temporary, "--check") as check:
        other = work.vecrun("regenerate", env={"TMPDIR": str(temporary)})
        work.write("go", "")
        assert b"changed while the generator ran" in check.communicate(timeout=60)[1]
    assert (other.code, check.returncode, tree(work, "v")) == (0, 2, NEW)


def killed(work, moment, *words):
    """Whether the command was killed before the change with this number, or to this file."""
    work.write("site/sitecustomize.py", KILLER)
    variables = {"PYTHONPATH": "site", "PYTHONDONTWRITEBYTECODE": "1", "KILL_AT": str(moment)}
    return work.vecrun(*words, env=variables).code == -9


def litter(work):
    return [entry for entry in work.path.rglob(".vecrun-*") if entry.name != ".vecrun-kept"]


@slow
def test_a_kill_at_any_step_leaves_the_old_suite_or_the_new(work):
    outcomes = []
    project(work)
    while killed(work, len(outcomes) + 1, "regenerate"):
        assert work.vecrun("list").code == 0
        outcomes.append(tree(work, "v"))
        assert outcomes[-1] in (OLD, NEW)
        if outcomes[-1] == NEW:
            break
    assert outcomes.count(OLD) > 10 and tree(work, "v") == NEW and not litter(work)


def test_the_next_run_undoes_a_killed_one_but_not_an_edit(work):
    project(work)
    assert killed(work, "b.txt", "regenerate")
    assert work.read("v/a.txt") == "new" and not (work.path / "v/sub/b.txt").exists()
    work.write("v/z.txt", "edited")
    before = tree(work)
    assert work.vecrun("regenerate", "--check").code == 2 and tree(work) == before
    done = work.vecrun("run", "--python", "builtins:len")
    assert done.code == 0 and "was stopped while it replaced files" in done.stderr, done
    assert tree(work, "v") == OLD | {"v/z.txt": "edited"} and not litter(work)


@slow
def test_a_killed_record_is_undone_too(work):
    for name in "ab":
        work.write(f"v/{name}.jsonl", f'{{"id":"{name}","input":1}}')
    before = tree(work, "v")
    assert killed(work, "b.jsonl", "record", "v", "--python", "builtins:abs")
    assert ["expected" in work.read(f"v/{name}.jsonl") for name in "ab"] == [True, False]
    assert work.vecrun("list", "v").code == 0
    assert tree(work, "v") == before
