"""Works out what a round's koans show: which simple rules fit them, hints, and the debrief."""
