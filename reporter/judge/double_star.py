"""Telling the wildcard `**` from a member of that name, which is all that it was to vecrun 1.0."""

from collections.abc import Iterable
from typing import Any

from ...base.pointers import pointer_steps
from ...base.values import children
from ...reconstruct.suite import Suite
from ...vectors.rules import Rule

_KINDS_OF_THE_FIRST_RELEASE = (None, "hex", "ignore", "unordered", "strict-numbers", "toml-test")


def rules_of(suite: Suite) -> list[Rule]:
    outputs = (each for c in suite.cases() if c.expected for each in c.expected.outputs)
    rules = rules_as_meant(suite.rules, outputs)
    for rule in (rule for rule in rules if rule.is_literal and "**" in rule.steps):
        suite.account.note(
            f'suite "{suite.name}": in the match rule at "{rule.at}", ** is read as the name '
            "of a member, and not as a wildcard"
        )
    return rules


def rules_as_meant(rules: list[Rule], expected_outputs: Iterable[Any]) -> list[Rule]:
    """A rule that 1.0 could read, and that leads to a member named `**`, keeps to that member.

    As a wildcard it would loosen the check of every other member. The outputs are read only where
    some rule is in question.
    """
    in_question = {rule for rule in rules if _may_name_a_member(rule)}
    literal: set[Rule] = set()
    for output in expected_outputs if in_question else ():
        literal.update(rule for rule in in_question if _leads_to_the_member(rule, output))
    return [rule._replace(is_literal=True) if rule in literal else rule for rule in rules]


def _may_name_a_member(rule: Rule) -> bool:
    is_new = rule.plugin or rule.operation or rule.kind not in _KINDS_OF_THE_FIRST_RELEASE
    return not is_new and "**" in pointer_steps(rule.at)


def _leads_to_the_member(rule: Rule, output: Any) -> bool:
    steps, places = pointer_steps(rule.at), [output]
    while steps[-1] != "**":
        steps.pop()
    for step in steps:
        places = [v for p in places for name, v in children(p) if step in ("*", str(name))]
    return bool(places)
