"""Writes catalogue.md from the presets: `python docs/write_catalogue.py`."""

import re
from collections.abc import Iterator
from pathlib import Path

from vecrun.runner.catalogue import Preset, facts_of
from vecrun.runner.project import Project
from vecrun.vectors.presets import PRESETS

INTRODUCTION = """\
# The catalogue

```sh
vecrun run --format commonmark --python adapter.py:render
vecrun add commonmark   # keeps it in vecrun.toml, and writes an adapter to fill in
```

Use a preset when your library implements one of the standards below. It knows where the suite is
and what its fields mean, so you write only the adapter. Each [source](sources.md) is pinned to a
commit. A preset without a count has no source, so give it a path: `vecrun run PATH --format
NAME`.

A suite's table can set a preset's `options`, and override any of its keys. Where a preset has
[operations](implementations.md#operations), an implementation's `operations` lists those that its
library has. The suites belong to their authors, and none is part of vecrun. In an example, `…`
stands for text that is left out.

`vecrun formats NAME` prints an entry. `python docs/write_catalogue.py` writes this page from the
presets.
"""


def prose(text: str) -> str:
    """Markdown that shows the text as it is, apart from its `code`."""
    parts = " ".join(text.split()).split("`")
    parts[::2] = [re.sub(r"[*<\\|~]|(?<!\w)_", r"\\\g<0>", part) for part in parts[::2]]
    return "`".join(parts)


def entry(preset: Preset) -> Iterator[str]:
    yield f"\n## {preset.name}\n\n{prose(preset.about.description).removesuffix('.')}.\n"
    for label, text in preset.facts().items():
        yield f"- **{label.capitalize()}:** {prose(text)}"
    for name, text in preset.options().items():
        yield f"- **The option `{name}`:** {prose(text)}"
    for task in preset.tasks:
        title = f"The operation `{task.name}`" if preset.spec.operations else "The adapter"
        facts = facts_of(task)
        yield f"\n{title}:\n"
        yield from (f"- **{n.capitalize()}:** {prose(facts.pop(n))}" for n in ("takes", "gives"))
        if facts:
            yield from ["\n```text", *(f"{n:<14} {text}" for n, text in facts.items()), "```"]


def page() -> str:
    project = Project(discover=False)
    presets = [Preset.named(name, project) for name in sorted(PRESETS)]
    lines = [INTRODUCTION, "| Name | Vectors | Suite |", "|---|--:|---|"]
    for preset in presets:
        count, description = preset.spec.count or "", prose(preset.about.description)
        lines.append(f"| [{preset.name}](#{preset.name}) | {count} | {description} |")
    return "\n".join([*lines, *(line for preset in presets for line in entry(preset)), ""])


if __name__ == "__main__":
    Path(__file__).with_name("catalogue.md").write_text(page(), encoding="utf-8")
