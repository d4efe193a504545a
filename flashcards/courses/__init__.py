"""Courses: rosters, assignments and reports."""
