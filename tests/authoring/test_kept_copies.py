"""`regenerate` and `record --update` keep a copy of whatever git could not give back."""

import shutil
import sys

import pytest
from support import needs, needs_posix

pytestmark = [needs_posix, needs("git")]
GENERATOR = """
    import pathlib, sys
    pathlib.Path(sys.argv[1], "a.txt").write_text("generated")
"""
CONFIG = """
    [suites.s]
    path = "{}"
    format = "files"
    include = "**/*.txt"
    input = "case.text"
    expect = [{{ verdict = "valid" }}]
    generate = ["{{python}}", "gen.py", "{{out}}"]
"""
COMMIT = "git add -A && git -c user.name=n -c user.email=n@example.org commit -qm message"
NEW_REPOSITORY = f"git init -q && {COMMIT}"
EDIT = "printf mine | tee v/a.txt v/b.txt"
FULL_DISK = """
    import sys

    def refuse(event, arguments):
        if event == "open" and str(arguments[0]).endswith(".vecrun-kept/1/v/b.txt"):
            raise OSError(28, "No space left on device")

    sys.addaudithook(refuse)
"""


@pytest.fixture
def project(work):
    """Regenerating it replaces v/a.txt and removes v/b.txt."""
    work.write("gen.py", GENERATOR)
    work.write("vecrun.toml", CONFIG.format("v"))
    work.write("v/a.txt", "old")
    work.write("v/b.txt", "old")
    return work


def shell(work, script):
    done = work.command("sh", "-ec", script)
    assert done.code == 0, done
    return done.stdout


