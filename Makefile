# Every target sets up what it needs. REFERENCE names an optional folder of public tables and
# right answers; see docs/architecture.md.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready
REFERENCE ?=
MYSQLD ?= mysqld
PYTHON_3_12 ?= python3.12
INSTALLERS ?= build/installers

.PHONY: run test test-sql test-installers docs tutorials libraries

run: $(READY)
	$(BIN)/python -m tools.first_run

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check --quiet .
	$(BIN)/mypy
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n auto --maxprocesses=4 --dist=worksteal $(if $(REFERENCE),--reference=$(REFERENCE))

# The SQL tests on PostgreSQL, MariaDB and MySQL too; docs/sql.md names the packages.
test-sql: $(READY)
	$(BIN)/python -m pip install --quiet pg8000 PyMySQL
	MYSQLD=$(MYSQLD) $(BIN)/python -m tools.sql_servers

# The tests with the libraries of Orange's installers for Windows and macOS.
test-installers: $(READY)
	$(BIN)/python -m tools.installers $(INSTALLERS) --python=$(PYTHON_3_12) $(if $(REFERENCE),--reference=$(REFERENCE))

tutorials: $(READY)
	$(BIN)/python -m tools.make_tutorials

docs: $(READY)
	$(BIN)/python -m tools.make_screenshots
	$(BIN)/python -m tools.make_help

libraries:
	@sh tools/qt_libraries.sh

$(READY): pyproject.toml setup.py | libraries
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[qt,dask,dev]"
	touch $@
