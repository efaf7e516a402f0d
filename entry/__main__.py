"""`python -m vecrun`, for tools that start a module, such as coverage.py and debuggers."""

import runpy

runpy.run_module("vecrun.runner", run_name="__main__")
