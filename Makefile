# Each target installs what it lacks: Debian packages (as root, or with sudo) and Python tools.
#
#   make                the command, build/tenfill, and the library
#   make demo           fills a tensor with gaps, and prints the true error
#   make test           builds everything and runs all tests
#   make lint           formatters, linters and the type checker
#   make sanitize       the C++ tests under the address and undefined-behaviour sanitizers
#   make bench [WORDS]  the benchmark cases with one of these words in their name, or all;
#                       AGAINST=COMMAND compares accuracy and sizes with another build
#   make wheel          a self-contained Python wheel, in dist/
#   make deb            a Debian package, in dist/
#   make clean

PYTHON ?= python3
JOBS ?= $(shell nproc)
PACKAGES := scripts/install-packages
CONFIGURE := cmake --log-level=WARNING --preset
# Parquet and Feather are read with the libraries of this package, in pyproject.toml's version.
PYARROW := pyarrow==27.*
WITH_ARROW := -DTENFILL_PYARROW="$(CURDIR)/build/arrow/pyarrow"
WITH_PYTHON := -DTENFILL_PYTHON=ON -DPython_EXECUTABLE="$(CURDIR)/.venv/bin/python"
# See scripts/wheel.
BUILD := CCACHE_BASEDIR="$(CURDIR)/build" cmake --build build --parallel $(JOBS)

.PHONY: all configure demo everything test lint sanitize bench wheel deb clean
.NOTPARALLEL:

all: build/arrow/pyarrow configure
	@$(BUILD)

configure:
	@$(PACKAGES) build
	@$(CONFIGURE) release $(WITH_ARROW) -DTENFILL_TESTS=OFF -DTENFILL_BENCH=OFF -DTENFILL_PYTHON=OFF > /dev/null

demo: configure
	@$(BUILD) --target tenfill true_error
	@scripts/demo

everything: .venv/installed build/arrow/pyarrow
	@$(PACKAGES) build test
	@$(CONFIGURE) release $(WITH_ARROW) $(WITH_PYTHON) > /dev/null
	@$(BUILD)

test: everything
	OMP_WAIT_POLICY=passive ctest --preset release --parallel $(JOBS)
	OMP_WAIT_POLICY=passive .venv/bin/pytest --numprocesses $(JOBS)

# clang-tidy needs the compile commands of every part, as clang takes them. Nothing is built there.
lint: .venv/installed
	@$(PACKAGES) build test lint
	@$(CONFIGURE) sanitize -B build/lint -DTENFILL_BENCH=ON $(WITH_PYTHON) > /dev/null
	scripts/lint

sanitize:
	@$(PACKAGES) build test lint
	@$(CONFIGURE) sanitize > /dev/null
	cmake --build --preset sanitize --parallel $(JOBS)
	OMP_WAIT_POLICY=passive ctest --preset sanitize --parallel $(JOBS)

ifeq ($(firstword $(MAKECMDGOALS)),bench)
WORDS ?= $(filter-out bench,$(MAKECMDGOALS))
.PHONY: $(WORDS)
$(WORDS): ; @:
endif

bench: everything build/bench-venv/installed
	build/bench-venv/bin/python bench/run.py $(if $(AGAINST),--against "$(AGAINST)") $(WORDS)

wheel: .venv/installed
	@$(PACKAGES) build
	scripts/wheel

deb: all
	@$(PACKAGES) deb
	cpack --config build/CPackConfig.cmake -B build/deb
	mkdir -p dist && cp build/deb/*.deb dist/

clean:
	rm -rf build dist

# Without PyPI the command is built all the same.
build/arrow/pyarrow:
	@$(PACKAGES) python
	@$(PYTHON) -m venv build/arrow/pip && build/arrow/pip/bin/pip install --quiet --no-compile \
	  --disable-pip-version-check --retries 1 --target build/arrow '$(PYARROW)' || \
	  echo "Without pyarrow, Parquet and Feather are left out."

.venv/installed: requirements-dev.txt
build/bench-venv/installed: bench/requirements.txt
.venv/installed build/bench-venv/installed:
	@$(PACKAGES) build python
	test -x $(@D)/bin/pip || $(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --no-compile --requirement $<
	@touch $@
