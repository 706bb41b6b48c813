"""Cameras: how the table maps to a picture."""
