"""The HDF5 table format, which docs/format.md describes. Only this package knows h5py."""
