"""One narrow call asks any implementation, and a run needs nothing more of it."""

import random
import sys

import pytest
from vecrun.adapters.connection import Connection
from vecrun.adapters.kinds.interface import ImplementationSpec
from vecrun.adapters.model import Answer, Fault, Unsupported
from vecrun.base.limits import Limits
from vecrun.reconstruct.suite import Suite
from vecrun.reporter.choice import Choice
from vecrun.reporter.conclusion import conclude
from vecrun.reporter.run import perform
from vecrun.reporter.settings import Settings, today
from vecrun.vectors.model import Case, Expected, Origin

SCRIPT = """
    from vecrun.adapters.model import Question
    from vecrun.runner.project.opening import Project

    project = Project()
    for name in ("function", "command"):
        with project.connect(name) as connection:
            questions = [Question("mine", None, text) for text in ("12", "x")]
            for seen in connection.ask(questions):
                print(name, seen.verdict, seen.output or "")
"""
CONFIG = """
    [implementations.function]
    python = "builtins:int"
    rejects = ["ValueError"]
    [implementations.command]
    exec = ["python", "-c", "t = input(); print(t) if t.isdigit() else exit(65)"]
    reject_codes = [65]
"""


def test_a_short_script_asks_two_implementations_its_own_inputs(work):
    work.write("vecrun.toml", CONFIG)
    ran = work.command(sys.executable, work.write("ask.py", SCRIPT))
    answers = ["valid 12", "invalid "]
    assert ran.stdout.splitlines() == [f"{n} {a}" for n in ("function", "command") for a in answers]


class Parrot(Connection):
    """Each question's input is the number of the row whose observation it gives."""

    def ask(self, questions, last=False):
        return (ROWS[question.input][0] for question in questions)


class Listed(Suite):
    def __init__(self, cases):
        super().__init__("s", [])
        self._cases = cases

    def batches(self):
        return (self._cases[start : start + 7] for start in range(0, len(self._cases), 7))


ROWS = [
    (Answer(0, "valid", 1), Expected("valid", 1), {}, "pass"),
    (Answer(0, "valid", True), Expected("valid", 1), {}, "fail"),
    (Answer(0, "invalid"), Expected("invalid"), {}, "pass"),
    (Answer(0, "ok"), Expected("invalid"), {}, "fail"),
    (Fault("crash", "it died"), Expected("invalid"), {}, "fail"),
    (Unsupported("later"), Expected(), {}, "skip"),
    (None, Expected(), {"skip": "not yet"}, "skip"),
    (None, Expected(), {"requires": ("bigint",)}, "skip"),
]


@pytest.mark.parametrize("fail_fast", [False, True])
def test_each_answer_reaches_its_own_vector_among_those_that_are_not_sent(fail_fast):
    numbers = [*random.Random(1).choices(range(len(ROWS)), k=1000), 6, 7]
    rows = [ROWS[number] for number in numbers]
    origin = Origin("s.json", "s.json")
    cases = [
        Case(f"s/{n}", numbers[n], wanted, origin, **more)
        for n, (_, wanted, more, _) in enumerate(rows)
    ]
    settings = Settings(today(), fail_fast=fail_fast)
    parrot = Parrot("parrot", ImplementationSpec(), Limits())
    report = conclude(perform(settings, [Listed(cases)], [[parrot]], Choice(settings, False)))
    statuses = [status for *_, status in rows]
    if fail_fast:
        first = statuses.index("fail")
        statuses[first:] = ["skip" if more else "fail" for _, _, more, _ in rows[first:]]
    assert [(r.id, r.status) for r in report.results] == [
        (c.id, s) for c, s in zip(cases, statuses, strict=True)
    ]
