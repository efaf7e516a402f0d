"""What is tested is the user's own function, and only its own word counts as an answer."""

import sys

import pytest
from support import needs

pytestmark = pytest.mark.slow
INVALID = {"verdict": "invalid"}


def configure(work, vectors, **implementations):
    work.suite("s.json", [{"id": name, **vector} for name, vector in vectors.items()])
    tables = [f"[implementations.{name}]\n{keys}" for name, keys in implementations.items()]
    work.write("vecrun.toml", "\n".join(['[suites.s]\npath = "s.json"', *tables]))


def statuses(run):
    found = {}
    for result in run.report["results"]:
        found.setdefault(result["implementation"], []).append(result["status"])
    return found


@pytest.mark.parametrize("flags", [[], ["--in-process"]])
def test_the_users_json_is_tested_and_not_pythons(work, flags):
    own = "def loads(text): return 'mine'"
    adapter = "import json\ndef f(text): return json.loads(text)"
    work.write("package/json/__init__.py", "from json.decoder import loads")
    work.write("package/json/decoder.py", own)
    work.write("file/json.py", own)
    work.write("adapters/json.py", adapter)
    work.write("adapters/types.py", "raise SystemExit('unrelated')")
    for folder in ("package", "file", "adapters"):
        work.write(f"{folder}/a.py", f"import dataclasses, types\n{adapter}")
    configure(
        work,
        {str(n): {"input": "1", "expected": {"output": o}} for n, o in enumerate(["mine", 1])},
        named='python = "json:loads"\ncwd = "package"',
        package='python = "package/a.py:f"',
        file='python = "file/a.py:f"',
        namesake='python = "adapters/json.py:f"',
        beside='python = "adapters/a.py:f"',
    )
    theirs = dict.fromkeys(["named", "package", "file"], ["pass", "fail"])  # noqa: RUF024
    pythons = {"namesake": ["fail", "pass"], "beside": ["fail", "pass"]}
    assert statuses(work.run(*flags)) == theirs | pythons


def test_the_api_tests_the_function_that_it_is_given(work):
    work.suite("s.json", [{"id": "a", "input": 0, "expected": {"output": "here"}}])
    for folder, output in {".": "here", "tools": "tools", "far": "far"}.items():
        work.write(f"{folder}/adapter.py", f"def f(_): return {output!r}")
    work.write("far/other.py", "def f(_): return 'far'")
    work.write("tools/other.py", "def f(_): return 'here'")
    script = """
        import sys, adapter
        from vecrun.runner import run
        sys.path.insert(0, "far")
        import other
        del sys.path[0]
        given = {"given": adapter.f, "named": {"python": "adapter:f"}, "far": other.f}
        for result in run("s.json", implementations=given).results:
            print(result.implementation, result.status)
    """
    done = work.command(sys.executable, work.write("tools/check.py", script))
    assert sorted(done.stdout.splitlines()) == ["far fail", "given fail", "named pass"], done


def test_a_call_that_does_not_fit_is_no_rejection(work):
    adapter = """
        import functools, inspect
        def checked(function):
            @functools.wraps(function)
            def call(*words, **named):
                try:
                    inspect.signature(function).bind(*words, **named)
                except TypeError as error:
                    raise TypeError(f"bad call: {error}") from None
                return function(*words, **named)
            return call
        decorated, native, pair = checked(lambda value: int(value)), int, divmod
        def passes_on(*words, **named): return int(*words, **named)
        def own_words(value, given=()): raise TypeError("sum expected 2 arguments, got 1")
    """
    work.write("a.py", adapter)
    vectors = {
        "wrong-type": {"input": [], "expected": INVALID},
        "again": {"input": "1", "given": ["wrong-type"], "expected": INVALID},
    }
    wanted = {name: ["pass", "fail"] for name in ("decorated", "native", "passes_on")}
    wanted |= {"pair": ["fail", "fail"], "own_words": ["pass", "pass"]}
    configure(work, vectors, **{n: f'python = "a.py:{n}"\nrejects = ["TypeError"]' for n in wanted})
    assert statuses(work.run()) == wanted


@needs("node")
def test_what_is_installed_and_broken_is_not_absent(work):
    work.write("node_modules/lib/index.js", 'require("./helpr")')
    work.write("node_modules/lib/index.mjs", 'import "./helpr.mjs"')
    work.write("node_modules/unbuilt/package.json", {"main": "dist/index.js"})
    work.write("linked/index.js", 'require("./helpr")')
    scripts = {
        "broken.js": 'require("lib")',
        "broken.mjs": 'import "lib/index.mjs"',
        "broken-main.js": 'require("unbuilt")',
        "broken-link.js": 'require("./linked")',
        "absent.js": 'require("nothing")',
        "absent.mjs": 'import "nothing"',
        "absent-build.js": 'require("./build/addon")',
    }
    tables = {}
    for name, text in scripts.items():
        work.write(name, text)
        tables[name.replace(".", "-")] = f'stream = ["node", "{name}"]'
    work.write("some-a", "#!/bin/sh\ncat").chmod(0o755)
    for name, start in {"broken-exec": "some", "absent-exec": "none"}.items():
        tables[name] = f'exec = ["./{start}-{{operation}}"]'
    vectors = {"a": {"input": 1, "operation": "a", "expected": {"output": 2}}}
    more = '\noperations = ["b", "a"]\noptional = true'
    configure(work, vectors, **{name: keys + more for name, keys in tables.items()})
    run = work.run()
    assert statuses(run) == {name: ["skip" if "absent" in name else "fail"] for name in tables}
