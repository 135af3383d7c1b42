"""Statistics of many materials: exact where tables are built, and sampled where they are not."""

from ..store.distribution import Distribution

__all__ = ["Distribution"]  # Released pickles look for the class here.
