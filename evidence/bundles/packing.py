"""A bundle as one zip, whose bytes depend on nothing but the bundle's."""

import shutil
import stat
import tempfile
import zipfile
from pathlib import Path

from ...base.errors import VecrunError
from ...base.writing import StagedFile
from .manifest import Entry, blocks, entry_of
from .reading import Bundle

_UNIX = 3


def pack(bundle: Bundle, target: Path) -> Entry:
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
        entry = entry_of(str(target), blocks(packed))
        if target.is_file():
            with target.open("rb") as earlier:
                if entry_of(str(target), blocks(earlier)) != entry:
                    raise VecrunError(f"{target} exists already", "remove it, or name another file")
        packed.seek(0)
        StagedFile(target, blocks(packed)).publish()
    return entry
