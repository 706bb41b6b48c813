"""Formulas put to the Z3 solver: to prove that no koan satisfies one, or to find a plan for one that does."""
