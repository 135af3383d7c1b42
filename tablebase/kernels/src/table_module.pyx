# The table kernels form one module, so that the C compiler can inline across their files.
# setup.py compiles it twice: as _avx2 and as _portable.

include "board/codes.py"
include "board/geometry.py"
include "board/symmetry.py"
include "board/quiet.py"
include "table/index.py"
include "table/values.py"
include "table/lookup.py"
include "table/links.py"
include "table/deflate.py"
include "table/audit.py"
include "solver/exits.py"
include "solver/edges.py"
include "solver/sweeps.py"
include "solver/tally.py"
include "solver/solve.py"
