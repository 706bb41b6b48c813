"""The moves that need more than the game: players' devices and names, keys, or the rule engine's time."""
