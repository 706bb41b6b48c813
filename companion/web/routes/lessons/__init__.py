"""Lessons: the teacher's pages and API, and how pupils reach their seats."""
