"""Writing a file whole or not at all."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path

from .errors import VecrunError
from .paths import label_of


class StagedFile:
    """Content written beside its target, which `publish` moves into place in one step."""

    def __init__(self, target: Path, chunks: Iterable[bytes]) -> None:
        self._label = label_of(target)
        special = target.exists() and not target.is_file()  # such as /dev/null: never replace it
        self._target = target if special else target.resolve()
        self._temporary = (
            None if special else self._target.with_name(f".vecrun-{os.urandom(6).hex()}.tmp")
        )
        try:
            self._target.parent.mkdir(parents=True, exist_ok=True)
            with (self._temporary or target).open("wb") as stream:
                stream.writelines(chunks)
            if self._temporary and target.exists():
                self._temporary.chmod(target.stat().st_mode)
        except BaseException as error:
            self.discard()
            if isinstance(error, OSError):
                raise self._failure(error) from None
            raise

    def _failure(self, error: OSError) -> VecrunError:
        return VecrunError(f"{self._label}: cannot be written: {error.strerror}")

    def publish(self) -> None:
        try:
            if self._temporary:
                self._temporary.replace(self._target)
        except OSError as error:
            raise self._failure(error) from None
        finally:
            self.discard()

    def discard(self) -> None:
        if self._temporary:
            with contextlib.suppress(OSError):
                self._temporary.unlink()


def write_file(target: Path, data: bytes) -> None:
    StagedFile(target, [data]).publish()
