"""Which build of the table kernels suits this CPU. Asking does not load it, nor NumPy."""

from ._search import HAS_AVX2, HAS_SLOW_BMI2


def fastest_kernel() -> str:
    # The AVX2 build leans on BMI2, which AMD's CPUs before Zen 3 run in microcode.
    return "avx2" if HAS_AVX2 and not HAS_SLOW_BMI2 else "portable"
