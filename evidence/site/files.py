"""The files of a site."""

import datetime
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from msgspec import structs

from ...base.errors import listing
from ...base.text import cut, one_line
from ...reporter.render.outcome import doubts_of, web_link
from ...reporter.render.page import PageData, Verbatim, address, gaps_of, render_page, shown_grids
from ...reporter.render.requirements import requirement_tables
from ...reporter.results import Row, Status
from ...vectors.sources.pinned.source import describe_source
from ..scores import percent
from .badges import BADGES, Badge
from .history import History, Key
from .joining import Cell, Site
from .trends import changes_of, charts_of

INDEX, HISTORY = "index.html", "history.jsonl"
_OF_A_PRESET = re.compile(r"Format \S+: (?P<whole>(?P<title>.+?)(?:[.:] .*|\.)?)", re.DOTALL)
"""How a report stores the description that a suite has from its preset."""
_COUNTED: dict[Status, str] = {
    "pass": "pass",
    "fail": "fail",
    "known_interop_gap": "gap",
    "skip": "skip",
}


def files_of(
    site: Site, badges: dict[Key, list[str]], history: History, date: datetime.date, url: str
) -> dict[str, bytes]:
    """By its path within the site, the content of each file. `url` is empty if it is unknown."""
    files: dict[str, bytes] = {}
    cells: dict[Key, dict[str, Any]] = {}
    for key, cell in site.cells.items():
        badge = Badge.of(cell)
        for path in badges[key]:
            files[f"{path}.svg"] = badge.svg().encode()
            files[f"{path}.json"] = badge.endpoint().encode()
        path = quote(badges[key][0])
        cells[key] = _cell(cell) | {
            "badge": Verbatim(badge.svg()),
            "path": path,
            "anchor": path.replace(BADGES, "score", 1),
        }
    names = [one_line(name) for name in site.names]
    doubts = (doubt for run in site.runs for doubt in doubts_of(run.report))
    sizes = {suite: cell.suite_size for (_, suite), cell in site.cells.items()}
    suites = [_suite(row, sizes[suite]) for suite, row in site.suites.items()]
    pairs = [cell for cell in site.cells.values() if cell.is_a_pair]
    page = render_page(
        Path(__file__).parent / "templates/site.html",
        subject=listing({cut(suite["title"], 80): None for suite in suites}, 3),
        suites=suites,
        date=date,
        url=url,
        changes=changes_of(history),
        charts=charts_of(
            history, [(n, s) for s in site.suites for n in site.names if (n, s) in cells]
        ),
        implementations=[
            _implementation(name, [cells.get((name, suite)) for suite in site.suites])
            for name in site.names
        ],
        doubts=list(dict.fromkeys(doubts)),
        requirements=requirement_tables(
            structs.replace(cell.row, implementation=name)
            for suite in site.suites
            for name in site.names
            if (cell := site.cells.get((name, suite))) and not cell.why_unscored
        ),
        names=names,
        grids=shown_grids(
            (structs.replace(cell.row, implementation=cell.name) for cell in pairs),
            {key for key, cell in site.cells.items() if cell.why_unscored},
        ),
        gaps=gaps_of(site.runs),
        data=PageData(site.runs, names, about_vectors=True).blocks(),
    )
    return {INDEX: b"".join(page)} | files


def _suite(row: Row, size: int) -> dict[str, Any]:
    """A preset's suite is named after a file or the preset, so its description gives the title."""
    source, description = row.source or {}, (row.suite_description or "").strip()
    preset = _OF_A_PRESET.fullmatch(description)
    if preset:
        description = "" if preset["whole"] == preset["title"] else preset["whole"]
    return {
        "title": one_line(preset["title"] if preset else row.suite),
        "is_only_its_format": preset and not source,
        "name": one_line(row.suite),
        "version": cut(row.suite_version or ""),
        "description": description,
        "size": size,
        "digest": (row.suite_digest or "")[:12],
        "source": source and cut(describe_source(source), 400),
        "link": web_link(source.get("git") or source.get("url")),
    }


def _implementation(name: str, cells: list[dict[str, Any] | None]) -> dict[str, Any]:
    """Its version heads its row, unless its runs were of different versions."""
    versions = {cell["version"] for cell in cells if cell}
    version = versions.pop() if len(versions) == 1 else None
    return {"name": one_line(name), "version": version, "cells": cells}


def _cell(cell: Cell) -> dict[str, Any]:
    filters = {"implementation": one_line(cell.name), "suite": one_line(cell.row.suite)}
    reference = cell.run.report.selection.reference
    remarks = [f"Its role has only a part of the suite{cell.extent}."] * bool(cell.extent)
    remarks += ["Its rejection codes were not compared."] * cell.ignores_codes
    remarks += [f"Where a vector expects nothing, {cut(reference)} decided."] if reference else []
    remarks += ["In its run, strict was off."] * (not cell.run.report.strict)
    if why := cell.why_unscored:
        remarks.insert(0, why)
    return {
        "suite": filters["suite"],
        "version": cut(cell.version or "", 80),
        "score": None if why else percent(cell.counts),
        "address": address(**filters),
        "remarks": remarks,
        "not_run": cell.run.report.not_run[cell.row.suite, cell.row.implementation],
        "not_run_address": address(**filters, status="not_run"),
        "counts": [
            (status, word, cell.counts.of(status), address(**filters, status=status))
            for status, word in _COUNTED.items()
            if cell.counts.of(status)
        ],
    }
