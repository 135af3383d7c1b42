# Every target sets up what it needs in .venv.

PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --editable
COMPILED_FROM := pyproject.toml setup.py $(wildcard tablebase/kernels/src/*.* tablebase/kernels/src/*/*.*)
IS_NEW_ENOUGH := -c 'import sys; sys.exit(sys.version_info < (3, 11))'

# Create .venv, unless it is there with a Python that is new enough.
define MAKE_VENV
@$(BIN)/python $(IS_NEW_ENOUGH) 2>/dev/null || { \
  $(PYTHON) $(IS_NEW_ENOUGH) || { \
    echo "This needs Python 3.11 or later, which $(PYTHON) is not." >&2; \
    echo "Name another, as in: $(strip make $(MAKECMDGOALS) PYTHON=python3.13)" >&2; \
    exit 1; }; \
  $(PYTHON) -m venv --clear .venv || { rm -rf .venv; exit 1; }; }
endef

.PHONY: demo test lint sanitize sanitize-threads wheels test-browsers test-windows test-clang test-aarch64 clean

demo: .venv/for-use
	$(BIN)/tb build
	$(BIN)/tb query --explain data/games.txt

test: .venv/for-development
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist worksteal

lint: .venv/for-development
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/windows tablebase/system tablebase/check cli/streams.py
	$(BIN)/lint-imports

# The kernels' tests under AddressSanitizer, UBSan and Cython's bounds checks. This needs gcc.
sanitize: .venv/for-development
	TB_SANITIZE=memory $(BIN)/python setup.py --quiet build -b build/checked --build-lib build/checked/lib
	for kernel in "" portable; do \
	  TB_KERNEL=$$kernel PYTHONPATH=$(CURDIR)/build/checked/lib ASAN_OPTIONS=detect_leaks=0 \
	  LD_PRELOAD="$$(gcc -print-file-name=libasan.so) $$(gcc -print-file-name=libstdc++.so)" \
	  $(BIN)/pytest -m kernels --capture=sys || exit 1; \
	done

# The tests that use threads, under ThreadSanitizer. It needs address randomisation turned off.
sanitize-threads: .venv/for-development
	TB_SANITIZE=threads $(BIN)/python setup.py --quiet build -b build/threads --build-lib build/threads/lib
	PYTHONPATH=$(CURDIR)/build/threads/lib TSAN_OPTIONS=halt_on_error=1 OPENBLAS_NUM_THREADS=1 \
	  setarch --addr-no-randomize env LD_PRELOAD="$$(gcc -print-file-name=libtsan.so)" \
	  $(BIN)/pytest -m threads --capture=sys

# The explorer in browsers other than Chromium. CI does not run this.
test-browsers: .venv/for-development
	$(BIN)/python tests/explorer/other_browsers.py

# These need Debian on x86-64, and some need micromamba. docs/install.md describes them.
wheels: .venv/for-wheels
	platforms/linux-wheel
	platforms/windows-wheel

test-windows: .venv/for-development
	platforms/windows-wheel
	platforms/test-windows

test-clang test-aarch64: .venv/for-development
	platforms/$@

clean:
	rm -rf .venv build dist *.egg-info tablebase/kernels/*.so

.venv/for-use: $(COMPILED_FROM)
	$(MAKE_VENV)
	@echo "Installing into .venv and compiling the kernels, which takes a minute or two ..."
	$(INSTALL) '.[plot,web]'
	$(BIN)/python -m compileall -q tablebase cli
	touch $@

.venv/for-development: $(COMPILED_FROM)
	$(MAKE_VENV)
	$(INSTALL) '.[test,lint]'
	$(BIN)/python -m compileall -q tablebase cli
	touch .venv/for-use $@

.venv/for-wheels: .venv/for-development
	$(BIN)/python -m pip install --quiet --disable-pip-version-check auditwheel patchelf
	touch $@
