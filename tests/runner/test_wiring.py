"""What a report attests of where its implementations came from."""

import json
import textwrap

import pytest

CONFIG = """
[suites.s]
path = "s.json"
[implementations.here]
python = "builtins:abs"
version = "7"
"""


@pytest.fixture
def project(work):
    work.suite("s.json", [{"id": str(n), "input": -n, "expected": {"output": n}} for n in range(3)])
    work.write("vecrun.toml", CONFIG)
    return work


def test_the_config_and_flags_go_through_the_registry(project):
    context = project.run().report["runtime_context"]
    assert (context["wiring"], context["registry_version"]) == ("registry", "1")
    assert (context["verifiers_available"], context["verifier_versions"]) == (
        ["here"],
        {"here": "7"},
    )
    context = project.run("--python", "operator:neg").report["runtime_context"]
    assert (context["wiring"], context["verifiers_available"]) == ("registry", ["default"])


@pytest.mark.parametrize(
    "missing",
    ['python = "no_such_module:f"', 'stream = ["no-such-program"]', 'exec = ["no-such-program"]'],
)
def test_a_missing_implementation_is_absent_only_if_optional(project, missing):
    project.write("vecrun.toml", f"{CONFIG}[implementations.gone]\n{missing}\n")
    assert project.run().code == 1
    project.write("vecrun.toml", project.read("vecrun.toml") + "optional = true")
    run = project.run("--strict")
    assert (run.code, run.report["summary"]["skip"], run.log.count("is absent")) == (0, 3, 1)
    assert "is absent" not in json.dumps(run.report)
    context = run.report["runtime_context"]
    assert (context["verifiers_available"], context["verifiers_absent"]) == (["here"], ["gone"])
    assert project.run("--implementation", "gone").code == 1


def test_an_optional_implementation_that_is_broken_is_an_error(project):
    project.write("broken.py", "print('No module named speedups, going on')\n1 / 0")
    project.write(
        "vecrun.toml", f'{CONFIG}[implementations.b]\npython = "broken.py:f"\noptional = true'
    )
    assert "ZeroDivisionError" in project.run().report["errors"][0]


def call(project, arguments):
    script = f"""
        from vecrun.runner import Implementation, VecrunError, run
        def negate(n): return -n
        def closure():
            def inner(n): return -n
            return inner
        if __name__ == "__main__":
            try:
                report = run({arguments})
                context = report.runtime_context
                results = len(list(report.results))
                print(report.exit_code, results, context.wiring, context.registry_version)
            except VecrunError as error:
                print(error.code, error.message)
    """
    project.write("script.py", textwrap.dedent(script))
    return project.command("python", "script.py").log.strip()


@pytest.mark.parametrize(
    ("arguments", "printed"),
    [
        ("", "0 3 registry 1"),
        (
            "'s.json', implementations={'a': negate, 'b': {'python': abs}}",
            "0 6 caller_supplied None",
        ),
        (
            "implementations={'a': Implementation(exec=['python', '-V'])}, registry=False",
            "1 3 caller_supplied None",
        ),
        ("config='vecrun.toml', implementations={'a': negate}", "VERIFIER_WIRING_AMBIGUOUS"),
        ("'s.json', registry=['here'], implementations={'a': negate}", "VERIFIER_WIRING_AMBIGUOUS"),
        (
            "'s.json', implementations={'a': closure()}",
            'None implementation "a": closure.<locals>.inner cannot be imported',
        ),
    ],
)
def test_the_python_api(project, arguments, printed):
    assert call(project, arguments).startswith(printed)


def test_a_script_without_a_main_guard_does_not_start_itself_for_ever(project):
    script = "from vecrun.runner import run\ndef f(n): return -n\n"
    script += "print(run('s.json', implementations={'a': f}).errors)"
    project.write("script.py", script)
    assert "cannot start" in project.command("python", "script.py").stdout


LIMITS = "(sys.getrecursionlimit(), sys.get_int_max_str_digits(), csv.field_size_limit())"


def project_that_needs_higher_limits(work):
    work.write("t.csv", f"digits\n{'7' * 200_000}\n")
    lines = [
        f'{{"id": "{n}", "input": {"7" * 5000}, "expected": {{"output": 0}}}}' for n in range(3)
    ]
    work.write("s.jsonl", "\n".join(lines))
    work.write("adapter.py", "def f(x): return x")
    work.write(
        "vecrun.toml",
        """
        suites.s.path = "s.jsonl"
        suites.t = { path = "t.csv", format = "csv", input = "case.digits", expect = [{}] }
        implementations.i.python = "adapter.py:f"
        """,
    )


def test_the_api_leaves_pythons_limits_as_it_found_them(work):
    project_that_needs_higher_limits(work)
    script = f"""
        import csv, sys
        from vecrun.runner import run
        before = {LIMITS}
        report = run()
        print(before == {LIMITS}, [result.status for result in report.results])
    """
    finished = work.command("python", work.write("main.py", script))
    assert finished.stdout == "True ['fail', 'fail', 'fail', 'pass']\n", finished


def test_the_users_other_tests_see_pythons_own_limits(work):
    project_that_needs_higher_limits(work)
    for name in ("before", "after"):
        test = f"import csv, sys\ndef test_it(): assert {LIMITS} == (1000, 4300, 131072)"
        work.write(f"test_{name}.py", test)
    finished = work.command("pytest", "-q", "test_before.py", "vecrun.toml", "test_after.py")
    assert "3 failed, 3 passed" in finished.stdout, finished


def test_what_a_program_for_the_first_release_may_read():
    from vecrun.runner import Implementation

    described = Implementation(python="a.py:f", rejects=["KeyError"])
    assert (described.kind, described.rejections) == ("python", {"KeyError": "invalid"})
