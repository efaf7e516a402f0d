"""A preset's own source: `--format NAME`, `formats`, `add` and `update`."""

import tomllib

import pytest
from origins import Repository, doubling, git_settings
from support import needs, needs_posix

pytestmark = [needs("git"), needs_posix]
ADDRESS = "https://example.org/sums"
PRESET = """
format = "json"
source = {{ git = "{address}", commit = "{commit}", only = ["tests"] }}
path = "tests/v{{version}}.json"
count = {count}
options = {{ version = "1" }}
cases = "vectors"
id = "case.id"
input = "case.input"
expect = [{{ output = "case.expected.output" }}]

[preset]
description = "Twice a number"
licence = "CC0-1.0"
options = {{ version = "The edition." }}
unchecked = "How long it takes."

[[preset.tasks]]
name = "double"
takes = "A number."
gives = "Twice that."
example = {{ input = "1", expected = '{{"output": 2}}' }}
"""


class Upstream(Repository):
    """A preset whose public address the user's git sends to this repository."""

    def __init__(self, work, path):
        super().__init__(path)
        self.first = self.commit({"tests/v1.json": doubling(1, 2, 3), "tests/v2.json": doubling(1)})
        work.write("sums.toml", PRESET.format(address=ADDRESS, commit=self.first, count=3))
        self.env = git_settings((f"url.{self.address}.insteadOf", ADDRESS))


@pytest.fixture
def upstream(work, tmp_path_factory):
    return Upstream(work, tmp_path_factory.mktemp("upstream") / "sums")


def test_a_preset_runs_with_no_path_and_no_config(work, upstream):
    work.write("adapter.py", "def double(n):\n    return n + 2\n")
    run = work.run("--format", "sums.toml", "--python", "adapter.py:double", env=upstream.env)
    assert run.statuses == {"sums/n1": "fail", "sums/n2": "pass", "sums/n3": "fail"}
    assert run.report["rows"][0]["source"] == {"git": ADDRESS, "commit": upstream.first}
    refused = work.vecrun("list", "--format", "wycheproof")
    assert refused.code == 1 and "has no source, so --format goes with a PATH" in refused.stderr


def test_a_presets_source_and_count_hold_only_for_its_own_vectors(work, upstream):
    work.write("sums.toml", PRESET.format(address=ADDRESS, commit=upstream.first, count=99))
    later = upstream.commit({"tests/v1.json": doubling(7, 8)})
    work.write("mine.json", doubling(5))
    tables = {
        "whole": "",
        "stated-default": 'options.version = "1"',
        "option": 'options.version = "2"',
        "pinned": f'source = {{ git = "{ADDRESS}", commit = "{later}" }}',
        "file": 'path = "mine.json"',
        "clone": f'path = "{upstream.path}"',
    }
    config = "".join(f'[suites.{n}]\nformat = "sums.toml"\n{keys}\n' for n, keys in tables.items())
    work.write("vecrun.toml", config)
    for name in ("whole", "stated-default"):
        assert "but count = 99" in work.vecrun("list", "--suite", name, env=upstream.env).stderr
    others = [word for name in list(tables)[2:] for word in ("--suite", name)]
    assert work.vecrun("list", *others, env=upstream.env).stdout.split() == [
        *("option/n1", "pinned/n7", "pinned/n8", "file/n5", "clone/n7", "clone/n8")
    ]


def test_formats_describes_a_preset_without_fetching(work, upstream):
    shown = work.vecrun("formats", "sums.toml")
    for text in (ADDRESS, upstream.first, "CC0-1.0", 'The edition. Default: "1".', "How long it"):
        assert text in shown.stdout, shown
    assert '{"output": 2}' in shown.stdout and "--python adapter.py:double" in shown.stdout
    assert not work.cache.exists()
    assert 'did you mean "toml-test"?' in work.vecrun("formats", "tomltest").stderr


def test_from_an_empty_folder_to_a_green_run_with_known_gaps(work, upstream):
    added = work.vecrun("add", "sums.toml")
    assert added.code == 0 and added.stdout.endswith("next: vecrun run\n"), added
    suite = tomllib.loads(work.read("vecrun.toml"))["suites"]["sums"]
    assert (suite["source"]["commit"], suite["count"]) == (upstream.first, 3)
    red = work.run(env=upstream.env)
    assert red.code == 1 and red.report["summary"]["fail"] == 3
    assert "write double() in adapter.py" in red.stdout
    work.write("adapter.py", "def double(n):\n    return n + 2\n")
    assert work.vecrun("gaps", "accept", "--reason", "It adds").code == 0
    assert work.run("--allow-gaps").code == 0
    assert work.vecrun("add", "sums.toml").code == 1


@pytest.mark.parametrize(
    "language",
    [
        pytest.param("node", marks=needs("node")),
        pytest.param("rust", marks=[needs("cargo"), pytest.mark.slow]),
    ],
)
def test_an_added_adapter_fails_until_it_is_filled_in(work, upstream, language):
    assert work.vecrun("add", "sums.toml", "--language", language).code == 0
    run = work.run(env=upstream.env)
    assert [result["observed"]["error"] for result in run.report["results"]] == ["exception"] * 3
    assert run.report["errors"] == []


@pytest.mark.parametrize(
    ("name", "before", "encoding"),
    [
        (
            "vecrun.toml",
            "# Mine.\r\nstrict = true",
            "utf-16",
        ),
        (
            "pyproject.toml",
            "[tool.vecrun]\nstrict = true  # Why.\n\n[tool.x]\na = 1.0\n",
            "utf-8-sig",
        ),
    ],
)
def test_add_disturbs_neither_the_config_nor_an_adapter(work, upstream, name, before, encoding):
    config = work.write(name, before.encode(encoding))
    work.write("adapter.py", "mine")
    assert work.vecrun("add", "sums.toml").code == 0
    after = config.read_bytes().decode(encoding)
    assert after.startswith(before) and after.count("\r") in (0, after.count("\n"))
    assert work.read("adapter.py") == "mine" and "def double" in work.read("adapter_sums.py")
    assert work.run(env=upstream.env).report["summary"]["fail"] == 3


