"""CommonMark's examples as one would run them with pytest alone, with `xfail` for known gaps."""

import os
import re
from pathlib import Path

import pytest
from renderer import render

SPEC = Path(os.environ["VECRUN_SUITES"], "commonmark/spec.txt").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"(?ms)^`{32} example\n(.*?)^\.\n(.*?)^`{32}$", SPEC.replace("→", "\t"))
FAILING = Path("commonmark/failing.txt").read_text(encoding="utf-8").split()
XFAIL = pytest.mark.xfail(reason="A known gap", strict=True)


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        pytest.param(*example, id=str(n), marks=[XFAIL] * (str(n) in FAILING))
        for n, example in enumerate(EXAMPLES)
    ],
)
def test_example(markdown: str, html: str) -> None:
    assert render(markdown) == html
