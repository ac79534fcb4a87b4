# Every target makes the virtual environment that it needs.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# A folder of further ARFF files for `bench` and `parity`; see docs/speed.md.
DATA ?=
FUZZ_SECONDS ?= 60

KERNELS := $(shell find mlcli -name '*_kernel.py' -o -name '*.pxd')

.PHONY: demo test test-checked lint docs bench parity fuzz check-install check-newest clean

demo: $(VENV)/installed
	$(BIN)/mlcli train @vote --split 50/25/25 -o vote.model

test: $(VENV)/with-tools
	$(BIN)/python -m pytest -n auto --dist loadfile

test-checked: $(VENV)/with-tools
	$(BIN)/python scripts/checked_build.py -n auto tests/learners/test_contract.py tests/learners/test_tree_sparse.py

lint: $(VENV)/with-tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/with-tools
	$(BIN)/python scripts/make_reference.py

bench: $(VENV)/with-tools
	$(BIN)/python benchmarks/bench.py $(if $(DATA),--data $(DATA)) $(ONLY)

parity: $(VENV)/with-tools
	$(BIN)/python benchmarks/parity.py $(DATA)

fuzz: $(VENV)/with-tools
	$(BIN)/python fuzz/run.py $(FUZZ_SECONDS)

check-install: $(VENV)/with-tools
	$(BIN)/python scripts/check_install.py

check-newest: $(VENV)/with-tools
	$(BIN)/python scripts/check_newest.py

clean:
	rm -rf $(VENV) build dist *.egg-info vote.model
	find mlcli -name '*.so' -delete

$(VENV)/installed: pyproject.toml setup.py $(KERNELS)
	test -d $(VENV) || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# Only the tools are installed here, so the kernels are not compiled a second time.
$(VENV)/with-tools: pyproject.toml | $(VENV)/installed
	$(BIN)/python -m pip install --quiet 'pip>=25.1'
	$(BIN)/python -m pip install --quiet --group dev
	touch $@
