"""The loops that one would write by hand: `bare_loops.py NAME PATH`. Each prints its passes."""

import json
import sys


def load(path: str) -> list[dict]:
    with open(path, "rb") as file:  # noqa: PTH123 - importing pathlib would slow the baseline
        return json.load(file)


def sha256(path: str) -> int:
    from sha256 import digest

    return sum(digest(v["inputs"]) == v["expected"]["output"] for v in load(path)["vectors"])


def keep_alive(path: str) -> int:
    import http.client
    import subprocess

    passes = 0
    with subprocess.Popen(["node", "sha256_server.mjs", "0"], stdout=subprocess.PIPE) as server:
        vectors = load(path)["vectors"]
        connection = http.client.HTTPConnection("127.0.0.1", int(server.stdout.readline()))
        for vector in vectors:
            body = json.dumps(vector["inputs"]).encode()
            connection.request("POST", "/", body, {"Content-Type": "application/json"})
            passes += json.loads(connection.getresponse().read()) == vector["expected"]["output"]
        server.kill()
    return passes


def objects(path: str) -> int:
    from sha256 import describe

    return sum(describe(v["inputs"]) == v["expected"]["output"] for v in load(path)["vectors"])


def commands(path: str) -> int:
    import subprocess

    passes = 0
    for vector in load(path)["vectors"]:
        done = subprocess.run(["./length"], input=vector["input"].encode(), capture_output=True)
        passes += json.loads(done.stdout) == vector["expected"]["output"]
    return passes


def join(folder: str) -> int:
    from sha256 import digest

    results = {result["id"]: result for result in load(f"{folder}/results.json")["tests"]}
    prompts = load(f"{folder}/prompt.json")["tests"]
    return sum(digest(prompt) == results[prompt["id"]]["digest"] for prompt in prompts)


def ed25519(path: str) -> int:
    from cryptography.exceptions import InvalidSignature
    from ed25519 import verify

    passes = 0
    for vector in load(path)["vectors"]:
        try:
            verify(vector["inputs"])
            verdict = "valid"
        except InvalidSignature:
            verdict = "invalid"
        passes += verdict == vector["expected"]["verdict"]
    return passes


def jws(path: str) -> int:
    from base64 import urlsafe_b64encode

    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    def encode(data: bytes) -> bytes:
        return urlsafe_b64encode(data).rstrip(b"=")

    suite = load(path)
    key = Ed25519PrivateKey.from_private_bytes(bytes.fromhex(suite["keys"]["k"]["seed_hex"]))
    jwk = {
        "kty": "OKP",
        "crv": "Ed25519",
        "x": encode(key.public_key().public_bytes_raw()).decode(),
    }
    tokens = []
    for vector in suite["vectors"]:
        parts = vector["inputs"]["header"] | {"jwk": jwk}, vector["inputs"]["claims"]
        signed = b".".join(encode(json.dumps(p, separators=(",", ":")).encode()) for p in parts)
        tokens.append(signed + b"." + encode(key.sign(signed)))
    return len(tokens)


def json_schema(path: str) -> int:
    import re
    from pathlib import Path

    from schema_validator import validate

    passes = 0
    for file in sorted(Path(path).glob("*.json")):
        for group in load(str(file)):
            for test in group["tests"]:
                try:
                    valid = validate({"schema": group["schema"], "data": test["data"]})
                except re.error:
                    continue
                passes += valid == test["valid"]
    return passes


def domain_names(path: str) -> int:
    import re

    from domain_names import to_ascii

    def unescaped(cell: str) -> str:
        escape = r"\\u(\w{4})|\\x\{(\w+)\}"
        return "" if cell == '""' else re.sub(escape, lambda m: chr(int(m[1] or m[2], 16)), cell)

    with open(path, encoding="utf-8") as file:  # noqa: PTH123
        rows = [[c.strip(" \t\n") for c in line.partition("#")[0].split(";")] for line in file]
    passes = 0
    for source, unicode, unicode_status, ascii, ascii_status, *_ in (r for r in rows if r[1:]):
        is_valid = (ascii_status or unicode_status) in ("", "[]")
        try:
            name = to_ascii(unescaped(source))
            passes += is_valid and name == unescaped(ascii or unicode or source)
        except UnicodeError:
            passes += not is_valid
    return passes


if __name__ == "__main__":
    print(globals()[sys.argv[1]](sys.argv[2]))
