"""What the files in catalogue/suites/ share. It has no code of vecrun's."""

import bz2
import json
import re
import shutil
from pathlib import Path

import pytest

REJECTION, ACCEPTANCE, NOTHING = object(), object(), object()
UNICODE = Path("/usr/share/unicode")
FIELDS = [
    {"name": "first", "raw": ["apple"], "header_type": "item", "expected": ["lemon", []]},
    {"name": "second", "raw": ["grape"], "header_type": "list", "must_fail": True},
    {
        "name": "third",
        "raw": ["peach"],
        "header_type": "item",
        "expected": ["melon", []],
        "can_fail": True,
        "canonical": ["mango"],
    },
]


class MayReject:
    def __init__(self, value):
        self.value = value


def text_of(file):
    return file.read_bytes().decode()


def checked_out(file):
    """Some repositories have git give CRLF to the files that are named so."""
    return re.sub("\r?\n", "\r\n", text_of(file)) if "crlf." in file.name else text_of(file)


def json_of(file):
    return json.loads(file.read_bytes())


def tests_in(folder, glob, member="tests"):
    return [test for file in folder.glob(glob) for test in json_of(file)[member]]


def having(members):
    return lambda got: all(got[name] == value for name, value in members.items())


def spelt_as(wanted):
    """To Python's ==, 1 is 1.0 and 0.0 is -0.0."""
    text = json.dumps(wanted, sort_keys=True)
    return lambda got: json.dumps(got, sort_keys=True, default=repr) == text


def unescaped(value):
    if isinstance(value, list):
        return [unescaped(item) for item in value]
    if not isinstance(value, str):
        return value
    return re.sub(r"\\u(\w{4})|\\x\{(\w+)\}", lambda m: chr(int(m[1] or m[2], 16)), value)


def characters(numbers):
    return "".join(chr(int(number, 16)) for number in re.findall("[0-9A-F]+", numbers))


def rows_of(file):
    rows = (line.partition("#")[0].strip() for line in text_of(file).split("\n"))
    return [row for row in rows if row and row[0] != "@"]


def lines(value):
    """JSON with each member on a line of its own, so that a slip can repeat one."""
    return json.dumps(value, indent=0)


def two_of(value, first="alpha.json", second="gamma.json"):
    """A folder in which one file can be lost while the other keeps the suite going."""
    return dict.fromkeys((first, second), lines(value))


def unicode_files(work):
    if not (UNICODE / "auxiliary").is_dir():
        pytest.skip("Debian's unicode-data is not installed")
    packed = (UNICODE / "NormalizationTest.txt.bz2").read_bytes()
    folder = work.write("unicode/NormalizationTest.txt", bz2.decompress(packed)).parent
    shutil.copy(UNICODE / "auxiliary/GraphemeBreakTest.txt", folder)
    return folder
