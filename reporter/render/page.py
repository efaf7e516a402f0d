"""What the HTML report and the site share: a page that loads nothing, and the data in it.

The page's script draws the results of one or more runs from that data. See model.js.
"""

import base64
import hashlib
import sys
from collections import Counter
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

from msgspec import UNSET, structs

from ...base.jsontext import dumps
from ...base.limits import MIB
from ...base.text import cut, markup, one_line, visible
from ..gaps.remarks import answer_of
from ..grouping import cause_of, wanted_verdicts
from ..judge.carrying import LARGEST_CARRIED, has_its_vector
from ..report import Report
from ..results import NOT_RUN, STATUSES, Result, Row, renamed
from .excerpts import BRIEF, FULL, LEAST, Room, value_lines
from .explanation import (
    advice_lines,
    derivation_fields,
    difference_lines,
    expected_outputs,
    question_fields,
)
from .grid import grids_of, in_words, worst_of
from .outcome import implementation_label, web_link
from .view import View, rerun_of

_TEMPLATES = Path(__file__).parent / "templates"
_SCRIPTS = "text model address paging overview explanation search vectors start"
_AMPLE = Room(width=500, lines=100)
_ROOMS = ((8 * MIB, _AMPLE), (16 * MIB, FULL), (32 * MIB, BRIEF))
"""The room of each text, until the explanations so far have this size. After that it is LEAST."""
_WHOLE = Room(sys.maxsize // 2, sys.maxsize // 2)
"""Only `_text` shortens a text, because it tells the page's script what is missing."""
_COLUMN = 56
"""A value that is longer than this is laid out over several lines."""


class Verbatim(str):
    """Our own code and data. A template escapes every other value."""


def render_page(template: Path, **values: Any) -> Iterator[bytes]:
    """`template` extends page.html, and `values` are the variables of both.

    A script and a style sheet of the template's name, if there are any, follow the shared ones.
    """
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, _TEMPLATES]),
        finalize=_escaped,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    scripts = [_TEMPLATES / f"{name}.js" for name in _SCRIPTS.split()]
    script = '"use strict";\n' + _joined(scripts, template.with_suffix(".js"))
    parts = environment.get_template(template.name).generate(
        style=Verbatim(_joined([_TEMPLATES / "page.css"], template.with_suffix(".css"))),
        script=Verbatim(script),
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        tagged=_address_of_tag,
        **values,
    )
    return (part.encode() for part in parts)


def _joined(shared: list[Path], own: Path) -> str:
    return "\n".join(file.read_text(encoding="utf-8") for file in shared + [own] * own.exists())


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
    shows_printed: bool = False
    """What an implementation printed is for its maintainer, and not for a public page."""

    def name_of(self, implementation: str) -> str:
        return one_line(renamed(implementation, self.name))


def address(**filters: str) -> str:
    """A link to the vectors that the filters take. address.js reads it."""
    return f"#{urlencode(filters)}"


def _address_of_tag(suite: str, tag: str, implementation: str) -> str:
    return address(
        suite=one_line(suite), tag=one_line(tag), implementation=one_line(implementation)
    )


class ShownLink(NamedTuple):
    text: str
    href: str | None
    """Only a web address has one. Any other link is shown as text."""


def _links(report: Report) -> dict[str | None, ShownLink]:
    return {g.id: ShownLink(cut(g.link, 2000), web_link(g.link)) for g in report.gaps if g.link}


class ShownGap(NamedTuple):
    id: str
    implementation: str
    reason: str
    link: ShownLink | None
    vectors: int
    address: str


def gaps_of(runs: Sequence[ShownRun]) -> list[ShownGap]:
    """Each gap that excuses something, once for each implementation, the largest first."""
    counts = Counter[tuple[str, str, str, ShownLink | None]]()
    for run in (run for run in runs if run.report.summary.known_interop_gap):
        links = _links(run.report)
        counts.update(
            (cut(r.gap), run.name_of(r.implementation), r.reason or "", links.get(r.gap))
            for r in run.report.results
            if r.gap
        )
    return [
        ShownGap(gap, name, cut(reason, 2000), link, count, address(gap=gap, implementation=name))
        for (gap, name, reason, link), count in counts.most_common()
    ]


