"""Runs the `vecrun` script in a fork of a process that has imported the package already.

Imports take most of a short command's time. Each fork has its own arguments, environment, folder
and pipes. Unlike a child of `multiprocessing`, it runs its `atexit` functions as it ends.
The tests use `Server`, which starts this file as a program.
"""

import atexit
import contextlib
import gc
import importlib
import io
import os
import pickle
import pkgutil
import runpy
import selectors
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# The system libraries of macOS may crash in a fork.
CAN_FORK = hasattr(os, "fork") and sys.platform != "darwin"
exit_codes = []
"""In a fork, the code that the script has given to `sys.exit`."""


class Server:
    """A process that has imported vecrun, and forks for one command at a time."""

    def __init__(self, env):
        self.socket, theirs = socket.socketpair()
        self.replies = self.socket.makefile("rb")
        # Python sets its streams up as it starts, so they must be pipes here as in each fork.
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with theirs:
            command = [sys.executable, "-P", __file__, str(theirs.fileno())]
            self.process = subprocess.Popen(command, env=env, pass_fds=[theirs.fileno()], **pipes)
        atexit.register(self.close)
        assert self.replies.readline(), self.process.stderr.read().decode()

    def close(self):
        self.replies.close()
        self.socket.close()
        self.process.communicate()

    def run(self, words, cwd, env, errors, timeout):
        """Does what `subprocess.run` does with an empty input and captured text."""
        (stdin, typing), (out, stdout), (err, stderr) = os.pipe(), os.pipe(), os.pipe()
        socket.send_fds(self.socket, [b"!"], [stdin, stdout, stderr])
        for descriptor in (stdin, typing, stdout, stderr):
            os.close(descriptor)
        self.socket.sendall(pickle.dumps((words, cwd, env)))
        child = int(self.replies.readline())
        try:
            outputs = read_to_end([out, err], timeout)
        except BaseException:
            with contextlib.suppress(ProcessLookupError):
                os.kill(child, signal.SIGKILL)
            raise
        finally:
            os.close(out)
            os.close(err)
            code = int(self.replies.readline())
        texts = [io.TextIOWrapper(io.BytesIO(each), "utf-8", errors).read() for each in outputs]
        return subprocess.CompletedProcess(words, code, *texts)


def read_to_end(pipes, timeout):
    deadline = time.monotonic() + timeout
    read = {pipe: bytearray() for pipe in pipes}
    with selectors.DefaultSelector() as selector:
        for pipe in pipes:
            selector.register(pipe, selectors.EVENT_READ)
        while selector.get_map():
            assert time.monotonic() < deadline, f"vecrun did not end: {list(read.values())}"
            for key, _ in selector.select(1):
                read[key.fd] += (chunk := os.read(key.fd, 65536))
                if not chunk:
                    selector.unregister(key.fd)
    return read.values()


def import_package():
    for marker in sorted(Path(__file__).parents[1].glob("*/__init__.py")):
        import_with_submodules(f"vecrun.{marker.parent.name}")


def import_with_submodules(name):
    # A module that cannot be imported, such as one for Windows, fails in the fork that needs it.
    with contextlib.suppress(Exception):
        module = importlib.import_module(name)
        for found in pkgutil.iter_modules(getattr(module, "__path__", [])):
            # The command never imports pytest, and `__main__` would run the command.
            if not found.name.startswith(("__main__", "pytest")):
                import_with_submodules(f"{name}.{found.name}")


def serve(connection):
    """Returns only in a fork, with the pipes and the request that the fork is for."""
    connection.sendall(b"ready\n")
    while pipes := socket.recv_fds(connection, 1, 3)[1]:
        with connection.makefile("rb") as stream:
            request = pickle.load(stream)
        if not (child := os.fork()):
            connection.close()
            return pipes, *request
        for pipe in pipes:
            os.close(pipe)
        connection.sendall(b"%d\n" % child)
        connection.sendall(b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    sys.exit()


def become_command(pipes, words, cwd, env):
    for number, pipe in enumerate(pipes):
        os.dup2(pipe, number)
        os.close(pipe)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None  # An import may have cached the server's TMPDIR.
    sys.argv = words
    sys.path.insert(0, str(Path(words[0]).parent))
    try:
        runpy.run_path(words[0], run_name="__main__")
    except SystemExit as ending:
        exit_codes.append(ending.code)
        raise


def end_early():
    """Skips Python's last step, which frees each module and would be a third of a fork's time."""
    if exit_codes and isinstance(exit_codes[0], int):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(exit_codes[0])


if __name__ == "__main__":
    atexit.register(end_early)  # The function that is registered first runs last.
    import_package()
    gc.freeze()  # A collection in a fork would otherwise copy every page of the server.
    become_command(*serve(socket.socket(fileno=int(sys.argv[1]))))
