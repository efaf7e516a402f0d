"""Doubles `n`, but misbehaves where the input says `"do": NAME`. The argument is the kind."""

import ctypes
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

with Path("pids").open("a") as pids:
    print(os.getpid(), file=pids)


def segfault():
    print("last words", file=sys.stderr, flush=True)
    ctypes.string_at(0)


def import_error():
    import no_such_module  # noqa: F401


def exit_zero():
    os._exit(0)


def crash_once():
    if not Path("crashed").exists():
        Path("crashed").touch()
        flood_and_die()  # just as a later vector may, which must not hide this crash


def hang():
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    Path("hanging").touch()
    time.sleep(600)


def flood_stderr():
    sys.stderr.write("noise " * 500_000)


def flood_and_die():
    # vecrun searches this text for signs of a crash, so it is only just more than a pipe holds.
    sys.stderr.write("noise " * 180_000)
    sys.stderr.flush()
    os._exit(9)


def endless_line():
    while True:
        sys.stdout.write("x" * 65536)


def leave_grandchild():
    child = subprocess.Popen(["sleep", "600"], start_new_session=True, close_fds=False)
    with Path("pids").open("a") as file:
        print(child.pid, file=file)


def leave_grandchild_and_die():
    leave_grandchild()
    os._exit(9)


def double(case):
    globals().get(case.get("do"), int)()
    return 2 * case["n"]


def replies(request):
    """What to write in answer, as text."""
    number = request["id"]
    good = {"id": number, "verdict": "valid", "output": double(request["input"])}
    line = json.dumps(good) + "\n"
    objects = {
        "echo": request,
        "empty": {},
        "no_id": {"verdict": "valid", "output": good["output"]},
        "next_id": good | {"id": number + 1},
        "last_id": good | {"id": number - 1},
        "text_id": good | {"id": str(number)},
        "both": good | {"error": "also"},
        "no_verdict": {"id": number, "output": good["output"]},
        "typo": good | {"ouput": 1},
        "error": {"id": number, "error": "broke"},
    }
    texts = {name: json.dumps(reply) + "\n" for name, reply in objects.items()} | {
        "twice": line * 2,
        "silent": "",
        "half_a_line": line[:10],
        "noise": "debugging\n" + line,
        "repeated_member": line.replace('"verdict"', '"verdict": "invalid", "verdict"'),
        "nan": line.replace('"output"', '"detail": NaN, "output"'),
        "deep": line.replace('"output"', f'"detail": {"[" * 100_000}{"]" * 100_000}, "output"'),
        "crlf": line.replace("}\n", ', "detail": "a\u2028b"}\r\n'),
    }
    return texts.get(request["input"].get("do"), line)


if __name__ == "__main__" and sys.argv[1] == "exec":
    print(double(json.load(sys.stdin)))
elif __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    print('{"vecrun": 1, "name": "misbehaving", "version": "1"}', flush=True)
    for text in sys.stdin:
        print(replies(json.loads(text)), end="", flush=True)
