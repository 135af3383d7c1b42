# These kernels are compiled once, for every CPU. They also tell `dispatch` whether the CPU can run
# the AVX2 build of the table kernels.

include "board/codes.py"
include "board/geometry.py"
include "search/moves.py"
include "search/transposition_table.py"
include "search/context.py"
include "search/table_probes.py"
include "search/search.py"
include "search/proof.py"
include "search/best_move.py"
include "search/interface.py"
include "search/materials.py"
include "search/batches.py"
include "search/move_arrays.py"
include "search/shuffle.py"
include "reading/plain_games.py"
include "reading/plain_fens.py"
include "variant/minimax.py"

cdef extern from *:
    """
    #if defined(__x86_64__)
    #define CPU_HAS_AVX2 (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
    #else
    #define CPU_HAS_AVX2 0
    #endif
    """
    bint CPU_HAS_AVX2

HAS_AVX2 = CPU_HAS_AVX2
