"""A suite's `then`: which outputs go on to which operation, and as what input."""

import hashlib
from collections.abc import Callable
from typing import Any

from msgspec import UNSET, Struct, field, structs

from ..base.account import Account
from ..base.errors import VecrunError, listing
from ..base.jsontext import canonical
from ..base.plugins import PluginError
from ..vectors.mapping.expressions import Language
from ..vectors.mapping.functions import Functions
from ..vectors.model import Case, Then
from ..vectors.spec import SuiteSpec


class Handover(Struct, omit_defaults=True, dict=True):
    """A bundle stores it, with what the run has found, so that analysis evaluates no expression."""

    thens: dict[str, Then | None]
    """For each operation of the suite's vectors. Those that have none stand under ""."""
    unusable: dict[str, str] = field(default_factory=dict[str, str])
    """By the digest of a vector's id and an output, why no input could be made of that output."""
    trusted: dict[str, dict[str, bool]] = field(default_factory=dict[str, dict[str, bool]])
    """By operation and consumer, whether it has passed the `control`."""
    sent: list[tuple[str, str, bool]] = field(default_factory=list[tuple[str, str, bool]])
    """Each pair and operation whose consumer got bare text (true), or JSON (false)."""

    def __post_init__(self) -> None:
        self.makers: dict[str, Callable[[Any, Any], Any]] = {}

    @staticmethod
    def of(
        spec: SuiteSpec, operations: list[str], functions: Functions, account: Account
    ) -> "Handover":
        own = {name: each.then for name, each in (spec.operations or {}).items() if each.then}
        # The vectors of the operation that reads are asked as they are, unless there are no others.
        reading = spec.then.operation if spec.then and operations[1:] else None
        handover = Handover(
            {n: own.get(n, None if n == reading else spec.then) for n in operations}
        )
        for name in () if spec.reader.is_mapped else sorted(own.keys() - {*operations}):
            account.doubt("check", name, "", f'the operation "{name}" has `then`, but no vectors')
        for name, then in handover.steps.items():
            place = f'suite "{account.suite}"' + f', operation "{name}"' * (name in own)
            if not name:
                raise VecrunError(
                    f"{place}: with `then`, each vector needs the operation that makes its output",
                    'give a native vector an "operation"; in a mapping, add [operations.NAME]',
                )
            if then.control and handover.thens.get(then.operation, then):
                raise VecrunError(
                    f'{place}: `control` needs vectors that ask "{then.operation}" directly',
                    f"the suite has only {listing(operations)}",
                )
            handover.makers[name] = _compiled(then, place, functions)
        return handover

    @property
    def steps(self) -> dict[str, Then]:
        return {name: then for name, then in self.thens.items() if then}

    def applied(self, cases: list[Case]) -> list[Case]:
        thens = self.thens
        return [structs.replace(c, then=thens.get(c.operation or "")) for c in cases]

    def note_sent(self, forms: set[tuple[str, str, bool]]) -> None:
        if self.makers:  # An analysis makes no inputs, and has this from the run.
            self.sent = sorted(forms.union(self.sent))

    def next_input(self, case: Case, output: Any, as_it_came: Any = UNSET) -> Any:
        """Raises VecrunError if there is none. `as_it_came` is the output with its secrets."""
        make = self.makers.get(case.operation or "")
        try:
            if make:
                return make(case.input, output if as_it_came is UNSET else as_it_came)
            why = self.unusable.get(_digest(case, output)) if self.unusable else None
        except VecrunError as error:
            why = (isinstance(error, PluginError) and error.summary) or error.message
            why = why if as_it_came is UNSET else "the reason is withheld, as it holds a secret"
            self.unusable[_digest(case, output)] = why
        if why:
            raise VecrunError(why)
        return None


def _digest(case: Case, output: Any) -> str:
    return hashlib.sha256(canonical([case.id, output])).hexdigest()[:32]


def _compiled(then: Then, place: str, functions: Functions) -> Callable[[Any, Any], Any]:
    from ..vectors.mapping.compiler import Compiler
    from ..vectors.readers.native import NativeReader

    language = Language.plain()._replace(functions=functions)
    compiler = Compiler(place, NativeReader(), language, ("input", "output"))
    get = compiler.value("then.input", then.input, keep_bytes=True)
    if not any(each.reads.may_need("output") for each in compiler.expressions):
        raise VecrunError(f"{place}: then.input never reads `output`, so any producer would pass")

    def make(first: Any, output: Any) -> Any:
        language.watch.made.clear()
        return get({"input": first, "output": output})

    return make