def files_in(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def regenerate(work, **keywords):
    """The copies that the first run has kept. Its log must say where they are."""
    done = work.vecrun("regenerate", **keywords)
    assert done.code == 0, done
    copies = files_in(work.path / keywords.get("cwd", ".") / ".vecrun-kept/1")
    assert (".vecrun-kept/1" in done.stdout) == bool(copies), done
    return copies


@pytest.mark.parametrize(
    "history",
    [
        pytest.param(EDIT, id="no repository"),
        pytest.param(f"{EDIT}; git init -q", id="no commit"),
        pytest.param(f"{EDIT}; mkdir .git", id="broken repository"),
        pytest.param(f"rm v/*; {NEW_REPOSITORY}; {EDIT}", id="untracked"),
        pytest.param(f"{EDIT}; echo v > .gitignore; {NEW_REPOSITORY}", id="ignored"),
        pytest.param(f"{NEW_REPOSITORY}; {EDIT}", id="modified"),
        pytest.param(f"{NEW_REPOSITORY}; {EDIT}; git add v", id="staged"),
        pytest.param(f"{NEW_REPOSITORY}; echo > v/a.txt; git add v; {EDIT}", id="staged, modified"),
        pytest.param(
            f"{NEW_REPOSITORY}; git update-index --assume-unchanged v/*; {EDIT}",
            id="assumed unchanged",
        ),
        pytest.param(
            f"{EDIT}; git init -q; git config filter.cut.clean 'head -c 1'; "
            f"echo '*.txt filter=cut' > .gitattributes; {COMMIT}",
            id="filtered",
        ),
        pytest.param(f"(cd v; {NEW_REPOSITORY}); {NEW_REPOSITORY}; {EDIT}", id="submodule"),
    ],
)
def test_what_git_could_not_give_back_is_kept(project, history):
    shell(project, history)
    assert regenerate(project) == {"v/a.txt": b"mine", "v/b.txt": b"mine"}
    assert project.read("v/a.txt") == "generated" and not (project.path / "v/b.txt").exists()


@pytest.mark.parametrize(
    "history",
    [
        pytest.param(NEW_REPOSITORY, id="plain"),
        pytest.param(f"git init -q --object-format=sha256; {COMMIT}", id="sha256"),
        pytest.param(f"(cd v; {NEW_REPOSITORY}); {NEW_REPOSITORY}", id="submodule"),
        pytest.param(f"printf x > 'v/é\t*\n.txt'; {NEW_REPOSITORY}", id="odd name"),
    ],
)
def test_what_is_committed_needs_no_copy(project, history):
    shell(project, history)
    assert regenerate(project) == {} and not (project.path / ".vecrun-kept").exists()


def test_without_git_everything_is_kept(project):
    shell(project, NEW_REPOSITORY)
    variables = {"PATH": str(project.path / "nothing"), "VECRUN_INTERPRETER": sys.executable}
    assert regenerate(project, env=variables) == {"v/a.txt": b"old", "v/b.txt": b"old"}


def test_git_ignores_the_copies_and_a_private_file_stays_private(project):
    shell(project, f"{NEW_REPOSITORY}; printf mine > v/b.txt; chmod 600 v/b.txt")
    assert regenerate(project) == {"v/b.txt": b"mine"}
    assert shell(project, "git status --porcelain") == " M v/a.txt\n D v/b.txt\n"
    assert (project.path / ".vecrun-kept/1/v/b.txt").stat().st_mode & 0o777 == 0o600


def test_a_committed_link_does_not_vouch_for_the_file_that_it_leads_to(project):
    links = "ln -sf ../a.data v/a.txt; ln -sf ../b.data v/b.txt"
    shell(project, f"{links}; {NEW_REPOSITORY}; printf mine | tee a.data b.data")
    assert regenerate(project) == {"a.data": b"mine", "v/b.txt": b"mine"}
    assert not (project.path / ".vecrun-kept/1/v/b.txt").is_symlink()
    assert (project.read("a.data"), project.read("b.data")) == ("generated", "mine")


def test_a_file_outside_the_project_is_kept_inside_it(project):
    project.write("inner/vecrun.toml", CONFIG.format("../v"))
    project.write("inner/gen.py", GENERATOR)
    assert regenerate(project, cwd="inner") == {"_up_/v/a.txt": b"old", "_up_/v/b.txt": b"old"}


def test_a_later_copy_leaves_an_earlier_one_and_neither_is_a_vector(project):
    project.write("vecrun.toml", CONFIG.format("."))
    shutil.rmtree(project.path / "v")
    for text in ("first", "second"):
        project.write("a.txt", text)
        assert project.vecrun("regenerate").code == 0
    copies = files_in(project.path / ".vecrun-kept")
    assert (copies["1/a.txt"], copies["2/a.txt"]) == (b"first", b"second")
    listed = project.vecrun("list", "--jsonl")
    assert len(listed.stdout.splitlines()) == 1 and ".vecrun-kept" not in listed.log, listed
    assert project.vecrun("regenerate").code == 0
    assert files_in(project.path / ".vecrun-kept") == copies


def test_a_long_list_of_files_does_not_hide_where_the_copies_are(project):
    for number in range(50):
        project.write(f"v/{number}.txt", "mine")
    assert len(regenerate(project)) == 52


@pytest.mark.parametrize("obstacle", ["touch .vecrun-kept", "ln -s v .vecrun-kept", "true"])
def test_nothing_changes_if_a_copy_cannot_be_made(project, obstacle):
    project.write("site/sitecustomize.py", FULL_DISK)
    shell(project, obstacle)
    before = files_in(project.path)
    done = project.vecrun("regenerate", env={"PYTHONPATH": "site", "PYTHONDONTWRITEBYTECODE": "1"})
    assert done.code == 2 and ".vecrun-kept: cannot be written" in done.stderr, done
    assert files_in(project.path) == before


def test_record_keeps_a_file_only_if_it_replaces_an_expectation(work):
    work.write("vecrun.toml", '[suites.s]\npath = "v"')
    stated = work.write("v/a.jsonl", '{"id":"a","input":-1,"expected":{"output":7}}').read_bytes()
    work.write("v/b.jsonl", '{"id":"b","input":-2}')
    done = work.vecrun("record", "--python", "builtins:abs", "--update")
    assert done.code == 0 and ".vecrun-kept/1" in done.stdout, done
    assert files_in(work.path / ".vecrun-kept/1") == {"v/a.jsonl": stated}


def test_no_glob_takes_the_copies(project):
    regenerate(project)
    project.write("vecrun.toml", CONFIG.format(".").replace('"**/*.txt"', '["v/*", ".*/**"]'))
    assert len(project.vecrun("list", "--jsonl").stdout.splitlines()) == 1
