from ..kernels.layout import layout_of
def batch_size(table):
    s = layout_of(table).per_slice
    return max(1, 32768 // s) * s
