import hashlib


def digest(case: dict[str, str]) -> str:
    return hashlib.sha256(bytes.fromhex(case["message"])).hexdigest()


def describe(case: dict[str, str]) -> dict:
    message = bytes.fromhex(case["message"])
    return {"digest": hashlib.sha256(message).hexdigest(), "size": len(message)}
