"""The constructions of English that pyramids and graphs share. Each module adds some to one grammar."""
