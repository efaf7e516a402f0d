"""What the HTML report and the site share: a page that loads nothing, and the data in it.

The page's script draws the results of one or more runs from that data. See model.js.
"""

import base64
import hashlib
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from ...base.jsontext import dumps
from ...base.limits import MIB
from ...base.text import cut, markup, one_line
from ..grouping import cause_of, wanted_verdicts
from ..report import Report
from ..results import STATUSES, Result
from .excerpts import BRIEF, FULL, LEAST, Room, printed_lines, value_lines
from .explanation import (
    advice_lines,
    detail_lines,
    difference_lines,
    expected_outputs,
    question_fields,
)
from .outcome import implementation_label, web_link
from .view import View, rerun_of

_TEMPLATES = Path(__file__).parent / "templates"
_SCRIPTS = ("text", "model", "address", "paging", "overview", "explanation", "vectors", "start")
_WHOLE = Room(width=20_000, lines=1000)
_ROOMS = ((8 * MIB, _WHOLE), (16 * MIB, FULL), (32 * MIB, BRIEF))
"""The room of each value, until the explanations so far have this size. After that it is LEAST."""
_LONGEST_FIELD = 50_000
_COLUMN = 56
"""A value that is longer than this is laid out over several lines."""


class Verbatim(str):
    """Our own code and data. A template escapes every other value."""


def render_page(template: Path, **values: Any) -> Iterator[bytes]:
    """`template` extends page.html, and `values` are the variables of both."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, _TEMPLATES]),
        finalize=_escaped,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    script = '"use strict";\n' + "\n".join(_read(f"{name}.js") for name in _SCRIPTS)
    parts = environment.get_template(template.name).generate(
        style=Verbatim(_read("page.css")),
        script=Verbatim(script),
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        **values,
    )
    return (part.encode() for part in parts)


def _read(name: str) -> str:
    return (_TEMPLATES / name).read_text(encoding="utf-8")


def _escaped(value: object) -> str:
    return value if isinstance(value, Verbatim) else markup(str(value))


def embedded(value: Any) -> Verbatim:
    """JSON in which no tag can start, nor a CI service's command."""
    return Verbatim(dumps(value).decode().replace("<", "\\u003c").replace("##", "#\\u0023"))


class ShownRun(NamedTuple):
    report: Report
    view: View
    name: str | None = None
    """What the page calls the run's one implementation, in place of its own name."""

    def name_of(self, implementation: str) -> str:
        return one_line(self.name or implementation)


def address(**filters: str) -> str:
    """A link to the vectors that the filters take. address.js reads it."""
    return f"#{urlencode(filters)}"


class ShownGap(NamedTuple):
    id: str
    implementation: str
    reason: str
    link: str | None
    vectors: int
    address: str


def gaps_of(runs: Sequence[ShownRun]) -> list[ShownGap]:
    """Each gap that excuses something, once for each implementation, the largest first."""
    counts = Counter[tuple[str, str, str, str | None]]()
    for run in (run for run in runs if run.report.summary.known_interop_gap):
        links = {gap.id: web_link(gap.link) for gap in run.report.gaps}
        counts.update(
            (cut(r.gap), run.name_of(r.implementation), r.reason or "", links.get(r.gap))
            for r in run.report.results
            if r.gap
        )
    return [
        ShownGap(gap, name, cut(reason, 2000), link, count, address(gap=gap, implementation=name))
        for (gap, name, reason, link), count in counts.most_common()
    ]


class _Numbered(dict[Hashable, int]):
    """Numbers each value in the order in which it is first seen."""

    def __missing__(self, value: Hashable) -> int:
        self[value] = len(self)
        return self[value]


