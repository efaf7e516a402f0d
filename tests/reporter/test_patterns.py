"""A set of patterns finds what the standard library's `fnmatch` finds for each of them."""

import itertools
import random
from fnmatch import fnmatchcase

import pytest
from vecrun.base.patterns import Patterns, matches


def words(letters, longest):
    sizes = range(longest + 1)
    return ["".join(word) for size in sizes for word in itertools.product(letters, repeat=size)]


@pytest.mark.parametrize("count", [1, 7, 364])
def test_a_set_matches_as_its_patterns_do(count):
    chosen = random.Random(count).sample(words("ab*", 5), count)
    patterns = Patterns(chosen + chosen[:1])
    for text in words("ab", 6) + words("a*", 3):
        wanted = [pattern for pattern in chosen if fnmatchcase(text, pattern)]
        assert patterns.matching(text) == wanted
        assert patterns.match(text) == bool(wanted)
        assert [pattern for pattern in chosen if matches(pattern, text)] == wanted


def test_many_patterns_that_differ_only_between_their_stars():
    patterns = Patterns(f"s/*-{number}-*" for number in range(2000))
    assert patterns.matching("s/a-1999-7-7-b") == ["s/*-7-*", "s/*-1999-*"]
    assert not patterns.match("s/a-2000-b")
    assert not patterns.match("t/a-7-b")


def test_an_empty_set_matches_nothing():
    assert not Patterns([])
    assert not Patterns([]).match("")
