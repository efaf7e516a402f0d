import json
import re
import shutil

import pytest
from published import validate
from support import REPOSITORY, SUITES, needs, needs_posix, needs_suites

# RFC 8032, section 7.1, tests 1 and 2.
PUBLIC_KEYS = (
    "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a",
    "3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c",
)
CSV = """
    [suites.sums]
    path = "sums.csv"
    format = "csv"
    count = 3
    input = "case.sum"
    expect = [{ output = "case.result" }]
"""


def vector(name, value, **expected):
    return {"id": name, "input": value, "expected": expected or {"verdict": "valid"}}


def diff(work, *arguments, **keywords):
    done = work.vecrun("diff", *arguments, "--json", "-", **keywords)
    assert done.code < 2, done
    done.report = json.loads(done.stdout)
    validate("diff", done.report)
    assert done.report["exit_code"] == done.code
    done.changes = {change["id"]: change for change in done.report["changes"]}
    done.kinds = {name: " ".join(change["kinds"]) for name, change in done.changes.items()}
    return done


def between(work, old, new, *arguments):
    work.suite("old.json", old)
    work.suite("s.json", new)
    return diff(work, "old.json", "s.json", *arguments)


def git(work, *words, cwd="."):
    settings = "-c", "user.name=t", "-c", "user.email=t@example.org"
    done = work.command("git", *settings, "-c", "protocol.file.allow=always", *words, cwd=cwd)
    assert done.code == 0, done
    return done.stdout


def commit(work, cwd="."):
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "x"]):
        git(work, *words, cwd=cwd)


def test_order_layout_and_spelling_are_no_difference(work):
    work.suite(
        "old.json",
        [
            {"id": "a", "inputs": {"x": 1, "y": 2}, "expected": {"output_any_of": [1, 2]}},
            {"id": "b", "inputs": {"based_on": "a", "y": 3}, "expected": {"verdict": ["p", "q"]}},
            vector("c", "c", output=1),
        ],
    )
    work.write(
        "new.yaml",
        """
        format: vecrun/1
        vectors:
          - {id: c, input: c, expected: {verdict: [valid], output: 1.0}, description: new}
          - {id: b, input: {y: 3, x: 1}, expected: {verdict: [q, p]}}
          - {id: a, inputs: {y: 2, x: 1}, expected: {output_any_of: [2, 1]}}
        """,
    )
    done = diff(work, "old.json", "new.yaml")
    assert (done.code, done.report["summary"]["unchanged"]) == (0, 3)


def test_each_kind_of_change_with_its_paths(work):
    old = [vector("gone", 1), vector("was", 2), vector("in", {"a": [1, 2]})]
    new = [vector("fresh", 5), vector("is", 2), vector("in", {"a": [1, 3]})]
    old += [vector("out", 3, output={"k": 1}), vector("p", 4, output=1)]
    new += [vector("out", 3, output={"k": None}), vector("q", 4, output=2)]
    done = between(work, old, new)
    assert done.code == 1
    assert done.kinds == {
        "s/gone": "removed",
        "s/fresh": "added",
        "s/is": "renamed",
        "s/in": "input_changed",
        "s/out": "expectation_changed",
        "s/q": "renamed expectation_changed",
    }
    assert done.changes["s/in"]["differences"] == [{"path": "/input/a/1", "old": 2, "new": 3}]
    assert "/expected/output/k: 1 -> null" in done.stderr
    assert "renamed  s/was -> s/is" in done.stderr


def test_what_python_finds_equal_still_differs(work):
    old = [vector("a", [1]), vector("b", "b", output=0), vector("c", [7]), vector("s", "\ud800")]
    new = [vector("a", [True]), vector("b", "b", output=False), vector("c", [7.0]), old[3]]
    old.append({"id": "d", "input_hex": "00"})
    new.append({"id": "d", "input": "AA=="})
    assert set(between(work, old, new).kinds) == {"s/a", "s/b", "s/c", "s/d"}


def test_an_insertion_renumbers_even_equal_inputs(work):
    contents = [("x", 0), ("a", 1), ("b", 2), ("c", 3), ("a", 1)]
    old, new = (
        [vector(str(n), value, output=out) for n, (value, out) in enumerate(side)]
        for side in (contents[1:], contents)
    )
    done = between(work, old, new)
    moves = {name: change.get("old_id") for name, change in done.changes.items()}
    assert moves == {"s/0": None, "s/1": "s/0", "s/2": "s/1", "s/3": "s/2", "s/4": "s/3"}


