"""Exact search beyond the tables."""
