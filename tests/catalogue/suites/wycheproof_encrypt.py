from plain_loops import REJECTION, two_of
from wycheproof_files import each_test, write_files

COUNT = 5
NOTICES_NEW_FIELDS = False
_TESTS = [
    {"tcId": 1, "flags": [], "msg": "01", "ct": "02", "result": "valid"},
    {"tcId": 2, "flags": [], "msg": "03", "ct": "", "result": "invalid"},
]
SAMPLE = two_of({"numberOfTests": 2, "testGroups": [{"type": "KeywrapTest", "tests": _TESTS}]})


def files(work):
    return write_files(work, with_a_kem=False)


def loop(root):
    for kind, is_valid, flags, test in each_test(root):
        made = {name: bytes.fromhex(test.pop(name)) for name in ("ct", "tag") if name in test}
        if is_valid:
            yield None, test, made if kind == "AeadTest" else made.popitem()[1]
        elif flags or made.get("ct") == b"":
            yield None, test, REJECTION
