"""Choosing the ids that end the addresses of decks and cards."""

import hashlib
import itertools
from collections.abc import Iterator

from django.utils.text import slugify

from flashcards.decks.records import ID


def claim_slug(names: list[str], taken: set[str]) -> str:
    """A free slug, from the first name that will do. It is added to `taken`."""
    slug = next(slug for slug in _slugs(names) if slug not in taken)
    taken.add(slug)
    return slug


def _slugs(names: list[str]) -> Iterator[str]:
    """Each name that is fit for an address, then the last made fit and told apart by a hash."""
    yield from filter(ID.fullmatch, names)
    for attempt in itertools.count():
        digest = hashlib.sha256(f"{names[-1]} {attempt}".encode()).hexdigest()
        yield f"{slugify(names[-1])[:60]}-{digest[:6]}"
