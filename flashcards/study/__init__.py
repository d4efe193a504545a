"""Scheduling, the review log and progress."""