def test_add_writes_no_adapter_where_one_takes_the_suite(work, upstream):
    work.write("vecrun.toml", '[implementations.all]\npython = "mine.py:f"\n')
    assert "the suite goes to all" in work.vecrun("add", "sums.toml").stdout
    assert not list(work.path.glob("*.py"))
    before = work.write("vecrun.toml", 'suites = { a = { path = "a.json" } }\n').read_bytes()
    refused = work.vecrun("add", "sums.toml")
    assert refused.code == 1 and "cannot be edited safely" in refused.stderr
    assert (work.path / "vecrun.toml").read_bytes() == before and not list(work.path.glob("*.py"))


GAPS = """# Known.
[[gap]]
id = "odd"
reason = "It adds"
observed = { verdict = "valid", output = 3 }
vectors = ["sums/n1"]

[[gap]]
id = "three"
reason = "It adds"
observed = { verdict = "valid", output = 5 }
patterns = ["sums/n3*"]
"""


def start(work, table=""):
    work.write("adapter.py", "def double(n):\n    return n + 2\n")
    implementation = '[implementations.mine]\npython = "adapter.py:double"\n'
    suite = f'[suites.sums] # Ours.\nformat = "sums.toml"\n{table}\n'
    work.write("vecrun.toml", f"strict = true\n{suite}{implementation}")
    work.write("known-gaps.toml", GAPS)


@pytest.mark.parametrize(
    "table",
    [
        "",
        'source = {{ git = "{}", commit = "{}" }} # Why.\ncount = 3',
        'source.git = "{}"\nsource.commit = "{}"\ncount = 3',
        "[suites.sums.source]\ngit = '{}'\ncommit = '{}'",
    ],
)
def test_update_moves_the_pin_the_count_and_the_gaps(work, upstream, table):
    start(work, table.format(ADDRESS, upstream.first))
    later = upstream.commit({"tests/v1.json": doubling(n2=1, n1=2, three=3, again=2)})
    moved = work.vecrun("update", env=upstream.env)
    assert moved.code == 0 and "renamed  sums/n3 -> sums/three" in moved.stdout, moved
    suite = tomllib.loads(work.read("vecrun.toml"))["suites"]["sums"]
    assert (suite["source"]["commit"], suite["count"]) == (later, 4)
    assert "# Ours." in work.read("vecrun.toml") and "# Known." in work.read("known-gaps.toml")
    run = work.run()
    assert (run.code, run.results["sums/n2"]["gap"], run.results["sums/three"]["gap"]) == (
        2,
        "odd",
        "three",
    )


def test_update_keeps_pins_and_gives_no_gap_to_another_vector(work, upstream):
    start(work)
    (work.path / "known-gaps.toml").unlink()
    assert work.vecrun("gaps", "accept", "--reason", "It adds", env=upstream.env).code == 0
    upstream.commit({"tests/v1.json": doubling(n1=3, n2=2)})
    upstream.git("tag", "--annotate", "--message=release", "v2")
    upstream.commit({"tests/v1.json": "{"})
    moved = work.vecrun("update", "--to", "v2", env=upstream.env)
    assert moved.code == 0 and "dropped sums/n1, which is now another vector" in moved.stdout, moved
    assert work.run().statuses == {"sums/n1": "known_interop_gap", "sums/n2": "pass"}
    assert "nothing to update" in work.vecrun("update", "--to", "v2", env=upstream.env).stdout


def test_under_strict_update_says_no_change_only_without_a_doubt(work, upstream):
    source = f'source = {{ git = "{ADDRESS}", commit = "{upstream.first}" }}'
    config = work.write("vecrun.toml", f'strict = true\n[suites.s]\npath = "tests"\n{source}\n')
    upstream.commit({"tests/v2.json": None})
    pin = upstream.commit({"tests/v1.json": doubling(1)})
    config.write_text(config.read_text().replace(upstream.first, pin))
    upstream.commit({"tests/v3.jsn": doubling(2)})
    done = work.vecrun("update", env=upstream.env)
    assert (done.code, "v3.jsn" in done.stderr, pin in config.read_text()) == (2, True, True), done


def test_update_changes_all_or_nothing(work, upstream):
    start(work, '[suites.second]\nformat = "sums.toml"\noptions.version = "2"')
    before = work.read("vecrun.toml"), work.read("known-gaps.toml")
    upstream.commit({"tests/v1.json": doubling(one=1), "tests/v2.json": None})
    for words, variables, cause in [
        ((), {}, "tests/v2.json: no such file"),
        (("--to", "mian"), {}, 'did you mean "main"?'),
        ((), {"VECRUN_OFFLINE": "1"}, "VECRUN_OFFLINE forbids"),
    ]:
        refused = work.vecrun("update", *words, env=upstream.env | variables)
        assert refused.code == 2 and cause in refused.stderr, refused
        assert (work.read("vecrun.toml"), work.read("known-gaps.toml")) == before


def test_update_says_how_to_leave_a_commit_that_upstream_has_lost(work, upstream):
    start(work, f'source = {{ git = "{ADDRESS}", commit = "{"a" * 40}" }}')
    refused = work.vecrun("update", env=upstream.env)
    assert refused.code == 2 and "at its present commit" in refused.stderr, refused
    assert f'write commit = "{upstream.first}" by hand' in refused.stderr