def shown_grids(
    rows: Iterable[Row], unscored: Container[tuple[str, str]] = ()
) -> list[dict[str, Any]]:
    """The rows have the page's names. `unscored` has some of those, each with a suite."""

    def cell(row: Row) -> dict[str, Any]:
        counts, name = row.counts, row.implementation
        has_score = (name, row.suite) not in unscored
        return {
            "address": address(implementation=one_line(name), suite=one_line(row.suite)),
            "status": worst_of(counts) if has_score else "skip",
            "words": in_words(counts) if has_score else "no score",
            "bar": [(s, counts.of(s)) for s in STATUSES if has_score and counts.of(s)],
        }

    return [
        {
            "suite": one_line(grid.suite),
            "consumers": [*map(one_line, grid.consumers)],
            "rows": [
                (one_line(name), [row and cell(row) for row in grid.of(name)])
                for name in grid.producers
            ],
        }
        for grid in grids_of(rows)
    ]


class _Numbered(dict[Hashable, int]):
    """Numbers each value in the order in which it is first seen."""

    def __missing__(self, value: Hashable) -> int:
        self[value] = len(self)
        return self[value]


class PageData:
    """`names` are the page's implementations, in the order of its columns.

    A page that is `about_vectors` also describes those that pass, and its search ignores answers.
    """

    def __init__(
        self, runs: Sequence[ShownRun], names: list[str], about_vectors: bool = False
    ) -> None:
        self._runs, self._names, self._about_vectors = runs, names, about_vectors
        self._rows: list[dict[str, Any]] = []
        self._files, self._tags, self._causes = _Numbered(), _Numbered(), _Numbered()
        self._described: set[tuple[str, str]] = set()
        self._size = 0

    def blocks(self) -> Iterator[tuple[str, Verbatim]]:
        """Each block with its role. Explanations stand apart, to be parsed only if read."""
        for run in self._runs:
            rows = self._add_rows(run)
            links = _links(run.report)
            for chunk in run.report.results.chunks():
                records: list[list[Any]] = []
                explanations: list[dict[str, Any]] = []
                for result in chunk:
                    records.append(self._record(result, rows[result.suite, result.implementation]))
                    if result.status != "pass" or result.reason:
                        cause = self._cause(result, links.get(result.gap))
                        # Two results of one vector have the same pin exactly if they agree.
                        records[-1] += [cause, (result.pin or "")[:12], len(explanations)]
                        explanations.append(self._explanation(result, run))
                    elif question := self._question(result, _AMPLE):
                        records[-1] += [None, None, len(explanations)]
                        explanations.append(question)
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
        status = len(STATUSES) if result.cause == NOT_RUN else STATUSES.index(result.status)
        return [result.id, row, status, self._files[result.file or ""], self._tags[result.tags]]

    def _cause(self, result: Result, link: ShownLink | None) -> int:
        gap = result.gap and (cut(result.gap), cut(result.reason or "", 2000), *(link or ("", "")))
        return self._causes[cut(cause_of(result), 1000), gap]

    def _explanation(self, result: Result, run: ShownRun) -> dict[str, Any]:
        room = next((room for size, room in _ROOMS if self._size < size), LEAST)
        explanation = _answer(result, room)
        if run.shows_printed:
            explanation["printed"] = _printed(result.printed, room)
        if result.status not in ("pass", "skip"):
            explanation["rerun"] = rerun_of([result], run.report, run.view)
        explanation |= self._question(result, room)
        explanation = {name: value for name, value in explanation.items() if value}
        self._size += len(embedded(explanation))
        return explanation

    def _question(self, result: Result, room: Room) -> dict[str, Any]:
        """What the vector asks and expects. It is written once, however many results have it."""
        is_wanted = result.status != "pass" or (
            self._about_vectors and result.expected and has_its_vector(result)
        )
        if not is_wanted or (result.suite, result.id) in self._described:
            return {}
        self._described.add((result.suite, result.id))
        return {"vector": _vector(result, room)}

    def _tables(self) -> dict[str, Any]:
        causes: list[Any] = list(self._causes)
        return {
            "names": self._names,
            "isAboutVectors": self._about_vectors,
            "rows": self._rows,
            "files": list(self._files),
            "tags": list(self._tags),
            "causes": [
                {
                    "title": title,
                    "gap": gap and dict(zip(("id", "reason", "link", "href"), gap, strict=True)),
                }
                for title, gap in causes
            ],
        }


