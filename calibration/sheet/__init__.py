"""Calibrating from a printed sheet: printing it, finding it in pictures, guiding the person, and solving."""
