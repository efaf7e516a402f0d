"""`diff --against` finds the earlier files and config, and misses no change in them."""

import json

import pytest
from support import needs

pytestmark = needs("git")

WIDE, NARROW = '{{ at = "{}", tolerance = "wide" }}', '{{ at = "{}", tolerance = "narrow" }}'
STRICT, HEX = '{{ at = "{}", as = "strict-numbers" }}', '{{ at = "{}", as = "hex" }}'
TOLERANCES = "[tolerances.wide]\nabsolute = 0.5\n[tolerances.narrow]\nabsolute = 0.1\n"
VECTOR = {"id": "a", "input": 1, "expected": {"output": 1}}
SUITE = '[suites.s]\npath = "s.json"\n'


def git(work, *words, cwd="."):
    done = work.command(
        "git", "-c", "user.name=t", "-c", "user.email=t@example.org", *words, cwd=cwd
    )
    assert done.code == 0, done
    return done.stdout.strip()


def commit(work, cwd="."):
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "t"]):
        git(work, *words, cwd=cwd)


def test_a_swap_of_rules_is_a_change_just_where_another_rule_wins(work):
    # Two rules, and whether swapping them loosens. None stands for no change.
    swaps = {
        "looser": (WIDE.format(""), STRICT.format(""), True),
        "stricter": (STRICT.format(""), WIDE.format(""), False),
        "one-pointer": (WIDE.format("/a"), NARROW.format("/a"), True),
        "crossing": (WIDE.format("/a/*"), NARROW.format("/*/b"), True),
        "apart": (WIDE.format("/a/*"), STRICT.format("/b/*"), None),
        "deeper": (WIDE.format("/*"), STRICT.format("/*/b"), None),
        "more-precise": (WIDE.format("/*"), STRICT.format("/a"), None),
        "other-types": (WIDE.format(""), HEX.format(""), None),
        "alike": (HEX.format("/a/*"), HEX.format("/*/b"), None),
    }

    def configure(order):
        table = '[suites.{}]\npath = "s.json"\nmatch = [{}]\n'
        tables = [table.format(name, ", ".join(swap[:2][::order])) for name, swap in swaps.items()]
        work.write("vecrun.toml", "".join(tables) + TOLERANCES)

    work.suite("s.json", [VECTOR])
    configure(1)
    commit(work)
    configure(-1)
    done = work.vecrun("diff", "--against", "HEAD", "--json", "-")
    found = {rule["suite"]: rule["loosened"] for rule in json.loads(done.stdout)["rules"]}
    assert found == {name: swap[2] for name, swap in swaps.items() if swap[2] is not None}
    assert done.code == 1 and "wins over strict-numbers" in done.stderr


@pytest.mark.parametrize(
    "way",
    [
        "linked work tree",
        *(pytest.param(w, marks=pytest.mark.slow) for w in ("relative", "work tree stated")),
    ],
)
def test_in_a_git_hook(work, way):
    work.write("main/conf/vecrun.toml", SUITE)
    work.suite("main/conf/s.json", [VECTOR])
    commit(work, "main")
    folder, variables = "main", {"GIT_DIR": ".git", "GIT_INDEX_FILE": ".git/index"}
    if way == "linked work tree":
        git(work, "worktree", "add", "-q", "../other", cwd="main")
        folder = "other"
        variables = {"GIT_DIR": git(work, "rev-parse", "--absolute-git-dir", cwd=folder)}
    elif way == "work tree stated":
        (work.path / "main/.git").rename(work.path / "apart")
        variables = {"GIT_DIR": "../apart", "GIT_WORK_TREE": "."}
    command = "diff", "--config", "conf/vecrun.toml", "--against", "HEAD"
    done = work.vecrun(*command, env=variables, cwd=folder)
    assert (done.code, done.stdout) == (0, "no change of meaning in 1 vector\n"), done


