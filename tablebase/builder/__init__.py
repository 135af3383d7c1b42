"""Solve tables and write them."""
