"""What several calculations have in common."""
