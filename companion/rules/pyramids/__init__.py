"""The vocabulary of pyramids: its words, their English, and how the engine judges and searches such koans."""
