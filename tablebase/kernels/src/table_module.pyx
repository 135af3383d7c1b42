# The table kernels form one module, so that the C compiler can inline across their files.
# setup.py compiles it twice: as _avx2 and as _portable.

include "geometry.py"
include "symmetry.py"
include "quiet.py"
include "index.py"
include "stream.py"
include "lookup.py"
include "exits.py"
include "edges.py"
include "sweeps.py"
include "tally.py"
include "solve.py"
include "deflate.py"
include "audit.py"
