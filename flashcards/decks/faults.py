"""What is wrong with a card that can still be stored and shown."""

from collections.abc import Iterator

from flashcards.decks.markup import tex_faults
from flashcards.decks.records import CardRecord


def card_faults(card: CardRecord) -> Iterator[str]:
    """One line for each fault, naming its field."""
    for name, text in card.texts():
        yield from (f"{name}: {fault}" for fault in tex_faults(text))
