"""Everything that is stored about learning."""
