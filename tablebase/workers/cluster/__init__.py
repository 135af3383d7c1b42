"""Workers on a Dask cluster. Only this package knows Dask, which is the extra `cluster`."""
