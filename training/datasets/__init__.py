"""Rendered tiles and tables on disk, and the examples that are cut from them."""
