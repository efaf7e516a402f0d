"""vecrun, with Ctrl-C pressed at the moment that PRESS_AT names. It lists the moments it passed.

Python runs a signal's handler as a function starts and after a built-in function returns, so those
are the moments. Each is named by the line of vecrun that led to it.
"""

import faulthandler
import os
import queue
import signal
import sys
import threading
from pathlib import Path

from vecrun.runner.cli import main

LOCKS = (type(threading.Lock()), type(threading.RLock()), queue.SimpleQueue)
wanted, passed = os.environ.get("PRESS_AT"), {}


def watch(frame, event, function):
    if event not in ("call", "c_return"):
        return
    if not passed and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        return  # vecrun has not set its handler yet.
    # If `Popen` is left with its lock, vecrun only waits some seconds longer for that child.
    is_in_popen = frame.f_globals.get("__name__") == "subprocess"
    while frame and not frame.f_globals.get("__name__", "").startswith("vecrun."):
        frame = frame.f_back
    if not frame:
        return
    is_lock = isinstance(getattr(function, "__self__", None), LOCKS)
    what = f"lock.{function.__name__}" if is_lock and not is_in_popen else event
    moment = f"{frame.f_globals['__name__']}:{frame.f_lineno}:{what}"
    passed[moment] = None
    if moment == wanted:
        sys.setprofile(None)
        Path("pressed").touch()
        faulthandler.dump_traceback_later(30, exit=True)  # A hang shows where each thread is.
        signal.raise_signal(signal.SIGINT)


sys.setprofile(watch)
try:
    main()
finally:
    sys.setprofile(None)
    Path("moments").write_text("\n".join(passed))
