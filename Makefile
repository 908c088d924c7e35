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

.PHONY: train test lint bench browser test-core test-libraries test-examples test-versions test-installs

train: .venv/installed-train
	$(BIN)/rummy train $(CONFIG)

test: lint browser
	$(ONE_THREAD) $(BIN)/pytest -q -n 2
	$(ONE_THREAD) NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -q -n 2 tests/engine

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ROWS)

# For the pages' tests: a Chromium on PATH, or else Debian's, or else Playwright's own.
browser: .venv/installed-dev
	@{ command -v chromium || command -v chromium-browser || command -v google-chrome; } >/dev/null \
	|| { [ "$$(id -u)" = 0 ] && grep -qsx ID=debian /etc/os-release && apt-get update -qq \
		&& DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium >/dev/null; } \
	|| $(BIN)/playwright install chromium

# The game and its environments alone.
test-core: .venv/installed-test
	$(ONE_THREAD) $(BIN)/pytest -q tests/engine tests/envs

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
