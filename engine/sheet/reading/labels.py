"""Finding what was typed among known labels."""

import difflib
import unicodedata
from collections.abc import Sequence

from engine.sheet.refusal import Refusal, quote


def clean(label: str) -> str:
    """A label with its case kept, and its Unicode and spacing made regular."""
    return " ".join(unicodedata.normalize("NFKC", label).replace("’", "'").split())


def locate(labels: Sequence[str], typed: str) -> int | None:
    """Where a label stands: as typed if it is there, and otherwise in any letter case."""
    typed = clean(typed)
    if typed in labels:
        return labels.index(typed)
    folded = typed.casefold()
    return next((i for i, label in enumerate(labels) if label.casefold() == folded), None)


def find(
    labels: Sequence[str], typed: str, field: str, place: str, *, positions: bool = False
) -> int:
    """As `locate`, but an unknown label is refused, with the nearest known ones.

    `place` ends “… is not in”. With `positions`, a number from 1 also names a label.
    """
    index = locate(labels, typed)
    if index is not None:
        return index
    if positions and typed.isdecimal() and len(typed) < 10:
        if 1 <= int(typed) <= len(labels):
            return int(typed) - 1
        raise Refusal(
            f"There is no number {typed} in {place}: count from 1 to {len(labels)}.", field
        )
    raise Refusal(unknown(labels, typed, place), field)


def unknown(labels: Sequence[str], typed: str, place: str) -> str:
    word = typed[:60].casefold()
    # In a large vocabulary, a near miss nearly always shares its first or last letter.
    near = {
        label.casefold(): label
        for label in labels
        if len(labels) < 500 or label[:1].casefold() == word[:1] or label[-1:] == word[-1:]
        if abs(len(label) - len(word)) < 3 or len(labels) < 500
    }
    nearest = [near[match] for match in difflib.get_close_matches(word, near, 3, cutoff=0.3)]
    return f"{quote(typed)} is not in {place}. Nearest: {', '.join(nearest or labels[:3])}."


def check_distinct(labels: Sequence[str], kind: str) -> None:
    seen = set()
    for label in labels:
        if label in seen:
            raise Refusal(f"The {kind} {quote(label)} appears twice.")
        seen.add(label)