def test_only_loosened_expectations_stand_out(work):
    looser = [
        ({"output": 1}, {"verdict": "valid"}),
        ({"output": 1}, {"output_any_of": [1, 2]}),
        ({"verdict": "bad-sig"}, {"verdict": "invalid"}),
        ({"verdict": "bad-sig"}, {"verdict": ["bad-sig", "stale"]}),
        ({"verdict": "invalid"}, {"verdict": ["invalid", "valid"]}),
        ({"output": 1}, {"verdict": ["invalid", "valid"], "output": 1}),
    ]
    others = [(b, a) for a, b in looser] + [({"output": 1}, {"output": 2})]
    old, new = (
        [vector(str(n), n, **pair[side]) for n, pair in enumerate(looser + others)]
        for side in (0, 1)
    )
    old += [vector(name, name) for name in ("skip", "requires", "none")]
    new += [old[-3] | {"skip": "why"}, old[-2] | {"requires": ["f"]}]
    new += [{"id": "none", "input": "none"}]
    done = between(work, old, new)
    assert len(done.changes) == len(old)
    loosened = {name[2:] for name, change in done.changes.items() if "loosened" in change}
    assert loosened == {*"012345", "skip", "requires", "none"}
    assert done.stderr.startswith("LOOSENED")


def test_a_change_through_a_base_or_a_key_says_so(work):
    for name, n in (("old.json", 0), ("s.json", 1)):
        vectors = [
            {"id": "base", "inputs": {"a": n}},
            {"id": "child", "inputs": {"based_on": "base", "b": 1}},
            {"id": "edited", "inputs": {"based_on": "base", "b": n + 5}},
            {"id": "shielded", "inputs": {"based_on": "base", "a": 9}},
            {"id": "keyed", "inputs": {"k": {"$key": "alpha", "as": "public_key_hex"}}},
            {"id": "after", "input": 0, "given": ["base"]},
        ]
        key = {"algorithm": "ed25519", "public_key_hex": PUBLIC_KEYS[n]}
        work.suite(name, vectors, keys={"alpha": key})
    done = diff(work, "old.json", "s.json")
    assert {name: change.get("through") for name, change in done.changes.items()} == {
        "s/base": None,
        "s/child": ["base s/base"],
        "s/edited": None,
        "s/keyed": ["key alpha"],
        "s/after": ["given s/base"],
    }
    assert "only through its key alpha" in done.stderr


def test_a_profile_is_compared_after_reconstruction(work):
    suite = json.loads((REPOSITORY / "envelope/suite/envelope.json").read_text())
    base = next(filter(None, (v.get("inputs", {}).get("based_on") for v in suite["vectors"])))
    next(v for v in suite["vectors"] if v["id"] == base)["inputs"]["nonce"] = "00" * 16
    work.write("e.json", suite)
    changes = diff(work, "builtin:envelope", "e.json").changes
    assert "through" not in changes[f"e/{base}"]
    assert [f"base e/{base}"] in [change.get("through") for change in changes.values()]


def test_affected_gaps(work):
    lists = {"A": 'vectors = ["s/a"]', "B": 'patterns = ["s/b*"]', "C": 'vectors = ["s/c"]'}
    lists["D"] = 'pins = { "s/d" = "00" }'
    gap = '[[gap]]\nid = "{}"\nreason = "r"\nobserved = {{ verdict = "invalid" }}\n{}\n'
    work.write("known-gaps.toml", "".join(gap.format(*pair) for pair in lists.items()))
    old = [vector("a", 1), vector("c", 3), vector("d", 4)]
    done = between(work, old, [vector("z", 1), vector("b", 2), vector("c", 3), vector("d", 5)])
    effects = {gap["gap"]: gap["effect"] for gap in done.report["gaps"]}
    assert effects.keys() == {"A", "B", "D"}
    assert "s/z" in effects["A"] and "pin" in effects["D"]


def test_markdown_obeys_no_text_and_fits_a_comment(work):
    hostile = "`<b>|@team\n# x ##[error]\x1b[2J"
    new = [vector(hostile, "h")] + [vector(f"{n}" * 2000, n) for n in range(1, 100)]
    between(work, [vector("a", 0)], new, "--markdown", "out.md")
    text = work.read("out.md")
    assert len(text) < 65_536 and "more" in text
    outside_code = re.sub(r"(`+).*?(?<!`)\1(?!`)", "", text)
    assert not re.search(r"<b>|@team|# x", outside_code)
    assert "\x1b" not in text and "##[" not in text


def test_a_configured_mapping_reads_files_of_other_stems(work):
    work.write("vecrun.toml", CSV)
    work.write("before.csv", "sum,result\n1+1,2\n2+2,4\n")
    for name in ("sums.csv", "after.csv"):
        work.write(name, "result,sum\n2,1+1\n4,2+2\n6,3+3\n")
    assert diff(work, "before.csv", "sums.csv").kinds == {"sums/sums/0/2": "added"}
    assert diff(work, "sums.csv", "before.csv").kinds == {"sums/sums/0/2": "removed"}
    done = diff(work, "before.csv", "after.csv", "--suite", "sums")
    assert list(done.kinds.values()) == ["added"]
    assert diff(work, "before.csv", "after.csv").kinds == done.kinds


@needs_suites
def test_a_preset_on_two_folders(work):
    tests = next((SUITES / "toml-test").glob("**/files-toml-1.0.0")).parent
    shutil.copytree(tests, work.path / "mine")
    (work.path / "mine/valid/bool/bool.toml").write_text("t = true\n")
    done = diff(work, tests, "mine", "--format", "toml-test")
    assert done.kinds == {"mine/valid/bool/bool": "input_changed"}


