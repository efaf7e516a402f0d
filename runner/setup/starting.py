"""The adapters that `vecrun init` and `vecrun add` write, and their tables in the config."""

import json
import textwrap
from pathlib import Path
from typing import NamedTuple

from ...base.text import one_line
from ...base.toml_text import toml_value
from .catalogue import Preset, facts_of

STARTERS = Path(__file__).parent / "starters"
_TIME_TO_BUILD = "start_timeout = 600 # the first start also builds\n"


class Language(NamedTuple):
    """In these texts, `{stem}` stands for the name of the adapter's file or folder."""

    files: dict[str, str]
    """The starter that each file is made from. The first file is the one to edit."""
    keys: str


# Each command builds its adapter as it starts, so that no run tests a stale build.
LANGUAGES = {
    "python": Language({"{stem}.py": "adapter.py.jinja"}, ""),
    "node": Language({"{stem}.mjs": "adapter.mjs.jinja"}, 'stream = ["node", "{stem}.mjs"]\n'),
    "rust": Language(
        {
            "{stem}/src/main.rs": "main.rs.jinja",
            "{stem}/src/json.rs": "json.rs",
            "{stem}/Cargo.toml": "manifest.toml",
            "{stem}/.gitignore": "rust.gitignore",
        },
        'stream = ["cargo", "run", "--quiet", "--manifest-path", "{stem}/Cargo.toml"]\n'
        + _TIME_TO_BUILD,
    ),
    "go": Language(
        {"{stem}/main.go": "main.go.jinja"},
        'stream = ["go", "run", "{stem}/main.go"]\n' + _TIME_TO_BUILD,
    ),
    "java": Language(
        {"{stem}/Adapter.java": "Adapter.java.jinja"},
        '# For your library, add "--class-path", "mine.jar" before the file.\n'
        'stream = ["java", "-Dfile.encoding=UTF-8", "{stem}/Adapter.java"]\n',
    ),
    "c": Language(
        {
            "{stem}/main.c": "main.c.jinja",
            "{stem}/json.c": "json.c",
            "{stem}/json.h": "json.h",
            "{stem}/Makefile": "c.mk",
            "{stem}/.gitignore": "c.gitignore",
        },
        'stream = ["sh", "-c", "make -s -C {stem} >&2 && exec {stem}/adapter"]\n' + _TIME_TO_BUILD,
    ),
}


class _Stub(NamedTuple):
    name: str
    function: str
    remarks: list[str]

    @property
    def title(self) -> str:
        """The name as a part of one in camel case."""
        return self.function.title().replace("_", "")


class Adapter(NamedTuple):
    """With a preset it is a stub for that. Without one it passes the sample vectors of `init`."""

    language: str
    folder: Path
    """The config's."""
    name: str = "mine"
    stem: str = "adapter"
    preset: Preset | None = None

    @property
    def file_names(self) -> dict[str, str]:
        files = LANGUAGES[self.language].files
        return {name.replace("{stem}", self.stem): starter for name, starter in files.items()}

    def files(self) -> dict[Path, bytes]:
        import jinja2

        templates = jinja2.Environment(trim_blocks=True, keep_trailing_newline=True)
        values = {
            "name": self.name,
            "file": next(iter(self.file_names)),
            "tasks": (stubs := self._stubs()),
            "operation_names": ", ".join(json.dumps(stub.name) for stub in stubs),
            "has_operations": bool(self.preset and self.preset.spec.operations),
            "returns": self.preset and self.preset.about.returns,
        }
        files: dict[Path, bytes] = {}
        for name, starter in self.file_names.items():
            text = (STARTERS / starter).read_text("utf-8")
            if starter.endswith(".jinja"):
                text = templates.from_string(text).render(values)
            files[self.folder / name] = text.encode()
        return files

    def _stubs(self) -> list[_Stub]:
        stubs: list[_Stub] = []
        for task in self.preset.tasks if self.preset else ():
            facts = (one_line(f"{label.capitalize()}: {t}") for label, t in facts_of(task).items())
            lines = [line for f in facts for line in textwrap.wrap(f, 90, subsequent_indent="  ")]
            stubs.append(_Stub(task.name, task.function, lines))
        return stubs

    def keys(self) -> str:
        """The lines of its table in the config."""
        return LANGUAGES[self.language].keys.replace("{stem}", self.stem) or self._python_keys()

    def _python_keys(self) -> str:
        file = next(iter(self.file_names))
        target = self.preset.python_target(file) if self.preset else f"{file}:parse_port"
        lines = [f"python = {toml_value(target)}"]
        if self.preset and self.preset.about.returns != "output":
            lines.append(f'returns = "{self.preset.about.returns}"')
        else:
            lines.append('rejects = ["ValueError"] # any other exception fails the vector')
        return "".join(f"{line}\n" for line in lines)
