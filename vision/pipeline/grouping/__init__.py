"""Divides the axes of a picture into koans, each with its stone."""
