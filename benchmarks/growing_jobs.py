"""The jobs of growth.py. Each writes its files for a size, and gives the command to measure."""

import json
import random
import subprocess
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

ECHO = '[implementations.echo]\npython = "echo.py:echo"\n'
SUITE = '[suites.s]\npath = "s.jsonl"\n'
NEAR = '{ at = "", tolerance = "t" }'
TOLERANCE = "[tolerances.t]\nabsolute = 0.01\n"
REPORTS = "--json r.json --junit r.xml --markdown r.md --html r.html"


class Command(NamedTuple):
    words: list[str]
    proof: str
    """A pattern in its output that shows that the work was done."""


class Job(NamedTuple):
    name: str
    size: int
    prepare: Callable[[Path, int], Command]


def write(folder: Path, config: str, vectors: Iterable[dict], name: str = "s.jsonl") -> None:
    (folder / "echo.py").write_text("def echo(value):\n    return value\n")
    (folder / "vecrun.toml").write_text(config)
    (folder / name).write_text("".join(json.dumps(vector) + "\n" for vector in vectors))


def vector(name: object, value: Any, output: Any) -> dict:
    return {"id": f"v{name}", "input": value, "expected": {"output": output}}


def gap(name: object, entries: str) -> str:
    observed = '{ verdict = "valid", output = 0 }'
    return f'[[gap]]\nid = "G{name}"\nreason = "r"\nobserved = {observed}\n{entries}\n'


def vecrun(folder: Path, words: str) -> None:
    command = [Path(sys.executable).with_name("vecrun"), *words.split()]
    subprocess.run(command, cwd=folder, capture_output=True)


def unordered(shape: str, folder: Path, size: int) -> Command:
    source = random.Random(1)
    if shape == "equal":
        expected, observed = [1] * size, [1.0] * (size - 1) + [2]
    elif shape == "crowded":
        expected = [source.random() for _ in range(size)]
        observed = [max(value, 0.5) for value in expected]
    else:
        expected = [{"x": source.random(), "y": source.random()} for _ in range(size)]
        observed = [{n: v + source.uniform(-1e-4, 1e-4) for n, v in p.items()} for p in expected]
    source.shuffle(observed)
    rules = f'match = [{{ at = "", as = "unordered" }}, {NEAR * (shape != "equal")}]\n'
    write(folder, ECHO + SUITE + rules + TOLERANCE, [vector(0, observed, expected)])
    return Command(["run"], "1 passed" if shape == "points" else "1 failure")


def records_under_subset(folder: Path, size: int) -> Command:
    expected = [{"kind": n % 7, "key": {"id": n}} for n in range(size)]
    observed = [record | {"more": 1} for record in expected]
    random.Random(1).shuffle(observed)
    rules = 'match = [{ at = "", as = "unordered" }, { at = "", as = "subset" }]\n'
    write(folder, ECHO + SUITE + rules, [vector(0, observed, expected)])
    return Command(["run"], "1 passed")


def literal_ids(folder: Path, size: int) -> Command:
    write(folder, ECHO + SUITE, (vector(n, n, n) for n in range(10 * size)))
    return Command(["run", *(f"--only=s/v{n}" for n in range(size))], f"{size} passed")


def skips(folder: Path, size: int) -> Command:
    allowed = json.dumps([f"s/v{n}" if n % 2 else f"*/v{n}" for n in range(size)])
    config = f'{ECHO}returns = "reply"\nmay_skip = {allowed}\n{SUITE}'
    vectors = [vector(n, {"unsupported": f"no {n}"}, 0) for n in range(size)]
    write(folder, config, [*vectors, vector("", {"verdict": "valid", "output": 0}, 0)])
    return Command(["run", *REPORTS.split()], r"exit 0")


def many_gaps(words: str, proof: str, folder: Path, size: int) -> Command:
    """Each gap has a pattern for ten vectors. One of those passes, and one fails in another way."""
    answers = [1, 2, *[0] * 8]
    vectors = [vector(f"-{n}-{m}", a, 1) for n in range(size) for m, a in enumerate(answers)]
    write(folder, ECHO + SUITE, vectors)
    write(folder, ECHO + SUITE, (each | {"expected": {}} for each in vectors), "new.jsonl")
    gaps = (gap(n, f'patterns = ["s/*-{n}-*"]') for n in range(size))
    (folder / "known-gaps.toml").write_text("\n".join(gaps))
    return Command(words.split(), proof)


