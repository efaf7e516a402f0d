"""`vecrun run`: exit codes, the config, filters, and the JSON report."""

import json

import jsonschema
import pytest

CONFIG = """
[suites.s]
path = "s.json"
[implementations.abs]
python = "builtins:abs"
"""
GAP = """
[[gap]]
id = "G"
reason = "Has no sign"
vectors = ["s/minus"]
observed = { verdict = "valid", output = 1 }
"""
VECTORS = [
    {"id": "plus", "input": 1, "expected": {"output": 1}, "tags": ["easy"]},
    {"id": "minus", "input": -1, "expected": {"output": -1}},
    {"id": "open[?]", "input": 0, "expected": {}, "skip": "not settled"},
]


@pytest.fixture
def project(work):
    work.suite("s.json", VECTORS)
    work.write("vecrun.toml", CONFIG)
    work.write("gaps.toml", GAP)
    return work


@pytest.mark.parametrize(
    ("flags", "code", "said"),
    [
        ("--only s/plus --only s/open[?]", 0, "exit 0"),
        ("--tag easy", 0, "exit 0"),
        ("", 1, "s/minus"),
        ("--gaps gaps.toml", 2, "Has no sign"),
        ("--gaps gaps.toml --allow-gaps", 0, "Has no sign"),
        ("--allow-gaps", 1, "s/minus"),
        ("--only s/open*", 1, "skipped all"),
        ("--only s/plu?", 1, "matches no vector"),
        ("--only s/plus --only s/typo", 1, "s/typo"),
        ("--tag easy --only s/minus", 1, "nothing was judged"),
        ("--suite t", 1, 'no suite "t"'),
        ("--implementation abss", 1, 'did you mean "abs"'),
        ("--gaps none.toml", 1, "none.toml"),
        ("--config none.toml", 1, "none.toml"),
        ("none.json", 1, "none.json"),
        ("--stict", 1, "--strict"),
        ("--tag easy --junit --strict", 1, "a path is needed"),
        ("--python builtins:str --python builtins:int", 1, "give it once"),
        ("--timeout nan", 1, "positive"),
        ("--jobs 0", 1, "--jobs"),
        ("--shard 3/2", 1, "I/N"),
        ("--python a:b --exec c", 1, "VERIFIER_WIRING_AMBIGUOUS"),
    ],
)
def test_exit_code(project, flags, code, said):
    run = project.run(*flags.split())
    assert (run.code, said in run.log) == (code, True), run
    assert "Traceback" not in run.log


@pytest.mark.parametrize("words", [["rnu"], [], ["--nope"]])
def test_a_mistyped_command_is_not_exit_2(work, words):
    assert work.vecrun(*words).code == 1


def test_an_internal_error_exits_1_without_a_traceback(project):
    project.write(
        "sitecustomize.py", "import sys; sys.modules['vecrun.reporter.render.log'] = None"
    )
    run = project.command(
        "vecrun", "run", "--tag", "easy", "--json", "r.json", env={"PYTHONPATH": "."}
    )
    assert (run.code, json.loads(project.read("r.json"))["exit_code"]) == (1, 1)
    assert "internal error" in run.log
    assert "Traceback" not in run.log


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("[suites", "strcit = true\n[suites", 'did you mean "strict"'),
        ("path", "paht", 'did you mean "path"'),
        ("python", "pyhton", "[implementations.abs]"),
        ("[suites.s]", "[suites]", "[suites.NAME]"),
        ("[suites.s]", "[suites.s", "line 2"),
        ('"s.json"', '"${NOT_SET}/s.json"', "NOT_SET"),
        ('"s.json"', '"s.json"\ncount = 4', "count = 4"),
        ('"s.json"', '"s.json"\nmatch = [{ at = "", tolerance = "t" }]', 'no tolerance "t"'),
        ('"s.json"', '"s.json"\nmatch = [{ at = "", as = "hxe" }]', 'did you mean "hex"'),
        (':abs"', ':abs"\ntimeout = "5"', "timeout"),
        (':abs"', ':abs"\nstdout = "text"', "only for"),
        (':abs"', ':abs"\nsuites = ["t"]', 'no suite "t"'),
    ],
)
def test_a_bad_config_is_one_clear_error(project, old, new, said):
    project.write("vecrun.toml", CONFIG.replace(old, new))
    run = project.run()
    assert (run.code, said in run.stderr, len(run.report["errors"])) == (1, True, 1), run


