"""The data folder: one SQLite database and the install's secret."""
