"""`vecrun schema`."""

import click

from ...base.errors import VecrunError, suggest
from ..console import say, write
from ..schemas import published_schemas


@click.command()
@click.argument("name", required=False)
def schema(name: str | None) -> int:
    """Print a published JSON Schema or, without NAME, list them.

    \b
    Example:
      vecrun schema config > vecrun.schema.json
    """
    schemas = published_schemas()
    if name is None:
        say("\n".join(schemas))
    elif name in schemas:
        write(schemas[name]())
    else:
        raise VecrunError(f'there is no schema "{name}"', suggest(name, schemas))
    return 0
