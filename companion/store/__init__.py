"""The data folder: one SQLite database, the photos, the install's secret, and their backups."""