def one_large_gap(layout: str, folder: Path, size: int) -> Command:
    write(folder, ECHO + SUITE, (vector(n, n % 2, 1) for n in range(size)))
    if layout == "pins":
        entries = "[gap.pins]\n" + "".join(f'"s/v{n}" = "00"\n' for n in range(size))
    elif layout == "inline pins":
        entries = "pins = {" + ", ".join(f'"s/v{n}" = "00"' for n in range(size) if n % 4) + "}"
    else:
        entries = f"{layout} = " + json.dumps([f"s/v{n}" for n in range(size)], indent=2)
    (folder / "known-gaps.toml").write_text(gap(0, entries))
    return Command(["gaps", "prune"], "pruned")


def many_codes(words: str, proof: str, folder: Path, size: int) -> Command:
    """Each vector expects a code of its own, so each failure is of its own kind."""
    vectors = ({"id": f"v{n}", "input": n, "expected": {"verdict": f"e{n}"}} for n in range(size))
    write(folder, f'{ECHO}codes = "ignore"\n{SUITE}', vectors)
    return Command(words.split(), proof)


def many_suites(words: str, proof: str, folder: Path, size: int, before: str = "") -> Command:
    config = ECHO + "".join(f'[suites.s{n}]\npath = "{n}.jsonl"\n' for n in range(size))
    write(folder, config, [])
    for n in range(size):
        write(folder, "", [vector(0, 0, 1), vector(1, 1, 1), vector(2, 2, 1)], f"{n}.jsonl")
    (folder / "vecrun.toml").write_text(config)
    gaps = (gap(n, f'vectors = ["s{n}/v0", "s{n}/v1"]') for n in range(size))
    (folder / "known-gaps.toml").write_text("\n".join(gaps))
    if before:
        vecrun(folder, before)
    if "--against" in words:
        git = ["git", "-c", "user.name=n", "-c", "user.email=n@example.org"]
        for step in ("init", "add .", "commit -m m"):
            subprocess.run([*git, *step.split()], cwd=folder, capture_output=True, check=True)
    return Command(words.split(), proof)


def many_failures(words: str, proof: str, folder: Path, size: int, before: str = "") -> Command:
    write(folder, ECHO + SUITE, (vector(n, n, -1) for n in range(size)))
    if before:
        vecrun(folder, before)
    return Command(words.split(), proof)


def equal_inputs(shape: str, folder: Path, size: int) -> Command:
    vectors = [vector(n, 0, n / size / 1000 if shape == "near" else 0) for n in range(size)]
    if shape == "features":
        vectors = [vector(n, 0, n) | {"requires": [f"f{n}"]} for n in range(size)]
    config = f"{SUITE}match = [{NEAR}]\n{TOLERANCE}" if shape == "near" else SUITE
    write(folder, config, [*vectors, vector("", 0, 9) | {"requires": ["last"]}])
    return Command(["lint"], "overlap" if shape == "features" else "1 contradiction")


def alternatives(words: str, proof: str, folder: Path, size: int) -> Command:
    def listing(name: str, first: int) -> dict:
        outputs = [{"n": n} for n in range(first, first + size)]
        return {"id": name, "input": {"n": -1}, "expected": {"output_any_of": outputs}}

    config = f"{ECHO}{SUITE}match = [{NEAR}]\n{TOLERANCE}"
    write(folder, config, [listing("a", 0), listing("b", size)])
    write(folder, config, [listing("a", 1), listing("b", size + 1)], "new.jsonl")
    return Command(words.split(), proof)


