"""Doubles a number as a function, as a stream or as a command, and misbehaves on request."""

import json
import os
import sys
import time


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
    if do == "hang":
        time.sleep(60)
    return 2 * asked["n"]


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
    print('{"vecrun": 1, "version": "2.0"}', flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        print(json.dumps({"id": request["id"], **reply(request["input"])}), flush=True)
elif sys.argv[1:] == ["exec"]:
    try:
        print(double(json.load(sys.stdin)))
    except ValueError:
        sys.exit(1)
