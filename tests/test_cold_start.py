"""Each command does its work in a new interpreter, where no module is imported beforehand."""

import shlex
import shutil

from origins import doubling
from support import REPOSITORY, needs
from vecrun.runner.cli import COMMAND_GROUPS

CONFIG = """
[implementations.mine]
python = "adapter.py:double"

[suites.own]
path = "own.json"
generate = ["python", "generate.py", "{{out}}"]

[suites.pinned]
source = {{ git = "{address}", commit = "{commit}" }}
path = "a.json"
"""
STEPS = [
    "demo",
    "init starter",
    "formats",
    "add commonmark --config starter/vecrun.toml",
    "fetch",
    "update",
    "run --out sealed --json run.json --junit run.xml --html run.html --markdown run.md",
    "merge run.json",
    "gaps list",
    "doctor",
    "list",
    "explain own/n1",
    "explore --suite own --runs 20",
    "mutate --suite own --module adapter --runs 0",
    "compare sealed sealed",
    "crosscheck quadrature --config crosscheck/vecrun.toml --out checked",
    "analyze sealed",
    "pack sealed sealed.zip",
    "site run.json --out site",
    "lint",
    "diff own.json own.json",
    "record --implementation mine --suite own",
    "regenerate --check",
    "export --suite own --out exported.json",
    "schema config",
]


def test_every_command_has_a_step():
    commands = {name for group in COMMAND_GROUPS.values() for name in group}
    assert {step.split()[0] for step in STEPS} == commands


@needs("git")
@needs("node")
def test_every_command_works_from_cold(work, upstream):
    commit = upstream.commit({"a.json": doubling(3)})
    upstream.commit({"a.json": doubling(3, 4)})
    work.write("vecrun.toml", CONFIG.format(address=upstream.address, commit=commit))
    work.write("adapter.py", "def double(n):\n    return 2 * n\n")
    work.write("own.json", doubling(1, 2))
    work.write("generate.py", "import shutil, sys\nshutil.copy('own.json', sys.argv[1])")
    shutil.copytree(REPOSITORY / "examples/crosscheck", work.path / "crosscheck")
    for step in STEPS:
        done = work.vecrun(*shlex.split(step), cold=True)
        assert done.code == 0, (step, done)
