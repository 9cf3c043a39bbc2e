PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test test-oldest lint

demo: $(VENV)/.installed
	$(BIN)/rrspider demo

test: $(VENV)/.dev
	$(BIN)/python -m compileall -q rrspider
	$(BIN)/pytest -q -n auto

# The drop-in and a few crawls on the oldest Scrapy that pyproject.toml allows, laid over the usual environment.
OLDEST = $(VENV)/oldest
SITE_PACKAGES = -c 'import sysconfig; print(sysconfig.get_path("purelib"))'

test-oldest: $(VENV)/.dev
	$(BIN)/python -m venv --clear --without-pip $(OLDEST)
	$(BIN)/pip --python $(OLDEST) install -q --no-deps "scrapy==$$(sed -n 's/.*"scrapy>=\([0-9.]*\).*/\1/p' pyproject.toml)"
	$(BIN)/python $(SITE_PACKAGES) > "$$($(OLDEST)/bin/python $(SITE_PACKAGES))/usual.pth"
	$(OLDEST)/bin/python -m scrapy version
	$(OLDEST)/bin/python -m pytest -q -n auto tests/test_compat.py tests/dropin tests/e2e \
		-k 'not e2e or bare_host or early_close or after_kill_9 or turns_private or no_port'

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

$(VENV)/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e ".[dev]"
	touch $@ $(VENV)/.installed
