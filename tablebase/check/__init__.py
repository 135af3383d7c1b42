"""Run a solution on generated games, and explain its smallest failure."""
