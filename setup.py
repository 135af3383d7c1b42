"""Compile the kernels. Everything else about the package is in pyproject.toml."""

import os
import platform
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

KERNELS = Path("tablebase/kernels")
SOURCES = KERNELS / "src"
FOLDERS = [str(SOURCES / folder) for folder in ("board", "table", "solver", "search")]
AVX2_FLAGS = ["-mavx2", "-mbmi", "-mbmi2", "-mpopcnt"]
QUIET = ["-Wno-psabi", "-Wno-sign-compare", "-Wno-unused"]  # all about generated code

# TB_SANITIZE=1 turns on Cython's bounds checks, AddressSanitizer and UBSan.
CHECKED = os.environ.get("TB_SANITIZE") == "1"
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"] if CHECKED else []
OPTIMISATION = ["-O1", "-g", "-fno-wrapv"] if CHECKED else ["-O3", "-g0"]


def kernel(name: str, source: str, flags: list[str]) -> list[Extension]:
    extension = Extension(
        f"tablebase.kernels.{name}",
        [str(SOURCES / source)],
        include_dirs=FOLDERS,
        depends=[str(header) for header in SOURCES.rglob("*.h")],
        extra_compile_args=[*OPTIMISATION, *QUIET, *SANITIZERS, *flags],
        extra_link_args=SANITIZERS,
    )
    return cythonize(
        [extension],
        # One source becomes two modules, so each needs a folder of its own for its C.
        build_dir=f"build/cython/{name}{'-checked' if CHECKED else ''}",
        include_path=FOLDERS,
        compiler_directives={
            "language_level": 3,
            "infer_types": True,
            "cdivision": True,
            "wraparound": False,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "auto_pickle": False,
        },
    )


modules = kernel("_search", "search_module.pyx", []) + kernel("_portable", "table_module.pyx", [])
if platform.machine().lower() in {"x86_64", "amd64"}:
    modules += kernel("_avx2", "table_module.pyx", AVX2_FLAGS)

setup(ext_modules=modules, options={"build_ext": {"parallel": os.cpu_count()}})