Text = str | tuple[str, str, str]
"""A whole text, or the start of one, words for what is left out, and its end."""


def _text(lines: list[str], room: Room) -> Text:
    text, half = "\n".join(lines), room.width * room.lines // 2
    if len(text) <= 2 * half + 100:
        return text
    return text[:half], f"{len(text) - 2 * half:,} characters are left out here", text[-half:]


def _excerpt(text: str) -> Text:
    return one_line(text), "the run kept only this excerpt", ""


def _column(room: Room) -> int | None:
    """Where room is short, none goes to the layout."""
    return _COLUMN if room is _AMPLE else None


def _value(value: Any, room: Room) -> Text:
    return "" if value is UNSET else _text(value_lines(value, _WHOLE, _column(room)), room)


def _printed(text: str | None, room: Room) -> Text:
    return _text([visible((text or "").replace("\r\n", "\n").rstrip())], room)


def _vector(result: Result, room: Room) -> dict[str, Any]:
    outputs = expected_outputs(result)
    verdicts = cut(" or ".join(wanted_verdicts(result)), room.width) if result.expected else None
    fields = *derivation_fields(result, _WHOLE), *question_fields(result, _WHOLE, _column(room))
    asked = {label: _text(lines, room) for label, lines in fields}
    excerpts = {"given": result.given_excerpt, "input": result.input_excerpt}
    asked |= {label: _excerpt(text) for label, text in excerpts.items() if text}
    description = _text([result.description or ""], room)
    if len(result.description or "") > LARGEST_CARRIED and isinstance(description, str):
        description = description, "the run kept only this start", ""
    others = {
        "line": result.line,
        "description": description,
        "verdicts": verdicts,
        "outputs": outputs[1:] and len(outputs),
        "output": outputs and _value(outputs if outputs[1:] else outputs[0], room),
    }
    return {"asked": [*asked.items()]} | {name: value for name, value in others.items() if value}


def _answer(result: Result, room: Room) -> dict[str, Any]:
    observed, detail, reference = result.observed or {}, result.detail, result.reference
    is_cause = result.gap or result.status == "fail" or result.reason == cause_of(result)
    said = [observed.get("message") or ("" if is_cause else result.reason or "")]
    if detail not in (UNSET, None, {}):
        said += [detail] if isinstance(detail, str) else value_lines(detail, _WHOLE, _column(room))
    excerpt, made = result.output_excerpt, result.produced_excerpt
    return {
        "verdict": cut(observed.get("verdict") or observed.get("error") or "", room.width),
        "produced": _excerpt(made) if made else _value(result.produced, room),
        "output": _excerpt(excerpt) if excerpt else _value(observed.get("output", UNSET), room),
        "said": _printed("\n".join(filter(None, said)), room),
        "difference": "\n".join(difference_lines(result, room)),
        "stderr": _printed(result.stderr, room),
        "reference": reference and (cut(reference.name), _printed(reference.message, room)),
        "was": result.was and (cut(result.was, 300), answer_of(result)),
        "advice": advice_lines(structs.replace(result, was=None) if result.was else result),
    }
