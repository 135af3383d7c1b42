"""Prove tables sound without trusting the solver."""
