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


def test_the_layout_is_followed():
    assert edited('["a", "b", "c"]', ["b", "d"]) == '["b", "d"] # after\n'
    array = '[\n    "a", # gone\n    "b" # stays\n]'
    assert edited(array, ["b", "d"]) == '[\n    "b", # stays\n    "d",\n] # after\n'
