"""`python -m vecrun.runner`, for tools that start a module, such as coverage.py."""

import sys
from pathlib import Path

# -m puts the current folder first. A checkout of yaml there must not read its own vectors.
if (
    not sys.flags.safe_path
    and Path(sys.path[0]).resolve() == Path.cwd() != Path(__file__).parents[2]
):
    del sys.path[0]

from .cli import main

main()
