"""Follows koans and stones from one observation of the table to the next."""
