"""Renderers, which only read a Report. Each report file has a module and a row in this table."""

from ...base.table import Table
from .view import ReportFormat

REPORTS: Table[ReportFormat] = Table.of_modules(
    "report",
    __package__,
    {
        "json": "json_report:JSON",
        "junit": "junit:JUNIT",
        "markdown": "markdown:MARKDOWN",
        "html": "html:HTML",
    },
)
