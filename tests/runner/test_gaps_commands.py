import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest

ADAPTER = """
    __version__ = "2.0"

    def echo(value):
        if value == "raise":
            raise KeyError(value)
        return value

    def fixed(value):
        return 1 if value == 0 else echo(value)
"""
OLD = '[implementations.old]\npython = "adapter.py:echo"\n'
NEW = '[implementations.new]\npython = "adapter.py:fixed"\n'


def vector(name, value, **expected):
    return {"id": name, "input": value, "expected": expected}


GOOD = vector("good", 1, output=1)
LAX = vector("lax", 5, verdict="invalid")


def project(work, vectors, implementations=OLD, gaps=None):
    work.write("adapter.py", ADAPTER)
    work.write("vecrun.toml", f'strict = true\n[suites.s]\npath = "s.json"\n{implementations}')
    work.suite("s.json", vectors)
    if gaps is not None:
        work.write("known-gaps.toml", gaps)


def gap(name, *lines):
    common = f'[[gap]]\nid = "{name}"\nreason = "r"\nobserved = {{ verdict = "valid" }}\n'
    return common + "".join(f"{line}\n" for line in lines)


def written(work):
    return tomllib.loads(work.read("known-gaps.toml")).get("gap", [])


def accept(work, *flags, reason="why"):
    return work.vecrun("gaps", "accept", "--reason", reason, *flags)


def test_accept_groups_by_kind_and_is_idempotent(work):
    wrong = [vector(name, 2, output=3) for name in ("w1", "w2")]
    project(work, [GOOD, *wrong, LAX, vector("raises", "raise")])
    assert accept(work, "--link", "https://example.org/7", "--expires", "2999-01-31").code == 0
    assert [(g["id"], g["observed"], list(g["pins"])) for g in written(work)] == [
        ("GAP-1", {"verdict": "valid"}, ["s/w1", "s/w2"]),
        ("GAP-2", {"verdict": "valid"}, ["s/lax"]),
        ("GAP-3", {"error": "exception", "type": "KeyError"}, ["s/raises"]),
    ]
    assert work.run().code == 2
    first = work.read("known-gaps.toml")
    assert accept(work, reason="another").code == 0
    assert work.read("known-gaps.toml") == first
    listed = work.vecrun("gaps", "list").stdout
    for part in ("GAP-1: 2 vectors of old", "https://example.org/7", "2999-01-31", "3 known gaps"):
        assert part in listed


def test_accept_only_some_into_a_new_named_file(work):
    project(work, [LAX, vector("other", 2, output=3)])
    assert accept(work, "--only", "s/lax", "--gaps", "ci/gaps.toml").code == 0
    statuses = work.run("--gaps", "ci/gaps.toml").statuses
    assert statuses == {"s/lax": "known_interop_gap", "s/other": "fail"}


def test_a_changed_pin_is_replaced_on_its_own_line(work):
    project(work, [vector(name, 2, output=3) for name in "abc"])
    accept(work)
    before = work.read("known-gaps.toml").replace('\n"s/c"', ' # about b\n"s/c"')
    work.write("known-gaps.toml", before)
    project(work, [vector(name, 9 if name == "b" else 2, output=3) for name in "abc"])
    assert work.run().statuses["s/b"] == "fail"
    assert accept(work).code == 0
    pairs = zip(before.split("\n"), work.read("known-gaps.toml").split("\n"), strict=True)
    [changed] = [new for old, new in pairs if old != new]
    assert changed.startswith('"s/b"') and changed.endswith("# got 9, not 3 # about b")

    project(work, [vector(name, 2, output=3) for name in "abcd"])
    assert accept(work, "--only", "s/b", reason="another").code == accept(work).code == 0
    assert [list(g["pins"]) for g in written(work)] == [["s/a", "s/c", "s/d"], ["s/b"]]
    assert work.run().code == 2


@pytest.mark.parametrize(
    "pins",
    [
        'pins = { "s/a" = "00", "s/good" = "00" } # kept',
        'pins."s/a" = "00" # kept\npins."s/good" = "00"',
        "[gap.pins]\n  's/a' = '00' # kept\n  's/good' = '00'",
    ],
)
def test_pins_are_edited_in_any_layout(work, pins):
    text = gap("G", 'implementation = "old"', pins)
    project(work, [GOOD, LAX | {"id": "a"}, LAX | {"id": "b"}], gaps=text)
    assert accept(work, reason="r").code == work.vecrun("gaps", "prune").code == 0
    assert [sorted(g["pins"]) for g in written(work)] == [["s/a", "s/b"]]
    assert "# kept" in work.read("known-gaps.toml")
    assert work.run().code == 2


