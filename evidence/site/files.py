"""The files of a site."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

from ...base.errors import listing
from ...base.text import cut, one_line
from ...reporter.render.outcome import doubts_of, web_link
from ...reporter.render.page import PageData, Verbatim, address, gaps_of, render_page
from ...reporter.results import Row, Status
from ...vectors.sources.pinned.source import describe_source
from ..scores import percent
from .badges import Badge, file_names
from .joining import Cell, Site

INDEX, BADGES = "index.html", "badges"
_COUNTED: dict[Status, str] = {
    "pass": "pass",
    "fail": "fail",
    "known_interop_gap": "gap",
    "skip": "skip",
}


def files_of(site: Site) -> dict[str, bytes]:
    """By its path within the site, the content of each file."""
    folders, stems = file_names(site.names), file_names(site.suites)
    files: dict[str, bytes] = {}
    cells: dict[tuple[str, str], dict[str, Any]] = {}
    for (name, suite), cell in site.cells.items():
        path, badge = f"{BADGES}/{folders[name]}/{stems[suite]}", Badge.of(cell)
        files[f"{path}.svg"] = badge.svg().encode()
        files[f"{path}.json"] = badge.endpoint().encode()
        cells[name, suite] = _cell(cell) | {"badge": Verbatim(badge.svg()), "path": quote(path)}
    names = [one_line(name) for name in site.names]
    doubts = (doubt for run in site.runs for doubt in doubts_of(run.report))
    page = render_page(
        Path(__file__).parent / "templates/site.html",
        subject=listing((cut(suite, 80) for suite in site.suites), 3),
        suites=[_suite(row) for row in site.suites.values()],
        implementations=[
            _implementation(name, [cells.get((name, suite)) for suite in site.suites])
            for name in site.names
        ],
        doubts=list(dict.fromkeys(doubts)),
        names=names,
        gaps=gaps_of(site.runs),
        data=PageData(site.runs, names).blocks(),
    )
    return {INDEX: b"".join(page)} | files


def _suite(row: Row) -> dict[str, Any]:
    source = row.source or {}
    return {
        "name": one_line(row.suite),
        "version": cut(row.suite_version or ""),
        "description": (row.suite_description or "").strip(),
        "size": row.counts.total,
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
    remarks = ["Its rejection codes were not compared."] * cell.ignores_codes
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
        "counts": [
            (status, word, cell.counts.of(status), address(**filters, status=status))
            for status, word in _COUNTED.items()
            if cell.counts.of(status)
        ],
    }
