PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable

.PHONY: run install test quick lint docs site

run: .venv/runnable
	$(BIN)/eigenwalk run config.yaml --cores $(CORES)

install: .venv/installed

.venv/runnable: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	touch $@

# Adds the test runner, the linters and the browser driver.
.venv/installed: .venv/runnable
	$(INSTALL) ".[dev]"
	touch $@

.venv/site-tools: .venv/runnable
	$(INSTALL) ".[docs]"
	touch $@

# Three processes keep two cores busy, since the tests of Slurm mostly wait.
test: install
	$(BIN)/pytest --numprocesses 3 --dist loadgroup

quick: install
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 -m "not slow"

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: .venv/runnable
	$(BIN)/eigenwalk reference > docs/reference.md
	$(BIN)/eigenwalk schema > docs/study.schema.json

# Fails on a broken link or anchor.
site: .venv/site-tools
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build
