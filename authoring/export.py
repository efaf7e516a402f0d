"""`vecrun export`: a suite as one plain native file, for implementers who do not use vecrun."""

import contextlib
import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

from msgspec import UNSET

from ..base.errors import VecrunError
from ..base.jsontext import builtins, dump_lines, dumps, pretty
from ..base.paths import absolute, label_of
from ..base.toml_text import toml_table
from ..base.writing import FileKind, write_file
from ..reconstruct.suite import FileSuite, Suite
from ..vectors.model import Case
from ..vectors.native import FORMAT
from ..vectors.readers import needs_a_mapping
from ..vectors.readers.json_values import is_json_lines
from ..vectors.readers.native import NativeReader
from ..vectors.readers.yaml_values import YAML
from ..vectors.rules import Tolerance
from ..vectors.sources.selection import FileChoice
from ..vectors.spec import SuiteSpec
from .copies import Opener, copy_of, empty_mirror, spec_in


class Export:
    """The content that `file` should have, checked to ask and expect what the suite does."""

    def __init__(self, suite: FileSuite, file: Path, open_suite: Opener) -> None:
        self.suite, self._open = suite, open_suite
        self.content = b"".join(_plain_file(suite, file))
        suite.account.refuse_unread()
        with empty_mirror() as folder:
            write_file(copy := folder / f"exported{file.suffix}", self.content)
            self.loaded = self.open_as_exported(copy)
        self.loaded.files.snapshots[0].label = "the exported file"
        self.bases: dict[str, str] = {}
        """By id, the base of each derived vector, which the file does not name."""
        self.count = self._compare_with_another_load()

    def open_as_exported(self, file: Path) -> FileSuite:
        """A native file, under the name and the match rules of the suite."""
        opened = self._open(
            self.suite.name, SuiteSpec(path=[str(absolute(file))], reader=NativeReader())
        )
        opened.rules = self.suite.rules
        return opened

    def _compare_with_another_load(self) -> int:
        """Gives the number of vectors. A new load also finds a profile that uses chance."""
        count = 0
        again = self._open(self.suite.name, self.suite.spec)
        for case, written in zip_longest(again.cases(), self.loaded.cases()):
            one, other = (c and dumps(plain_vector(c, again)) for c in (case, written))
            if one != other:
                case = case or written
                raise VecrunError(
                    f'{case.place}: vector "{case.id}" differs from one load to the next, so no '
                    "file can stand for it",
                    "a profile or a plug-in must use no clock and no random numbers",
                )
            if case.based_on:
                self.bases[case.id] = case.based_on
            count += 1
        return count


def refuse_to_join(suite: FileSuite, file: Path, project: Path) -> None:
    """Refuse a new file that the suite would take for one of its own, and so hold each id twice.

    The suite's own rules are asked, in a mirror that has an empty file for each name.
    """
    file = absolute(file)
    if file.exists() or not file.is_relative_to(suite.files.root):
        return
    taken: list[Path] = []
    with empty_mirror() as mirror, contextlib.suppress(VecrunError):
        for path in (file, *(snapshot.path for snapshot in suite.files.all())):
            write_file(copy_of(path, mirror), b"")
        choice = FileChoice(spec_in(mirror, suite.spec, project), project, suite.limits)
        taken = [path for path in choice.files if path == copy_of(file, mirror)]
    if taken:
        message = f'{label_of(file)} would become a file of suite "{suite.name}" itself'
        raise VecrunError(message, "name a place outside the suite, or leave it out with `exclude`")


def check_name(file: Path, noun: str = "an exported suite") -> None:
    """A file's name decides how it is read, so it must be one that JSON can have."""
    if needs_a_mapping(file.name) or file.suffix.lower() in (*YAML, ".toml", ".gz"):
        hint = "end its name in .json or, for JSON Lines, in .jsonl"
        raise VecrunError(f"{file}: {noun} is JSON, and not {file.suffix}", hint)


def plain_vector(case: Case, suite: Suite) -> dict[str, Any]:
    asked = case.question()
    members: dict[str, Any] = {
        "id": case.id.removeprefix(f"{suite.name}/"),
        "description": case.description or UNSET,
        "tags": case.tags or UNSET,
        "requires": case.requires or UNSET,
        "skip": case.skip,
        "operation": case.operation,
        **{name: asked[name] for name in ("input", "input_hex") if name in asked},
        "given_inputs": case.given or [],
        "expected": case.expected,
    }
    return {name: value for name, value in members.items() if value is not UNSET}


def _plain_file(suite: Suite, name: Path) -> Iterator[bytes]:
    """The bytes depend on the suite alone: they hold no date, path or version of vecrun."""
    stated: dict[str, Any] = {
        "format": FORMAT,
        "version": suite.version,
        "description": suite.description,
        "requirements": suite.requirements,
    }
    stated["found_in"] = suite.found_in and builtins(suite.found_in)
    header = {member: text for member, text in stated.items() if text}
    batches = ([plain_vector(case, suite) for case in batch] for batch in suite.batches())
    return native_file(name, header, batches)


def native_file(name: Path, header: dict[str, Any], batches: Iterable[Any]) -> Iterator[bytes]:
    """The content of a native suite, as JSON or JSON Lines. No batch of vectors may be empty."""
    if is_json_lines(name):
        yield dump_lines([header])
        yield from map(dump_lines, batches)
        return
    yield pretty(header).removesuffix("\n}\n").encode() + b',\n  "vectors": ['
    is_empty = True
    for vectors in batches:
        items = pretty(vectors).removeprefix("[").removesuffix("\n]\n").replace("\n", "\n  ")
        yield (items if is_empty else f",{items}").encode()
        is_empty = False
    yield b"]\n}\n" if is_empty else b"\n  ]\n}\n"


def _is_exported(file: Path) -> bool:
    """A suite that a person wrote does not have `given_inputs` in every vector, even when empty."""
    with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
        data = file.read_bytes()
        if is_json_lines(file):
            header, *vectors = map(json.loads, data.splitlines())
        else:
            header = json.loads(data)
            vectors = header["vectors"]
        is_plain = ("given_inputs" in vector and "inputs" not in vector for vector in vectors)
        return header["format"] == FORMAT and bool(vectors) and all(is_plain)
    return False


EXPORTED = FileKind("exported suite", _is_exported, b"\\u005b", may_be_a_suite=True)


def config_for(export: Export, path: str, tolerances: Mapping[str, Tolerance]) -> str | None:
    """The config under which the file is judged as its suite is. None means that it needs none."""
    suite = export.suite
    # A mapping may give an output to a rejected record, which in a native file raises a doubt.
    open_doubts = {doubt.id for doubt in suite.doubts}
    settled = [doubt.id for doubt in export.loaded.doubts if doubt.id not in open_doubts]
    stated = {"path": path, "settled": settled, "match": builtins(suite.spec.match)}
    tables = [toml_table(["suites", suite.name], {k: v for k, v in stated.items() if v})]
    for name, operation in (suite.spec.operations or {}).items():
        if operation.match is not None:
            steps = ["suites", suite.name, "operations", name]
            tables.append(toml_table(steps, {"match": builtins(operation.match)}))
    if not (settled or suite.spec.match or tables[1:]):
        return None
    for name in (name for name in tolerances if any(r.tolerance == name for r in suite.rules)):
        tables.append(toml_table(["tolerances", name], builtins(tolerances[name])))
    plugins = {rule.plugin.name: rule.plugin.target for rule in suite.rules if rule.plugin}
    needs = [f'# The comparator "{name}" is a plug-in: {code}\n' for name, code in plugins.items()]
    return "\n".join(tables) + "".join(needs)
