# Thin wrappers. Each target first sets up .venv from the pinned requirements.
PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
READY := .venv/ready
SNAKEMAKE := $(BIN)/snakemake --cores $(CORES)

.PHONY: all setup studies verify test test-slow lint bench reference pins

all: $(READY)
	$(SNAKEMAKE)

setup: $(READY)

$(READY): envs/requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement envs/requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

studies verify: $(READY)
	$(SNAKEMAKE) $@

test: $(READY)
	$(BIN)/pytest --quiet --numprocesses 2 --dist loadfile -m "not slow"

test-slow: $(READY)
	$(BIN)/pytest --quiet --numprocesses 2 --dist loadfile -m slow

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

.venv-peers/ready: envs/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet --requirement envs/peers.txt
	touch $@

bench: $(READY) .venv-peers/ready
	$(BIN)/python benchmarks/run.py $(ONLY)

# After a change that is meant to move the numbers.
reference: all
	rm -rf results/reference
	mkdir -p results/reference/tables results/reference/figures
	cp results/run.json results/reference/
	cp $$(ls results/tables/*.csv | grep -v /study_) results/reference/tables/
	cp $$(ls results/figures/*.png | grep -v /study_) results/reference/figures/

# After a change to the dependencies. Needs uv.
pins:
	uv pip compile pyproject.toml --extra slurm --group dev --universal --python-version 3.11 \
		--quiet --no-header --no-annotate --output-file envs/requirements.txt
	sed '/- pip:/q' envs/environment.yaml > envs/environment.new
	uv pip compile pyproject.toml --constraint envs/requirements.txt --universal \
		--python-version 3.11 --quiet --no-header --no-annotate | sed 's/^/      - /' >> envs/environment.new
	mv envs/environment.new envs/environment.yaml
