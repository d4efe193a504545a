"""The pages: home, the daily review, cramming and settings."""
