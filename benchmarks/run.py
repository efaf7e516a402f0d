"""vecrun against what one would use without it, side by side: `run.py [--rounds N] [WORD...]`."""

import argparse
import multiprocessing
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from tabulate import tabulate
from workloads import write_workloads

SUITES = Path(os.environ.get("VECRUN_SUITES", "../shared/suites")).resolve()
NEEDS = {"Node": shutil.which("node"), "C program": shutil.which("cc")}
NEEDS |= dict.fromkeys(["Schema", "CommonMark"], SUITES.is_dir())
NEEDS["IDNA"] = SUITES.is_dir() and find_spec("idna")


class Command(NamedTuple):
    words: str
    proof: str
    """A pattern in its output that shows that the work was done."""
    exit_code: int = 0


def run(suite: str, implementation: str, passes: int, more: str = "", code: int = 0) -> Command:
    words = f"vecrun run --config {suite}.toml --implementation {implementation} {more}"
    return Command(words, rf"\s{passes}\s", code)


def bare(arguments: str, passes: int) -> Command:
    return Command(f"python bare_loops.py {arguments}", rf"^{passes}$")


SHA_LOOP = bare("sha256 sha256.json", 100_000)
JOINED = run("joined", "python", 100_000)
# The work, the command, its baseline, and the ratios that it must hold and aims for.
BENCHMARKS = [
    ("100,000 SHA-256, python", run("sha256", "python", 100_000), SHA_LOOP, 2.0, 1.3),
    ("100,000 SHA-256, through a mapping", run("mapped", "python", 100_000), SHA_LOOP, 2.2, 1.3),
    (
        "100,000 SHA-256, through a mapping with a condition and a function",
        run("conditional", "python", 100_000),
        SHA_LOOP,
        3.0,
        1.8,
    ),
    (
        "100,000 SHA-256, with objects as outputs",
        run("objects", "described", 100_000),
        bare("objects objects.json", 100_000),
        2.2,
        1.5,
    ),
    (
        "100,000 SHA-256, with one failure at the end",
        run("failing", "python", 99_999, code=1),
        bare("sha256 failing.json", 99_999),
        2.0,
        1.2,
    ),
    (
        "700 runs of a C program",
        run("lengths", "c", 700),
        bare("commands lengths.json", 700),
        1.1,
        0.7,
    ),
    (
        "1,000,000 vectors in one JSON file",
        run("million", "python", 1_000_000),
        bare("sha256 million.json", 1_000_000),
        "450 MiB",
        "250 MiB",
    ),
    ("100,000 SHA-256, Node stream", run("sha256", "node", 100_000), SHA_LOOP, 6, 3),
    (
        "10,000 SHA-256, Node over http",
        run("posted", "service", 10_000),
        bare("keep_alive posted.json", 10_000),
        2.5,
        None,
    ),
    (
        "20,000 Ed25519",
        run("ed25519", "ed25519", 20_000),
        bare("ed25519 ed25519.json", 20_000),
        0.7,
        0.55,
    ),
    (
        "20,000 Ed25519, against pytest's parametrize",
        run("ed25519", "ed25519", 20_000),
        Command("pytest -q parametrized.py", "20000 passed"),
        None,
        None,
    ),
    (
        "655 CommonMark examples under pytest, 77 of them gaps, against parametrize with xfail",
        Command("pytest -q -p vecrun commonmark/vecrun.toml", "578 passed, 77 xfailed"),
        Command("pytest -q parametrized_with_gaps.py", "578 passed, 77 xfailed"),
        1.2,
        1,
    ),
    (
        "1,299 JSON Schema cases",
        run("schema", "jsonschema", 1293, code=1),
        bare("json_schema schema", 1293),
        1.8,
        1,
    ),
    (
        "6,391 IDNA cases, through their preset",
        run("idna", "idna", 6183, code=1),
        bare("domain_names IdnaTestV2.txt", 6183),
        None,
        None,
    ),
    (
        "demo, against pytest",
        Command("vecrun demo", "exit 0"),
        Command("pytest -q test_empty.py", "1 passed"),
        1.5,
        1,
    ),
    (
        "1,000,000 lines, against 100,000",
        run("large", "python", 1_000_000),
        run("small", "python", 100_000),
        12,
        10,
    ),
    (
        "diff of 100,000, against a load",
        Command("vecrun diff sha256.json edited.json", "100", 1),
        Command("vecrun list sha256.json", "v99999"),
        3,
        None,
    ),
    (
        "loading 10,000 EdDSA tokens",
        Command("vecrun list jws.json", "10000 vectors"),
        bare("jws jws.json", 10_000),
        1.5,
        None,
    ),
    (
        "loading 10,000 EdDSA tokens, as edits of one",
        Command("vecrun list jws-edits.json", "10000 vectors"),
        bare("jws jws.json", 10_000),
        None,
        None,
    ),
    (
        "1,000 files from a warm cache, against local ones",
        run("pinned", "python", 1000),
        run("local", "python", 1000),
        "+50 ms",
        None,
    ),
    ("a join of 100,000 with 100,000", JOINED, bare("join joined", 100_000), 4.0, 2.0),
    ("that join, against a tenth of each side", JOINED, run("tenth", "python", 10_000), 12, 10),
    (
        "100,000 SHA-256, with --json",
        run("sha256", "python", 100_000, "--json r.json"),
        SHA_LOOP,
        None,
        None,
    ),
]


