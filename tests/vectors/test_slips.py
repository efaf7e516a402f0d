"""One ordinary slip in a good suite, or in its config, never loses a vector or a check unseen.

The result is the same vectors, an error, a doubt, or just the change that the slip states.
"""

import json
import os
import random
import re
from collections import Counter
from typing import NamedTuple

import pytest
from listing import listed
from samples import SAMPLES
from support import Workspace
from vecrun.runner import VecrunError
from vecrun.vectors.presets import PRESETS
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


def load(folder, files):
    work = Workspace(folder)
    for name, text in files.items():
        work.write(os.path.normpath(f"suite/{name}"), text.encode())
    return listed(work)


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
def test_a_slip_is_never_silent(tmp_path, format):
    files, keys = SAMPLES[format]
    files = files | {CONFIG: f'[suites.s]\npath = "suite"\nformat = "{format}"\n{keys}'}
    good = load(tmp_path / "good", files)
    assert good.doubts == []
    slips = sorted(slips_of(files), key=lambda slip: slip.what)
    silent = []
    for number, slip in enumerate(random.Random(1).sample(slips, min(SLIPS_TRIED, len(slips)))):
        try:
            slipped = load(tmp_path / str(number), slip.files)
        except VecrunError:
            continue
        if not slipped.doubts and not is_as_stated(slip, good, slipped):
            silent.append(slip.what)
    assert not silent, "\n".join(silent)
