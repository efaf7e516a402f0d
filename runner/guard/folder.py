"""Writing files into a folder that may also hold the user's own."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from ...base.paths import absolute, label_of
from ...base.writing import FileKind, naming_write_errors, real_path, starts_with
from ...evidence.bundles.manifest import entry_of_file
from .destination import Destination
from .outputs import Outputs

_LIST_NAME = ".vecrun-files"
_HEADING = "# The SHA-256 of each file that vecrun wrote here, and may therefore replace\n"
_LIST = FileKind("list of vecrun's", starts_with(_HEADING))


class _FileInFolder(Destination):
    """The flag names the folder that holds it."""

    def _way_out(self) -> str:
        return f"{self.flag} takes the folder to write into; name another, or move {self.name} away"


def written_in(folder: Path, flag: str) -> dict[str, str]:
    """By its path within the folder, the digest of each file that vecrun wrote there."""
    listing = _listing(folder, flag)
    listing.check()
    lines = listing.path.read_text("utf-8", "replace").split("\n") if listing.path.exists() else []
    return {name: digest for digest, _, name in (line.partition("  ") for line in lines) if name}


def _listing(folder: Path, flag: str) -> Destination:
    return _FileInFolder(flag, label_of(folder / _LIST_NAME), _LIST)


def write_into(
    folder: Path,
    contents: Mapping[Path, bytes],
    flag: str,
    kind: FileKind,
    outputs: Outputs,
    renews: str | None = None,
    also: Mapping[Destination, list[bytes]] = {},
) -> None:
    """The files can hold any bytes, so a hidden list in the folder says which ones vecrun wrote.

    Below the subfolder `renews`, what vecrun wrote earlier and does not write now is removed.
    `also` has files that their content identifies, to be written in the same step.
    """
    folder = absolute(folder)
    earlier = written_in(folder, flag)
    names = {file: file.relative_to(folder).as_posix() for file in contents}
    digests = {names[file]: hashlib.sha256(data).hexdigest() for file, data in contents.items()}

    def is_own(file: Path) -> bool:
        name = names[absolute(file)]
        return entry_of_file(file).sha256 in (earlier.get(name), digests[name]) or kind.is_own(file)

    renewed = {name for name in earlier if renews and name.startswith(f"{renews}/")}
    listed = {name: digest for name, digest in earlier.items() if name not in renewed} | digests
    text = _HEADING + "".join(f"{digest}  {name}\n" for name, digest in listed.items())
    files: dict[Destination, list[bytes]] = {
        _FileInFolder(flag, Path(label_of(file)), kind._replace(is_own=is_own)): [data]
        for file, data in contents.items()
    }
    outputs.write_also({**also, **files, _listing(folder, flag): [text.encode()]})
    for name in sorted(renewed - digests.keys()):
        _remove_if_unchanged(folder, name, earlier[name])


def _remove_if_unchanged(folder: Path, name: str, digest: str) -> None:
    """The list is only data, so a name in it must not lead out of the folder, even by a link."""
    file = real_path(folder) / name
    with naming_write_errors(file):
        if "\0" not in name and real_path(file) == file and file.is_file():
            if entry_of_file(file).sha256 == digest:
                file.unlink()
            if not any(file.parent.iterdir()):
                file.parent.rmdir()
