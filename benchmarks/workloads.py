"""The files that the benchmarks run on, made from a fixed seed."""

import hashlib
import json
import os
import random
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

import tomlkit
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

CONFIG = """
[suites.sha256]
path = "sha256.json"
[suites.mapped]
path = "sha256.json"
format = "json"
cases = "vectors"
id = "case.id"
input = { message = "case.inputs.message" }
expect = [{ output = "case.expected.output" }]
[suites.conditional]
path = "sha256.json"
format = "json"
cases = "vectors"
id = "case.id"
input = { message = "lower(case.inputs.message)" }
expect = [{ when = "case.id == 'none'", verdict = "invalid" }, { output = "case.expected.output" }]
[suites.objects]
path = "objects.json"
[suites.failing]
path = "failing.json"
[suites.million]
path = "million.json"
[suites.lengths]
path = "lengths.json"
[suites.small]
path = "small.jsonl"
[suites.large]
path = "large.jsonl"
[suites.posted]
path = "posted.json"
[suites.ed25519]
path = "ed25519.json"
[suites.schema]
path = "${VECRUN_SUITES}/json-schema/tests/draft2020-12"
format = "json-schema-test-suite"
[suites.idna]
path = "IdnaTestV2.txt"
format = "idna"

[implementations.python]
python = "sha256.py:digest"
[implementations.described]
python = "sha256.py:describe"
[implementations.c]
exec = ["./length"]
[implementations.node]
stream = ["node", "sha256.mjs"]
[implementations.service]
http = "http://127.0.0.1:{port}/"
serve = ["node", "sha256_server.mjs", "{port}"]
[implementations.ed25519]
python = "ed25519.py:verify"
rejects = ["cryptography.exceptions.InvalidSignature"]
[implementations.idna]
python = "domain_names.py:to_ascii"
rejects = ["UnicodeError"]
[implementations.jsonschema]
python = "schema_validator.py:validate"
returns = "bool"
pass_env = ["VECRUN_SUITES"]
"""
JOIN = """
[suites.NAME]
path = "NAME/prompt.json"
format = "json"
cases = "tests"
id = "case.id"
input = { message = "case.message" }
expect = [{ output = "lookup(load('results.json').json.tests, 'id', case.id).digest" }]
"""
COMMONMARK = """
[suites.commonmark]
path = "${VECRUN_SUITES}/commonmark/spec.txt"
format = "commonmark"
match = []
[implementations.markdown-it]
python = "../renderer.py:render"
"""
JOINS = {"joined": 100_000, "tenth": 10_000}


def sha256_vectors(count: int) -> Iterator[dict]:
    source = random.Random(1)
    for number in range(count):
        message = source.randbytes(source.randrange(65))
        expected = {"output": hashlib.sha256(message).hexdigest()}
        yield {"id": f"v{number}", "inputs": {"message": message.hex()}, "expected": expected}


