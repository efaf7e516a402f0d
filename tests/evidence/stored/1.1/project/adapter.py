"""Doubles a number as a function, a stream, a command or a service, and errs on request."""

import json
import os
import sys
from pathlib import Path

__version__ = "3.0"


def double(asked):
    do = asked.get("do")
    if do == "reject":
        raise ValueError("no number")
    if do == "raise":
        raise KeyError("lost")
    if do == "decline":
        raise NotImplementedError("not yet")
    if do == "crash":
        print("last words", file=sys.stderr, flush=True)
        os._exit(7)
    if do == "alternate":
        with Path("calls").open("a") as calls:
            calls.write(".")
            return calls.tell() % 2
    return 2 * asked["n"]


def repaired(asked):
    return 5 if asked.get("n") == 2 else 0 if asked.get("n") == 1 else double(asked)


def scaled(asked):
    return int(os.environ["FACTOR"]) * int(os.environ["DOUBLER_SIGN"]) * asked["n"]


def refuse(asked):
    raise ValueError("never")


def misspelt(asked):
    return 2 * asked["n"] if "n" in asked else eval("no_such_name")


def echo(asked):
    return asked


def has_signature(asked):
    return not asked["token"].endswith(".")


def to_hex(number):
    return f"{number:x}"


def from_hex(text):
    return int(text, 16)


def reply(asked):
    try:
        return {"verdict": "valid", "output": double(asked)}
    except ValueError:
        return {"verdict": "invalid"}
    except NotImplementedError as error:
        return {"unsupported": str(error)}
    except KeyError as error:
        return {"error": f"KeyError: {error}"}


if sys.argv[1:] == ["stream"]:
    print('{"vecrun": 1, "version": "3.0"}', flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        print(json.dumps({"id": request["id"], **reply(request["input"])}), flush=True)
elif sys.argv[1:2] == ["exec"]:
    try:
        print(double(json.load(sys.stdin)))
    except ValueError:
        sys.exit(int(sys.argv[2]))
elif sys.argv[1:] == ["length"]:
    print(len(sys.stdin.read()))
