"""Compares frames: what is moving, what has changed, and what is covered."""
