"""Writing files into a folder that may also hold the user's own."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from ...base.file_kinds import FileKind, starts_with
from ...base.paths import absolute, label_of
from .destination import Destination
from .outputs import Outputs

_LIST_NAME = ".vecrun-files"
_HEADING = "# The SHA-256 of each file that vecrun wrote here, and may therefore replace\n"
_LIST = FileKind("list of vecrun's", starts_with(_HEADING))


def write_into(
    folder: Path, contents: Mapping[Path, bytes], flag: str, kind: FileKind, outputs: Outputs
) -> None:
    """The files can hold any bytes, so a hidden list in the folder says which ones vecrun wrote."""
    folder = absolute(folder)
    listing = Destination(flag, label_of(folder / _LIST_NAME), _LIST)
    listing.check()
    lines = listing.path.read_text("utf-8", "replace").split("\n") if listing.path.exists() else []
    earlier = {name: digest for digest, _, name in (line.partition("  ") for line in lines) if name}
    names = {file: file.relative_to(folder).as_posix() for file in contents}
    digests = {names[file]: hashlib.sha256(data).hexdigest() for file, data in contents.items()}

    def is_own(file: Path) -> bool:
        with file.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
        name = names[absolute(file)]
        return digest in (earlier.get(name), digests[name]) or kind.is_own(file)

    text = _HEADING + "".join(f"{digest}  {name}\n" for name, digest in (earlier | digests).items())
    files = {
        Destination(flag, Path(label_of(file)), kind._replace(is_own=is_own)): [data]
        for file, data in contents.items()
    }
    outputs.write_also(files | {listing: [text.encode()]})
