"""Judging typed numbers, step by step.

Each is tried against the true working, then against the learner's own earlier values, then against
either with careless rounding, and only then against the named wrong rules.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, IntEnum, auto
from functools import cache

from engine.sheet.answers import Entry
from engine.sheet.arithmetic import Number, is_finite, is_whole, multiply, negate, number
from engine.sheet.expr import Expr, Mistake
from engine.sheet.intervals import Replay, Rounding, Span, mistakes_in
from engine.sheet.numbers import retype, show
from engine.sheet.sheet import Sheet, Step, Words, WordStep
from engine.sheet.verdicts import FOLLOWS, Mark, Verdict, diagnosis

Pairs = Sequence[tuple[Expr, Entry]]
Way = Callable[[Entry], Rounding | None]

_ROUGHEST = Rounding(2, 2, careless=True)
# A learner who rounds every step alike may still give more digits in the answer.
_HABITS = [
    Rounding(places, significant, always=True, parts=parts)
    for parts in (False, True)
    for digits in (2, 3, 4, 5)
    for places, significant in ((digits, None), (None, digits))
]
_DEEP = 8


class Finding(IntEnum):
    """What one number is, from the worst to the best. The worst speaks for a vector."""

    WRONG = auto()
    SHORT = auto()  # too few digits to tell
    PERCENT = auto()  # right as a percentage, but without its sign
    ROUGH = auto()  # may be right, but rounding has lost too much
    CARRIED = auto()
    CORRECT = auto()


_VERDICTS = {
    Finding.WRONG: Verdict.WRONG,
    Finding.CARRIED: Verdict.CARRIED,
    Finding.CORRECT: Verdict.CORRECT,
}


class Basis(Enum):
    """Which of the learner's earlier values the working goes on from."""

    RIGHT = auto()  # the correct ones
    ROUGH = auto()  # those, and the ones rounded too far
    OWN = auto()  # all of them


