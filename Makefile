PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test test-all newest-scrapy test-oldest lint

demo: $(VENV)/.installed
	$(BIN)/rrspider demo

# Many tests wait for a server or a timer, so four run at once even on two cores. An idle worker takes over others' tests.
PYTEST = -m pytest -q -n 4 --dist worksteal

test: $(VENV)/.dev
	$(BIN)/python -m compileall -q rrspider
	$(BIN)/python $(PYTEST) -m "not slow"

test-all: test
	$(BIN)/python $(PYTEST) -m slow

# The two ends of the range of Scrapy that pyproject.toml allows.
OLDEST_SCRAPY = $(shell sed -n 's/.*"scrapy>=\([0-9.]*\),.*/\1/p' pyproject.toml)
NEWEST_SCRAPY = 2.$(shell expr $$(sed -n 's/.*"scrapy>=.*,<2\.\([0-9]*\)".*/\1/p' pyproject.toml) - 1)

newest-scrapy: $(VENV)/.dev
	$(BIN)/pip install -q "scrapy==$(NEWEST_SCRAPY).*"

# All tests that run Scrapy, on the oldest one, which is laid over the usual environment.
OLDEST = $(VENV)/oldest
SITE_PACKAGES = -c 'import sysconfig; print(sysconfig.get_path("purelib"))'

test-oldest: $(VENV)/.dev
	$(BIN)/python -m venv --clear --without-pip $(OLDEST)
	$(BIN)/pip --python $(OLDEST) install -q --no-deps "scrapy==$(OLDEST_SCRAPY)"
	$(BIN)/python $(SITE_PACKAGES) > "$$($(OLDEST)/bin/python $(SITE_PACKAGES))/usual.pth"
	$(OLDEST)/bin/python -m scrapy version
	$(OLDEST)/bin/python $(PYTEST) tests/test_compat.py tests/dropin tests/e2e tests/formats tests/middlewares tests/spiders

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
