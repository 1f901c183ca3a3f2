PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test conformance models lint bench replay accuracy constants screenshots

demo: $(VENV)/.installed
	$(BIN)/ctxdu demo

# Many tests start ctxdu afresh, which is several times slower without cached bytecode.
test: $(VENV)/.installed
	env -u PYTHONDONTWRITEBYTECODE $(BIN)/pytest -q -n auto --dist worksteal

# Against the real clients. Or just one: make conformance ONLY=codex
conformance: $(VENV)/.installed
	PYTHONPATH=tests $(BIN)/python -m conformance -q -n 2 --dist loadfile \
		$(foreach client,$(subst -,_,$(ONLY)),tests/conformance/test_$(client)*.py)

# The file is replaced only when every client has answered.
models: $(VENV)/.installed
	PYTHONPATH=tests $(BIN)/python -m conformance --run tests/conformance/catalogues.py >$(VENV)/windows.json
	mv $(VENV)/windows.json core/ctxdu/clients/windows.json

lint: $(VENV)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Or just some: make bench ONLY="huge_log quitting"
bench: $(VENV)/.installed
	PYTHONPATH=tests $(BIN)/python -m benchmarks $(ONLY)

replay: $(VENV)/.installed
	PYTHONPATH=tests $(BIN)/python -m benchmarks.pruning

accuracy: $(VENV)/.installed
	PYTHONPATH=tests $(BIN)/python -m support.backtest

constants: $(VENV)/.installed
	PYTHONPATH=tests $(BIN)/python -m support.constants

screenshots: $(VENV)/.installed
	$(BIN)/python screenshots/make.py

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
