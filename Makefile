PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: run demo test lint bench faults

run: $(VENV)/installed
	$(BIN)/newsvane run

demo: $(VENV)/installed
	$(BIN)/newsvane demo

test: $(VENV)/installed-test
	$(BIN)/pytest

lint: $(VENV)/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/installed-bench
	$(BIN)/python -m benchmarks.side_by_side
	$(BIN)/python -m benchmarks.service
	$(BIN)/python -m benchmarks.large

faults: $(VENV)/installed-test
	$(BIN)/python -m benchmarks.faults

$(VENV)/created:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "newsvane needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/installed: pyproject.toml | $(VENV)/created
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/installed-%: pyproject.toml | $(VENV)/created
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@ $(VENV)/installed