def test_any_id_and_reason_make_valid_toml(work):
    ids = ['"\\', "a.b = 'c'", "\x00\x1b\x7f\r\n[[gap]]\n#", "*", "é\u2028\U0001f600"]
    reason = 'a """ \x1b\n[[gap]]'
    project(work, [LAX | {"id": name} for name in ids[:1]])
    accept(work, reason=reason)
    project(work, [LAX | {"id": name} for name in ids])
    assert accept(work, reason=reason).code == 0
    [only] = written(work)
    assert (only["reason"], list(only["pins"])) == (reason, [f"s/{name}" for name in ids])

    project(work, [LAX | {"id": name} for name in [*ids, "\ud800", "plain"]])
    assert accept(work).code == 0
    assert set(work.run().statuses.values()) == {"known_interop_gap"}


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (["accept", "--reason", "r", "--stream", "./nowhere"], "cannot start"),
        (["accept", "--reason", "r", "--only", "s/typo"], "matches no vector"),
        (["accept", "--reason", " "], "blank"),
        (["accept", "--reason", "r", "--expires", "2001-01-01"], "is past"),
        (["accept", "--reason", "r", "--implementation", "shy"], "may_skip"),
        (["prune", "--stream", "./nowhere"], "cannot start"),
    ],
)
def test_a_refusal_changes_nothing(work, command, words):
    text = gap("G", 'vectors = ["s/gone"]')
    shy = OLD.replace("old", "shy") + 'unsupported = ["KeyError"]'
    project(work, [LAX, vector("raises", "raise")], OLD + shy, text)
    refused = work.vecrun("gaps", *command)
    assert (refused.code, words in refused.stderr) == (1, True)
    assert work.read("known-gaps.toml") == text


def test_a_file_edited_during_the_run_is_not_overwritten(work):
    project(work, [LAX], gaps="")
    work.write("adapter.py", 'open("known-gaps.toml", "w").write("# mine")\necho = int')
    assert accept(work).code == 1
    assert work.read("known-gaps.toml") == "# mine"


def test_a_layout_that_cannot_be_edited_is_refused(work):
    text = 'gap = [{id = "G", reason = "r", vectors = ["s/good"], observed = {verdict = "valid"}}]'
    project(work, [GOOD], gaps=text)
    refused = work.vecrun("gaps", "prune")
    assert (refused.code, "[[gap]]" in refused.stderr) == (1, True)
    assert work.read("known-gaps.toml") == text


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_prune_keeps_comments_and_order(work, newline):
    fixed = gap("FIXED", 'vectors = ["s/good"]') + "\n"
    changed = '\n[gap.pins]\n"s/edited" = "00"\n'
    gone = '  "s/gone",\n'
    text = f"""# Our gaps

{fixed}# About Z
[[gap]] # the header's
id   = 'Z'
reason = '''
[[gap]]
# still the reason'''
vectors = [
{gone}  "s/lax", # still so
]
observed.verdict = "valid"
{changed}
# The end
"""
    project(work, [GOOD, LAX, LAX | {"id": "edited"}], gaps=text.replace("\n", newline).encode())
    assert work.vecrun("gaps", "prune").code == 0
    left = text.replace(fixed, "").replace(changed, "").replace(gone, "")
    assert (work.path / "known-gaps.toml").read_bytes() == left.replace("\n", newline).encode()
    assert work.run().report["stale_gaps"] == []


def test_prune_turns_a_stale_pattern_into_what_it_still_needs(work):
    text = gap("G", 'patterns = ["s/*"]')
    others = [LAX | {"id": "unrun", "skip": "slow"}, vector("never-excused", 2, output=3)]
    project(work, [GOOD, LAX, *others], gaps=text)
    assert work.vecrun("gaps", "prune", "--only", "s/good").code == 1
    assert work.read("known-gaps.toml") == text
    assert work.vecrun("gaps", "prune").code == 0
    [left] = written(work)
    assert (left["vectors"], list(left["pins"])) == (["s/unrun"], ["s/lax"])
    assert "patterns" not in left
    run = work.run()
    assert (run.statuses["s/lax"], run.report["stale_gaps"]) == ("known_interop_gap", [])


