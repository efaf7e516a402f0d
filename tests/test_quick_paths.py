"""Each shortcut gives what its slow twin gives. The cases are seeded."""

import itertools
import json

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from listing import listed
from msgspec import UNSET, structs
from support import Workspace
from vecrun.adapters.kinds.conversation import ReplyLines
from vecrun.adapters.model import Answer, Unreadable
from vecrun.adapters.replies import decode_answers
from vecrun.base import jsontext
from vecrun.base.limits import Limits
from vecrun.base.slips import is_slip, sieve_for
from vecrun.reconstruct import derive
from vecrun.reporter.judge.judging import Rules, judge, plain_passes
from vecrun.reporter.judge.matching import Matcher
from vecrun.runner import VecrunError
from vecrun.vectors.mapping.expressions import Expression, Language
from vecrun.vectors.model import Case, Clue, Expected, Origin, Then, Vector, asked_of, demanded_by
from vecrun.vectors.rules import Rule

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
ORIGIN = Origin("s.json", "s.json")
outputs = st.sampled_from(
    [UNSET, None, "", "ab", "AB", 0, False, 1, 1.0, True, ["ab"], {"a": [1, True]}]
)
verdicts = st.sampled_from(["valid", "invalid", "code"])
MEMBERS = {
    "inputs": [{}, {"a": 1}, {"based_on": "base"}, {"submission_index": 2}, {"k": {"$key": "k"}}],
    "input": [None, {"based_on": "base"}],
    "input_hex": ["00"],
    "expected": [{}, {"output": 1}, {"output_any_of": [1]}, {"output": 1, "output_any_of": [1]}],
    "patch": [[], [{"op": "add", "path": "/b", "value": 2}]],
    "edit": [[], [{"op": "add", "path": "/c", "value": 3}]],
    "given": [[], ["base"]],
    "given_inputs": [[], [{"a": 5}]],
    "tags": [["t"]],
    "requires": [["r"]],
    "skip": ["why"],
    "description": ["words"],
    "operation": ["sign"],
}


@seeded
@given(
    st.lists(
        st.tuples(verdicts | st.tuples(verdicts, verdicts), outputs, st.booleans(), outputs),
        max_size=3,
    ),
    verdicts,
)
def test_classifying(rows, verdict):
    expected = [
        Expected(word, UNSET, [output]) if has_many and output else Expected(word, output)
        for word, output, has_many, _ in rows
    ]
    cases = [Case("s/v", 0, each, ORIGIN) for each in expected]
    mismatch = Matcher([Rule("", "strict-numbers")]).mismatch
    rules = Rules("s", "i", mismatch)
    alike = ([each] * len(rows) for each in (1, False, Unreadable("why")))
    for observed in ([row[3] for row in rows], [row[1] for row in rows], *alike):
        answers = [Answer(1, verdict, output) for output in observed]
        for case, answer, passes in zip(cases, answers, plain_passes(cases, answers), strict=True):
            assert not passes or judge(case, answer, rules).status == "pass"


def test_plain_answers_take_the_quick_path():
    stated = ["ab", {"a": [1, True], "b": None}, UNSET]
    cases = [Case("s/v", 0, Expected("valid", output), ORIGIN) for output in stated]
    answers = [Answer(1, "valid", output) for output in ("ab", {"b": None, "a": [1, True]}, 7)]
    assert plain_passes(cases, answers) == [True] * 3


@seeded
@given(outputs.filter(lambda o: o is not UNSET), outputs.filter(lambda o: o is not UNSET))
def test_matching_identical_values(expected, observed):
    matcher = Matcher([Rule("", "strict-numbers")])
    assert matcher.mismatch([expected], observed) == next(
        matcher.place().mismatches(expected, observed), None
    )


def test_the_sample_vectors_have_every_member():
    assert {"id", *MEMBERS} == set(Vector.__struct_fields__)


@seeded
@given(
    st.sampled_from(["input", "inputs"]),
    st.sets(st.sampled_from(sorted(MEMBERS)), max_size=3),
    st.data(),
)
def test_taking_vectors_as_they_are_written(tmp_path_factory, form, names, data):
    vector = {name: data.draw(st.sampled_from(MEMBERS[name])) for name in sorted({form, *names})}
    work = Workspace(tmp_path_factory.mktemp("quick"))
    work.suite("s.json", [{"id": "base", "inputs": {"a": 0}}, {"id": "v", **vector}])

    def outcome():
        try:
            return json.dumps(listed(work, "s.json").vectors)
        except VecrunError as error:
            return str(error)

    quick = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(derive, "_stand_alone", lambda *_: False)
        assert quick == outcome()


