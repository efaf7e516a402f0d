import os
import subprocess

import pytest
from catalogue_samples import CATALOGUE
from support import BIN, environment, needs_posix

VECTORS = [
    {"id": "sum", "inputs": {"a": 1}, "expected": {"output": 3}, "tags": ["basic"]},
    {"id": "bytes", "input_hex": "6869"},
    {"id": "two\nlines ##[error]\x1b[0m", "input": "##[error]"},
]


@pytest.fixture(autouse=True)
def suite(work):
    work.suite("s.json", VECTORS)


def test_ids_are_one_a_line_and_stay_text(work):
    done = work.vecrun("list", "s.json")
    assert done.stdout.splitlines()[:2] == ["s/sum", "s/bytes"]
    assert (done.code, done.stdout.count("\n"), done.stderr) == (0, 3, "3 vectors\n")
    assert "##[" not in done.stdout + work.vecrun("list", "s.json", "--jsonl").stdout
    assert "\x1b" not in done.stdout


def test_one_vector_is_shown_in_full(work):
    assert work.vecrun("list", "s.json", "--only", "s/sum").stdout.splitlines() == [
        "s/sum",
        "  place     s.json, line 4",
        '  input     {"a":1}',
        '  expected  {"verdict":"valid","output":3}',
        '  tags      ["basic"]',
    ]
    assert 'as text   "hi"' in work.vecrun("list", "s.json", "-v").stdout


@pytest.mark.parametrize("flags", [["--tag", "none"], ["--tag", "basic", "--only", "s/bytes"]])
def test_a_filter_that_leaves_nothing_exits_1(work, flags):
    done = work.vecrun("list", "s.json", *flags)
    assert (done.code, done.stdout) == (1, "")
    assert "no vector" in done.stderr


def test_formats_names_each_reader_and_preset(work):
    lines = work.vecrun("formats").stdout.splitlines()
    assert {line.split()[0] for line in lines if line.startswith("  ")} == {
        *CATALOGUE,
        *("native", "json", "yaml", "csv", "rsp", "files", "toml-test", "wycheproof"),
        *("text", "toml", "xml"),
        *("json-schema-test-suite", "jsonpath-cts", "json-patch-tests"),
    }


@needs_posix
def test_a_reader_that_stops_early_draws_no_error_and_no_success(work):
    reading, writing = os.pipe()
    os.close(reading)
    command = [BIN / "vecrun", "list", "s.json"]
    process = subprocess.run(
        command, cwd=work.path, env=environment(), stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert (process.returncode, process.stderr) == (1, b"")