class Marker:
    """Marks steps in order, remembering what the learner wrote for each."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.known: dict[Basis, dict[str, Span]] = {basis: {} for basis in Basis}
        self.astray: dict[Step, list[Entry]] = {}
        self.before: list[Step] = []
        self.replay = cache(lambda basis, *way: Replay(self.known[basis], *way))

    def mark(self, step: Step, pairs: Pairs) -> Mark:
        self._turn_to(step)
        carrying = self._can_carry(pairs)
        findings = [self._judge(scalar, entry, carrying) for scalar, entry in pairs]
        worst = min(findings)
        mistakes = self._diagnose(pairs, worst) if worst < Finding.ROUGH else ()
        for (scalar, entry), finding in zip(pairs, findings, strict=True):
            self._remember(step, scalar, entry, finding)
        faulty = [pair for pair, f in zip(pairs, findings, strict=True) if f is not Finding.CORRECT]
        texts = [entry.text for _, entry in pairs]
        typed = (
            texts[0] if len(texts) == 1 else f"({', '.join(texts)})" if len(texts) < 5 else "This"
        )
        return Mark(
            Verdict.WRONG if mistakes else _VERDICTS.get(worst, Verdict.INVALID),
            diagnosis(typed, mistakes) if mistakes else _message(worst, faulty, len(pairs)),
            mistakes,
            parsed=tuple(retype(entry.value) for _, entry in pairs),
            faulty=tuple(scalar.address for scalar, _ in faulty),
        )

    def words_from(self, step: WordStep) -> tuple[list[Words], Verdict]:
        """The words that the learner's own numbers lead to, and what those would deserve."""
        if step.rule is None:
            return [step.words], Verdict.CORRECT
        self._turn_to(step)
        replay = self._ready(Basis.OWN, None, None)
        ends = zip(*map(replay.earlier, step.operands), strict=True)
        words = [step.rule(values) for values in ends if all(map(is_finite, values))]
        if not (sources := self._sources):
            return words, Verdict.CORRECT
        return words if any(sources) else [], Verdict.CARRIED

    def _turn_to(self, step: Step | WordStep) -> None:
        leading = self.sheet.leading_to([step.key])
        self.before = [each for each in leading if isinstance(each, Step) and each is not step]

    @property
    def _sources(self) -> list[Number]:
        """The learner's wrong values that the present step depends on."""
        return [entry.value for step in self.before for entry in self.astray.get(step, ())]

    def _judge(self, scalar: Expr, entry: Entry, carrying: bool) -> Finding:
        true = Span.of(scalar.value)
        if true.meets(entry.claim) or self._follows(scalar, entry, Basis.RIGHT):
            return Finding.CORRECT
        if carrying and self._follows(scalar, entry, Basis.OWN):
            return Finding.CARRIED
        if careless := _careless(entry):
            # A bare 0 or 1 may be short for 0.00 or 1.0, but is not a rounded 0.4 or 0.6.
            bare = entry.places == 0 and -2 < entry.value < 2
            wanted = replace(entry, places=1 if entry.value else 2).span if bare else entry.span
            bases = (Basis.ROUGH, Basis.OWN) if carrying else (Basis.ROUGH,)
            if any(self._reach(scalar, basis, careless).meets(wanted) for basis in bases):
                return Finding.ROUGH
        if not is_finite(scalar.value):
            return Finding.WRONG
        share = 0 < scalar.value < 1 < entry.value and entry.places is not None
        if share and Span.of(multiply(scalar.value, number(100))).meets(entry.claim):
            return Finding.PERCENT
        doubtful = entry.is_short and entry.value and not show(scalar.value, whole=1).exact
        return Finding.SHORT if doubtful else Finding.WRONG

    def _follows(self, scalar: Expr, entry: Entry, basis: Basis) -> bool:
        def ways() -> Iterator[Rounding | None]:
            yield None
            if rounding := _careful(entry):
                yield rounding
                if basis is Basis.RIGHT and self._reach(scalar, basis, _ROUGHEST).meets(entry.span):
                    yield from _HABITS

        return any(self._reach(scalar, basis, way).meets(entry.claim) for way in ways())

    def _reach(
        self, scalar: Expr, basis: Basis, rounding: Rounding | None, mistake: Mistake | None = None
    ) -> Span:
        return self._ready(basis, rounding, mistake).result(scalar)

    def _ready(self, basis: Basis, rounding: Rounding | None, mistake: Mistake | None) -> Replay:
        """A long chain of steps is worked from its start, which keeps the recursion shallow."""
        replay: Replay = self.replay(basis, rounding, mistake)
        if len(self.before) > _DEEP:
            for earlier in self.before:
                for each in earlier.expr.scalars():
                    replay.earlier(each)
        return replay

    def _can_carry(self, pairs: Pairs) -> bool:
        """Zeros, ones, or one number in every box, can follow without any method at all."""
        sources = self._sources
        values = {*(entry.value for _, entry in pairs), *sources}
        repeated = len(sources) > 1 and len(values) == 1
        return any(sources) and not repeated and not values <= {0, 1, -1}

    def _remember(self, step: Step, scalar: Expr, entry: Entry, finding: Finding) -> None:
        """They go on with what they wrote, or with whatever they had before rounding it."""
        if finding is Finding.PERCENT or (finding >= Finding.ROUGH and not entry.value):
            return  # nobody takes the logarithm of their 0.00, or divides by it
        address, strayed = scalar.address, self._sources
        # A wrong count, or a wrong 0.4, is not the rounding of anything.
        plain = (
            entry.places in (0, 1)
            if entry.is_short
            else entry.places == 0 and is_whole(scalar.value)
        )
        exact = entry.places is None or (plain and finding in (Finding.WRONG, Finding.SHORT))
        own = Span.of(entry.value) if exact else entry.span
        if finding in (Finding.CORRECT, Finding.ROUGH):
            reach = self._reach(scalar, Basis.ROUGH, _careless(entry))
            ends = [max(reach.low, own.low), min(reach.high, own.high)] if reach.meets(own) else []
            if finding is Finding.CORRECT or ends:
                right = Span.of(entry.value, scalar.value, *ends)
                self.known[Basis.ROUGH][address] = right
                if finding is Finding.CORRECT:
                    self.known[Basis.RIGHT][address] = right
                self.known[Basis.OWN][address] = Span.of(*right, *entry.claim) if strayed else right
                return
        self.astray.setdefault(step, []).append(entry)
        self.known[Basis.OWN][address] = own

    def _diagnose(self, pairs: Pairs, worst: Finding) -> tuple[Mistake, ...]:
        """The wrong rules that give every entry, with the least rounding that any needs."""
        candidates = mistakes_in([scalar for scalar, _ in pairs], self.known[Basis.RIGHT])
        # One digit is enough to blame a rule for an answer that is wrong whatever the next is.
        claims = [
            e.span if worst is Finding.WRONG and (e.places or 0) > 1 else e.claim for _, e in pairs
        ]

        def fits(basis: Basis, way: Way, mistake: Mistake | None) -> bool:
            return all(
                self._reach(scalar, basis, way(entry), mistake).meets(claim)
                for (scalar, entry), claim in zip(pairs, claims, strict=True)
            )

        for way in (_unrounded, _careful, _careless):
            for basis in (Basis.OWN, Basis.RIGHT) if self._sources else (Basis.ROUGH,):
                found = tuple(mistake for mistake in candidates if fits(basis, way, mistake))
                if found and not fits(basis, way, None):
                    return found
        return ()


def _unrounded(entry: Entry) -> None:
    return None


def _careful(entry: Entry) -> Rounding | None:
    """Working to as many places, or as many significant digits, as the answer has."""
    if entry.places is None or entry.is_short:
        return None
    return Rounding(entry.places if entry.places > 1 else None, entry.significant)


def _careless(entry: Entry) -> Rounding | None:
    """The same however much it loses, allowing for dropped zeros and for digits beyond three."""
    if entry.places is None:
        return None
    significant = 3 if entry.significant > 2 else 2
    return Rounding(max(entry.places, 2), significant, careless=True)


def _message(finding: Finding, faulty: Pairs, count: int) -> str:
    if finding is Finding.CORRECT:
        return "Correct."
    if finding is Finding.CARRIED:
        return FOLLOWS
    if finding is Finding.PERCENT:
        return "If that is a percentage, type % after it."
    if finding is not Finding.WRONG:
        if any(entry.is_short for _, entry in faulty):
            return "That is too few digits to judge. Give at least two significant digits."
        return "Rounding may have lost too much to judge this. Keep more digits as you work."
    if count > 1:
        if len(faulty) == count:
            return "None of the numbers is right."
        return f"{len(faulty)} of the {count} numbers {'is' if len(faulty) == 1 else 'are'} wrong."
    scalar, entry = faulty[0]
    if entry.value and Span.of(negate(scalar.value)).meets(entry.span):
        return f"{entry.text} has the right size but the wrong sign."
    near = Span.of(*(multiply(scalar.value, number(share)) for share in (0.99, 1.01)))
    if entry.places and near.meets(entry.exactly):
        return f"{entry.text} is close, but not right to the digits given. Check your rounding."
    return f"{entry.text} is not right."
