"""Build tables: what to build and in which order, here or on a cluster."""
