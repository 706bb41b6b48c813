"""Looking back at rounds: their index, search, debriefs, hints, quizzes and exports."""
