"""`explore` against `run`, and `mutate` against mutmut: `searching.py [explore] [mutate]`."""

import html
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from run import SUITES, Command, compare

RUNS = 100_000
MUTMUT = "mutmut==3.10.0"
SHARE = 10
"""mutmut gets one in so many of its mutants, since all of them would take many minutes."""
BIN = Path(sys.executable).parent
TWO_LIBRARIES = """
[suites.SUITE]
path = "SUITE.json"
[implementations.one]
python = "html:escape"
[implementations.other]
python = "html:escape"
"""
TOML = f"""
[tool.vecrun.suites.toml]
format = "toml-test"
path = "{SUITES}/toml-test/tests"
[tool.vecrun.implementations.copy]
python = "decoder.py:decode"
rejects = ["ValueError"]
[tool.mutmut]
paths_to_mutate = ["toml_copy"]
also_copy = ["decoder.py"]
"""
# Each document must give what the real tomllib gives, which is the cheapest test that there is.
TEST = f"""
import io, pathlib, tomllib, pytest, toml_copy

def outcome(library, data):
    try:
        return repr(library.load(io.BytesIO(data)))
    except ValueError:
        return None

TESTS = pathlib.Path("{SUITES}/toml-test/tests")
NAMES = [n for n in (TESTS / "files-toml-1.0.0").read_text().split() if n.endswith(".toml")]

@pytest.mark.parametrize("name", NAMES)
def test_document(name):
    data = (TESTS / name).read_bytes()
    assert outcome(toml_copy, data) == outcome(tomllib, data)
"""


def explore(folder: Path) -> None:
    for name, count in (("few", 500), ("many", RUNS)):
        texts = (f"<a href='/items/{n}'>Item {n}</a> & {n % 7} more" for n in range(count))
        vectors = [
            {"id": f"v{n}", "input": text, "expected": {"output": html.escape(text)}}
            for n, text in enumerate(texts)
        ]
        (folder / f"{name}.json").write_text(json.dumps({"format": "vecrun/1", "vectors": vectors}))
        (folder / f"{name}.toml").write_text(TWO_LIBRARIES.replace("SUITE", name))
    ours = Command(f"vecrun explore --config few.toml --runs {RUNS}", f"in {RUNS} varied")
    theirs = Command("vecrun run --config many.toml", f"{2 * RUNS} passed")
    seconds, baseline, ratio, fastest, _ = compare(ours, theirs, folder, rounds=5)
    print(f"explore {seconds}, run {baseline}: {ratio}, fastest {fastest} (must: 2)")


def cpu_seconds(folder: Path, *words: object, **variables: str) -> float:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before, environment = used(), os.environ | variables
    command = [*map(str, words)]
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return used() - before


def mutate(folder: Path) -> None:
    shutil.copytree(Path(tomllib.__file__).parent, folder / "toml_copy")
    [decoder] = (Path(__file__).parents[1] / "tests/configs/toml-test").glob("*.py")
    (folder / "decoder.py").write_text(decoder.read_text().replace("tomllib", "toml_copy"))
    (folder / "pyproject.toml").write_text(TOML)
    (folder / "tests").mkdir()
    (folder / "tests/test_documents.py").write_text(TEST)
    flags = "--module", "toml_copy", "--runs", "0", "--json", "ours.json"
    ours = cpu_seconds(folder, BIN / "vecrun", "mutate", *flags)
    ours /= (count := len(json.loads((folder / "ours.json").read_bytes())["mutants"]))

    cpu_seconds(folder, BIN / "pip", "install", "--target", "tools", MUTMUT)
    mutmut = sys.executable, "-c", "from mutmut.__main__ import cli; cli()", "run"
    variables = {"PYTHONPATH": str(folder / "tools"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    first = "toml_copy._parser.x_load__mutmut_1"
    cpu_seconds(folder, *mutmut, first, **variables)  # This makes the mutants.
    listed = (json.loads(file.read_bytes()) for file in folder.glob("mutants/**/*.py.meta"))
    sample = sorted(name for each in listed for name in each["exit_code_by_key"])[::SHARE]
    start = cpu_seconds(folder, *mutmut, first, **variables)
    theirs = (cpu_seconds(folder, *mutmut, first, *sample, **variables) - start) / len(sample)
    print(
        f"CPU for each mutant: mutate {ours:.3f} s (all {count}, with its start), mutmut "
        f"{theirs:.3f} s ({len(sample)}, without its start): 1/{theirs / ours:.0f} (must: 1/5)"
    )


if __name__ == "__main__":
    for benchmark in (explore, mutate):
        if benchmark.__name__ in (sys.argv[1:] or [benchmark.__name__]):
            with tempfile.TemporaryDirectory() as name:
                benchmark(Path(name))
