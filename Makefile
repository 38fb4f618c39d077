PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
SOURCES := pyproject.toml $(wildcard $(addprefix lib/slide_mode/,*.json static/* schemas/*/*))
SOURCES += hatch_build.py lib/bayeslab_tools/website/browser/typing.js
PYTEST := $(BIN)/python -m pytest -q -n auto --maxprocesses 4

.PHONY: setup lab test test-all lint bench site

# Each target installs only what it needs. A stamp in .venv says that it has.
$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "bayeslab needs Python 3.11 or newer: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.has-lessons: $(SOURCES) | $(BIN)/python
	$(PIP) --editable .
	touch $@

.venv/.has-dev: $(SOURCES) | $(BIN)/python
	$(PIP) --editable ".[dev]"
	@# nbgrader is here for one test; keep its menus and buttons out of the students' way.
	@$(BIN)/jupyter labextension disable --level=sys_prefix @jupyter/nbgrader 2>/dev/null
	@rm -f .venv/etc/jupyter/jupyter_server_config.d/nbgrader.json
	touch $@ $(addprefix .venv/.has-,lessons test lint site)

.venv/.has-%: $(SOURCES) | $(BIN)/python
	$(PIP) --editable ".[$*]"
	touch $@ .venv/.has-lessons

setup: .venv/.has-dev

# Given the course's own folder, `start` copies nothing and only opens JupyterLab.
lab: .venv/.has-lessons
	$(BIN)/bayeslab start notebooks $(ARGS)

test: .venv/.has-test
	$(PYTEST) -m "not slow" $(ARGS)

test-all: .venv/.has-dev
	$(PYTEST) $(ARGS)

lint: .venv/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/.has-dev .venv/.has-bench
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python -m benchmarks $(ARGS)

site: .venv/.has-site
	$(BIN)/bayeslab publish --out site $(ARGS)
