"""Teaching with Zendo: lessons, and what a finished round has to teach."""