@pytest.mark.parametrize(
    "arguments",
    [
        ["a.json"],
        ["a.json", "missing.json"],
        ["a.json", "broken.json"],
        ["a.json", "a.json", "--json", "a.json"],
        ["a.json", "--against", "no-such-ref"],
    ],
)
def test_what_cannot_be_judged_exits_2(work, arguments):
    before = work.suite("a.json", [vector("a", 1)]).read_bytes()
    work.write("broken.json", "{")
    assert work.vecrun("diff", *arguments).code == 2
    assert (work.path / "a.json").read_bytes() == before


@needs("git")
def test_against_a_commit_reads_it_with_its_own_config(work):
    config = """
        [suites.s]
        path = "{}"
        match = [{{ at = "", tolerance = "t" }}]
        [tolerances.t]
        absolute = {}
        [suites.{}]
        path = "../other.json"
    """
    work.write("sub/vecrun.toml", config.format("v", 0.1, "dropped"))
    work.suite("sub/v/a.json", [vector("a", 1, output=1), vector("b", 2)])
    work.suite("other.json", [vector("o", 1)])
    commit(work)
    assert diff(work, "--against", "HEAD", cwd="sub").code == 0
    shutil.rmtree(work.path / "sub/v")
    work.suite("sub/moved/x.json", [vector("a", 1, output=1.01)])
    work.suite("new.json", [vector("n", 1)])
    changed = config.format("moved/*.json", 0.5, "fresh").replace("other", "new")
    work.write("sub/vecrun.toml", changed)
    status = git(work, "status", "--porcelain")
    done = diff(work, "--against", "HEAD", cwd="sub")
    assert done.kinds == {
        "s/a": "expectation_changed",
        "s/b": "removed",
        "dropped/o": "removed",
        "fresh/n": "added",
    }
    assert [rule["loosened"] for rule in done.report["rules"]] == [True]
    assert git(work, "status", "--porcelain") == status
    assert work.vecrun("diff", "--against", "nowhere", cwd="sub").code == 2


@needs("git")
def test_against_follows_a_submodule(work):
    work.suite("upstream/tests/a.json", [vector("a", 1)])
    commit(work, "upstream")
    work.write("mine/vecrun.toml", '[suites.s]\npath = "vendor/tests"\n')
    git(work, "init", "-q", cwd="mine")
    git(work, "submodule", "add", "../upstream", "vendor", cwd="mine")
    commit(work, "mine")
    work.suite("mine/vendor/tests/a.json", [vector("a", 2)])
    assert diff(work, "--against", "HEAD", cwd="mine").kinds == {"s/a": "input_changed"}


@needs("git")
@needs_posix
def test_against_never_compares_a_linked_file_with_itself(work):
    file = work.suite("real/a.json", [vector("a", 1)])
    (work.path / "relative").symlink_to("real")
    (work.path / "absolute").symlink_to(file.parent)
    commit(work)
    work.suite("real/a.json", [vector("a", 2)])
    assert diff(work, "relative", "--against", "HEAD").kinds == {"relative/a": "input_changed"}
    assert work.vecrun("diff", "absolute", "--against", "HEAD").code == 2


def test_no_earlier_report_outlives_a_diff_that_cannot_judge(work):
    work.suite("s.json", [vector("a", 1)])
    reports = "--json", "d.json", "--markdown", "d.md"
    assert work.vecrun("diff", "s.json", "s.json", *reports).code == 0
    assert work.vecrun("diff", "s.json", "absent.json", *reports).code == 2
    assert [file.name for file in work.path.iterdir()] == ["s.json"]


def test_an_edit_is_shown_once_and_descriptions_are_counted_apart(work):
    key = {"algorithm": "hmac-sha256", "seed_hex": "ab" * 32}
    for name, subject, word in (("old.json", "a", "x"), ("s.json", "b", "x"), ("w.json", "b", "y")):
        inputs = {"signer": "k", "header": {"alg": "HS256"}, "claims": {"sub": subject}}
        vectors = [{"id": "v0", "inputs": inputs, "description": word}]
        for n in range(1, 13):
            edit = [{"op": "add", "path": "/claims/n", "value": n}]
            vectors.append({"id": f"v{n}", "inputs": {"based_on": f"v{n // 2}"}, "edit": edit})
        work.suite(name, vectors, profile="jws", keys={"k": key})
    done = work.vecrun("diff", "old.json", "s.json")
    assert done.stdout.count('/inputs/claims/sub: "a" -> "b"') == done.stdout.count("/token") == 1
    assert "12 vectors, only through their base s/v0" in done.stdout
    assert "s/v1, s/v2" in done.stdout and len(done.stdout.splitlines()) <= 8, done
    reworded = work.vecrun("diff", "s.json", "w.json")
    assert reworded.code == 0
    assert reworded.stdout == "no change of meaning in 13 vectors; 1 description changed\n"
