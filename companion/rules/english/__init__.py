"""Players' English to logic and back, whatever a koan is made of. A vocabulary supplies a `phrases.Language`."""
