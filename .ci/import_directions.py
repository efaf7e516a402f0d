"""Fails where a folder imports one that the architecture does not let it."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

CORE = {"vectors", "reconstruct", "adapters", "reporter"}
MAY_IMPORT: dict[str, set[str]] = {
    "vectors": set(),
    "envelope": set(),
    "reconstruct": {"vectors"},
    "adapters": {"vectors"},
    "reporter": CORE,
    "evidence": CORE,
    "authoring": CORE | {"evidence"},
    "runner": CORE | {"evidence", "authoring", "envelope"},
}


def imported_names(node: ast.AST, package: list[str]) -> Iterator[list[str]]:
    if isinstance(node, ast.Import):
        yield from (alias.name.split(".") for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        start = package[: len(package) - node.level + 1] if node.level else []
        module = node.module.split(".") if node.module else []
        yield from ([*start, *module, alias.name] for alias in node.names)


def violations(root: Path) -> Iterator[str]:
    for folder, allowed in MAY_IMPORT.items():
        for file in sorted((root / folder).rglob("*.py")):
            relative = file.relative_to(root)
            for node in ast.walk(ast.parse(file.read_bytes())):
                for name in imported_names(node, ["vecrun", *relative.parent.parts]):
                    if name[0] == "vecrun" and set(name[1:2]) - allowed - {folder}:
                        yield f"{relative}: {folder} may not import {name[1]}"


if __name__ == "__main__":
    found = list(violations(Path(sys.argv[1] if sys.argv[1:] else ".")))
    print("\n".join(found) or "The import directions hold.")
    sys.exit(bool(found))
