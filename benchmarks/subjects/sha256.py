import hashlib


def digest(case: dict[str, str]) -> str:
    return hashlib.sha256(bytes.fromhex(case["message"])).hexdigest()