def with_an_object(vector: dict) -> dict:
    output = {"digest": vector["expected"]["output"], "size": len(vector["inputs"]["message"]) // 2}
    return vector | {"expected": {"output": output}}


def length_vectors(count: int) -> Iterator[dict]:
    return ({"id": f"v{n}", "input": "x" * n, "expected": {"output": n}} for n in range(count))


def ed25519_vectors(count: int) -> Iterator[dict]:
    source = random.Random(2)
    for number in range(count):
        key, message = (
            Ed25519PrivateKey.from_private_bytes(source.randbytes(32)),
            source.randbytes(32),
        )
        forged = number % 10 == 0
        inputs = {
            "key": key.public_key().public_bytes_raw().hex(),
            "message": message.hex(),
            "signature": key.sign(message + b"!" * forged).hex(),
        }
        verdict = "invalid" if forged else "valid"
        yield {"id": f"v{number}", "inputs": inputs, "expected": {"verdict": verdict}}


def jws_suite(count: int, is_derived: bool) -> dict:
    """EdDSA tokens that differ in one claim, each written whole or as an edit of the first."""
    seed = random.Random(3).randbytes(32)
    public = Ed25519PrivateKey.from_private_bytes(seed).public_key().public_bytes_raw()
    header = {"typ": "dpop+jwt", "alg": "EdDSA", "jwk": {"$key": "k", "as": "public_key_jwk"}}
    claims = {"jti": "", "htm": "POST", "htu": "https://as.example/token", "iat": 1_700_000_000}
    vectors = []
    for number in range(count):
        jti = f"{number:016}"
        written = {"inputs": {"signer": "k", "header": header, "claims": claims | {"jti": jti}}}
        if is_derived and number:
            edit = [{"op": "replace", "path": "/claims/jti", "value": jti}]
            written = {"inputs": {"based_on": "v0"}, "edit": edit}
        vectors.append({"id": f"v{number}", **written, "expected": {}})
    key = {"algorithm": "ed25519", "seed_hex": seed.hex(), "public_key_hex": public.hex()}
    return {"format": "vecrun/1", "profile": "jws", "keys": {"k": key}, "vectors": vectors}


def write_repository(folder: Path) -> str:
    """A git repository with a suite of 1,000 files. Returns the config's tables for it."""
    (folder / "tests").mkdir(parents=True)
    for vector in sha256_vectors(1000):
        suite = {"format": "vecrun/1", "vectors": [vector]}
        (folder / "tests" / f"{vector['id']}.json").write_text(json.dumps(suite))
    git = ["git", "-C", str(folder), "-c", "user.name=bench", "-c", "user.email=bench@example.org"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "vectors"]):
        subprocess.run(git + words, check=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    source = f'source = {{ git = "{folder.as_uri()}", commit = "{commit}" }}'
    local = f'[suites.local]\npath = "{folder.name}/tests"\ncount = 1000\n'
    return f'{local}[suites.pinned]\n{source}\npath = "tests"\ncount = 1000\n'


def write_join(folder: Path, count: int) -> None:
    """The messages in one file, and their digests, in another order, in a second."""
    vectors = list(sha256_vectors(count))
    prompts = [{"id": v["id"], **v["inputs"]} for v in vectors]
    results = [{"id": v["id"], "digest": v["expected"]["output"]} for v in vectors]
    random.Random(4).shuffle(results)
    folder.mkdir()
    for name, tests in (("prompt.json", prompts), ("results.json", results)):
        (folder / name).write_text(json.dumps({"tests": tests}))


def write_known_gaps(folder: Path, suites: Path) -> None:
    """A config for CommonMark, its gaps file, and the same failures by number for pytest alone."""
    folder.mkdir()
    (folder / "vecrun.toml").write_text(COMMONMARK)
    vecrun = Path(sys.executable).with_name("vecrun")
    options = {"cwd": folder, "env": os.environ | {"VECRUN_SUITES": str(suites)}}
    subprocess.check_output([vecrun, "gaps", "accept", "--reason", "No raw HTML"], **options)
    subprocess.check_output([vecrun, "run", "--allow-gaps", "--json", "r.json"], **options)
    results = json.loads((folder / "r.json").read_bytes())["results"]
    failing = (str(number) for number, result in enumerate(results) if "gap" in result)
    (folder / "failing.txt").write_text(" ".join(failing))


def write_workloads(folder: Path, suites: Path) -> None:
    shutil.copytree(Path(__file__).with_name("subjects"), folder, dirs_exist_ok=True)
    if suites.is_dir():
        write_known_gaps(folder / "commonmark", suites)
        shutil.copy(suites / "idna/idna/tests/IdnaTestV2.txt", folder)
    joins = "".join(JOIN.replace("NAME", name) for name in JOINS)
    config = tomllib.loads(CONFIG + joins + write_repository(folder / "upstream"))
    # Each suite has a config of its own, since a run of one among several also counts the others.
    for name, suite in config["suites"].items():
        (folder / f"{name}.toml").write_text(tomlkit.dumps(config | {"suites": {name: suite}}))
    (folder / "test_empty.py").write_text("def test_empty():\n    pass\n")
    if shutil.which("cc"):
        subprocess.run(["cc", "-O2", "-o", "length", "length.c"], cwd=folder, check=True)
    edited = list(sha256_vectors(100_000))
    for vector in edited[::1000]:
        vector["expected"] = {"verdict": "invalid"}
    failing = list(sha256_vectors(100_000))
    failing[-1]["expected"] = {"output": "00"}
    for name, vectors in (
        ("failing.json", failing),
        ("objects.json", map(with_an_object, sha256_vectors(100_000))),
        ("million.json", sha256_vectors(1_000_000)),
        ("lengths.json", length_vectors(700)),
        ("sha256.json", sha256_vectors(100_000)),
        ("posted.json", sha256_vectors(10_000)),
        ("edited.json", reversed(edited)),
        ("ed25519.json", ed25519_vectors(20_000)),
    ):
        (folder / name).write_text(json.dumps({"format": "vecrun/1", "vectors": list(vectors)}))
    for name, count in JOINS.items():
        write_join(folder / name, count)
    for name, is_derived in (("jws.json", False), ("jws-edits.json", True)):
        (folder / name).write_text(json.dumps(jws_suite(10_000, is_derived)))
    for name, count in (("small.jsonl", 100_000), ("large.jsonl", 1_000_000)):
        with (folder / name).open("w") as file:
            file.writelines(json.dumps(vector) + "\n" for vector in sha256_vectors(count))
