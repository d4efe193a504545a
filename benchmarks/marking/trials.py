"""Setting one calculation's problems to simulated learners, and tallying their marks."""

import math
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random

from benchmarks.marking.learners import Habit, Learner, Style, guess, is_count
from engine.calculations.problems import Drawn, draw_problem
from engine.pages.answering import addresses
from engine.pages.exercises import Exercise
from engine.sheet.marking import Mark, Verdict
from engine.sheet.sheet import Step, WordStep

MOST_DIGITS = 6


@dataclass
class Tally:
    """Every observation of each measure, and the attempts behind the faults."""

    seen: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    faults: list[str] = field(default_factory=list)

    def note(self, **measures: float) -> None:
        for measure, value in measures.items():
            self.seen[measure].append(value)

    def mean(self, measure: str) -> float | None:
        values = self.seen[measure]
        return sum(values) / len(values) if values else None


class Trial:
    """One drawn problem, and the attempts at it."""

    def __init__(self, name: str, rng: Random, tally: Tally) -> None:
        start = time.process_time()
        self.exercise = Exercise(name, draw_problem(name, rng))
        tally.note(draw=time.process_time() - start)
        self.rng, self.tally, self.steps = rng, tally, self.exercise.steps
        self.final = [step for step in self.steps if step.key in self.exercise.final]
        self.exact = Learner(Style(), rng)
        self.exact.answers(self.steps)

    def mark(self, answers: Mapping[str, str]) -> dict[str, Mark]:
        start = time.process_time()
        marks = self.exercise.mark(answers)
        self.tally.note(mark=time.process_time() - start)
        return marks

    def fault(self, what: str, who: object, marks: Mapping[str, Mark]) -> None:
        said = {key: f"{each.typed}: {each.verdict} {each.ids}" for key, each in marks.items()}
        self.tally.faults.append(f"{what}: {who} {self.exercise.problem.inputs} {said}")

    def answered(self) -> Sequence[Step | WordStep]:
        """All the steps, some of them, or the answer alone."""
        share = self.rng.choice((1, 0.5, 0))
        return [step for step in self.steps if step in self.final or self.rng.random() < share]

    def right(self, habit: Habit) -> None:
        style = Style.drawn(self.rng, habit)
        marks = self.mark(Learner(style, self.rng).answers(self.answered()))
        verdicts = {each.verdict for each in marks.values()}
        rejected, asked = verdicts & {Verdict.WRONG, Verdict.CARRIED}, Verdict.INVALID in verdicts
        self.tally.note(rejected=bool(rejected), asked=asked, **{f"asked {style.digits}": asked})
        if rejected:
            self.fault("rejected", style, marks)

    def mistaken(self) -> None:
        """One named mistake that changes an answer. Asked for more digits, they use one more."""
        mistakes = Drawn(self.exercise.problem, self.exercise.sheet).mistakes
        steps, style = self.answered(), Style.drawn(self.rng)
        fine = Style(digits=9)
        for mistake in self.rng.sample(mistakes, len(mistakes)):
            # One word out of three cannot say which sum behind it went wrong.
            telling = [s for s in steps if isinstance(s, Step) or mistake in s.wrong]
            try:
                right, wrong = (
                    Learner(fine, Random(0), m).answers(telling) for m in (None, mistake)
                )
                if wrong == right:
                    continue
                for digits in range(style.digits, MOST_DIGITS + 1):
                    learner = Learner(replace(style, digits=digits), self.rng, mistake)
                    marks = self.mark(learner.answers(steps))
                    first = next((m for m in marks.values() if m.credit < 1), None)
                    if not first or first.verdict is not Verdict.INVALID:
                        break
            except (ValueError, ArithmeticError):  # their calculator would stop them
                continue
            ids = first.ids if first else []
            self.tally.note(
                diagnosed=mistake.id in ids, alone=ids == [mistake.id], missed=not first
            )
            if mistake.id not in ids:
                self.fault("undiagnosed", (mistake.id, learner.style), marks)
            return

    def slipping(self) -> None:
        """One number miscalculated, and the right method from there on."""
        early = [s for s in self.steps if isinstance(s, Step) and s not in self.final]
        if not early:
            return
        step = self.rng.choice(early)
        address = self.rng.choice(addresses(step))
        true = self.exact.found[address]
        slip = true + self.rng.randint(1, 3) if is_count(true) else true * self.rng.uniform(1.3, 2)
        style, later = Style.drawn(self.rng), self.steps[self.steps.index(step) + 1 :]
        try:
            marks = self.mark(Learner(style, self.rng, slips={address: slip}).answers(self.steps))
        except (ValueError, ArithmeticError):
            return
        verdicts = [marks[each.key].verdict for each in later]
        for verdict in verdicts:
            if verdict in (Verdict.CARRIED, Verdict.WRONG):
                self.tally.note(carried=verdict is Verdict.CARRIED)
        if Verdict.WRONG in verdicts:
            self.fault("not carried", (address, style), marks)

    def guessing(self) -> None:
        """Random numbers, and then zeros. A guess that hits a count exactly is a right answer."""
        boxes = [address for step in self.answered() for address in addresses(step)]
        true = {address: self.exact.found.get(address, math.e) for address in boxes}
        typed = {address: guess(true[address], self.rng) for address in boxes}
        marks = self.mark(typed)
        for step in self.steps:
            if step.key in marks:
                hit = all(float(typed[a]) == true[a] for a in addresses(step))
                self.tally.note(guessed=bool(marks[step.key].credit) and not hit, lucky=hit)
                if marks[step.key].credit and not hit:
                    self.fault("guessed", step.key, marks)
        self.tally.note(zeros=self.exercise.score(self.mark(dict.fromkeys(boxes, "0"))) > 0)

    def off(self, percent: int) -> None:
        """The answer alone to three significant digits, with its largest number off by so much."""
        typed = self.exact.answers(self.final)
        numbers = {a: self.exact.found[a] for a in typed if self.exact.found.get(a)}
        if numbers:
            address = max(numbers, key=lambda a: abs(numbers[a]))
            factor = 1 + self.rng.choice((-1, 1)) * percent / 100
            typed[address] = self.exact.style.decimal(numbers[address] * factor)
            self.tally.note(**{f"off {percent}": self.exercise.solved(self.mark(typed))})


def simulate(name: str, problems: int, seed: int = 0) -> Tally:
    tally = Tally()
    for count in range(problems):
        trial = Trial(name, Random(f"{name} {seed} {count}"), tally)
        for habit in Habit:
            trial.right(habit)
        trial.mistaken()
        trial.slipping()
        trial.guessing()
        trial.off(2)
        trial.off(5)
    return tally
