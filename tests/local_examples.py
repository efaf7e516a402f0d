"""The examples, with each pinned source replaced by the copy in VECRUN_SUITES."""

import shutil
import tomllib
from pathlib import PurePosixPath

import tomlkit
from support import REPOSITORY

# Where the copy has what the example's `path` names.
_PLACES = {
    "bip340": "bip340/{name}",
    "jcs": "jcs/{name}",
    "json-schema": "json-schema",
    "jsonpath": "jsonpath",
    "nist-cavp": "cavp/{name}",
    "rdf-turtle": "rdf-turtle/{path}",
}


def local_config(example, folder):
    """Copies the example into the folder, and returns its config. tests/configs needs no copy."""
    if example not in _PLACES:
        return REPOSITORY / "tests/configs" / example / "vecrun.toml"
    original = REPOSITORY / "examples" / example
    unwanted = shutil.ignore_patterns("node_modules")
    shutil.copytree(original, folder, ignore=unwanted, dirs_exist_ok=True)
    if (original / "node_modules").is_dir():
        (folder / "node_modules").symlink_to(original / "node_modules")
    config = tomllib.loads((original / "vecrun.toml").read_text(encoding="utf-8"))
    for suite in config["suites"].values():
        only = suite.pop("source")["only"]
        path = PurePosixPath(suite.get("path", only[0]))
        assert any(path.is_relative_to(kept) for kept in only)
        suite["path"] = "${VECRUN_SUITES}/" + _PLACES[example].format(path=path, name=path.name)
    (folder / "vecrun.toml").write_text(tomlkit.dumps(config), encoding="utf-8")
    return folder / "vecrun.toml"
