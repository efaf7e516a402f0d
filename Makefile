PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SOURCE := adapters authoring base envelope evidence reconstruct reporter runner vectors
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test test-slow lint docs bench

demo: $(VENV)/.installed
	$(BIN)/vecrun demo

# The tests start vecrun and pytest many times, so neither may compile itself at each start.
unexport PYTHONDONTWRITEBYTECODE

test: $(VENV)/.developing
	$(BIN)/python -m compileall -q $(SOURCE)
	$(BIN)/python -m pytest --numprocesses auto --dist worksteal -m "not slow"

# The quick tests run most commands in forks of a warm process. These start each one anew.
test-slow: $(VENV)/.comparing
	VECRUN_TEST_COLD=1 $(BIN)/python -m pytest --numprocesses auto --dist worksteal -m slow

lint: $(VENV)/.developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright --pythonpath $(BIN)/python
	$(BIN)/lint-imports --no-cache --no-logo

docs: $(VENV)/.developing
	$(BIN)/mkdocs build --strict

bench: $(VENV)/.comparing
	$(BIN)/python benchmarks/run.py
	$(BIN)/python benchmarks/growth.py
	$(BIN)/python benchmarks/page.py
	$(BIN)/python benchmarks/searching.py

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	touch $@

$(VENV)/.developing: $(VENV)/.installed requirements-dev.txt
	$(INSTALL) --requirement requirements-dev.txt
	touch $@

$(VENV)/.comparing: $(VENV)/.developing requirements-catalogue.txt
	$(INSTALL) --requirement requirements-catalogue.txt
	touch $@
