"""One ordinary slip in a good suite, or in its config, never loses a vector or a check unseen.

The result is the same vectors, an error, a doubt, or just the change that the slip states.
"""

import contextlib
import functools
import gc
import json
import os
import random
import re
import sys
from collections import Counter
from typing import NamedTuple

import pytest
from samples import SAMPLES
from vecrun.base.jsontext import dumps
from vecrun.runner import VecrunError
from vecrun.runner.commands.listing import _record as record_of
from vecrun.runner.project.opening import Project
from vecrun.vectors import resolving
from vecrun.vectors.presets import PRESETS, read_preset
from vecrun.vectors.readers import READERS

CONFIG = "../vecrun.toml"
SLIPS_TRIED = int(os.environ.get("VECRUN_SLIPS", "40"))


class Slip(NamedTuple):
    what: str
    files: dict
    old: str = ""
    new: str = ""


def respellings(word):
    yield word[:1] + word[2] + word[1] + word[3:]
    yield word[:-1]
    yield word + "s"
    yield word.swapcase()


def slips_in_text(name, text, files):
    def with_text(what, start, end, new):
        changed = files | {name: text[:start] + new + text[end:]}
        return Slip(f"{what} in {name} at {start}: {new!r}", changed, text[start:end], new)

    for word in re.finditer(r"[A-Za-z_]{4,}", text):
        for new in set(respellings(word[0])) - {word[0]}:
            yield with_text("misspell", *word.span(), new)
    for value in re.finditer(r"\b(true|false|\d+)(?=,?$)", text, re.MULTILINE):
        yield with_text("quote", *value.span(), f'"{value[0]}"')
    for line in re.finditer(r".+\n", text):
        yield with_text("repeat", line.end(), line.end(), line[0])


def slips_of(files):
    for name, text in files.items():
        yield from slips_in_text(name, text, files)
        if name == CONFIG:
            continue
        others = {other: content for other, content in files.items() if other != name}
        folder, slash, base = name.rpartition("/")
        yield Slip(f"empty {name}", files | {name: ""}, text, "")
        yield Slip(f"hide {name}", others | {f"{folder}{slash}.{base}": text}, base, f".{base}")
        yield Slip(f"unpair {name}", others, name)
        for word in re.finditer(r"[A-Za-z]{4,}", name):
            for new in set(respellings(word[0])) - {word[0]}:
                renamed = name[: word.start()] + new + name[word.end() :]
                yield Slip(f"rename {name}: {renamed}", others | {renamed: text}, word[0], new)


class Loaded(NamedTuple):
    vectors: dict
    doubts: list
    notes: str


class Loader:
    """It writes only the files that a slip changes, and reads the config only if that is one.

    Doing all anew through the command line would take twice as long.
    """

    def __init__(self, work):
        self._work, self._files = work, {}
        self._project = functools.cache(lambda _text: Project(work.path / "vecrun.toml"))

    def load(self, files):
        for name in self._files.keys() - files.keys():
            file = self._work.path / "suite" / name
            file.unlink()
            with contextlib.suppress(OSError):
                os.removedirs(file.parent)
        for name, text in files.items() - self._files.items():
            self._work.write(os.path.normpath(f"suite/{name}"), text.encode())
        self._files = files
        project = self._project(files[CONFIG])
        suite = project.open_suite(*project.choose_suites().popitem())
        rows = [json.loads(dumps(record_of(case)), parse_float=str) for case in suite.cases()]
        vectors = {row["id"].partition("/")[2]: row for row in rows}
        return Loaded(vectors, suite.doubts, "\n".join(suite.account.notes))


@pytest.fixture
def loader(work, monkeypatch):
    monkeypatch.setattr(resolving, "read_preset", functools.cache(read_preset))
    depth = sys.getrecursionlimit()
    gc.disable()  # Each collection would go through all that pytest holds.
    yield Loader(work)
    gc.enable()
    sys.setrecursionlimit(depth)


def meanings(suite, slip=None):
    """Each vector as text, without its id and place. With a slip, its word is written as before."""
    found = Counter()
    for vector in suite.vectors.values():
        kept = {name: v for name, v in vector.items() if name not in ("id", "file", "line")}
        if "input_hex" in kept:
            kept["input_hex"] = bytes.fromhex(kept["input_hex"]).decode()
        text = json.dumps(kept, sort_keys=True, default=str)
        if slip and slip.old and slip.new:
            text = text.replace(slip.new, slip.old)
            text = text.replace(slip.old + slip.old[-1], slip.old)
        # The order of the members may follow their spelling.
        found[frozenset(re.findall(r"\w+", text.replace("\\n", " ")))] += 1
    return found


def is_as_stated(slip, good, slipped):
    before, after = meanings(good), meanings(slipped)
    if after == before or meanings(slipped, slip) == meanings(good, slip):
        return True
    kind, name = slip.what.split()[:2]
    if kind == "repeat":  # The line may be a whole record, or start one.
        return after > before
    if kind == "hide":
        return slip.new in slipped.notes
    if (slip.old, slip.new) == ("result", "results"):  # JSONPath's suite has both.
        return True
    others = [v for v in good.vectors.values() if not v["file"].endswith(name)]
    if kind == "unpair":  # A deleted file takes away what it stated. `count` guards against that.
        return len(slipped.vectors) >= len(others)
    return kind == "empty" and slipped.vectors.keys() == good.vectors.keys()


@pytest.mark.parametrize("format", [*READERS, *PRESETS])
def test_a_slip_is_never_silent(loader, format):
    files, keys = SAMPLES[format]
    files = files | {CONFIG: f'[suites.s]\npath = "suite"\nformat = "{format}"\n{keys}'}
    good = loader.load(files)
    assert good.doubts == []
    slips = sorted(slips_of(files), key=lambda slip: slip.what)
    silent = []
    for slip in random.Random(1).sample(slips, min(SLIPS_TRIED, len(slips))):
        try:
            slipped = loader.load(slip.files)
        except VecrunError:
            continue
        if not slipped.doubts and not is_as_stated(slip, good, slipped):
            silent.append(slip.what)
    assert not silent, "\n".join(silent)
