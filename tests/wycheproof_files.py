"""Files in Wycheproof's format, whose answers are those that the algorithms' standards give."""

import hashlib

from plain_loops import json_of
from support import SUITES

_KEY, _ZEROS = bytes(range(16)).hex(), "00" * 16
# RFC 3394, section 4.1
_WRAP = {
    "key": _KEY,
    "msg": "00112233445566778899aabbccddeeff",
    "ct": "1fa68b0a8112b447aef34bd8fb5a7b829d3e862371d2cfe5",
}
# The second test case of GCM's specification
_GCM = {"key": _ZEROS, "iv": "00" * 12, "aad": "", "msg": _ZEROS}
_GCM |= {"ct": "0388dace60b6a392f328c2b971b2fe78", "tag": "ab6e47d42cec13bdf53a67b21257bddf"}
# RFC 4231, test case 1
_HMAC = {"key": "0b" * 20, "msg": b"Hi There".hex()}
_HMAC["tag"] = "b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7"
_INVALID = {"result": "invalid"}


def _ml_kem():
    """NIST's first key. FIPS 203 fixes the secret that a ciphertext of no sender's gives."""
    folder = SUITES / "acvp/assets/ML-KEM-keyGen-FIPS203"
    seeds, keys = (
        json_of(folder / f"{name}.json")["testGroups"][0]["tests"][0]
        for name in ("prompt", "expectedResults")
    )
    seed, c = seeds["d"] + seeds["z"], "01" * 768
    secret = hashlib.shake_256(bytes.fromhex(seeds["z"] + c)).hexdigest(32)
    test = {"seed": seed, "ek": keys["ek"].lower(), "c": c, "K": secret}
    return {
        "MLKEMKeyGen": [{"seed": seed, "ek": test["ek"], "dk": keys["dk"].lower()}],
        "MLKEMTest": [test, test | _INVALID | {"c": c[2:], "K": ""}],
    }


def write_files(work, with_a_kem=True):
    wraps = [_WRAP | _INVALID | own for own in ({"ct": "00" * 24}, {"msg": "abcdef", "ct": ""})]
    no_nonce = _GCM | _INVALID | {"iv": "", "flags": ["ZeroLengthIv"]}
    for algorithm, groups in {
        "AES-WRAP": {"KeywrapTest": [_WRAP, *wraps]},
        "AES-GCM": {"AeadTest": [_GCM, _GCM | _INVALID | {"tag": _ZEROS}, no_nonce]},
        "HMACSHA256": {"MacTest": [_HMAC, _HMAC | _INVALID | {"tag": _ZEROS * 2}]},
        **({"ML-KEM": _ml_kem()} if with_a_kem else {}),
    }.items():
        document = {"algorithm": algorithm, "numberOfTests": 0, "testGroups": []}
        for kind, tests in groups.items():
            numbered = enumerate(tests, document["numberOfTests"] + 1)
            whole = [{"tcId": n, "flags": [], "result": "valid"} | test for n, test in numbered]
            document["testGroups"].append({"type": kind, "tests": whole})
            document["numberOfTests"] += len(tests)
        folder = work.write(f"wycheproof/{algorithm}.json", document).parent
    return folder


def each_test(root):
    """Its type, whether it is valid, its flags, and all the rest."""
    for file in map(json_of, root.glob("*.json")):
        for group in file["testGroups"]:
            for test in group["tests"]:
                del test["tcId"]
                is_valid, flags = test.pop("result") == "valid", test.pop("flags")
                shared = {"algorithm": file["algorithm"], "type": group["type"]}
                yield group["type"], is_valid, flags, shared | test
