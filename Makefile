PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt
PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist worksteal

UNIT_TESTS := $(addprefix tests/,core agreement sampling calibration judging)
NEED_A_STUDY := alignment estimate real_model review
BENCHMARKS := $(filter-out $(NEED_A_STUDY),$(basename $(notdir $(shell grep -l __main__ benchmarks/*.py))))

MAKEFLAGS += --jobs=4
# uv compiles nothing, and the tests start Python hundreds of times.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo install quick test lint types unit-tests all-tests site benchmark

demo: .venv/.installed
	@$(BIN)/judgekit demo

install: .venv/.installed-dev .venv/.installed-promptfoo

quick: unit-tests types lint

test: all-tests types lint

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports

types: .venv/.installed-dev
	$(BIN)/mypy

unit-tests: .venv/.installed-dev
	$(PYTEST) $(UNIT_TESTS)

all-tests: install
	$(PYTEST)

site: .venv/.installed-dev
	$(BIN)/python -m tools.site

benchmark: .venv/.installed-dev
	set -e; for name in $(filter-out judging,$(BENCHMARKS)); do $(BIN)/python -m benchmarks.$$name; done
	$(BIN)/python -m benchmarks.judging $(if $(PEER),--peer $(PEER))

.venv/.created:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt uv
	touch $@

.venv/.installed: pyproject.toml constraints.txt | .venv/.created
	$(INSTALL) --editable . editables  # an editable install needs that, and uv does not see it
	touch $@

.venv/.installed-dev: .venv/.installed
	$(INSTALL) --editable '.[dev,rewrite]'
	touch $@

# promptfoo runs on Node.js 26. Its optional packages come to gigabytes. The one that it needs, SQLite's binding, is found in the folder above.
.venv/.installed-promptfoo: Makefile | .venv/.created
	if command -v npm >/dev/null; then \
	  npm install --silent --prefix .venv/node libsql@0.5.29 && \
	  npm install --silent --prefix .venv/node/promptfoo --omit=optional promptfoo@0.126.0 && touch $@; \
	fi
