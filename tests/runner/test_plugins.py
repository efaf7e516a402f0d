"""Readers, comparators, functions, profiles and presets, from the config and from packages."""

import json

import pytest
from listing import listed, refusal

TOOLS = """
    from pathlib import Path
    from vecrun.runner import Profile

    PRESET = Path(__file__).with_name("pairs.toml")

    def read(data, options):
        print("reading")
        for line in data.decode().splitlines():
            yield dict(zip(("in", "out"), line.split(options["between"])))

    def any_case(expected, observed):
        return expected.lower() == observed.lower()

    def twice(text):
        return text * 2

    class Stamp(Profile):
        def message(self, inputs, draft):
            return inputs | {"stamped": True}
"""
MAPPING = """
options = { between = ">" }
id = "case.in"
input = "twice(case.in)"
expect = [{ output = "case.out" }]
match = [{ at = "", as = "any-case" }]
"""
ECHO = '[implementations.i]\npython = "adapter.py:f"\n'
PLUGINS = """
readers.lines = "tools.py:read"
comparators.any-case = "tools.py:any_case"
functions.twice = "tools.py:twice"
"""
STATUSES = {"s/a": "pass", "s/b": "pass", "s/c": "fail"}


@pytest.fixture
def project(work):
    work.write("tools.py", TOOLS)
    work.write("adapter.py", "def f(x): return x")
    work.write("s.txt", "a>aa\nb>BB\nc>cd\n")
    work.write(
        "vecrun.toml", f'{PLUGINS}{ECHO}[suites.s]\npath = "s.txt"\nformat = "lines"{MAPPING}'
    )
    return work


def install(work, entry_points, name="offers"):
    """A package, as pip leaves it. Returns the variables under which vecrun finds it."""
    work.write("site/offers.py", TOOLS)
    work.write("site/pairs.toml", f'format = "lines"{MAPPING}')
    work.write(
        f"site/{name}-1.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1"
    )
    work.write(f"site/{name}-1.dist-info/entry_points.txt", entry_points)
    return {"PYTHONPATH": str(work.path / "site")}


OFFERS = """
    [vecrun.readers]
    lines = offers:read
    json = offers:read
    unused = no_such_module:read
    [vecrun.comparators]
    any-case = offers:any_case
    hex = offers:any_case
    [vecrun.functions]
    twice = offers:twice
    abs = offers:twice
    [vecrun.profiles]
    stamp = offers:Stamp
    [vecrun.presets]
    pairs = offers:PRESET
"""


def with_tool(work, definition):
    work.write("tools.py", TOOLS + f"\n    {definition}\n")


def test_plugins_of_the_config(project):
    finished = project.vecrun("run", "--json", "-")
    results = json.loads(finished.stdout)["results"]
    assert {result["id"]: result["status"] for result in results} == STATUSES
    assert results[2]["mismatch"]["rule"] == "any-case"


def test_plugins_of_a_package(project):
    found = install(project, OFFERS)
    project.write("vecrun.toml", ECHO)
    assert project.run("s.txt", "--format", "pairs", env=found).statuses == STATUSES
    vector = {"id": "v", "inputs": {}, "expected": {"output": {"stamped": True}}}
    project.suite("n.json", [vector], profile="stamp")
    assert project.run("n.json", env=found).code == 0
    formats = project.vecrun("formats", env=found).stdout
    assert "  pairs" in formats
    assert "  lines" in formats


def test_a_package_cannot_replace_a_built_in(project):
    project.write("t.json", [{"n": -2, "text": "xy"}])
    project.write(
        "vecrun.toml",
        f"""{ECHO}[suites.s]
        path = "t.json"
        format = "json"
        input = {{ n = "abs(case.n)", text = "'XY'" }}
        expect = [{{ output = {{ n = 2, text = "case.text" }} }}]
        match = [{{ at = "/text", as = "hex" }}]""",
    )
    [result] = project.run(env=install(project, OFFERS)).results.values()
    assert result["mismatch"] == {
        "path": "/text",
        "rule": "hex",
        "expected": "xy",
        "observed": "XY",
    }


def test_the_configs_name_wins_and_makes_another_task(project):
    project.suite("n.json", [{"id": "v", "input": "XY", "expected": {"output": "xy"}}])
    suite = f'{ECHO}[suites.n]\npath = "n.json"\nmatch = [{{ at = "", as = "hex" }}]'
    project.write("vecrun.toml", suite)
    built_in = project.run("--out", "built-in")
    project.write("vecrun.toml", f'comparators.hex = "tools.py:any_case"\n{suite}')
    own = project.run("--out", "own")
    assert (built_in.code, own.code) == (1, 0)
    assert built_in.report["task_id"] != own.report["task_id"]
    assert project.vecrun("analyze", "own").code == 2
    for bundle in ("built-in", "own"):
        assert project.vecrun("analyze", bundle, "--config", "vecrun.toml").code == 0


@pytest.mark.parametrize("command", [["analyze", "b"], ["pack", "b"], ["compare", "b", "b"]])
def test_a_bundle_needs_its_comparator(project, command):
    project.run("--out", "b")
    without = project.vecrun(*command)
    assert without.code == 2
    assert 'the comparator "any-case", a plug-in that is not here' in without.stderr
    assert project.vecrun(*command, "--config", "vecrun.toml").code == 0
    assert project.vecrun(*command, env=install(project, OFFERS)).code == 0


