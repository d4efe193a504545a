"""The pages that bring decks in and take them out."""
