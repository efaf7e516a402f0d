"""Writing a file whole or not at all, one command at a time, and only over a file of its kind."""

import contextlib
import os
import re
from collections.abc import Callable, Generator, Iterable
from pathlib import Path
from typing import NamedTuple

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


FileTest = Callable[[Path], bool]
_START_BYTES = 2048


def never(_: Path) -> bool:
    return False


class FileKind(NamedTuple):
    """A kind of file that vecrun writes."""

    noun: str
    """For messages, as in "JSON report"."""
    is_own: FileTest
    """Whether some release of vecrun wrote this file, as a file of this kind."""
    escaped_bracket: bytes = b"["
    """How it can write `[`. Standard output is part of a CI log, where `##[` is a command."""
    is_same_format: FileTest = never
    """Whether another tool wrote this file, in a format that is only ever a report."""
    why_kept: Callable[[Path], str | None] = lambda _: None
    """The reason, if there is one, why this earlier output must not be replaced."""
    may_be_a_suite: bool = False
    """Whether it holds vectors, so that a config that runs it does not keep it from a rewrite."""


def starts_with(pattern: str) -> FileTest:
    """A test of whether the start of a file matches a regular expression."""

    def test(file: Path) -> bool:
        with file.open("rb") as stream:
            return re.match(pattern.encode(), stream.read(_START_BYTES)) is not None

    return test


def json_kind(noun: str, *schemas: str) -> FileKind:
    """A JSON document whose first member is `schema`, with one of these values."""
    names = "|".join(map(re.escape, schemas))
    return FileKind(noun, starts_with(rf'\{{\s*"schema":\s*"({names})"'), b"\\u005b")
