"""A calculation with numbers drawn for each learner, marked step by step."""

from dataclasses import asdict, dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from random import Random
from typing import Any, Self

from engine.calculations import NAMES
from engine.calculations.base import Problem
from engine.calculations.problems import draw_problem
from engine.pages.answering import addresses
from engine.pages.exercises import Exercise
from engine.sheet.answers import read_entries
from engine.sheet.numbers import retype
from engine.sheet.refusal import Refusal
from engine.sheet.sheet import Step, WordStep
from flashcards.practice.quizzes.kinds.base import Kind, Line, Parsed, Prompt, Raw, Reading


@dataclass(frozen=True)
class Generated(Kind):
    """`text` is an optional introduction. Once dealt, `problem` holds the drawn inputs."""

    name = "generated"
    title = "Generated problem"

    calculation: str
    problem: dict[str, Any] = field(default_factory=dict, kw_only=True)

    @cached_property
    def exercise(self) -> Exercise:
        return Exercise(self.calculation, Problem(**self.problem))

    def validate(self) -> None:
        if self.calculation not in NAMES:
            raise Refusal("Choose one of the calculations.", "calculation")

    def deal(self, rng: Random) -> Self:
        return replace(self, problem=asdict(draw_problem(self.calculation, rng)))

    def present(self) -> Prompt:
        """The exercise lays out its own data and boxes."""
        return Prompt(
            self.text,
            "Each step earns marks. A right final answer covers any that you leave blank. "
            "Give fractions, or keep at least three significant digits.",
        )

    def parse(self, raw: Raw) -> Reading:
        """Numbers stay as typed, because their digits say how they were rounded."""
        if not raw:
            return Reading()
        typed = self.exercise.read(raw)
        parsed: dict[str, str] = {}
        unreadable = {}
        for number, step in enumerate(self.exercise.steps, 1):
            cells = {address: typed.get(address, "") for address in addresses(step)}
            if not any(cells.values()):
                continue
            try:
                if isinstance(step, Step):
                    read_entries(list(cells.values()), step.expr.values())
            except Refusal as refusal:
                unreadable[f"answer:{next(iter(cells))}"] = f"Step {number}: {refusal.message}"
            else:
                parsed |= cells
        return Reading(parsed, unreadable)

    def grade(self, parsed: Parsed) -> Fraction:
        return self.exercise.score(self.exercise.mark(parsed)) if parsed else Fraction()

    def explain(self, raw: Raw) -> tuple[Line, ...]:
        marks = self.exercise.mark(self.exercise.read(raw))
        return tuple(
            Line(mark.credit, step.title, typed=mark.typed, key=_key(step), feedback=mark.message)
            if (mark := marks.get(step.key))
            else Line(Fraction(), step.title, key=_key(step))
            for step in self.exercise.steps
        )

    def _with_key(self, edited: Any) -> Self:
        if edited.calculation != self.calculation:
            raise Refusal("The question is now on another calculation.")
        return self


def _key(step: Step | WordStep) -> str:
    if isinstance(step, Step):
        return " ".join(map(retype, step.expr.values()))
    return step.words if isinstance(step.words, str) else " ".join(step.words)
