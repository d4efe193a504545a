"""The forms that edit decks and cards."""
