import json
from pathlib import Path

from verifier import verify

vectors = json.loads(Path("dpop.json").read_bytes())["vectors"]
for vector in vectors:
    verdict = "valid" if verify(vector["input"], vector["given_inputs"]) else "invalid"
    assert verdict == vector["expected"]["verdict"], vector["id"]
print(len(vectors), "passed")
