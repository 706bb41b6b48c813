"""Works out what is uncertain about each koan, and why."""
