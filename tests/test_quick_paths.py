"""Each shortcut gives what its slow twin gives. The cases are seeded."""

import datetime
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from listing import listed
from msgspec import UNSET, structs
from support import Workspace
from vecrun.adapters.model import Answer
from vecrun.reconstruct import derive
from vecrun.reporter.gaps.book import GapBook
from vecrun.reporter.judge.classify import Terms, classify, classify_in_full
from vecrun.reporter.judge.matching import Matcher
from vecrun.runner import VecrunError
from vecrun.vectors.model import Case, Clue, Expected, Origin, Vector, asked_of, demanded_by
from vecrun.vectors.rules import Rule

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
ORIGIN = Origin("s.json", "s.json")
outputs = st.sampled_from([UNSET, None, "", "ab", "AB", 1, 1.0, True, ["ab"], {"a": [1, True]}])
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
@given(verdicts | st.tuples(verdicts, verdicts), outputs, verdicts, outputs)
def test_classifying(expected, output, verdict, observed):
    case = Case(id="s/v", input=0, expected=Expected(expected, output), origin=ORIGIN)
    mismatch = Matcher([Rule("", "hex")]).mismatch
    terms = Terms("s", "i", mismatch, GapBook([], "i", None), datetime.date(2000, 1, 1))
    answer = Answer(1, verdict, observed)
    assert classify(case, answer, terms) == classify_in_full(case, answer, terms)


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
        patch.setattr(derive, "_stand_alone", lambda _: False)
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
        "description": "words",
        "operation": "sign",
    }
    for name in Case.__struct_fields__:
        other = structs.replace(case, **{name: others[name]})
        asks_alike = asked_of(case) == asked_of(other)
        assert asks_alike == (case.question() == other.question()), name
        alike = asks_alike and demanded_by(case) == demanded_by(other)
        assert alike == (case.meaning() == other.meaning()), name
