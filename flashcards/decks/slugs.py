"""Choosing the ids that end the addresses of decks and cards."""

import hashlib
import itertools
from collections.abc import Iterator

from django.contrib.auth.models import User
from django.utils.text import slugify

from flashcards.decks.models import Deck
from flashcards.decks.records import ID


def claim_slug(names: list[str], taken: set[str]) -> str:
    """A free slug, from the first name that will do. It is added to `taken`."""
    slug = next(slug for slug in _slugs(names) if slug not in taken)
    taken.add(slug)
    return slug


def deck_slug(title: str, owner: User | None) -> str:
    """A free slug for a new deck. A private deck leaves the plain one for a shared deck."""
    name = slugify(title)[:50].strip("-_") or "deck"
    taken = set(Deck.objects.values_list("slug", flat=True))
    return claim_slug([f"{name}-u{owner.pk}" if owner else name], taken)


def _slugs(names: list[str]) -> Iterator[str]:
    """Each name that is fit for an address, then the last made fit and told apart by a hash."""
    yield from filter(ID.fullmatch, names)
    for attempt in itertools.count():
        digest = hashlib.sha256(f"{names[-1]} {attempt}".encode()).hexdigest()
        yield f"{slugify(names[-1])[:60]}-{digest[:6]}"
