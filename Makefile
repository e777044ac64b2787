PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SIZE ?= 1.7b
NODE_MODULES := vscode-client/node_modules/.package-lock.json

.PHONY: demo test lint lint-vscode model vsix

demo: $(VENV)/.demo
	$(BIN)/surehand demo

test: $(VENV)/.dev
	$(BIN)/python -m pytest -n 2 $(TESTS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-vscode: $(NODE_MODULES)
	npm --prefix vscode-client run check

# Needs a running Ollama.
model: $(VENV)/.dev
	$(BIN)/python -m pip install -q -e '.[test-model]'
	$(BIN)/python tools/build_test_model.py $(SIZE)

# Writes vscode-client/surehand.vsix. Needs Node 20 or later.
vsix: $(NODE_MODULES)
	PYTHON=$(PYTHON) npm --prefix vscode-client run package

# Each stamp is named after the extra that it installs.
$(VENV)/.demo $(VENV)/.dev: $(VENV)/.%: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -q -e '.[$*]'
	touch $@

$(NODE_MODULES): vscode-client/package-lock.json
	npm --prefix vscode-client ci --ignore-scripts
