"""A learner's answers, read and matched to the elements of a sheet's steps."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from engine.sheet.arithmetic import INFINITY, Number, add, multiply, negate, subtract
from engine.sheet.expr import Expr
from engine.sheet.intervals import Span
from engine.sheet.numbers import parse, tidy
from engine.sheet.reading.labels import clean, unknown
from engine.sheet.reading.lists import split_vector
from engine.sheet.refusal import Refusal, counted
from engine.sheet.sheet import Sheet, Step, WordStep, within

Raw = str | Sequence[str]
"""What was typed in one field, or in each cell of a grid."""

LONGEST = 20_000
_INFINITE = re.compile(r"([+-]?) ?(?:∞|inf(?:inity)?)", re.I)
_SLACK = Fraction(1, 10**12)


@dataclass(frozen=True)
class Entry:
    """One typed number. `places` is None if it claims to be exact, as a fraction does."""

    text: str
    value: Number
    places: int | None
    significant: int

    @property
    def exactly(self) -> Span:
        slack = multiply(max(self.value, negate(self.value)), _SLACK) if self.value else _SLACK**2
        return self._around(slack) if isinstance(self.value, Fraction) else Span.of(self.value)

    @property
    def span(self) -> Span:
        """Whatever rounds to this. A half may be rounded either way."""
        if self.places is None:
            return self.exactly
        return self._around(Fraction(10) ** -self.places / 2 * (1 + _SLACK))

    def _around(self, reach: Number) -> Span:
        return Span(subtract(self.value, reach), add(self.value, reach))


def read_entry(text: str) -> Entry:
    plain = text.strip().lstrip("=≈~ ")
    if infinite := _INFINITE.fullmatch(tidy(plain)):
        return Entry(plain, negate(INFINITY) if infinite[1] == "-" else INFINITY, None, 0)
    typed = parse(re.sub(r"(?<=\d)(?:\.|…|\.\.\.)$", "", plain))
    return Entry(plain, typed.value, typed.places, typed.significant)


def read_entries(raw: Raw, count: int) -> list[Entry]:
    if isinstance(raw, str):
        if len(raw) > LONGEST:
            raise Refusal(f"This is too long: the limit is {LONGEST:,} characters.")
        raw = [raw.strip().strip("[]")] if count == 1 else split_vector(raw.lstrip("=≈~ "))
    if len(raw) != count:
        raise Refusal(f"This needs {counted(count, 'number')}, not {len(raw)}.")
    if not all(text.strip() for text in raw):
        raise Refusal("Fill in every entry." if count > 1 else "Type a number.")
    return [read_entry(text) for text in raw]


def read_words(raw: Raw, expected: Sequence[str]) -> list[str]:
    """Words split by spaces or commas, with or without quotes. An expected word is left whole."""
    text = clean(raw if isinstance(raw, str) else " ".join(raw))[:LONGEST].casefold()
    whole = {word.casefold() for word in expected}
    if text in whole:
        return [text]
    pieces = (
        p
        for chunk in text.split()
        for p in ([chunk] if chunk in whole else re.split("[,;]", chunk))
    )
    words = [piece if piece in whole else piece.strip("\"'“”‘[](){}.") for piece in pieces]
    return [word for word in words if word]


def elements_at(sheet: Sheet, key: str) -> list[tuple[Step, Expr]] | list[WordStep]:
    """What an answer's key refers to: a step, a value made of several, or a part of one."""
    if words := [s for s in sheet.steps if isinstance(s, WordStep) and within(s.key, key)]:
        return words
    found = [
        (step, scalar)
        for step in sheet.steps
        if isinstance(step, Step) and (within(step.key, key) or within(key, step.key))
        for scalar in step.expr.scalars()
        if within(scalar.address, key)
    ]
    if not found:
        raise Refusal(unknown([step.key for step in sheet.steps], key, "the steps"), "answer")
    return found
