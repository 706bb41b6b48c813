"""Turns a scene into a picture, as a real camera would take it."""
