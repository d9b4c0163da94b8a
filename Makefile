PYTHON ?= python3
BIN := .venv/bin
ROWS ?= src/triage_bot/classifier/bank/english-calibration.jsonl

.PHONY: demo test lint bench adapters

demo: .venv/installed
	$(BIN)/triage-bot demo

test: .venv/installed
	$(BIN)/pytest -q

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

adapters: .venv/installed
	$(BIN)/python -m triage_bot.classifier.learning

bench: .venv/bench-installed
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.peers $(ROWS) --only triage-bot float32
	$(BIN)/python -m benchmarks.load

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	touch $@

.venv/bench-installed: .venv/installed
	$(BIN)/pip install -q -c constraints.txt -e '.[bench]'
	touch $@
