"""The vocabulary of Graph Zendo: its words, their English, and how the engine judges and searches graphs."""
