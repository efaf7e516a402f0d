"""The check of import directions can fail."""

from support import REPOSITORY

CHECK = REPOSITORY / ".ci/import_directions.py"


def test_an_import_against_the_direction_is_found(work):
    work.write("adapters/fine.py", "from ..vectors.model import Case")
    work.write("vectors/readers/up.py", "def f():\n    from ... import runner")
    work.write("envelope/across.py", "import vecrun.vectors")
    found = work.command("python", CHECK)
    assert found.code == 1
    assert [line.split(": ")[1] for line in found.stdout.splitlines()] == [
        "vectors may not import runner",
        "envelope may not import vectors",
    ]