def test_no_change_is_not_said_of_a_config_that_cannot_be_read(work):
    work.suite("s.json", [VECTOR])
    work.write("vecrun.toml", SUITE + 'match = [{ at = "", as = "gone" }]')
    commit(work)
    work.write("vecrun.toml", SUITE + 'match = [{ at = "", as = "ignore" }]')
    done = work.vecrun("diff", "--against", "HEAD")
    assert done.code == 2 and "no change" not in done.log and '"gone"' in done.stderr, done


@pytest.mark.slow
@pytest.mark.parametrize(("strict", "code"), [("false", 0), ("true", 2)])
def test_a_doubt_is_shown_and_under_strict_nothing_is_called_unchanged(work, strict, code):
    work.write("vecrun.toml", f'strict = {strict}\n[suites.s]\npath = "v"\n')
    work.suite("v/a.json", [VECTOR])
    work.write("v/b.jsonl", "")
    commit(work)
    done = work.vecrun("diff", "--against", "HEAD")
    assert done.code == code and done.stderr.count('warning: suite "s": v/b.jsonl') == 1, done


PROFILE = """
from vecrun.runner import Profile
import salt
class Salted(Profile):
    def message(self, inputs, draft):
        return inputs | {"salt": salt.SALT + open("pepper.txt").read()}
"""
PLUGGED = {
    "vecrun.toml": '[profiles]\np = "profile.py:Salted"\n[comparators]\nc = "same.py:same"\n'
    '[functions]\nidle = "idle.py:f"\n' + SUITE + 'match = [{ at = "", as = "c" }]\n',
    "profile.py": PROFILE,
    "salt.py": 'SALT = "a"\n',
    "pepper.txt": "a",
    "same.py": "def same(a, b): return a == b\ndef any(a, b): return True\n",
    "idle.py": "def f(): pass\n",
    "s.json": {"format": "vecrun/1", "profile": "p", "vectors": [{"id": "a", "inputs": {}}]},
}


def test_changed_code_is_never_no_change(work):
    for name, content in PLUGGED.items():
        work.write(name, content)
    commit(work)
    for name, old, new, named in [
        ("profile.py", '"salt"', '"sugar"', "profile.py"),
        ("salt.py", '"a"', '"bb"', "salt.py"),
        ("pepper.txt", "a", "b", "pepper.txt"),
        ("same.py", "==", "!=", "same.py"),
        ("vecrun.toml", "same.py:same", "same.py:any", 'the comparator "c"'),
        ("profile.py", "import salt", "import salt  # A comment.", None),
        ("idle.py", "pass", "return 1", None),
    ]:
        work.write(name, PLUGGED[name].replace(old, new))
        done = work.vecrun("diff", "--against", "HEAD")
        assert done.code == (2 if named else 0), done
        assert not named or f"has changed since: {named}\n" in done.stderr
        work.write(name, PLUGGED[name])


def test_a_changed_preset_is_seen_or_refused(work):
    preset = 'format = "json"\ninput = "case.{}"\nexpect = [{{ verdict = "valid" }}]\n'
    work.write("s.json", [{"a": 1, "b": 2}])
    work.write("vecrun.toml", SUITE + 'format = "p.toml"\nsettled = "field:*"')
    work.write("p.toml", preset.format("a"))
    commit(work)
    assert work.vecrun("diff", "--against", "HEAD").code == 0
    work.write("p.toml", preset.format("b"))
    assert "1 input changed" in work.vecrun("diff", "--against", "HEAD").stdout
    work.write("vecrun.toml", "")
    refused = work.vecrun("diff", "--against", "HEAD", "s.json", "--format", "p.toml")
    assert refused.code == 2 and "has changed since: p.toml" in refused.stderr


