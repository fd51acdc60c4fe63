# Each target first sets up a virtual environment in $(VENV). BUILD.md has the details.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test lint results reference bench few-labels spans encoders install clean

run: install
	$(BIN)/python -m experiments.cross_domain $(ARGS)

test: install
	$(BIN)/python -m pytest --numprocesses=2 --dist=loadfile $(ARGS)

spans: install $(VENV)-peers/.installed
	$(BIN)/python -m benchmarks.spans --peers_python=$(VENV)-peers/bin/python $(ARGS)

encoders: install
	$(BIN)/python -c "import ssd_tf; ssd_tf.general(); ssd_tf.general(language='mul')"

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

results: install
	$(BIN)/python -m experiments.report --output_dir=results --page=docs/results.md

reference: install
	$(BIN)/python -m tools.reference

bench: install $(VENV)-peers/.installed
	$(BIN)/python -m benchmarks --peers_python=$(VENV)-peers/bin/python $(ARGS)

few-labels: install $(VENV)-peers/.installed
	$(BIN)/python -m benchmarks.few_labels --peers_python=$(VENV)-peers/bin/python $(ARGS)

$(VENV)-peers/.installed: benchmarks/requirements.txt
	$(PYTHON) -m venv $(VENV)-peers
	$(VENV)-peers/bin/python -m pip install --quiet --requirement $<
	touch $@

install: $(VENV)/.installed

$(VENV)/.installed: setup.py
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@

clean:
	rm -rf $(VENV) $(VENV)-peers build dist *.egg-info
