"""A preset as its users meet it: in `vecrun formats`, in `vecrun add` and in the manual."""

from pathlib import Path
from typing import Any, NamedTuple

from ...base.jsontext import dumps
from ...base.paths import absolute
from ...base.values import as_list
from ...vectors.presets import About, Task, preset_file, read_preset
from ...vectors.resolving import NoPath
from ...vectors.sources.pinned.source import describe_source
from ...vectors.spec import SuiteSpec
from ..project.opening import Project, require_among


class Preset(NamedTuple):
    format: str
    about: About
    spec: SuiteSpec
    """That of a suite with no other key than `format`, or with a `path` too if it needs one."""
    defaults: dict[str, Any]
    """Its own options. A suite cannot set those of a preset that it builds on."""

    @staticmethod
    def named(format: str, project: Project) -> "Preset":
        if format.endswith(".toml"):
            file = absolute(format)
        else:
            require_among(project.parts.presets, format, "preset")
            file = preset_file(project.parts.presets[format])
        try:
            spec = project.suite_named(format)[1]
        except NoPath:
            spec = project.suite_at(".", format)[1]
        keys, about = read_preset(file)
        return Preset(format, about, spec, keys.get("options", {}))

    @property
    def name(self) -> str:
        return Path(self.format).stem if self.format.endswith(".toml") else self.format

    @property
    def tasks(self) -> list[Task]:
        """One for each operation, or else just one, whether the preset describes them or not."""
        if not self.spec.operations:
            return self.about.tasks[:1] or [Task("answer", "", "")]
        described = {task.name: task for task in self.about.tasks}
        return [described.get(name) or Task(name, "", "") for name in self.spec.operations]

    def python_target(self, file: str) -> str:
        return file if self.spec.operations else f"{file}:{self.tasks[0].function}"

    @property
    def command(self) -> str:
        """One that runs it on a Python adapter."""
        returns = self.about.returns
        flag = "--rejects ValueError" if returns == "output" else f"--returns {returns}"
        path = "" if self.spec.source else "PATH "
        target = self.python_target("adapter.py")
        return f"vecrun run {path}--format {self.format} --python {target} {flag}"

    def facts(self) -> dict[str, str]:
        source = self.spec.source
        facts = {
            "source": describe_source(source.in_reports()) if source else "none: give a path",
            "files": ", ".join(as_list(self.spec.path)) if source else "",
            "vectors": str(self.spec.count or ""),
            "licence": self.about.licence,
            "not checked": self.about.unchecked,
        }
        return {label: text for label, text in facts.items() if text not in ("", ".")}

    def options(self) -> dict[str, str]:
        """What each means, with its default."""
        described: dict[str, str] = {}
        for name, default in self.defaults.items():
            choices = [dumps(choice).decode() for choice in self.about.choices.get(name, ())]
            sentences = [self.about.options.get(name, "")]
            sentences += [f"It takes {', '.join(choices)}."] * bool(choices)
            described[name] = " ".join([*sentences, f"Default: {dumps(default).decode()}."]).strip()
        return described


def facts_of(task: Task) -> dict[str, str]:
    example = task.example
    facts = {
        "takes": task.takes,
        "gives": task.gives,
        "example input": example and example.input,
        "example bytes": example and example.input_hex and f"{example.input_hex} (in hex)",
        "example output": example and example.output,
        "expected": example and example.expected,
    }
    return {label: " ".join(text.strip().split("\n")) for label, text in facts.items() if text}
