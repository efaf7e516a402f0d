"""What the HTML report and the site share: one look, one script, and a page that loads nothing."""

import base64
import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...base.jsontext import dumps
from ...base.text import markup

_TEMPLATES = Path(__file__).parent / "templates"
_SCRIPTS = ("text", "model", "address", "paging", "overview", "explanation", "vectors", "start")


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
