"""The table kernels: the build that is fastest on this CPU, unless TB_KERNEL names one."""

import os
from typing import TYPE_CHECKING

from ..errors import InputError
from ._search import HAS_AVX2, HAS_SLOW_BMI2


def _chosen_kernel() -> str:
    # The AVX2 build leans on BMI2, which AMD's CPUs before Zen 3 run in microcode.
    fastest = "avx2" if HAS_AVX2 and not HAS_SLOW_BMI2 else "portable"
    name = os.environ.get("TB_KERNEL", "").lower() or fastest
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
