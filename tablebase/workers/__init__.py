"""Divide the work on many tables among processes and threads."""
