"""Pictures of the table as the game takes them: their koans, each one's photo, and the master's corrections."""
