"""Paths as users write them, and as messages show them."""

import hashlib
import os
import re
from pathlib import Path

from .errors import VecrunError
from .secrets import SECRETS

VARIABLE = re.compile(r"\$\{(\w+)\}")
_IN_THE_CACHE = re.compile(r"^.*[/\\]sources[/\\]([0-9a-f]{12})-[0-9a-f]{16}[/\\]files[/\\]")


def absolute(path: str | Path) -> Path:
    """Without `..`, but with links left alone: a linked suite keeps the name it was given."""
    return Path(os.path.normpath(Path(path).absolute()))


def without_gz(path: Path) -> Path:
    """The path of the file that a `.gz` file holds. Any other path stays as it is."""
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def label_of(path: Path) -> str:
    """A path as its user would type it. A fetched file is named as git would: `COMMIT:path`."""
    return _IN_THE_CACHE.sub(r"\1:", str(absolute(path))).removeprefix(f"{Path.cwd()}{os.sep}")


def expand_variables(text: str, label: str | None = None) -> str:
    """An error shows the text or, for one that must not be shown, its `label`."""

    def value(found: re.Match[str]) -> str:
        if not os.environ.get(found[1]):
            shown = label or f'"{text}"'
            raise VecrunError(f"{shown} needs the variable {found[1]}, which is not set")
        SECRETS.add(os.environ[found[1]], found[1])
        return os.environ[found[1]]

    return VARIABLE.sub(value, text)


def fill(template: str, values: dict[str, object]) -> str:
    """`template` with each `{name}` that `values` knows replaced."""
    return re.sub(r"\{(\w+)\}", lambda found: str(values.get(found[1], found[0])), template)


def portable_name(name: str) -> str:
    """A file name that every file system takes, and that stands for this name alone."""
    digest = hashlib.sha256(name.encode(errors="surrogatepass")).hexdigest()
    return f"{re.sub('[^A-Za-z0-9-]', '_', name)[:40]}~{digest[:12]}"