def measure(command: Command, folder: Path) -> tuple[float, float]:
    """Wall seconds, and the peak MiB of the largest process."""
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "VECRUN_SUITES": str(SUITES),
        "VECRUN_CACHE": str(folder / "cache"),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",  # our development plugins would slow the baseline
    }
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    began = time.perf_counter()
    with subprocess.Popen(
        command.words.split(),
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    seconds = time.perf_counter() - began
    if process.returncode != command.exit_code or not re.search(command.proof, output):
        sys.exit(f"{command.words} did not do its work (exit {process.returncode}):\n{output}")
    return seconds, usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)


def compare(ours: Command, theirs: Command, folder: Path, rounds: int) -> list[str]:
    """After one round to warm up, the two take turns; the medians are compared.

    A shared machine only ever slows a command, so the two fastest rounds are compared as well.
    """
    taken = [(*measure(ours, folder), measure(theirs, folder)[0]) for _ in range(rounds + 1)][1:]
    seconds, memory, baseline = map(statistics.median, zip(*taken, strict=True))
    fastest, _, fastest_baseline = map(min, zip(*taken, strict=True))
    return [
        f"{seconds:.2f} s",
        f"{baseline:.2f} s",
        f"{seconds / baseline:.2f}x",
        f"{fastest / fastest_baseline:.2f}x",
        f"{memory:.0f} MiB",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only the benchmarks whose name holds one")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    if not hasattr(os, "wait4"):
        sys.exit("the benchmarks need a POSIX system")
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # In a process of its own: a child's peak memory would otherwise start from ours.
        writer = multiprocessing.Process(target=write_workloads, args=(folder, SUITES))
        writer.start()
        writer.join()
        (folder / "schema").symlink_to(SUITES / "json-schema/tests/draft2020-12")
        for work, ours, theirs, must, aim in BENCHMARKS:
            if arguments.words and not any(word in work for word in arguments.words):
                continue
            if any(word in work and not is_there for word, is_there in NEEDS.items()):
                print(f"{work}: skipped, for want of a program, a library or the public suites")
                continue
            rows.append([work, *compare(ours, theirs, folder, arguments.rounds), must, aim])
    headings = ["Work", "vecrun", "Against", "Ratio", "Fastest", "Peak", "Must", "Aim"]
    print(tabulate(rows, headings, "github"))


if __name__ == "__main__":
    main()