def test_two_packages_cannot_share_a_name(project):
    install(project, "[vecrun.readers]\nlines = other:read", name="other")
    project.write("vecrun.toml", ECHO)
    finished = project.run("s.txt", "--format", "pairs", env=install(project, OFFERS))
    assert "(offers:read and other:read) cannot be loaded" in finished.report["errors"][0]


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ("del read", 'the reader "lines" (tools.py:read) cannot be loaded: AttributeError'),
        ("read = 3", "is a value of type int, not a function"),
        ("def read(d, o): yield 1 / 0", 's.txt: the reader "lines" (tools.py:read) raised ZeroDiv'),
        ("def read(d, o): raise SystemExit", "raised SystemExit"),
        ("def read(d, o): pass", "returned None, not a list of records"),
        ("def read(d, o): return {'in': 'a'}", "type dict, not a list of records"),
        ("def read(d, o): return [{1: 2}]", "a dict with a key that is not text"),
        ("def read(d, o): r = []; r.append(r); return r", "holds itself"),
        ("def twice(t): return {t}", 'record 0: the function "twice" (tools.py:twice) returned a'),
        ("def twice(t): return float('nan')", "returned nan, which is not plain data"),
        ("def twice(): pass", 'the function "twice" (tools.py:twice) raised TypeError'),
        ("def broken(:", "cannot be loaded: SyntaxError"),
    ],
)
def test_a_faulty_reader_or_function_is_named(project, definition, message):
    with_tool(project, definition)
    assert message in refusal(project)


def test_a_function_cannot_change_its_record(project):
    with_tool(project, "def twice(case): return case.pop('in')")
    config = project.read("vecrun.toml").replace("twice(case.in)", "twice(case)")
    project.write("vecrun.toml", config)
    assert list(listed(project).vectors) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ("def any_case(e, o): raise KeyError('k')", "raised KeyError: 'k'"),
        ("def any_case(e, o): return 1", "returned a value of type int, not True or False"),
    ],
)
def test_a_faulty_comparator_fails_the_vector_and_no_gap_excuses_that(project, definition, message):
    with_tool(project, definition)
    gap = (
        'id = "G"\nreason = "r"\nvectors = ["s/b"]\nobserved = { verdict = "valid", output = "bb" }'
    )
    project.write("known-gaps.toml", f"[[gap]]\n{gap}")
    finished = project.run()
    assert finished.statuses == {"s/a": "pass", "s/b": "fail", "s/c": "fail"}
    assert f'the comparator "any-case" (tools.py:any_case) {message}' in finished.stdout
    assert "Traceback" not in finished.log
    assert project.vecrun("gaps", "accept", "--reason", "r").code == 1


def test_a_missing_comparator_is_an_error_even_where_all_is_identical(project):
    with_tool(project, "del any_case")
    finished = project.run("--only", "s/a")
    assert finished.code == 1
    assert 'the comparator "any-case"' in finished.report["errors"][0]


@pytest.mark.parametrize(("at", "vector"), [("", "c/whole"), ("/items", "c/items")])
def test_a_crosscheck_gives_a_comparator_its_whole_value(project, at, vector):
    with_tool(
        project, "def any_case(e, o): return str(e).lower() == str(o).lower() and '[' in str(e)"
    )
    project.write("a.json", {"items": [{"id": "x", "text": "a"}]})
    project.write("b.json", {"items": [{"id": "x", "text": "A"}]})
    project.write(
        "vecrun.toml",
        f"""{PLUGINS}[crosschecks.c]
        reference.exec = ["cat", "a.json"]
        candidates.other.exec = ["cat", "b.json"]
        match = [{{ at = "{at}", as = "any-case" }}]""",
    )
    finished = project.run("c", "--out", "b", command="crosscheck")
    assert (finished.code, finished.statuses[vector]) == (0, "pass")
    assert project.vecrun("analyze", "b").code == 2
    assert project.vecrun("analyze", "b", "--config", "vecrun.toml").code == 0


def test_two_configs_in_one_process_each_have_their_own_modules(project):
    for name, answer in (("lenient", True), ("strict", False)):
        for file in ("vecrun.toml", "adapter.py", "s.txt"):
            project.write(f"{name}/{file}", project.read(file))
        late = "def any_case(e, o): import helper; return helper.ANSWER"
        project.write(f"{name}/tools.py", TOOLS + f"\n    {late}\n")
        project.write(f"{name}/helper.py", f"ANSWER = {answer}")
    finished = project.command("pytest", "-q", "lenient/vecrun.toml", "strict/vecrun.toml")
    assert "2 failed, 4 passed" in finished.stdout, finished


def test_a_comparator_cannot_skip_a_test(project):
    with_tool(project, "def any_case(e, o): import pytest; pytest.skip('not today')")
    assert "2 failed, 1 passed" in project.command("pytest", "-q", "vecrun.toml").stdout


def test_a_preset_whose_function_the_config_replaces_is_refused(project):
    with_tool(project, "def has(record, name): return name == 'doc'")
    project.write("tests.json", [{"doc": 1, "patch": [], "expected": 2}])
    project.write("vecrun.toml", 'functions.has = "tools.py:has"')
    refused = project.vecrun("list", "tests.json", "--format", "json-patch-tests")
    assert refused.code == 1 and "which a function of the config replaces" in refused.log


def test_a_traceback_on_request_has_the_plugins_frame(project):
    with_tool(project, "def twice(text): return 1 / 0")
    finished = project.vecrun("list", env={"VECRUN_TRACEBACK": "1"})
    assert "in twice" in finished.stderr
