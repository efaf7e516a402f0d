"""Editing a config so that its comments, its layout and its encoding stay as they are."""

import contextlib
import re
from pathlib import Path
from typing import Any

from ..base.errors import VecrunError
from ..base.paths import label_of
from ..base.shapes import parse_toml
from ..base.snapshot import Snapshot
from ..base.toml_text import toml_table, toml_value


class ConfigText:
    """Each edit is read back, and is refused unless it has changed just what it should.

    Without a snapshot it is a new file.
    """

    def __init__(self, path: Path, snapshot: Snapshot | None) -> None:
        self._label, self._snapshot = label_of(path), snapshot
        self._prefix = ["tool", "vecrun"] * (path.name == "pyproject.toml")
        self._text = snapshot.text() if snapshot else "[tool.vecrun]\n" * bool(self._prefix)
        self._newline = "\r\n" if "\r\n" in self._text else "\n"

    def contents(self) -> tuple[bytes | None, bytes]:
        """The file's bytes, before and after."""
        snapshot = self._snapshot
        return snapshot and snapshot.read(), self._text.encode(
            snapshot.encoding() if snapshot else "utf-8"
        )

    def add_table(self, section: str, name: str, lines: str) -> None:
        """At the end of the file."""
        table = toml_table([*self._prefix, section, name], {}) + lines
        gap = "" if not self._text else "\n" if self._text.endswith("\n") else "\n\n"
        edited = self._text + (gap + table).replace("\n", self._newline)
        self._accept(edited, [section, name], parse_toml(lines, self._label), f"add:\n{table}")

    def set_key(self, steps: list[str], value: Any) -> None:
        import tomlkit
        from tomlkit.exceptions import TOMLKitError

        is_new = steps[-1] not in self._table_at(steps[:-1], parse_toml(self._text, self._label))
        try:
            table: Any = (document := tomlkit.parse(self._text))
            for step in (*self._prefix, *steps[:-1]):
                table = table[step]
            table[steps[-1]] = tomlkit.value(toml_value(value))
            edited = document.as_string()
        except (TOMLKitError, LookupError, ValueError):
            edited = ""
        if is_new and self._text.count("\n") == self._text.count("\r\n") > 0:
            edited = re.sub(r"(?<!\r)\n", "\r\n", edited)  # tomlkit ends a new line with LF alone.
        self._accept(edited, steps, value, f"set {'.'.join(steps)} = {toml_value(value)}")

    def _table_at(self, steps: list[str], document: dict[str, Any]) -> dict[str, Any]:
        for step in (*self._prefix, *steps):
            document = document.setdefault(step, {})
        return document

    def _accept(self, edited: str, steps: list[str], value: Any, by_hand: str) -> None:
        wanted = parse_toml(self._text, self._label, str)
        self._table_at(steps[:-1], wanted)[steps[-1]] = value
        with contextlib.suppress(VecrunError):
            if parse_toml(edited, self._label, str) == wanted:
                self._text = edited
                return
        message = f"{self._label}: its layout cannot be edited safely, so it was left as it is"
        raise VecrunError(message, f"by hand, {by_hand}")
