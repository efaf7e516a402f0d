"""What a report says of the implementations themselves, beside their results."""

from collections.abc import Iterator, Sequence

from ..adapters.subject import Subject
from .ledger import Printed, RuntimeContext
from .settings import Wiring

REGISTRY_VERSION = "1"


def notes_on(subject: Subject) -> Iterator[str]:
    if subject.presence == "absent":
        why = subject.processes[0].start_fault
        yield f'optional implementation "{subject.name}" is absent: {why}'
    if subject.spec.codes == "ignore":
        yield f'"{subject.name}": rejection codes are not compared (codes = "ignore")'


def printed_by(subject: Subject) -> list[Printed]:
    text = "".join(p.stderr.removesuffix("\n") + "\n" for p in subject.processes if p.stderr)
    is_apart = subject.spec.prints_apart_from_answers
    return [Printed(subject.name, text, is_apart)] if text.strip() else []


def runtime_context_of(subjects: Sequence[Subject], wiring: Wiring) -> RuntimeContext:
    available = [subject for subject in subjects if subject.presence == "available"]
    return RuntimeContext(
        wiring,
        REGISTRY_VERSION if wiring == "registry" else None,
        [subject.name for subject in available],
        {subject.name: subject.version for subject in available},
        [subject.name for subject in subjects if subject.presence == "absent"],
        [subject.name for subject in subjects if subject.spec.codes == "ignore"],
    )
