"""Evaluating a sheet again as a learner might: rounding, carrying their own values, or erring.

A value is a span from the lowest to the highest that such working can reach.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache, reduce
from typing import NamedTuple

from engine.sheet.arithmetic import NAN, ZERO, Number, is_finite, is_nan, is_whole, to_decimal
from engine.sheet.expr import PRIMITIVES, Expr, Mistake, Op
from engine.sheet.numbers import places_for, round_to

# How much of a value rounding may lose, where its relative size matters. The first is the most
# that two significant digits lose; the second, for the parts of one step, that three do.
STEP_LOSS, PART_LOSS = 0.05, 0.005

# Replays of one sheet repeat much of each other's work, and these operations are the slow ones.
_PRIMITIVES = dict(PRIMITIVES) | {
    op: lru_cache(maxsize=512, typed=True)(PRIMITIVES[op])
    for op in (Op.POWER, Op.ROOT, Op.EXP, Op.LOG, Op.TANH, Op.SIGMOID)
}
_RISING = {Op.ADD, Op.MAX, Op.MIN}
# Under the first of these only the absolute error of an operand matters; the second change nothing.
_ABSOLUTE = {Op.ADD, Op.SUBTRACT, Op.EXP, Op.TANH, Op.SIGMOID}
_NEUTRAL = {Op.MULTIPLY, Op.NEGATE, Op.MAX, Op.MIN}


class Span(NamedTuple):
    low: Number
    high: Number

    @classmethod
    def of(cls, *values: Number) -> "Span":
        """The least span that holds the values. Rounding alone never reaches an infinity."""
        kept = [*filter(is_finite, values)] or [v for v in values if not is_nan(v)] or [NAN]
        return cls(kept[0], kept[0]) if len(kept) == 1 else cls(min(kept), max(kept))

    @property
    def is_point(self) -> bool:
        return self.low is self.high or self.low == self.high

    @property
    def ends(self) -> tuple[Number, ...]:
        return (self.low,) if self.is_point else self

    def meets(self, other: "Span") -> bool:
        return not is_nan(self.low) and self.low <= other.high and other.low <= self.high


@dataclass(frozen=True)
class Rounding:
    """To so many places, or significant digits, or either.

    If `always`, every step is rounded, and with `parts` every operation in it too. Otherwise each
    may be rounded or not, which is what makes a span. `careless` rounding goes on however much of
    a value it loses, in any part of any step.
    """

    places: int | None = None
    significant: int | None = None
    always: bool = False
    parts: bool = True
    careless: bool = False

    def of(self, value: Number, loss: float | None) -> list[Number]:
        """What a value may be rounded to, losing no more than this share of it."""
        if is_whole(value) or not is_finite(value) or not value:  # nobody rounds a count
            return [value]
        decimal = to_decimal(value)
        if not -30 < decimal.adjusted() < 15:
            return [value]
        options = set() if self.places is None else {self.places}
        if self.significant:
            options.add(places_for(decimal, self.significant))
        rounded: list[Number] = [round_to(decimal, places) for places in options]
        if loss is not None:
            rounded = [
                r
                for r in rounded
                if r and (self.careless or abs(float(r) / float(decimal) - 1) <= loss)
            ]
        return rounded or [value]

    def apply(self, span: Span, loss: float | None) -> Span:
        ends = span.ends
        return Span.of(
            *(r for end in ends for r in self.of(end, loss)), *([] if self.always else ends)
        )


@dataclass(eq=False)
class Replay:
    """One way of working a sheet. `known` has the values that were written down, by address."""

    known: Mapping[str, Span] = field(default_factory=dict)
    rounding: Rounding | None = None
    mistake: Mistake | None = None
    _seen: dict[tuple[Expr, bool, bool], Span] = field(default_factory=dict)

    def result(self, scalar: Expr) -> Span:
        """An element of the step being marked, before the learner rounds it."""
        assert scalar.body
        return self._span(scalar.body, absolute=True, own=True)

    def earlier(self, scalar: Expr) -> Span:
        """An element of an earlier step. Calling this in order keeps the recursion shallow."""
        assert scalar.body
        return self.known.get(scalar.address) or self._span(scalar.body, absolute=True, own=False)

    def _span(self, expr: Expr, absolute: bool, own: bool) -> Span:
        if expr.op is Op.GIVEN:
            return Span(expr.literal, expr.literal)
        key = (expr, absolute, own) if self.rounding else (expr, True, True)
        if (span := self._seen.get(key)) is None:
            span = self._seen[key] = self._evaluate(expr, absolute, own)
        return span

    def _evaluate(self, expr: Expr, absolute: bool, own: bool) -> Span:
        if expr.address:
            return self.earlier(expr)
        if expr.body:
            rule = next((r for mistake, r in expr.wrong if mistake == self.mistake), expr.body)
            return self._span(rule, absolute, own)
        absolute = expr.op in _ABSOLUTE or (absolute and expr.op in _NEUTRAL)
        spans = [self._operand(arg, absolute, own) for arg in expr.args]
        primitive = _PRIMITIVES[expr.op]
        if all(span.is_point for span in spans):
            # Most of a sheet is untouched by any one mistake, and has been computed already.
            same = all(span.low is arg.value for span, arg in zip(spans, expr.args, strict=True))
            value = expr.value if same else primitive(*(span.low for span in spans))
            return Span(value, value)
        if expr.op in _RISING or len(spans) == 1:
            return Span.of(*(primitive(*ends) for ends in zip(*spans, strict=True)))
        return reduce(lambda a, b: _corners(expr.op, primitive, a, b), spans)

    def _operand(self, expr: Expr, absolute: bool, own: bool) -> Span:
        span, rounding, inner = self._span(expr, absolute, own), self.rounding, expr
        if not rounding:
            return span
        while inner.body and inner.op is not Op.NAME:
            inner = next((r for m, r in inner.wrong if m == self.mistake), inner.body)
        if inner.address in self.known:
            return span
        if inner.op is Op.NAME:
            return rounding.apply(span, None if absolute else STEP_LOSS)
        if (
            rounding.parts
            and (own or rounding.always or rounding.careless)
            and (inner.op is not Op.GIVEN or _computed(inner))
        ):
            loss = STEP_LOSS if rounding.always else PART_LOSS
            return rounding.apply(span, None if absolute else loss)
        return span


def _computed(given: Expr) -> bool:
    """Whether a given is a rounded result, such as a weight from a table that NumPy made."""
    return not isinstance(given.literal, Fraction)


def _corners(op: Op, primitive: Callable[..., Number], a: Span, b: Span) -> Span:
    if is_nan(a.low) or is_nan(b.low) or (op is Op.DIVIDE and b.low < 0 < b.high):
        return Span(NAN, NAN)
    lefts = [*a.ends, ZERO] if op is Op.POWER and a.low < 0 < a.high else a.ends
    return Span.of(*(primitive(x, y) for x in lefts for y in b.ends))


def mistakes_in(roots: list[Expr], known: Mapping[str, Span] | None = None) -> list[Mistake]:
    """The wrong rules in these step elements, and in the earlier ones that are not `known`."""
    found: dict[Mistake, None] = {}
    pending, seen = [root.body for root in roots if root.body], set()
    while pending:
        expr = pending.pop()
        if expr in seen or (known and expr.address in known):
            continue
        seen.add(expr)
        found |= {mistake: None for mistake, _ in expr.wrong}
        pending += [expr.body] if expr.body else expr.args
    return list(found)
