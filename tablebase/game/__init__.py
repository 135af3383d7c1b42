"""The rules and notations of the game, in plain Python."""