def test_diff_compares_all_that_a_case_means():
    case = Case(id="s/v", input=0, expected=Expected(), origin=ORIGIN)
    others = {
        "id": "s/w",
        "input": 1,
        "expected": Expected("invalid"),
        "origin": Origin("t.json", "t.json"),
        "anchor": 7,
        "tags": ("t",),
        "requires": ("r",),
        "skip": "why",
        "given": [1],
        "clue": Clue("bytes", "00"),
        "based_on": "s/base",
        "change": {"edit": []},
        "description": "words",
        "operation": "sign",
        "then": Then("verify"),
    }
    for name in Case.__struct_fields__:
        other = structs.replace(case, **{name: others[name]})
        asks_alike = asked_of(case) == asked_of(other)
        assert asks_alike == (case.question() == other.question()), name
        alike = asks_alike and demanded_by(case) == demanded_by(other)
        assert alike == (case.meaning() == other.meaning()), name


def test_plain_replies_take_the_quick_path_and_a_repeated_member_does_not():
    lines = [b'{"id":1,"verdict":"valid"}', b'{"id":2,"verdict":"valid","printed":"a"}']
    assert [answer.id for answer in decode_answers(lines, Limits())] == [1, 2]
    assert decode_answers([b'{"id":1,"verdict":"invalid","verdict":"valid"}'], Limits()) is None


LEAVES = [
    "1",
    "-0",
    "-0.0",
    "1.10",
    '"a:b"',
    '"\\u003a"',
    '"-0 "',
    '"a-0,"',
    "1e-0",
    '"[["',
    "true",
]
texts = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: (
        st.lists(inner, max_size=2).map(lambda items: f"[{','.join(items)}]")
        | st.lists(st.tuples(st.sampled_from(['"k":', '"j" : ']), inner), max_size=2).map(
            lambda members: "{" + ",".join(map("".join, members)) + "}"
        )
    ),
)


@seeded
@given(st.lists(texts.map(str.encode), min_size=1, max_size=3), st.sampled_from([1, 2, 9, 600]))
def test_decoding_quickly(lines, nesting):
    limits = Limits(nesting=nesting)
    if (values := jsontext.decode_quickly(None, lines, limits)) is not None:
        careful = [jsontext._parse_carefully(line, limits) for line in lines]
        assert repr(careful) == repr([(value, []) for value in values])


@seeded
@given(st.lists(st.sampled_from([b"a", b"bcd", b"\n", b" ", b"e\nf\n\ngh"])), st.integers(1, 6))
def test_cutting_replies_into_lines(blocks, most):
    lines, taken = ReplyLines(most), []
    for block in blocks:
        if not lines.next_is_too_large:
            lines.add(block)
            taken += lines.take(99)
    written = b"".join(blocks).split(b"\n")
    fitting = list(itertools.takewhile(lambda line: len(line) <= most, written))
    assert taken == [line for line in fitting[: len(written) - 1] if line.strip()]
    assert lines.next_is_too_large == (fitting != written)


fields = st.recursive(
    st.sampled_from([None, 1, True, "x", "X", ["b"], [1]]),
    lambda inner: st.dictionaries(st.sampled_from(["a", "b", "case"]), inner, min_size=1),
    max_leaves=3,
)
EXPRESSIONS = [
    "lower(case.a.b)",
    "pick(case, case.a)",
    "case.a.b == 'x'",
    "case.a != case.b",
    "split(case.a, case.b)",
    "replace(case.a, 'x', case.b)",
    "merge(case, case, case.a, case.b)",
    "[case][?a.b == 'x'].case.a",
]


@seeded
@given(st.sampled_from(EXPRESSIONS), st.lists(st.tuples(fields, fields), min_size=1, max_size=4))
@example("pick(case, case.a)", [(["b"], 1), ([1], 1)])
def test_evaluating_an_expression_on_several_records(text, records):
    """What the closures keep from one record to the next changes nothing."""

    def outcomes(is_compiled_once):
        language, found = Language.plain(), []
        once = Expression(text, ["case"], language)
        for a, b in records:
            expression = once if is_compiled_once else Expression(text, ["case"], language)
            try:
                found.append(expression.evaluate({"case": {"a": a, "b": b}}))
            except VecrunError as error:
                found.append(str(error))
        return repr(found), language.watch.account.doubts

    assert outcomes(True) == outcomes(False)


def test_the_sieve_lets_every_slip_through():
    words = ["".join(w) for size in range(5) for w in itertools.product("aBé_", repeat=size)]
    words += ["entry", "Entries", "skip", "skipping", "kip", " skip\n", "ksip", "skpi", "İa", "i̇a"]
    slips = [pair for pair in itertools.product(words, repeat=2) if is_slip(*pair)]
    assert slips and not [(one, other) for one, other in slips if sieve_for(other)(one)]
    assert sieve_for("none")("v123")
