# The Python package's checks. They install their tools with micromamba; the tests also need Java 17 or 21.
PYTHON := $(abspath $(PEERS))/bin/python
PACKAGE := $(abspath .tools/package)

.PHONY: test-python lint-python

# The tests run on the package as pip installs it from a wheel.
test-python: $(PEERS)/installed
	rm -rf $(PACKAGE)
	mkdir -p $(PACKAGE)
	cp -R python/pyproject.toml python/src $(PACKAGE)
	$(PYTHON) -m pip wheel --quiet --no-index --no-deps --no-build-isolation --wheel-dir $(PACKAGE) $(PACKAGE)
	$(PYTHON) -m pip install --quiet --no-index --no-deps --root-user-action=ignore --target $(PACKAGE)/site $(PACKAGE)/*.whl
	$(PYTHON) -m pytest -q -p no:cacheprovider -o pythonpath=$(PACKAGE)/site python/tests $(PYTEST_FLAGS)

lint-python: $(PEERS)/installed
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --diff .
	$(PYTHON) -m mypy --config-file python/pyproject.toml python/src $(wildcard examples/*/*.py bench/*.py bench/*/*.py)

$(PEERS)/installed: python/tools.txt
	micromamba create --yes --quiet --prefix $(abspath $(PEERS)) --channel conda-forge --file python/tools.txt </dev/null
	touch $@
