PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: demo test lint schemas lock

demo: .venv/installed
	@sh examples/support/demo.sh

test: .venv/installed
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

schemas: .venv/installed
	$(BIN)/python -c 'from pathlib import Path; from goldset.model.schemas import schemas; \
		[Path("schemas", name).write_bytes(text.encode()) for name, text in schemas().items()]'

# Without a header, the file names no registry and no local path.
lock: .venv/installed
	$(BIN)/uv pip compile --quiet pyproject.toml --universal --python-version 3.11 --all-extras \
		--no-header --no-annotate --output-file constraints.txt

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("goldset needs Python 3.11+: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev,s3,dask]'
	@touch $@
