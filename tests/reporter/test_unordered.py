"""`unordered` finds a pairing just where trying every order finds one."""

import itertools
import random
from decimal import Decimal

import pytest
from vecrun.reporter.judge.comparators import COMPARATORS
from vecrun.reporter.judge.matching import Alternatives, Matcher
from vecrun.vectors.rules import Rule, Tolerance

NUMBERS = [0, 0.0, -0.0, 0.5, 1, 1.0, 1.5, 2, 3, -1, 10**400, Decimal("1e400"), 1e308]
LEAVES = [{"type": "float", "value": text} for text in ("1", "1.0", "2", "x")]
FAMILIES = [
    NUMBERS,
    [0, 0.4, 0.8, 1.2, 1.6, 2],
    [True, 1, None, "ab", "AB", "xy", "XY", [], {}],
    [*LEAVES, {"type": "float"}],
    [[x, y] for x in (0, 0.4, 0.8) for y in (0, 0.4, 0.8)],
    [{}, {"a": None}, {"a": 1}, {"a": 1, "b": 1}, {"a": 1, "b": 2}, {"a": [1]}, None],
    [[1, None], [1, 2], [None, 2], [1.0, 3], [1], {"0": 1}],
    ["1", "1.0", " 1", "&#49;", "1.4", "-0", "0", "nan", "NaN", "[1]", "[1.0]", "1e1", "1E1"],
    [{"a": 0}, {"a": 0.4, "b": 1}, {"b": 1, "a": 0.8}, {"b": 1}, {"b": 1.4}, [1], [1, 2]],
]
NEAR = [Tolerance(0.5), Tolerance(0, 0.5), Tolerance(0.1, 2)]
ITEM_RULES = [
    [],
    *([Rule(at, name)] for name in COMPARATORS for at in ("/*", "/*/a", "/*/1", "/0")),
    *([Rule(at, None, "t", bounds)] for bounds in NEAR for at in ("/*", "/*/b", "/1")),
    [Rule("/*", "unordered"), Rule("/*", None, "t", NEAR[0])],
    [Rule("", "subset"), Rule("", "null-is-any")],
    [Rule("", "subset"), Rule("/*", None, "t", NEAR[0])],
    [Rule("", "subset"), Rule("", "toml-test")],
    [Rule("", "number-text"), Rule("", None, "t", NEAR[0])],
    [Rule("", "html"), Rule("", "json-text"), Rule("", "number-text")],
    [Rule("/**/a", "ignore"), Rule("/**/1", None, "t", NEAR[0])],
    [Rule("/*/a", "ignore"), Rule("/*", None, "t", NEAR[0])],
]


@pytest.mark.parametrize("rules", ITEM_RULES, ids=str)
def test_it_agrees_with_trying_every_order(rules):
    source = random.Random(3)
    ordered, unordered = Matcher(rules), Matcher([Rule("", "unordered"), *rules])
    outcomes = set()
    for family in FAMILIES * 12:
        expected = source.choices(family, k=source.randint(1, 5))
        observed = [source.choice([item, item, source.choice(family)]) for item in expected]
        source.shuffle(observed)
        fits = [
            [not any(ordered.place([n]).mismatches(want, got)) for got in observed]
            for n, want in enumerate(expected)
        ]
        orders = itertools.permutations(range(len(observed)))
        wanted = any(all(row[got] for row, got in zip(fits, o, strict=True)) for o in orders)
        assert (unordered.mismatch([expected], observed) is None) == wanted, (expected, observed)
        outcomes.add(wanted)
        filed = Alternatives([[item] for item in expected], ordered)
        for got in observed:
            tried = ordered.mismatch([[item] for item in expected], [got])
            assert filed.accept([got]) == (tried is None)
    assert True in outcomes


def test_crowded_points_find_their_partners():
    source = random.Random(4)
    matcher = Matcher([Rule("", "unordered"), Rule("", None, "t", Tolerance(0.05))])
    for dimensions in (1, 2, 3):
        expected = [[source.random() for _ in range(dimensions)] for _ in range(400)]
        observed = [[x + source.uniform(-0.05, 0.05) for x in point] for point in expected]
        source.shuffle(observed)
        assert matcher.mismatch([expected], observed) is None
        # Fewer than half of the expected points are near the middle.
        assert matcher.mismatch([expected], [*observed[200:], *[[0.5] * dimensions] * 200])


def test_a_long_chain_of_partners_is_followed():
    """Each point can only take the partner of the next, although most have an identical one."""
    matcher = Matcher([Rule("", "unordered"), Rule("", None, "t", Tolerance(1))])
    expected = [[n, n] for n in range(2000)]
    assert matcher.mismatch([expected], [[n + 1, n + 1] for n in range(2000)]) is None
    assert matcher.mismatch([expected], [*expected[1:], [1999, 2001]])
