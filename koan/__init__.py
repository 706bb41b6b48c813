"""Koans: pieces, their poses, and the facts that follow from them. No camera, database, clock or web here."""