@pytest.mark.parametrize("flags", [[], ["--implementation", "new"]])
@pytest.mark.parametrize("entries", ['vectors = ["s/zero", "s/lax"]', 'patterns = ["s/*"]'])
@pytest.mark.slow
def test_prune_leaves_to_others_what_they_need(work, flags, entries):
    text = gap("G", entries).replace('"valid"', '"valid", output = 0')
    project(work, [vector("zero", 0, output=1), LAX | {"input": 0}], OLD + NEW, text)
    work.write(
        "adapter.py", ADAPTER + "\n    calls = iter([1, 0])\n    fixed = lambda _: next(calls)"
    )
    before = work.run()
    assert [stale["implementation"] for stale in before.report["stale_gaps"]] == ["new"]
    assert work.vecrun("gaps", "prune", *flags).code == 0
    after = work.run()
    assert after.code == 2
    assert [r["status"] for r in after.report["results"]] == [
        r["status"] for r in before.report["results"]
    ]


def test_prune_leaves_other_versions_their_entry(work):
    both = gap("BOTH", 'versions = ["1.*", "2.*"]', 'vectors = ["s/good"]')
    project(work, [GOOD], gaps=both + gap("ONE", 'versions = "1.*"', 'vectors = ["s/good"]'))
    assert work.vecrun("gaps", "prune").code == 0
    assert [(g["id"], g["versions"]) for g in written(work)] == [("BOTH", "1.*"), ("ONE", "1.*")]
    assert work.run().code == 0


def test_prune_leaves_what_belongs_to_a_suite_that_was_not_run(work):
    text = gap("G", 'vectors = ["s/good", "t/lax"]')
    project(work, [GOOD], OLD + '[suites.t]\npath = "far/t.json"', text)
    work.suite("far/t.json", [LAX])
    assert work.vecrun("gaps", "prune", "--suite", "s").code == 0
    assert written(work)[0]["vectors"] == ["t/lax"]
    (work.path / "vecrun.toml").unlink()
    work.vecrun("gaps", "prune", "s.json", "--python", "adapter.py:echo")
    assert written(work)[0]["vectors"] == ["t/lax"]


def test_prune_of_one_file_leaves_what_the_rest_of_its_suite_needs(work):
    text = gap("G", 'vectors = ["s/good", "s/lax"]') + gap("P", 'patterns = ["s/*"]')
    project(work, [GOOD, LAX], gaps=text)
    work.suite("part/s.json", [GOOD])
    pruned = work.vecrun("gaps", "prune", "part/s.json")
    assert (pruned.code, "prune with every suite" in pruned.stderr) == (1, True)
    listed, patterned = written(work)
    assert (listed["vectors"], patterned["patterns"]) == (["s/lax"], ["s/*"])
    assert [stale["vector"] for stale in work.run("part/s.json").report["stale_gaps"]] == ["s/good"]


def test_an_expired_pin_is_listed_as_such_and_can_be_renewed(work):
    project(work, [LAX])
    accept(work, "--expires", "2999-01-01")
    work.write("known-gaps.toml", work.read("known-gaps.toml").replace("2999", "2001", 1))
    listed = work.vecrun("gaps", "list").stdout
    assert "2001-01-01 (expired" in listed
    assert "excuses: expected invalid, observed valid" in listed
    assert accept(work).code == 0
    assert ["expires" in g for g in written(work)] == [False]


def test_a_steady_gap_is_written_without_flaky_and_listed_as_pinned(work):
    """Version 1.0 refuses a gaps file that has the key `flaky`."""
    project(work, [LAX])
    accept(work)
    assert ["flaky" in gap for gap in written(work)] == [False]
    assert "pinned:  1 vector, excused only" in work.vecrun("gaps", "list").stdout


def test_two_accepts_at_once_both_keep_their_entries(work):
    work.write("slow.py", "import time\ndef f(n): time.sleep(0.5); return n")
    work.suite("s.json", [{"id": name, "input": 1, "expected": {"output": 2}} for name in "ab"])
    words = "gaps", "accept", "s.json", "--python", "slow.py:f"
    with ThreadPoolExecutor() as threads:
        done = threads.map(lambda n: work.vecrun(*words, "--only", f"s/{n}", "--reason", n), "ab")
        assert [each.code for each in done] == [0, 0]
    assert work.run(*words[2:]).report["summary"]["known_interop_gap"] == 2
    assert not list(work.path.glob(".vecrun-*"))
