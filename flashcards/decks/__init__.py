"""Cards, their Markdown, and the shipped decks."""
