"""Writing a file whole or not at all, and keeping two commands from writing at once."""

import contextlib
import os
from collections.abc import Callable, Generator, Iterable
from pathlib import Path

from .errors import VecrunError
from .paths import label_of


def real_path(path: str | Path) -> Path:
    """With links followed. Unlike `Path.resolve`, it raises nothing on a loop of links."""
    return Path(os.path.realpath(path))


@contextlib.contextmanager
def naming_write_errors(name: str | Path) -> Generator[None]:
    try:
        yield
    except OSError as error:
        label = label_of(name) if isinstance(name, Path) else name
        raise VecrunError(f"{label}: cannot be written: {error.strerror}") from None


class StagedFile:
    """Content written beside its target, which `publish` moves into place in one step."""

    def __init__(self, target: Path, chunks: Iterable[bytes]) -> None:
        self._named, self._target = target, real_path(target)
        self._temporary = self._target.with_name(f".vecrun-{os.urandom(6).hex()}.tmp")
        with contextlib.ExitStack() as on_failure, naming_write_errors(target):
            on_failure.callback(self.discard)
            write_like(self._target, self._temporary, chunks)
            on_failure.pop_all()

    def publish(self) -> None:
        try:
            with naming_write_errors(self._named):
                self._temporary.replace(self._target)
        finally:
            self.discard()

    def discard(self) -> None:
        with contextlib.suppress(OSError):
            self._temporary.unlink()


def write_like(model: Path, file: Path, chunks: Iterable[bytes]) -> None:
    """Write a new `file` that is to replace `model`, and so has the same permissions."""
    if os.path.lexists(model) and not model.is_file():
        raise OSError(0, "it is not a plain file")
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("xb") as stream:
        if model.exists():
            file.chmod(model.stat().st_mode)
        stream.writelines(chunks)


def write_file(target: Path, data: bytes) -> None:
    StagedFile(target, [data]).publish()


@contextlib.contextmanager
def locked(path: Path, on_wait: Callable[[], None] = lambda: None) -> Generator[None]:
    """Hold the lock of a file or folder, which need not exist. A killed process loses its lock.

    `on_wait` is called first if another process has the lock.
    """
    import filelock

    real = real_path(path)
    lock_file = real.with_name(f".vecrun-{real.name.removeprefix('.vecrun-')}.lock")
    lock = filelock.FileLock(lock_file)
    with naming_write_errors(path):
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            on_wait()
            lock.acquire()
    try:
        yield
    finally:
        # Removing it is safe while it is held: filelock tries again if it locks a removed file.
        with contextlib.suppress(OSError):
            lock_file.unlink()
        lock.release()
