# Thin wrappers. Each target first sets up .venv from the pinned requirements.
PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
READY := .venv/ready
SNAKEMAKE := $(BIN)/snakemake --cores $(CORES)
PYTEST := pytest --quiet --numprocesses 2 --dist loadfile
VERIFIED := agreement weight_fits alpha_trends fit_validation
PIN := $(BIN)/uv pip compile pyproject.toml --universal --python-version 3.11 \
	--quiet --no-header --no-annotate

.PHONY: all setup torch studies verify test test-slow test-lowest lint bench reference pins

all: $(READY)
	$(SNAKEMAKE)

setup: $(READY)

# An environment with the pins of the first prerequisite, and this checkout.
define install
	@$(PYTHON) envs/check_platform.py
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --requirement $<
	$(@D)/bin/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
endef

$(READY): envs/requirements.txt pyproject.toml
	$(install)

.venv-lowest/ready: envs/lowest.txt pyproject.toml
	$(install)

# PyTorch without its gigabytes of CUDA. Where pip has no source for that build, uv knows one.
torch: $(READY)
	$(BIN)/python -m pip install --quiet --requirement envs/torch.txt || \
		$(BIN)/uv pip install --python $(BIN)/python --torch-backend cpu --requirement envs/torch.txt

studies verify: $(READY)
	$(SNAKEMAKE) $@

test: $(READY)
	$(BIN)/$(PYTEST) -m "not slow"

test-slow: $(READY)
	$(BIN)/$(PYTEST) -m slow

# The quick tests on the oldest libraries that pyproject.toml allows. Needs Python 3.11 or 3.12.
test-lowest: .venv-lowest/ready
	.venv-lowest/bin/$(PYTEST) -m "not slow"

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

# The benchmarks' peers need environments of their own.
.venv-peers/ready .venv-peers-prediction/ready: .venv-%/ready: envs/%.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --requirement $<
	touch $@

bench: $(READY) .venv-peers/ready .venv-peers-prediction/ready
	$(BIN)/python benchmarks/run.py $(ONLY)

# After a change that is meant to move the numbers.
reference: all
	rm -rf results/reference
	mkdir -p results/reference/tables results/reference/figures
	cp results/run.json results/reference/
	cp $(VERIFIED:%=results/tables/%.csv) results/reference/tables/
	cp results/figures/figure*.png results/figures/alpha_by_depth.png results/reference/figures/

# After a change to the dependencies.
pins: $(READY)
	$(PIN) --extra slurm --group dev --output-file envs/requirements.txt
	$(PIN) --group test --resolution lowest-direct > envs/lowest.new
	mv envs/lowest.new envs/lowest.txt
	sed '/- pip:/q' envs/environment.yaml > envs/environment.new
	$(PIN) --constraint envs/requirements.txt | sed 's/^/      - /' >> envs/environment.new
	mv envs/environment.new envs/environment.yaml
