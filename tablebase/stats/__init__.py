"""Statistics of many materials: exact where tables are built, and sampled where they are not."""
