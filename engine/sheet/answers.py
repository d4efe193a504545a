"""A learner's answers, read and matched to the elements of a sheet's steps."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from engine.sheet.arithmetic import INFINITY, Number, add, is_whole, multiply, negate, subtract
from engine.sheet.expr import Expr
from engine.sheet.intervals import Span
from engine.sheet.numbers import parse, places_for, tidy
from engine.sheet.reading.labels import clean, unknown
from engine.sheet.reading.lists import split_vector
from engine.sheet.refusal import Refusal, counted
from engine.sheet.sheet import Sheet, Step, WordStep, within

Raw = str | Sequence[str]
"""What was typed in one field, or in each cell of a grid."""

LONGEST = 20_000
_INFINITE = re.compile(r"([+-]?) ?(?:∞|inf(?:inity)?)", re.I)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_SLACK = Fraction(1, 10**12)


@dataclass(frozen=True)
class Entry:
    """One typed number. `places` is None if it claims to be exact, as a fraction does."""

    text: str
    value: Number
    places: int | None
    significant: int

    @property
    def is_short(self) -> bool:
        """Too few digits to judge, unless it is exact."""
        return self.places is not None and self.significant < 2

    @property
    def claim(self) -> Span:
        return self.exactly if self.is_short else self.span

    @cached_property
    def exactly(self) -> Span:
        slack = multiply(max(self.value, negate(self.value)), _SLACK) if self.value else _SLACK**2
        return self._around(slack) if isinstance(self.value, Fraction) else Span.of(self.value)

    @cached_property
    def span(self) -> Span:
        """Whatever rounds to this. A half may be rounded either way."""
        if self.places is None:
            return self.exactly
        return self._around(Fraction(10) ** -self.places / 2 * (1 + _SLACK))

    def _around(self, reach: Number) -> Span:
        return Span(subtract(self.value, reach), add(self.value, reach))


def read_entry(text: str, expected: Number) -> Entry:
    """A number, after any working such as `p = 3/7 ≈`. `expected` settles what is ambiguous."""
    plain = re.split("[=≈~]", text)[-1].strip() or text.strip()
    if infinite := _INFINITE.fullmatch(tidy(plain)):
        return Entry(plain, negate(INFINITY) if infinite[1] == "-" else INFINITY, None, 0)
    grouped = is_whole(expected) and not -1000 < expected < 1000 and _THOUSANDS.fullmatch(plain)
    digits = re.sub(r"(?<=\d)(?:\.|…|\.\.\.)$", "", plain)
    typed = parse(digits.replace(",", "") if grouped else digits)
    if typed.places is None and typed.value and re.search(r"\d[.,]\d|\.\d", plain):
        # The parts of 6/7.07 may have been rounded.
        return Entry(plain, typed.value, places_for(typed.value, 3), 3)
    if typed.places == 0 and digits.isdigit() and not is_whole(expected):
        # Unless it is a count, 290 may have two significant digits.
        zeros = max(min(len(digits) - len(digits.rstrip("0")), typed.significant - 2), 0)
        return Entry(plain, typed.value, -zeros, typed.significant - zeros)
    return Entry(plain, typed.value, typed.places, typed.significant)


def read_entries(raw: Raw, expected: Sequence[Number]) -> list[Entry]:
    count = len(expected)
    if isinstance(raw, str):
        if len(raw) > LONGEST:
            raise Refusal(f"This is too long: the limit is {LONGEST:,} characters.")
        raw = [raw.strip().strip("[]")] if count == 1 else split_vector(raw.lstrip("=≈~ "))
    if len(raw) != count:
        raise Refusal(f"This needs {counted(count, 'number')}, not {len(raw)}.")
    if not all(text.strip() for text in raw):
        raise Refusal("Fill in every entry." if count > 1 else "Type a number.")
    entries = list(map(read_entry, raw, expected))
    # In a vector, 0.5 beside 0.123 is 0.500, and 0.004 beside it has digits enough.
    places = [e.places for e in entries if e.places is not None and not e.is_short]
    return [
        replace(e, places=max(e.places or 0, min(places), 1), significant=2)
        if places and e.is_short
        else e
        for e in entries
    ]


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
