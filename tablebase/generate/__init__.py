"""Game files that are hard to pass by luck."""
