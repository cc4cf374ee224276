PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test benchmark

demo: .venv/.installed
	@$(BIN)/judgekit demo

test: .venv/.installed-dev .venv/.installed-promptfoo
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m compileall -q judgekit labeling_app  # the tests start the command hundreds of times
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist worksteal

benchmark: .venv/.installed-dev
	$(BIN)/python -m benchmarks.intervals
	$(BIN)/python -m benchmarks.interfaces
	$(BIN)/python -m benchmarks.command
	$(BIN)/python -m benchmarks.importing
	$(BIN)/python -m benchmarks.harnesses
	$(BIN)/python -m benchmarks.judging $(if $(PEER),--peer $(PEER))
	$(BIN)/python -m benchmarks.labeling
	$(BIN)/python -m benchmarks.settling
	$(BIN)/python -m benchmarks.release
	$(BIN)/python -m benchmarks.planning
	$(BIN)/python -m benchmarks.modes
	$(BIN)/python -m benchmarks.doubtful
	$(BIN)/python -m benchmarks.probes
	$(BIN)/python -m benchmarks.gate
	$(BIN)/python -m benchmarks.stopping

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/.installed-dev: .venv/.installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt gepa  # see `rewrite` in pyproject.toml
	touch $@

# promptfoo runs on Node.js 26. Its optional packages come to gigabytes. The one that it needs, SQLite's binding, is found in the folder above.
.venv/.installed-promptfoo: Makefile | .venv/.installed
	if command -v npm >/dev/null; then \
	  npm install --silent --prefix .venv/node libsql@0.5.29 && \
	  npm install --silent --prefix .venv/node/promptfoo --omit=optional promptfoo@0.126.0 && touch $@; \
	fi
