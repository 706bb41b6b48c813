"""Runs the camera over a table, and logs what it sees."""
