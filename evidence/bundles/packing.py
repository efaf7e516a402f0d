"""A bundle as one zip, whose bytes depend on nothing but the bundle's."""

import contextlib
import shutil
import stat
import tempfile
import zipfile
from collections.abc import Generator
from typing import IO

from .reading import Bundle

_UNIX = 3


@contextlib.contextmanager
def zipped(bundle: Bundle) -> Generator[IO[bytes]]:
    """A temporary file that holds the zip."""
    with tempfile.TemporaryFile() as packed:
        # Not compressed, because two builds of zlib need not give the same bytes.
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_STORED) as archive:
            for path, size in sorted(bundle.sizes.items()):
                member = zipfile.ZipInfo(path)
                member.create_system, member.file_size = _UNIX, size
                member.external_attr = (stat.S_IFREG | 0o644) << 16
                with bundle.open(path) as source, archive.open(member, "w") as copy:
                    shutil.copyfileobj(source, copy)
        packed.seek(0)
        yield packed
