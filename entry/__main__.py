"""`python -m vecrun`, for tools that start a module, such as coverage.py and debuggers."""

from vecrun.runner.cli import main

main()
