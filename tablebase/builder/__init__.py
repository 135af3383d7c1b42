"""Build and prove tables, here or on a cluster, and forecast what that takes."""
