"""Entries are removed from, and added to, an array in any layout that TOML allows."""

import itertools

import pytest
from vecrun.reporter.gaps.editing import rewrite
from vecrun.reporter.gaps.file import Gap

HEAD = '[[gap]]\nid = "G"\nreason = "r"\nobserved = { verdict = "valid" }\nvectors = '


def edited(array, vectors):
    """`rewrite` itself refuses a result that does not hold just these vectors."""
    gap = Gap("G", "r", {"verdict": "valid"}, vectors=vectors)
    return rewrite(f"{HEAD}{array} # after\n", [gap]).removeprefix(HEAD)


@pytest.mark.parametrize(
    "array",
    [
        '["a", "b#", "c"]',
        "[ 'a','b#' , 'c', ]",
        '[\n  "a", # "x", ]\n  # between\n  "b#",\n  "c" # last\n]',
        '[ "a"\n, "b#"\n, "c"\n]',
        '["""\na""", \'\'\'b#\'\'\',\n"c"]',
    ],
)
def test_every_change_keeps_the_rest(array):
    for size, added in itertools.product(range(4), ([], ["d", "e"])):
        for kept in itertools.combinations(["a", "b#", "c"], size):
            if kept or added:
                text = edited(array, [*kept, *added])
                assert text.endswith("] # after\n")
                assert ("# between" in text) == ("# between" in array)


@pytest.mark.parametrize(
    "pins",
    [
        """pins = { "a" = "0", 'b#' = '0', c = "0" } # kept""",
        """pins.a = "0"\n# kept\npins . 'b#' = "0"\npins."c" = '0'""",
        """[ gap . "pins" ]\n  a = "0"\n  # kept\n  "b#"='0'\n  c = '''0'''""",
    ],
)
def test_every_change_of_pins_keeps_the_rest(pins):
    many = {f"s/{n}": "2" for n in range(30)}
    for fates, added in itertools.product(
        itertools.product("01-", repeat=3), ({}, {"d": "2"}, many)
    ):
        wanted = {
            name: pin for name, pin in zip(["a", "b#", "c"], fates, strict=True) if pin != "-"
        }
        gap = Gap("G", "r", {"verdict": "valid"}, vectors=["v"], pins=wanted | added, versions="1")
        text = rewrite(f'{HEAD}[ "v" ] # after\n{pins}\n# The end', [gap])
        assert text.startswith(f'{HEAD}[ "v" ] # after\n') and text.endswith("# The end\n")
        assert "# kept" in text or not wanted or added is many


def test_the_layout_is_followed():
    assert edited('["a", "b", "c"]', ["b", "d"]) == '["b", "d"] # after\n'
    array = '[\n    "a", # gone\n    "b" # stays\n]'
    assert edited(array, ["b", "d"]) == '[\n    "b", # stays\n    "d",\n] # after\n'
