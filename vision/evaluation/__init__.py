"""Measures how well and how fast labelled pictures are read."""
