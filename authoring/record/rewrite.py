"""Writing new expectations into a native suite, and checking that by loading it again."""

from collections.abc import Mapping
from itertools import zip_longest
from pathlib import Path

from msgspec import structs

from ...base.errors import VecrunError
from ...base.jsontext import canonical
from ...base.writing import write_file
from ...reconstruct.suite import FileSuite
from ...vectors.model import Case, Expected
from ...vectors.native import NativeFile
from ...vectors.spec import SuiteSpec
from ..content import native_loader
from ..copies import Opener, copy_of, empty_mirror, spec_in
from ..expectations import as_written
from ..replacement import Replacement
from .json_edits import json_edits


def rewrite(
    suite: FileSuite,
    expectations: Mapping[str, Expected],
    project: Path,
    open_suite: Opener,
    files: Replacement,
) -> FileSuite:
    """Add the edited files to `files`, and return the suite that they make."""
    loader = native_loader(suite)
    assert loader
    with empty_mirror() as mirror:
        for file in loader.files:
            vectors = [vector for batch in file.batches() for vector in batch.vectors]
            given = {v.id: e for v in vectors if (e := expectations.get(f"{suite.name}/{v.id}"))}
            stated = {v.id: v.expected for v in vectors if v.expected}
            edited = _edited(file, suite.spec, given, stated) if given else file.snapshot.read()
            overwrites = not stated.keys().isdisjoint(given)  # Adding one destroys nothing.
            files.add(file.snapshot.path, file.snapshot.read(), edited, keep_old=overwrites)
            write_file(copy_of(file.snapshot.path, mirror), edited)
        paths = [str(snapshot.path) for snapshot in suite.files.snapshots]
        spec = structs.replace(suite.spec, path=paths, exclude=None, listed_in=None)
        new = open_suite(suite.name, spec_in(mirror, spec, project))
    for snapshot, original in zip(new.files.snapshots, suite.files.snapshots, strict=True):
        snapshot.label = original.label
    try:
        for before, after in zip_longest(suite.cases(), new.cases()):
            wanted = before and structs.replace(
                before, expected=expectations.get(before.id, before.expected)
            )
            if _content(wanted) != _content(after):
                case = before or after
                raise VecrunError(f'{case.place}: vector "{case.id}" would not be as intended')
    except VecrunError as error:
        raise VecrunError(
            f"the answers cannot be written in, so nothing is changed: {error.message}",
            "a vector that a profile makes, or that shares YAML with another, must be edited by "
            "hand; --only chooses the others",
        ) from None
    return new


def _content(case: Case | None) -> bytes:
    return canonical(case and [case.id, case.meaning(), case.tags])


def _edited(
    file: NativeFile, spec: SuiteSpec, given: dict[str, Expected], stated: dict[str, Expected]
) -> bytes:
    """The file with the `given` expectations. It now has those that are `stated`."""
    snapshot, new = file.snapshot, {name: as_written(each) for name, each in given.items()}
    # The codec must neither add nor drop a byte order mark.
    mark, encoding = snapshot.mark() or (b"", snapshot.encoding(spec.encoding).removesuffix("-sig"))
    text = snapshot.content().removeprefix(mark).decode(encoding)
    newline = "\r\n" if "\r\n" in text else "\n"
    ascii_only = text.isascii() or not encoding.lower().startswith("utf")
    if (syntax := file.reader.syntax_of(snapshot)) == "yaml":
        from .yaml_edits import YamlEditor

        editor = YamlEditor(text, newline, ascii_only, file.reader.scalars == "text")
        edits = editor.edits(new, {name: as_written(each) for name, each in stated.items()})
    else:
        edits = json_edits(text, new, syntax == "json-lines", newline, ascii_only)
    pieces: list[str] = []
    done = 0
    for start, end, replacement in edits:
        pieces += [text[done:start], replacement]
        done = end
    return snapshot.stored_form(mark + "".join([*pieces, text[done:]]).encode(encoding))
