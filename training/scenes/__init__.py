"""Seeded arrangements of koans, stones and clutter."""