class PageData:
    """`names` are the page's implementations, in the order of its columns."""

    def __init__(self, runs: Sequence[ShownRun], names: list[str]) -> None:
        self._runs, self._names = runs, names
        self._rows: list[dict[str, Any]] = []
        self._files, self._tags, self._causes = _Numbered(), _Numbered(), _Numbered()
        self._described: set[tuple[str, str]] = set()
        self._size = 0

    def blocks(self) -> Iterator[tuple[str, Verbatim]]:
        """Each block with its role. Explanations stand apart, to be parsed only if read."""
        for run in self._runs:
            rows = self._add_rows(run)
            links = {gap.id: web_link(gap.link) for gap in run.report.gaps}
            for chunk in run.report.results.chunks():
                records: list[list[Any]] = []
                explanations: list[dict[str, Any]] = []
                for result in chunk:
                    records.append(self._record(result, rows[result.suite, result.implementation]))
                    if result.status != "pass" or result.reason:
                        cause = self._cause(result, links.get(result.gap or ""))
                        # Two results of one vector have the same pin exactly if they agree.
                        records[-1] += [cause, (result.pin or "")[:12], len(explanations)]
                        explanations.append(self._explanation(result, run))
                yield "results", embedded(records)
                yield "explanations", embedded(explanations)
        yield "tables", embedded(self._tables())

    def _add_rows(self, run: ShownRun) -> dict[tuple[str, str], int]:
        numbers: dict[tuple[str, str], int] = {}
        for row in run.report.rows:
            numbers[row.suite, row.implementation] = len(self._rows)
            self._rows.append(
                {
                    "suite": one_line(row.suite),
                    "column": self._names.index(run.name_of(row.implementation)),
                    "label": implementation_label(run.report, row.implementation, run.name),
                }
            )
        return numbers

    def _record(self, result: Result, row: int) -> list[Any]:
        status = STATUSES.index(result.status)
        return [result.id, row, status, self._files[result.file or ""], self._tags[result.tags]]

    def _cause(self, result: Result, link: str | None) -> int:
        gap = result.gap and (cut(result.gap), cut(result.reason or "", 2000), link)
        return self._causes[cut(cause_of(result), 1000), gap]

    def _explanation(self, result: Result, run: ShownRun) -> dict[str, Any]:
        room = next((room for size, room in _ROOMS if self._size < size), LEAST)
        explanation = _answer(result, room) | {"isShortened": room is not _WHOLE}
        if result.status not in ("pass", "skip"):
            explanation["rerun"] = rerun_of([result], run.report, run.view)
        # What the vector asks and expects is written once, whichever implementations fail it.
        if result.status != "pass" and (result.suite, result.id) not in self._described:
            self._described.add((result.suite, result.id))
            explanation["vector"] = _vector(result, room)
        explanation = {name: value for name, value in explanation.items() if value}
        self._size += len(embedded(explanation))
        return explanation

    def _tables(self) -> dict[str, Any]:
        causes: list[Any] = list(self._causes)
        return {
            "names": self._names,
            "rows": self._rows,
            "files": list(self._files),
            "tags": list(self._tags),
            "causes": [
                {
                    "title": title,
                    "gap": gap and dict(zip(("id", "reason", "link"), gap, strict=True)),
                }
                for title, gap in causes
            ],
        }


def _text(lines: list[str]) -> str:
    text = "\n".join(lines)
    if len(text) <= _LONGEST_FIELD:
        return text
    return f"{text[:_LONGEST_FIELD]}\n... and {len(text) - _LONGEST_FIELD} more characters"


def _vector(result: Result, room: Room) -> dict[str, Any]:
    outputs = expected_outputs(result)
    verdicts = cut(" or ".join(wanted_verdicts(result)), room.width) if result.expected else None
    shown = value_lines(outputs if outputs[1:] else outputs[0], room, _COLUMN) if outputs else []
    description, most = result.description or "", room.width * room.lines
    return {
        "line": result.line,
        "description": description[:most] + "..." * (len(description) > most),
        "asked": [(label, _text(lines)) for label, lines in question_fields(result, room, _COLUMN)],
        "verdicts": verdicts,
        "outputs": len(outputs),
        "output": _text(shown),
    }


def _answer(result: Result, room: Room) -> dict[str, Any]:
    observed, width = result.observed or {}, max(room.width, 300)
    is_cause = result.gap or result.status == "fail" or result.reason == cause_of(result)
    said = observed.get("message") or ("" if is_cause else result.reason or "")
    output = value_lines(observed["output"], room, _COLUMN) if "output" in observed else []
    return {
        "verdict": cut(observed.get("verdict") or observed.get("error") or "", room.width),
        "output": result.output_excerpt or _text(output),
        "said": _text([cut(said, width)] * bool(said) + detail_lines(result, room)),
        "difference": _text(difference_lines(result, min(room, Room(FULL.width, 100)))),
        "stderr": _text(printed_lines(result.stderr or "", min(room.lines, 100))),
        "advice": advice_lines(result),
    }
