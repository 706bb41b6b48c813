"""Players' English about pyramids."""