def test_files_that_git_does_not_keep_are_not_added(work):
    work.write(".gitignore", "/built/\n*.local.json\n")
    tables = (f'[suites.{name}]\npath = "{name}"\n' for name in ("built", "mixed", "clone", "new"))
    work.write("vecrun.toml", "".join(tables))
    work.suite("mixed/a.json", [VECTOR])
    commit(work)
    for name in ("built/a.json", "mixed/b.local.json", "clone/a.json", "new/a.json"):
        work.suite(name, [VECTOR | {"id": "b"}])
    commit(work, "clone")
    for name, cause in [
        ("built", "built/a.json is ignored by git"),
        ("mixed", "mixed/b.local.json is ignored by git"),
        ("clone", "clone/a.json is of another repository"),
    ]:
        done = work.vecrun("diff", "--against", "HEAD", "--suite", name)
        assert done.code == 2 and cause in done.stderr, done
    assert "1 added" in work.vecrun("diff", "--against", "HEAD", "--suite", "new").stdout


def test_rules_are_compared_however_the_suite_is_found(work):
    work.write("s.json", {"format": "vecrun/1", "vectors": [VECTOR]})
    work.write("pyproject.toml", SUITE.replace("[suites", "[tool.vecrun.suites"))
    commit(work)
    (work.path / "pyproject.toml").unlink()
    loose = 'match = [{ at = "", as = "ignore" }]'
    for config, words, code in [
        (SUITE, [], 0),
        (SUITE + loose, [], 1),
        (SUITE + loose, ["s.json"], 1),
        (SUITE.replace("suites.s", "suites.t") + loose, ["--suite", "t"], 1),
    ]:
        work.write("vecrun.toml", config)
        done = work.vecrun("diff", "--against", "HEAD", *words)
        assert (done.code, "ignore" in done.stdout) == (code, code == 1), done


@needs("sh")
def test_a_file_that_a_plugin_misses_or_runs_is_code(work):
    work.write("t.json", [1])
    work.write("extra.txt", "1")
    work.write("say.sh", "echo 1")
    work.write(
        "tools.py",
        """
        import contextlib, subprocess
        def f(x):
            with contextlib.suppress(FileNotFoundError):
                x += int(open("extra.txt").read())
            return x + int(subprocess.check_output("sh say.sh", shell=True))
        """,
    )
    mapping = 'format = "json"\ninput = "case"\nexpect = [{ output = "f(case)" }]'
    work.write("vecrun.toml", f'functions.f = "tools.py:f"\n[suites.s]\npath = "t.json"\n{mapping}')
    commit(work)
    assert work.vecrun("diff", "--against", "HEAD").code == 0
    work.write("say.sh", "echo 2")
    (work.path / "extra.txt").unlink()
    done = work.vecrun("diff", "--against", "HEAD")
    assert (done.code, "changed since: extra.txt, say.sh\n" in done.stderr) == (2, True), done


def test_a_rule_that_a_plugin_overrides_hides_no_change(work):
    rules = '[{ at = "/**", as = "unordered" }, { at = "/p", as = "c" }]'
    work.write("same.py", "def same(a, b): return a == b")
    work.write("vecrun.toml", f'comparators.c = "same.py:same"\n{SUITE}match = {rules}')

    def expect(**output):
        vector = VECTOR | {"expected": {"output": output}}
        work.write("s.json", {"format": "vecrun/1", "vectors": [vector]})

    expect(p=[1, 2], q=[1, 2])
    commit(work)
    expect(p=[1, 2], q=[2, 1])
    assert work.vecrun("diff", "--against", "HEAD").code == 0
    expect(p=[2, 1], q=[1, 2])
    assert work.vecrun("diff", "--against", "HEAD").code == 1


def test_no_change_is_not_said_under_a_preset_that_git_does_not_keep(work):
    work.write("p.toml", 'format = "json"\ninput = "case"\nexpect = [{}]')
    work.write("inner/s.json", [1])
    work.write("inner/vecrun.toml", SUITE + 'format = "../p.toml"')
    commit(work, "inner")
    done = work.vecrun("diff", "--against", "HEAD", cwd="inner")
    assert (done.code, "p.toml lies outside the repository" in done.stderr) == (2, True), done
