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
