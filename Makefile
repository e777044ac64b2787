PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SIZE ?= 1.7b

.PHONY: demo test lint model vsix docs

demo: $(VENV)/.installed
	$(BIN)/surehand demo

test: $(VENV)/.installed
	$(BIN)/python -m pytest -n 2 $(TESTS)

lint: $(VENV)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs a running Ollama.
model: $(VENV)/.installed
	$(BIN)/python -m pip install -q -e '.[test-model]'
	$(BIN)/python tools/build_test_model.py $(SIZE)

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q -e '.[dev]'
	touch $@
