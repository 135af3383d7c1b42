# Every target sets up what it needs in .venv.

PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable
COMPILED_FROM := pyproject.toml setup.py $(wildcard tablebase/kernels/src/*.* tablebase/kernels/src/*/*.*)

.PHONY: demo test lint sanitize clean

demo: .venv/for-use
	$(BIN)/tb build
	$(BIN)/tb query --explain data/games.txt

test: .venv/for-development
	$(BIN)/pytest

lint: .venv/for-development
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# The kernels' tests under AddressSanitizer, UBSan and Cython's bounds checks. This needs gcc.
sanitize: .venv/for-development
	TB_SANITIZE=1 $(BIN)/python setup.py --quiet build -b build/checked --build-lib build/checked/lib
	for kernel in "" portable; do \
	  TB_KERNEL=$$kernel PYTHONPATH=$(CURDIR)/build/checked/lib ASAN_OPTIONS=detect_leaks=0 \
	  LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
	  $(BIN)/pytest -m kernels --capture=sys || exit 1; \
	done

clean:
	rm -rf .venv build dist *.egg-info tablebase/kernels/*.so

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/for-use: $(COMPILED_FROM) | $(BIN)/python
	@echo "Installing into .venv and compiling the kernels, which takes a minute or two ..."
	$(INSTALL) '.[plot,web]'
	$(BIN)/python -m compileall -q tablebase cli
	touch $@

.venv/for-development: $(COMPILED_FROM) | $(BIN)/python
	$(INSTALL) '.[test,lint]'
	$(BIN)/python -m compileall -q tablebase cli
	touch .venv/for-use $@
