"""Small helpers that know nothing of the game, and that every layer may use."""
