"""The compiled parts, whose sources are in `src/`.

`_search` is small and loads alone. `dispatch` picks the build of the table kernels for this CPU.
"""
