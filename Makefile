PYTHON ?= python3
BENCHMARKS ?= network tcp topologies replay steering traces sweeps results benes awgr roce fluid scheduler rails rotor
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)
export PIP_DISABLE_PIP_VERSION_CHECK := 1

.PHONY: demo test build dev lint format sanitize benchmark clean
.PHONY: dependencies package no-build-folder

demo: build
	@$(BIN)/photonic demo --out results/demo --force

test: dev
	@$(MAKE) --no-print-directory build TARGETS="photonic-tests programs"
	$(BIN)/pytest -n auto $(TESTS)

# Compiles what has changed, and any further TARGETS, and puts it where the package looks for it.
build: .venv/installed
	@cmake --build build --target all $(TARGETS)
	@cmake --install build --prefix "$$(echo .venv/lib/python3*/site-packages)" >/dev/null

dev: .venv/dev-installed

lint: dev
	@.ci/lint

format: dev
	@.ci/lint --fix

sanitize: dev
	cmake -S . -B build-sanitize -G Ninja -DPython_EXECUTABLE=$(CURDIR)/$(BIN)/python \
	    -DCMAKE_UNITY_BUILD=ON -DCMAKE_CXX_FLAGS="-g1 -fsanitize=address,undefined -fno-sanitize-recover=all"
	cmake --build build-sanitize --target photonic-tests
	LSAN_OPTIONS=suppressions=$(CURDIR)/tests/leaks.supp PHOTONIC_BUILD=build-sanitize \
	    $(BIN)/pytest -n auto tests/test_ns3_suites.py

benchmark: build
	@for name in $(BENCHMARKS); do echo; echo "== $$name"; $(BIN)/python benchmarks/$$name.py || exit; done

clean:
	rm -rf .venv build build-*

# $(call listed,KEY) prints the packages that pyproject.toml lists under [project]KEY.
listed = $(BIN)/python -c 'import tomllib; print(*tomllib.load(open("pyproject.toml", "rb"))["project"]$(1), sep="\n")'
# These come without what they ask for. ns-3's cppyy compiles for minutes, and is installed when the
# bindings are first used. Of Chakra only the schema is needed, and not its 80 other packages.
BARE := '^(ns3|mlc-chakra)[=~]'

# The module compiles while its dependencies install.
.venv/installed: pyproject.toml $(if $(wildcard build/build.ninja),,no-build-folder)
	@$(PYTHON) waf-config/preflight.py
	@echo "Setting up .venv and compiling the module, which takes a few minutes."
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet "scikit-build-core~=1.2" "cmake~=4.4" "ninja~=1.13"
	@$(call listed,["dependencies"]) | grep -E $(BARE) | xargs $(BIN)/pip install --quiet --no-deps
	@$(MAKE) --no-print-directory -j2 dependencies package
	@touch $@

dependencies:
	@$(call listed,["dependencies"]) | grep -Ev $(BARE) | xargs $(BIN)/pip install --quiet --no-warn-conflicts

package:
	@MAKEFLAGS= $(BIN)/pip install --quiet --no-deps --no-build-isolation --config-settings build-dir=build -e .

.venv/dev-installed: .venv/installed
	@$(call listed,["optional-dependencies"]["dev"]) | xargs $(BIN)/pip install --quiet --no-warn-conflicts ns3
	@touch $@
