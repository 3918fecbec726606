PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup up test test-all lint docs lock bench

setup: .venv/.installed

.venv/.installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Mori needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	@echo "Building .venv; this takes a minute or two, once."
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps -e .
	@touch $@

.venv/.dev: .venv/.installed requirements-dev.txt
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	@touch $@

up: setup
	@exec $(BIN)/mori up $(ARGS)

test: .venv/.dev
	$(BIN)/pytest -n 3 -m "not heavy" $(ARGS)

test-all: .venv/.dev
	$(BIN)/pytest -n 3 $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	MORI_HOME=.venv/mori-home $(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.dev
	$(BIN)/python -m docs.generate

bench: .venv/.dev
	$(BIN)/python -m benchmarks $(ARGS)

lock:
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml -o requirements.txt
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate --extra dev -c requirements.txt pyproject.toml -o requirements-dev.txt
