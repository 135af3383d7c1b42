"""Answer positions: look them up where their tables are built, and search them where not."""
