# Each target makes the environment that it needs.
ifeq ($(OS),Windows_NT)
PYTHON ?= python
SCRIPTS := Scripts
else
PYTHON ?= python3
SCRIPTS := bin
endif
CONFIG ?= quick
BIN := .venv/$(SCRIPTS)
PIP_INSTALL := -m pip install --quiet -c constraints.txt
ONE_THREAD := OMP_NUM_THREADS=1
LOWEST = $(shell sed -nE 's/^ *"(gymnasium|pettingzoo)>=([0-9.]+)",/\1==\2/p' pyproject.toml)

.PHONY: train test lint docs bench browser test-bounds test-core test-long test-libraries test-examples test-versions test-installs

train: .venv/installed-train
	$(BIN)/rummy train $(CONFIG)

# The first two need a core each, so they run side by side.
test: .venv/installed-dev browser
	$(MAKE) -j 2 lint test-bounds
	$(ONE_THREAD) $(BIN)/pytest -q -n 2 --dist worksteal

test-bounds: .venv/installed-dev
	$(ONE_THREAD) NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -q tests/engine

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Writes docs/_build/index.html. A broken link, or a public name with no description, fails it.
docs: .venv/installed-docs
	$(BIN)/sphinx-build --quiet --fresh-env --fail-on-warning docs docs/_build

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ROWS)

# The pages' tests need Chromium.
browser:
	@command -v chromium >/dev/null \
	|| { apt-get update -qq && apt-get install -qq -o DPkg::Lock::Timeout=300 --no-install-recommends chromium >/dev/null; } \
	|| { echo "Install Chromium, so that the command chromium is on PATH. On Debian: sudo apt-get install chromium"; false; }

# The game and its environments alone.
test-core: .venv/installed-test
	$(ONE_THREAD) $(BIN)/pytest -q tests/engine tests/envs

test-long: .venv/installed-dev
	$(ONE_THREAD) $(BIN)/pytest -q -n 2 -m long

test-libraries: test-examples test-versions test-installs

# Ray starts only inside a network namespace that has loopback alone.
test-examples: .venv-libraries/installed
	$(ONE_THREAD) .venv-libraries/$(SCRIPTS)/pytest -q -m libraries tests/libraries
	@if tests/libraries/loopback_only.sh true; then set -x; \
		$(ONE_THREAD) tests/libraries/loopback_only.sh .venv-libraries/$(SCRIPTS)/pytest -q -m ray tests/libraries; \
	else echo "NOT RUN: the tests that start Ray, since no network namespace can be made here."; fi

test-versions: .venv/installed-dev
	$(call test_environments_on,$(LOWEST))
	$(call test_environments_on,gymnasium pettingzoo)

test-installs: .venv/installed-dev
	$(ONE_THREAD) $(BIN)/pytest -q -m installs tests/packaging

# Puts the given releases in a folder that comes before .venv's own.
define test_environments_on
	rm -rf .venv-versions
	$(BIN)/python $(PIP_INSTALL) --no-deps --target .venv-versions $(1)
	$(BIN)/python -m pip list --path .venv-versions
	$(ONE_THREAD) PYTHONPATH="$(CURDIR)/.venv-versions" $(BIN)/pytest -q tests/envs
endef

.venv/created .venv-libraries/created:
	$(PYTHON) -m venv $(@D)
	touch $@

# One stamp for each extra.
.venv/installed-%: pyproject.toml constraints.txt | .venv/created
	$(BIN)/python $(PIP_INSTALL) -e ".[$*]"
	touch $@

# RLlib pins an older gymnasium, and Tianshou an older pandas, so the libraries stay out of .venv.
.venv-libraries/installed: pyproject.toml constraints.txt examples/requirements.txt | .venv-libraries/created
	$(@D)/$(SCRIPTS)/python $(PIP_INSTALL) -e ".[test,rllib]" -r examples/requirements.txt
	touch $@