@pytest.mark.parametrize(
    ("vectors", "said"), [([], "no vectors"), ([{"id": "a", "input": 1}], "nothing is expected")]
)
def test_a_suite_that_checks_nothing_is_not_green(project, vectors, said):
    project.suite("s.json", vectors)
    run = project.run()
    assert (run.code, said in run.log) == (1, True)


def test_paths_are_relative_to_the_config_which_can_be_pyproject(work):
    work.suite("p/s.json", VECTORS[:1])
    work.write("p/adapter.py", "import os\ndef f(n): return n * os.path.exists('s.json')")
    config = CONFIG.replace("[", "[tool.vecrun.").replace("builtins:abs", "adapter.py:f")
    work.write("p/pyproject.toml", config)
    work.write("p/below/empty", "")
    named, found = work.run("--config", "p/pyproject.toml").report, work.run(cwd="p/below").report
    assert named["details"].pop("command") != found["details"].pop("command")
    assert named == found
    assert work.run(cwd="p").code == 0


def test_several_suites_and_implementations(project):
    more = '[suites.t]\npath = "s.json"\n'
    more += '[implementations.int]\npython = "builtins:int"\nsuites = ["t"]'
    project.write("vecrun.toml", CONFIG + more)
    rows = [
        (r["suite"], r["implementation"], r["counts"]["fail"]) for r in project.run().report["rows"]
    ]
    assert rows == [("s", "abs", 1), ("t", "abs", 1), ("t", "int", 0)]
    assert project.run("--implementation", "int").code == 0
    assert (
        project.run(
            "--suite", "s", "--tag", "easy", "--implementation", "abs", "--implementation", "int"
        ).code
        == 1
    )


def test_reports_follow_the_published_schemas(project):
    project.write("crash.py", "def f(n): open(__file__ + '.missing')")
    reports = [
        project.run(*flags.split()).report
        for flags in (
            "",
            "--gaps gaps.toml --shard 1/1",
            "--python crash.py:f",
            str(project.path / "none.json"),
        )
    ]
    schema = json.loads(project.vecrun("schema", "report").stdout)
    for report in reports:
        jsonschema.validate(report, schema)
        assert project.path.name not in json.dumps(report)
    assert reports[0]["results"][1]["observed"] == {"verdict": "valid", "output": 1}


def test_the_config_schema_takes_what_the_loader_takes(project):
    import tomllib

    for name, text in (("config", CONFIG), ("gaps", GAP)):
        validator = jsonschema.Draft202012Validator(
            json.loads(project.vecrun("schema", name).stdout)
        )
        assert validator.is_valid(tomllib.loads(text))
        assert not validator.is_valid(tomllib.loads(text + "typo = 1"))


def test_a_report_on_standard_output_moves_the_log(project):
    run = project.vecrun("run", "--json", "-")
    assert json.loads(run.stdout)["exit_code"] == run.code == 1
    assert "s/minus" in run.stderr


@pytest.mark.parametrize("target", ["s.json", "vecrun.toml", "adapter.py", "foreign.json"])
def test_a_report_never_replaces_an_input(project, target):
    project.write("adapter.py", "def f(n): return n")
    project.write("foreign.json", VECTORS * 10)
    before = project.read(target)
    flags = ["--format", "json"] if target == "foreign.json" else ["--tag", "easy"]
    assert project.vecrun("run", "--json", target, *flags).code == 1
    assert project.read(target) == before


def test_a_report_is_not_written_into_a_bundle(project):
    project.vecrun("run", "--out", "sealed")
    assert project.vecrun("run", "--tag", "easy", "--json", "sealed/summary.json").code == 1
    assert project.vecrun("analyze", "sealed").code == 0


@pytest.mark.slow
def test_every_command_has_help_with_an_example(work):
    listed = work.vecrun("--help").stdout.partition("Set up:")[2]
    names = [line.split()[0] for line in listed.splitlines() if line[:2] == "  " != line[2:4]]
    assert {"run", "merge", "compare", "lint"} <= set(names)
    for name in names:
        text = work.vecrun(name, "--help").stdout
        assert f"vecrun {name}" in text.partition("Example")[2], name
        assert "x<=" not in text and "x>=" not in text, name


def test_version_and_completion(work):
    from importlib.metadata import version

    assert work.vecrun("--version").stdout == f"vecrun {version('vecrun')}\n"
    typed = {
        "_VECRUN_COMPLETE": "bash_complete",
        "COMP_WORDS": "vecrun run --allow",
        "COMP_CWORD": "2",
    }
    assert "--allow-gaps" in work.vecrun(env=typed).stdout
