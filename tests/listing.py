"""`vecrun list`, called in this process: the loader has too many cases to start one for each."""

import contextlib
import json
import re
import sys
import textwrap
from decimal import Decimal
from typing import NamedTuple

import pytest
from click.testing import CliRunner
from vecrun.runner import VecrunError
from vecrun.runner.cli import vecrun


class Listed(NamedTuple):
    vectors: dict
    """By id, without the suite's name."""
    notes: str

    @property
    def doubts(self):
        """The id of each."""
        return re.findall(r"(?m)^warning: .*? \(([a-z]+:.*)\)$", self.notes)

    def each(self, member):
        return {name: vector.get(member) for name, vector in self.vectors.items()}

    @property
    def inputs(self):
        return list(self.each("input").values())


def printed(work, *words):
    """The finished `vecrun list`."""
    depth = sys.getrecursionlimit()
    try:
        with contextlib.chdir(work.path):
            done = CliRunner().invoke(vecrun, ["list", *words], catch_exceptions=False)
    finally:
        sys.setrecursionlimit(depth)
    assert done.exit_code == 0, done.output
    return done


def listed(work, *arguments):
    done = printed(work, "--jsonl", *arguments)
    rows = [json.loads(row, parse_float=Decimal) for row in done.stdout_bytes.splitlines()]
    return Listed({row["id"].partition("/")[2]: row for row in rows}, done.stderr)


def refusal(work, *arguments):
    with pytest.raises(VecrunError) as caught:
        listed(work, *arguments)
    return str(caught.value)


def configure(work, path, content, keys=""):
    """Write one file, and a config whose suite `s` is that file."""
    work.write(path, content)
    work.write("vecrun.toml", f'[suites.s]\npath = "{path}"\n{textwrap.dedent(keys)}')
