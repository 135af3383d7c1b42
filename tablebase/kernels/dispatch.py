"""The table kernels: the AVX2 build where the CPU has it, unless TB_KERNEL=portable."""

import os
from typing import TYPE_CHECKING

from ..errors import InputError
from ._search import HAS_AVX2


def _chosen_kernel() -> str:
    name = os.environ.get("TB_KERNEL", "").lower() or ("avx2" if HAS_AVX2 else "portable")
    if name not in {"avx2", "portable"}:
        raise InputError(f"TB_KERNEL is {name!r}; it may be avx2 or portable")
    if name == "avx2" and not HAS_AVX2:
        raise InputError("TB_KERNEL is avx2, which this CPU lacks; unset it")
    return name


KERNEL = _chosen_kernel()

if TYPE_CHECKING or KERNEL == "portable":
    from . import _portable as kernels
else:
    from . import _avx2 as kernels

__all__ = ["KERNEL", "kernels"]
