"""Marking a learner's values for any of a sheet's steps, and naming what went wrong.

Each number is tried against the true working, then against the learner's own earlier values, and
then against each named wrong rule.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from functools import cache

from engine.sheet.answers import Entry, Raw, elements_at, read_entries, read_words
from engine.sheet.arithmetic import is_finite, negate, to_decimal
from engine.sheet.expr import Expr, Mistake
from engine.sheet.intervals import Replay, Rounding, Span, mistakes_in
from engine.sheet.numbers import retype, show
from engine.sheet.refusal import Refusal
from engine.sheet.sheet import Sheet, Step, Words, WordStep


class Verdict(StrEnum):
    """From the worst to the best."""

    INVALID = "invalid"
    WRONG = "wrong"
    CARRIED = "carried"
    CORRECT = "correct"


CREDIT = {Verdict.CORRECT: Fraction(1), Verdict.CARRIED: Fraction(1, 2)}
# A learner who rounds every step alike may still give more digits in the answer.
_HABITS = [
    Rounding(places, significant, always=True, parts=parts)
    for digits in (2, 3, 4, 5)
    for places, significant in ((digits, None), (None, digits))
    for parts in (False, True)
]


@dataclass(frozen=True)
class Mark:
    """`faulty` lists the addresses of the entries that are not correct."""

    verdict: Verdict
    message: str
    mistakes: tuple[Mistake, ...] = ()
    typed: str = ""
    parsed: tuple[str, ...] = ()
    faulty: tuple[str, ...] = ()

    @property
    def credit(self) -> Fraction:
        return CREDIT.get(self.verdict, Fraction(0))

    @property
    def ids(self) -> list[str]:
        return list(dict.fromkeys(mistake.id for mistake in self.mistakes))


def mark(sheet: Sheet, answers: Mapping[str, Raw]) -> dict[str, Mark]:
    """Mark each answer. A key is a step's, a value's such as `h`, or an element's: `h.2.1`."""
    marks: dict[str, Mark] = {}
    entries: dict[Step, dict[str, list[tuple[Expr, Entry]]]] = {}
    for key, raw in answers.items():
        targets = elements_at(sheet, key)
        if words := [target for target in targets if isinstance(target, WordStep)]:
            marks[key] = _mark_words(words, raw)
            continue
        scalars = [target for target in targets if isinstance(target, tuple)]
        try:
            for (step, scalar), entry in zip(scalars, read_entries(raw, len(scalars)), strict=True):
                entries.setdefault(step, {}).setdefault(key, []).append((scalar, entry))
        except Refusal as refusal:
            marks[key] = Mark(Verdict.INVALID, refusal.message)

    marker = _Marker(sheet)
    for step in sorted(entries, key=sheet.steps.index):
        for key, pairs in entries[step].items():
            found = marker.mark(step, pairs)
            marks[key] = _joined(marks[key], found) if key in marks else found
    typed = {key: raw if isinstance(raw, str) else " ".join(raw) for key, raw in answers.items()}
    return {key: replace(marks[key], typed=typed[key].strip()) for key in answers}


def _worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=list(Verdict).index)


def _joined(first: Mark, second: Mark) -> Mark:
    worse = first if _worst([first.verdict, second.verdict]) is first.verdict else second
    return replace(
        worse,
        mistakes=tuple(dict.fromkeys(first.mistakes + second.mistakes)),
        parsed=first.parsed + second.parsed,
        faulty=first.faulty + second.faulty,
    )


def _diagnosis(typed: str, mistakes: Sequence[Mistake]) -> str:
    causes = list({mistake.id: mistake.cause for mistake in mistakes}.values())
    if len(causes) == 1:
        return f"{typed} {causes[0]}."
    return f"Possibly {typed} {causes[0]}." + "".join(f" Or it {cause}." for cause in causes[1:3])