def many_keys(folder: Path, size: int) -> Command:
    source = random.Random(2)
    private = (Ed25519PrivateKey.from_private_bytes(source.randbytes(32)) for _ in range(size))
    public = [key.public_key().public_bytes_raw().hex() for key in private]
    keys = {f"k{n}": {"algorithm": "ed25519", "public_key_hex": k} for n, k in enumerate(public)}
    vectors = [vector(n, [n, public[n % (size // 2)]], 0) for n in range(10 * size)]
    suite = {"format": "vecrun/1", "keys": keys, "vectors": vectors}
    (folder / "s.json").write_text(json.dumps(suite))
    return Command(["lint", "s.json"], f"{size // 2} pieces of advice")


def many_rules(words: str, proof: str, folder: Path, size: int) -> Command:
    rules = ", ".join(f'{{ at = "/m{n}", as = "hex" }}' for n in range(size))
    vectors = (
        vector(n, {f"m{n % size}": f"AB{n}"}, {f"m{n % size}": f"ab{n}"}) for n in range(10 * size)
    )
    write(folder, f"{ECHO}{SUITE}match = [{rules}]\n", vectors)
    return Command(words.split(), proof)


def blank_lines(folder: Path, size: int) -> Command:
    rejected = {"input": "\n" * size, "expected": {"verdict": "invalid"}}
    write(folder, SUITE, (rejected | {"id": f"v{n}"} for n in range(10)))
    return Command(
        ["run", "--exec", "sh -c 'cat >&2; exit 1'", "--rejects", "1", "--no-strict"], "10 passed"
    )


def crosscheck(folder: Path, size: int) -> Command:
    for name, value in (("one", 1), ("other", 2)):
        document = {"items": [{"id": "same", "value": value}] * size}
        document |= {f"m{n}": value for n in range(size)}
        (folder / f"{name}.json").write_text(json.dumps(document))
    (folder / "vecrun.toml").write_text(
        '[crosschecks.x]\nreference.exec = ["cat", "one.json"]\n'
        'candidates.c.exec = ["cat", "other.json"]\n'
    )
    return Command(["crosscheck", "x", "--out", "b"], f"{2 * size} failures")


ACCEPT, DIFF, SEAL = "gaps accept --reason r", "diff s.jsonl new.jsonl", "run --out b"
JOBS = [
    Job("unordered: equal items, one wrong", 50_000, partial(unordered, "equal")),
    Job("unordered: crowded numbers, half wrong", 30_000, partial(unordered, "crowded")),
    Job("unordered: points under a tolerance", 30_000, partial(unordered, "points")),
    Job("unordered: records under subset", 30_000, records_under_subset),
    Job("run: ids given with --only", 5_000, literal_ids),
    Job("run: entries of may_skip", 20_000, skips),
    Job("run: blank lines on standard error", 60_000, blank_lines),
    Job("run: match rules", 3_000, partial(many_rules, "run", "passed, none")),
    Job("run: alternatives", 20_000, partial(alternatives, "run", "2 failures")),
    Job("run: gaps, every report", 2_000, partial(many_gaps, f"run {REPORTS}", "STALE")),
    Job("run: suites, every report", 2_000, partial(many_suites, f"run {REPORTS}", "STALE")),
    Job("run: suites, a part", 2_000, partial(many_suites, f"run --only */v2 {REPORTS}", " of ")),
    Job("run: kinds of failure", 20_000, partial(many_codes, f"run {REPORTS}", "failures")),
    Job("gaps prune: gaps", 2_000, partial(many_gaps, "gaps prune", "pruned")),
    Job("gaps prune: suites", 2_000, partial(many_suites, "gaps prune", "pruned")),
    *(
        Job(f"gaps prune: {layout} of one gap", 20_000, partial(one_large_gap, layout))
        for layout in ("vectors", "patterns", "pins", "inline pins")
    ),
    Job("gaps accept: gaps", 2_000, partial(many_gaps, ACCEPT, "recorded")),
    Job("gaps accept: kinds of failure", 10_000, partial(many_codes, ACCEPT, "recorded")),
    *(
        Job(f"lint: equal inputs, {shape}", 20_000, partial(equal_inputs, shape))
        for shape in ("alike", "near", "features")
    ),
    Job("lint: alternatives", 20_000, partial(alternatives, "lint", "1 contradiction")),
    Job("lint: codes", 20_000, partial(many_codes, "lint", "weak")),
    Job("lint: keys", 3_000, many_keys),
    Job("lint: match rules", 3_000, partial(many_rules, "lint", "nothing found")),
    Job("lint: suites", 2_000, partial(many_suites, "lint", "nothing found")),
    Job("diff: alternatives", 20_000, partial(alternatives, DIFF, "2 expectation changed")),
    Job("diff: gaps", 2_000, partial(many_gaps, DIFF, "GAP AFFECTED")),
    Job("diff --against: suites", 2_000, partial(many_suites, "diff --against HEAD", "no change")),
    Job("list: suites", 2_000, partial(many_suites, "list", "s0/v0")),
    Job("doctor: suites", 1_000, partial(many_suites, "doctor", "echo")),
    Job(
        "record: vectors",
        20_000,
        partial(many_failures, "record --update --implementation echo", "recorded"),
    ),
    Job("run --out: suites", 2_000, partial(many_suites, SEAL, "sealed")),
    Job("analyze: suites", 2_000, partial(many_suites, "analyze b", "holds", before=SEAL)),
    Job("compare: failures", 20_000, partial(many_failures, "compare b b", "equal", before=SEAL)),
    Job(
        "merge: suites",
        2_000,
        partial(many_suites, "merge r.json", "STALE", before="run --shard 1/1 --json r.json"),
    ),
    Job("crosscheck: fields that differ", 10_000, crosscheck),
]
