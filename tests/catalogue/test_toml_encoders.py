"""The preset toml-test-encode, whose encoders are judged by what decoders read back."""

import contextlib
import itertools
import json
import runpy

import pytest
from catalogue_samples import HOME
from support import SUITES, needs_suites

ADAPTER = HOME / "libraries/with_toml_test_encode.py"
ROLES = {"tomli-w": ["encode"], "tomlkit": ["encode", "decode"], "tomllib": ["decode"]}


@needs_suites
@pytest.mark.slow
def test_two_real_encoders_and_two_real_decoders_give_a_full_grid(work):
    pytest.importorskip("tomli_w")
    root, library = SUITES / "toml-test/tests", runpy.run_path(ADAPTER)
    tables = [
        f"[implementations.{name}]\npython = {json.dumps(str(ADAPTER))}\nrejects = ['ValueError']\n"
        f"operations = {roles}\nenv.LIBRARY = '{name}'\n"
        for name, roles in ROLES.items()
    ]
    suite = f"[suites.s]\nformat = 'toml-test-encode'\npath = {json.dumps(str(root))}\n"
    work.write("vecrun.toml", suite + "".join(tables))
    done = work.run()
    assert done.report["errors"] == []

    listed = (root / "files-toml-1.0.0").read_text().split()
    names = [name[:-5] for name in listed if name.startswith("valid/") and name.endswith(".json")]
    wanted = {}
    for name, (writer, write), (reader, read) in itertools.product(
        names, library["ENCODERS"].items(), library["DECODERS"].items()
    ):
        value = library["untagged"](json.loads((root / f"{name}.json").read_bytes()))
        wanted[key := (f"{writer} -> {reader}", f"s/encode/{name}")] = "fail"
        with contextlib.suppress(Exception):
            if library["tagged"](read(write(value))) == library["tagged"](value):
                wanted[key] = "pass"
    found = {(r["implementation"], r["id"]): r["status"] for r in done.report["results"]}
    assert {key: status for key, status in found.items() if " -> " in key[0]} == wanted
    assert list(wanted.values()).count("pass") > 0.95 * 4 * len(names) > 700
    assert {name for name, _ in found if " -> " not in name} == {"tomlkit", "tomllib"}


@pytest.fixture
def documents(work):
    for name in "abc":
        work.write(f"suite/valid/{name}.toml", f"{name} = true\n")
        work.write(f"suite/valid/{name}.json", {name: {"type": "bool", "value": "true"}})
    return '[suites.s]\nformat = "toml-test-encode"\npath = "suite"\n'


@pytest.mark.parametrize("flags", [(), ("--id", "s/encode/valid/a"), ("--out", "bundle")])
def test_two_echoes_do_not_pass(work, documents, flags):
    echo = "def encode(value): return json.dumps(value)\ndef decode(data): return json.loads(data)"
    work.write("echo.py", f"import json\n{echo}")
    work.write("vecrun.toml", f'{documents}[implementations.echo]\npython = "echo.py"')
    done = work.run(*flags)
    assert (done.code, done.report["summary"]["pass"]) == (1, 0)
    assert '"echo" does not count' in done.stdout
    work.vecrun("gaps", "accept", "--reason", "all of it", "--no-strict")
    assert work.run("--implementation", "echo -> echo", "--no-strict").code == 1


def test_commands_that_were_written_for_toml_test_work_as_they_are(work, documents):
    work.write("encoder.py", "import json, sys\nprint(*json.load(sys.stdin), '= true')")
    work.write(
        "decoder.py",
        """
        import json, sys, tomllib
        keys = tomllib.load(sys.stdin.buffer)
        print(json.dumps(dict.fromkeys(keys, {"type": "bool", "value": "true"})))
        """,
    )
    tables = [
        f'[implementations.{name}r]\nexec = ["python", "{name}r.py"]\noperations = ["{name}"]\n'
        for name in ("encode", "decode")
    ]
    work.write("vecrun.toml", documents + "".join(tables))
    done = work.run("--out", "bundle")
    passes = {row["implementation"]: row["counts"]["pass"] for row in done.report["rows"]}
    assert (done.code, passes) == (0, {"decoder": 3, "encoder -> decoder": 3}), done
    assert work.vecrun("analyze", "bundle", "--whole").code == 0