class _Marker:
    """Marks steps in order, remembering what the learner wrote for each."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        # By address: the correct values, and those with the learner's wrong ones among them.
        self.right: dict[str, Span] = {}
        self.own: dict[str, Span] = {}
        self.typed_right: dict[str, Span] = {}
        self.typed_own: dict[str, Span] = {}
        self.astray: dict[Step, list[Entry]] = {}
        self.replay = cache(self._replay)

    def _replay(self, own: bool, rounding: Rounding | None, mistake: Mistake | None) -> Replay:
        if rounding and rounding.always:
            return Replay(self.typed_own if own else self.typed_right, rounding, mistake)
        return Replay(self.own if own else self.right, rounding, mistake)

    def mark(self, step: Step, pairs: Sequence[tuple[Expr, Entry]]) -> Mark:
        self.before = [s for s in self.sheet.leading_to([step.key]) if isinstance(s, Step)][:-1]
        # In a vector, 0.5 beside 0.123 is 0.500, and 0.004 beside it has digits enough.
        places = [e.places for _, e in pairs if e.places is not None and e.significant > 1]
        if places:
            pairs = [
                (
                    x,
                    replace(
                        e, places=max(e.places, min(places)), significant=max(e.significant, 2)
                    ),
                )
                if e.places is not None and e.significant < 2
                else (x, e)
                for x, e in pairs
            ]
        verdicts = [self._verdict(scalar, entry) for scalar, entry in pairs]
        faulty = [pair for pair, v in zip(pairs, verdicts, strict=True) if v is not Verdict.CORRECT]
        verdict = _worst(verdicts)
        mistakes = self._diagnose(pairs) if verdict in (Verdict.WRONG, Verdict.INVALID) else ()
        if mistakes:
            verdict = Verdict.WRONG
        for (scalar, entry), each in zip(pairs, verdicts, strict=True):
            if verdict is not Verdict.INVALID or each is Verdict.CORRECT:
                self._remember(step, scalar, entry, each)
        texts = [entry.text for _, entry in pairs]
        typed = (
            texts[0] if len(texts) == 1 else f"({', '.join(texts)})" if len(texts) < 5 else "This"
        )
        return Mark(
            verdict,
            _diagnosis(typed, mistakes) if mistakes else _message(verdict, faulty, len(pairs)),
            mistakes,
            parsed=tuple(retype(entry.value) for _, entry in pairs),
            faulty=tuple(scalar.address for scalar, _ in faulty),
        )

    def _remember(self, step: Step, scalar: Expr, entry: Entry, verdict: Verdict) -> None:
        address, written = scalar.address, Span.of(entry.value)
        if verdict is Verdict.CORRECT:
            # They go on with what they wrote, or with whatever they had before rounding it.
            reach = self._reach(scalar, False, _rounding(entry), None)
            ends = [max(reach.low, entry.span.low), min(reach.high, entry.span.high)]
            self.right[address] = Span.of(
                entry.value, scalar.value, *ends * reach.meets(entry.span)
            )
            self.typed_right[address] = written
        else:
            self.astray.setdefault(step, []).append(entry)
        whole = entry.places == 0 and verdict is Verdict.WRONG
        self.own[address] = self.right.get(address) or (written if whole else entry.span)
        self.typed_own[address] = written

    def _reach(
        self, scalar: Expr, own: bool, rounding: Rounding | None, mistake: Mistake | None
    ) -> Span:
        replay = self.replay(own, rounding, mistake)
        if len(self.before) > 8:
            for earlier in self.before:
                for each in earlier.expr.scalars():
                    replay.earlier(each)
        return replay.result(scalar)

    def _follows(self, scalar: Expr, entry: Entry, own: bool) -> bool:
        def ways() -> Iterator[Rounding | None]:
            yield None
            if not _too_short(entry) and entry.places is not None:
                yield _rounding(entry)
                if _near(self._reach(scalar, own, None, None), entry, Fraction(1, 4)):
                    yield from _HABITS

        wanted = entry.exactly if _too_short(entry) else entry.span
        return any(self._reach(scalar, own, way, None).meets(wanted) for way in ways())

    def _verdict(self, scalar: Expr, entry: Entry) -> Verdict:
        if Span.of(scalar.value).meets(entry.exactly) or self._follows(scalar, entry, own=False):
            return Verdict.CORRECT
        if self._can_carry(entry) and self._follows(scalar, entry, own=True):
            return Verdict.CARRIED
        if not _too_short(entry) or not is_finite(scalar.value):
            return Verdict.WRONG
        if not entry.value:
            tiny = (entry.places or 0) > 1 and Span.of(scalar.value).meets(entry.span)
            return Verdict.INVALID if tiny else Verdict.WRONG
        true = show(scalar.value, whole=1)
        return Verdict.WRONG if true.exact else Verdict.INVALID

    def _can_carry(self, entry: Entry) -> bool:
        """Zeros, ones, or one number in every box, can follow without any method at all."""
        sources = [e.value for step in self.before for e in self.astray.get(step, ())]
        values = {entry.value, *sources}
        repeated = len(sources) > 1 and len(values) == 1
        return any(sources) and not repeated and not values <= {0, 1, -1}

    def _diagnose(self, pairs: Sequence[tuple[Expr, Entry]]) -> tuple[Mistake, ...]:
        """The wrong rules that give every entry: without more rounding if any do."""
        candidates = mistakes_in([scalar for scalar, _ in pairs], self.right)
        carrying = any(step in self.astray for step in self.before)
        for rounded in (False, True):
            for own in (True, False) if carrying else (False,):
                found = tuple(
                    mistake
                    for mistake in candidates
                    if all(
                        self._reach(x, own, _rounding(e) if rounded else None, mistake).meets(
                            e.exactly if _too_short(e) else e.span
                        )
                        for x, e in pairs
                    )
                )
                if found:
                    return found
        return ()


def _too_short(entry: Entry) -> bool:
    return entry.places is not None and entry.significant < 2


def _rounding(entry: Entry) -> Rounding | None:
    if entry.places is None or _too_short(entry):
        return None
    return Rounding(entry.places if entry.places > 1 else None, entry.significant)


def _near(span: Span, entry: Entry, share: Fraction) -> bool:
    if not (is_finite(span.low) and is_finite(entry.value)):
        return False
    true, typed = float(to_decimal(span.low)), float(entry.value)
    return abs(true - typed) <= float(share) * max(
        abs(true), 20 * 10.0 ** -min(entry.places or 0, 300)
    )


def _message(verdict: Verdict, faulty: Sequence[tuple[Expr, Entry]], count: int) -> str:
    if verdict is Verdict.CORRECT:
        return "Correct."
    if verdict is Verdict.CARRIED:
        return "The right method: this follows from your own earlier value."
    if verdict is Verdict.INVALID:
        return "That is too few digits to judge. Give at least two significant digits."
    if count > 1:
        return f"{len(faulty)} of the {count} numbers {'is' if len(faulty) == 1 else 'are'} wrong."
    scalar, entry = faulty[0]
    if entry.value and Span.of(negate(scalar.value)).meets(entry.span):
        return f"{entry.text} has the right size but the wrong sign."
    if entry.places and _near(Span.of(scalar.value), entry, Fraction(1, 100)):
        return f"{entry.text} is close, but not right to the digits given. Check your rounding."
    return f"{entry.text} is not right."


def _mark_words(steps: Sequence[WordStep], raw: Raw) -> Mark:
    def spelt(each: Iterable[Words]) -> list[str]:
        return [
            w.casefold() for words in each for w in ([words] if isinstance(words, str) else words)
        ]

    expected = spelt(step.words for step in steps)
    typed = read_words(raw, expected)
    if not expected and typed == ["none"]:
        typed = []
    elif not typed:
        return Mark(Verdict.INVALID, "Type the words, with spaces between them.")

    def same(words: list[str]) -> bool:
        return Counter(words) == Counter(typed) if steps[0].any_order else words == typed

    if same(expected):
        return Mark(Verdict.CORRECT, "Correct.", parsed=tuple(typed))
    mistakes = tuple(
        mistake
        for mistake in dict.fromkeys(mistake for step in steps for mistake in step.wrong)
        if same(spelt(step.wrong.get(mistake, step.words) for step in steps))
    )
    said = f"“{' '.join(typed)[:80]}”"
    message = _diagnosis(said, mistakes) if mistakes else f"{said} is not right."
    return Mark(Verdict.WRONG, message, mistakes, parsed=tuple(typed), faulty=(steps[0].key,))
