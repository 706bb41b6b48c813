"""Finds pyramid koans that fit a formula, and proves that there are none."""
