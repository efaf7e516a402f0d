"""Running a suite's generator, and loading what it wrote."""

import os
from pathlib import Path
from typing import NamedTuple

from ...adapters.process.interpreter import find_python
from ...adapters.process.launcher import Launcher, Program, expand_words
from ...adapters.process.record import describe_exit
from ...base.errors import VecrunError
from ...base.paths import fill, label_of
from ...base.text import tail
from ...reconstruct.suite import FileSuite
from ...vectors.sources.paths import is_glob, suite_paths, suite_root
from ...vectors.spec import SuiteSpec
from ..copies import Opener, copy_of, spec_in
from .scratch import scratch_folder

_OUT = "{out}"
_LINES_SHOWN = 15


class NothingWritten(VecrunError):
    """The generator succeeded, but the suite is not in the folder that it was given."""


class Generated(NamedTuple):
    suite: FileSuite
    files: dict[Path, bytes]
    """The suite's files, by their paths in the project."""
    strays: list[str]
    """The files that the generator wrote but the suite does not take."""


def generate(name: str, spec: SuiteSpec, project: Path, open_suite: Opener) -> Generated:
    command = spec.generate or []
    if not any(_OUT in word for word in command):
        hint = 'pass the folder to write to, as in generate = ["python", "gen.py", "{out}"]'
        raise VecrunError(f"`generate` has no {_OUT}", hint)
    with scratch_folder() as mirror:
        root = _folder_of(spec, project)
        out = copy_of(root, mirror)
        out.mkdir(parents=True, exist_ok=True)
        places: dict[str, object] = {"out": out, "python": find_python(project)}
        _run([fill(word, places) for word in command], spec, project)
        try:
            suite = open_suite(name, spec_in(mirror, spec, project))
        except VecrunError as error:
            message = error.message.replace(label_of(out), _OUT)
            hint = f"{_OUT} stands for the folder {label_of(root)}"
            raise NothingWritten(
                f"the generator did not write the suite: {message}", hint
            ) from None
        snapshots = {snapshot.path: snapshot for snapshot in suite.files.all()}
        for path, snapshot in snapshots.items():
            snapshot.label = os.path.join(_OUT, os.path.relpath(path, out))  # noqa: PTH118
        strays = [f for f in sorted(out.rglob("*")) if f not in snapshots and not f.is_dir()]
        return Generated(
            suite,
            {
                root.anchor / p.relative_to(mirror): snapshot.read()
                for p, snapshot in snapshots.items()
            },
            [file.relative_to(out).as_posix() for file in strays],
        )


def _folder_of(spec: SuiteSpec, project: Path) -> Path:
    """The folder that `{out}` stands for. A missing path is a folder unless it has a suffix."""
    return suite_root(
        [
            path if path.exists() or is_glob(path) or path.suffix[1:].isalpha() else path / "*"
            for path in suite_paths(spec, project)
        ]
    )


def _run(command: list[str], spec: SuiteSpec, project: Path) -> None:
    seconds = spec.generate_timeout
    # Unlike an implementation, a generator is the project's own build step: it sees every variable.
    with Launcher(Program(expand_words(command), project, seconds, inherits_all=True)) as launcher:
        record, child = launcher.start()
        if not child:
            raise VecrunError(f"the generator cannot start: {record.start_fault}")
        printed = child.read_last(4096)
    said = record.stderr or printed.decode(errors="backslashreplace")
    quoted = "".join(f"\n  {line}" for line in tail(said, _LINES_SHOWN))
    if record.timed_out:
        message = f"the generator timed out after {seconds:g} s{quoted}"
        raise VecrunError(message, "`generate_timeout` allows more")
    if record.exit_status:
        raise VecrunError(f"the generator {describe_exit(record.exit_status)}{quoted}")
