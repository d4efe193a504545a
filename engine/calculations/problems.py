"""Drawing problems whose numbers tell the likely mistakes apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from random import Random

from engine.calculations import calculation
from engine.calculations.base import Problem
from engine.sheet.arithmetic import Number, is_finite, to_decimal
from engine.sheet.expr import Mistake
from engine.sheet.intervals import Replay, Rounding, mistakes_in
from engine.sheet.refusal import Refusal
from engine.sheet.sheet import Sheet, Step, Words, WordStep, within

# Two values are told apart if they differ by more than rounded working can.
APART = 0.04
# A choice of word must survive this much rounding of the probabilities behind it.
MARGIN = 0.025
USUAL_DRAWS, MOST_DRAWS = 6, 30

Outcome = Mapping[str, Sequence[Number] | Words]
"""Each step's result, by its key."""


@dataclass(frozen=True)
class Drawn:
    problem: Problem
    sheet: Sheet

    @cached_property
    def steps(self) -> list[Step | WordStep]:
        return self.sheet.leading_to([self.problem.answer])

    @cached_property
    def mistakes(self) -> list[Mistake]:
        scalars = [x for step in self.steps if isinstance(step, Step) for x in step.expr.scalars()]
        worded = [m for step in self.steps if isinstance(step, WordStep) for m in step.wrong]
        return list(dict.fromkeys([*mistakes_in(scalars), *worded]))

    def outcome(self, mistake: Mistake | None = None) -> Outcome:
        replay = Replay(mistake=mistake)
        return {
            step.key: [replay.earlier(x).low if mistake else x.value for x in step.expr.scalars()]
            if isinstance(step, Step)
            else step.wrong.get(mistake, step.words)
            if mistake
            else step.words
            for step in self.steps
        }

    @property
    def is_fragile(self) -> bool:
        """Whether rounding could change a word, by moving an edge or reordering a near tie."""
        chosen = [(s, s.rule) for s in self.steps if isinstance(s, WordStep) and s.rule]
        vectors = (s.expr.values() for s in self.steps if chosen and isinstance(s, Step))
        return any(
            rule([float(x.value) + shift for x in step.operands]) != step.words
            for step, rule in chosen
            for shift in (-MARGIN, MARGIN)
        ) or any(
            0 < abs(float(a) - float(b)) < MARGIN
            for values in vectors
            for a, b in combinations(values, 2)
        )

    @property
    def spread(self) -> float:
        """How widely working to two places can move a step, as a share of the step's size."""
        replay, widest = Replay(rounding=Rounding(2)), 0.0
        for step in self.steps:
            scalars = step.expr.scalars() if isinstance(step, Step) else []
            if size := max((abs(float(x.value)) for x in scalars), default=0):
                widths = (float(high) - float(low) for low, high in map(replay.earlier, scalars))
                widest = max(widest, max(widths) / size)
        return widest

    def penalty(self, target: str) -> int:
        """0 for a good problem. An unfair one is worst, then one that hides the target."""
        right = self.outcome()
        final = [key for key in right if within(key, self.problem.answer)]
        outcomes = {mistake: self.outcome(mistake) for mistake in self.mistakes}
        # A mistake shows first at one step, and is looked for there and in the answer.
        first = {
            mistake: key
            for mistake, outcome in outcomes.items()
            if (key := next((k for k in right if _differ(outcome[k], right[k], 1e-9)), None))
        }
        faint = {m for m, key in first.items() if not _differ(outcomes[m][key], right[key])}
        clashes = sum(
            not any(_differ(outcomes[a][key], outcomes[b][key]) for key in keys)
            for a, b in combinations(first, 2)
            if a.id != b.id
            for keys in (final, *[[first[a]]] * (first[a] == first[b]))
        )
        lost = sum(not any(_differ(outcomes[m][k], right[k]) for k in final) for m in first)
        hidden = target not in {mistake.id for mistake in first if mistake not in faint}
        guessable = sum(_guessable(right[key]) for key in final)
        zeros = sum(not isinstance(v, str | tuple) and not any(v) for v in right.values())
        return (
            2000 * self.is_fragile
            + 1000 * (hidden and bool(target))
            + 100 * guessable
            + 3 * (zeros + len(faint))
            + int(min(8, self.spread / APART))
            + clashes
            + lost
        )


def _differ(a: Sequence[Number] | Words, b: Sequence[Number] | Words, by: float = APART) -> bool:
    if isinstance(a, str | tuple) or isinstance(b, str | tuple):
        return a != b
    if not all(map(is_finite, [*a, *b])):
        return list(map(str, a)) != list(map(str, b))
    xs, ys = ([float(to_decimal(value)) for value in values] for values in (a, b))
    scale = max(map(abs, [*xs, *ys]))
    return any(abs(x - y) > by * scale for x, y in zip(xs, ys, strict=True))


def _guessable(result: Sequence[Number] | Words) -> bool:
    if isinstance(result, str | tuple):
        return not result
    return all(not is_finite(value) or value in (0, 1) for value in result)


def draw_problem(name: str, rng: Random, target: str = "") -> Problem:
    """A fresh problem. With a `target`, one on which the mistake with that id would show.

    Without one, a mistake is chosen, so that each gets its turn.
    """
    chosen = calculation(name)
    best: tuple[int, Problem] | None = None
    insist = bool(target)
    for count in range(1, MOST_DRAWS + 1):
        problem = chosen.draw(rng)
        try:
            drawn = Drawn(problem, chosen.run(problem.inputs))
        except Refusal:
            continue
        if not target and drawn.mistakes:
            target = rng.choice(sorted({mistake.id for mistake in drawn.mistakes}))
        penalty = drawn.penalty(target)
        if best is None or penalty < best[0]:
            best = (penalty, problem)
        settled = best[0] < (1000 if insist else 2000)
        enough = settled and count >= USUAL_DRAWS * (1 if best[0] < 100 else 2)
        if not penalty or enough:
            break
    assert best, f"{name} drew {MOST_DRAWS} problems that it refuses"
    return best[1]
