"""Runs lessons, and keeps their tables in step with them."""
