"""What a class finds hard, and what it has flagged."""
