"""Simulated learners, who work a sheet's formulas in plain floats and round in their own way.

They share the formulas with the marker, and none of its arithmetic, rounding or intervals.
"""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from random import Random

from engine.sheet.expr import Expr, Mistake, Op
from engine.sheet.sheet import Step, WordStep

Steps = Iterable[Step | WordStep]

KEYS: Mapping[Op, Callable[..., float]] = {
    Op.ADD: lambda *terms: 0.0 if abs(total := math.fsum(terms)) < 1e-13 else total,
    Op.SUBTRACT: lambda a, b: 0.0 if abs(a - b) < 1e-13 else a - b,
    Op.MULTIPLY: lambda *factors: math.prod(factors),
    Op.DIVIDE: operator.truediv,
    Op.NEGATE: operator.neg,
    Op.POWER: math.pow,
    Op.ROOT: math.sqrt,
    Op.EXP: math.exp,
    Op.LOG: math.log,
    Op.MAX: max,
    Op.MIN: min,
    Op.TANH: math.tanh,
    Op.SIGMOID: lambda x: 1 / (1 + math.exp(-x)),
    Op.IS_POSITIVE: lambda x: float(x > 0),
}


class Habit(StrEnum):
    """Which results a learner rounds before going on with them."""

    NEVER = "never rounds"
    ALWAYS = "rounds every step"
    MIXED = "rounds some steps"
    INSIDE = "rounds inside steps too"


def is_count(value: float) -> bool:
    return abs(value - round(value)) < 1e-11 and (round(value) != 0 or value == 0)


@dataclass(frozen=True)
class Style:
    """`digits` are decimal places or significant digits. Some learners type fractions."""

    habit: Habit = Habit.NEVER
    digits: int = 3
    significant: bool = True
    fractions: bool = False

    @classmethod
    def drawn(cls, rng: Random, habit: Habit | None = None) -> "Style":
        habit = habit or rng.choice(list(Habit))
        return cls(habit, rng.choice((2, 3, 4)), rng.random() < 0.5, rng.random() < 0.2)

    def decimal(self, value: float) -> str:
        if is_count(value):
            return str(round(value))
        value *= 1 + 1e-12  # a half goes up, though its float may lie just below
        if not self.significant:
            return f"{value:.{self.digits}f}"
        scientific = f"{value:.{self.digits - 1}e}"
        places = self.digits - 1 - int(scientific.partition("e")[2])
        return f"{float(scientific):.{max(places, 0)}f}"

    def rounded(self, value: float) -> float:
        """Nobody goes on with zero in place of a small number."""
        return float(self.decimal(value)) or value

    def written(self, value: float) -> str:
        if self.fractions and self.habit is Habit.NEVER:
            fraction = Fraction(value).limit_denominator(2000)
            if math.isclose(fraction, value, rel_tol=1e-13):
                return str(fraction)
        return self.decimal(value)


@dataclass
class Learner:
    """One attempt. `slips` has values miscalculated by no rule at all, by address."""

    style: Style
    rng: Random
    mistake: Mistake | None = None
    slips: Mapping[str, float] = field(default_factory=dict)
    found: dict[str, float] = field(default_factory=dict)
    kept: dict[Expr, float] = field(default_factory=dict)

    def answers(self, steps: Steps) -> dict[str, str]:
        """What they type in each box. An impossible sum raises ValueError or ArithmeticError."""
        typed = {}
        for step in steps:
            if isinstance(step, Step):
                for scalar in step.expr.scalars():
                    self._value(scalar)
                    typed[scalar.address] = self.style.written(self.found[scalar.address])
            else:
                words = step.rule([*map(self._value, step.operands)]) if step.rule else step.words
                words = step.wrong.get(self.mistake, words) if self.mistake else words
                listed = [words] if isinstance(words, str) else list(words)
                if step.any_order:
                    self.rng.shuffle(listed)
                typed[step.key] = self.rng.choice((" ", ", ")).join(listed) or "none"
        return typed

    def _value(self, expr: Expr) -> float:
        if expr not in self.kept:
            self.kept[expr] = self._work(expr)
        return self.kept[expr]

    def _work(self, expr: Expr) -> float:
        if expr.op is Op.GIVEN:
            return float(expr.literal)
        if expr.body is None:
            return KEYS[expr.op](*map(self._operand, expr.args))
        value = self._value(next((r for m, r in expr.wrong if m == self.mistake), expr.body))
        if expr.op is not Op.NAME:
            return value
        value = self.found[expr.address] = self.slips.get(expr.address, value)
        habit = self.style.habit
        rounds = habit is Habit.ALWAYS or (habit is not Habit.NEVER and self.rng.random() < 0.5)
        return self.style.rounded(value) if rounds else value

    def _operand(self, expr: Expr) -> float:
        value = self._value(expr)
        inner = expr
        while inner.body and inner.op is not Op.NAME:
            inner = next((r for m, r in inner.wrong if m == self.mistake), inner.body)
        rounds = self.style.habit is Habit.INSIDE and inner.op in KEYS and self.rng.random() < 0.7
        return self.style.rounded(value) if rounds else value


def guess(true: float, rng: Random) -> str:
    """A number of the right sign within ten times of the true one, and whole if that is whole."""
    value = (true or 1) * 10 ** rng.uniform(-1, 1)
    return str(round(value)) if is_count(true) else Style(digits=3).decimal(value)
