from plain_loops import ACCEPTANCE, REJECTION
from wycheproof_files import each_test, write_files

COUNT = 12
files = write_files
NOTICES_NEW_FIELDS = False
REJECTIONS = [
    "ValueError",
    "cryptography.exceptions.InvalidTag",
    "cryptography.exceptions.InvalidSignature",
    "cryptography.hazmat.primitives.keywrap.InvalidUnwrap",
]


def loop(root):
    for kind, is_valid, _, test in each_test(root):
        if kind == "KeywrapTest" and not test["ct"]:
            yield None, dict(test), REJECTION
        if kind == "MacTest":
            wanted = ACCEPTANCE
        elif kind.startswith("MLKEM"):
            wanted = {n: bytes.fromhex(test.pop(n)) for n in ("ek", "dk", "K") if n in test}
        else:
            wanted = bytes.fromhex(test.pop("msg"))
        yield None, test, wanted if is_valid else REJECTION
