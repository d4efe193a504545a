"""The line from 0 to 1 in intervals, with the random number that chooses one."""

from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Any

from engine.pages.figures import Scene, scales
from engine.pages.figures.scales import Axis
from engine.sheet import arithmetic
from engine.sheet.charts import NumberLine
from engine.sheet.numbers import show

ROWS, ROW, BAND, MOST_SAID = 3, 16, 26, 30


def layout(figure: NumberLine, scene: Scene) -> dict[str, Any]:
    chances = map(arithmetic.number, figure.probabilities)
    zero: arithmetic.Number = Fraction(0)
    cuts = list(accumulate(chances, arithmetic.add, initial=zero))
    draw = arithmetic.number(figure.draw)
    possible = [i for i, (low, high) in enumerate(pairwise(cuts)) if low < high]
    hit = next((i for i in possible if draw < cuts[i + 1]), possible[-1] if possible else None)
    said = [
        f"{figure.labels[i]} from {show(cuts[i], 3)} to {show(cuts[i + 1], 3)}"
        + f", which holds {show(draw)}" * (i == hit)
        for n, i in enumerate(possible)
        if n < MOST_SAID or i == hit
    ]
    order = sorted(possible, key=lambda i: (i != hit, -figure.probabilities[i]))
    return {
        "charts": {name: _chart(figure, cuts, order, w) for name, w in scales.WIDTHS.items()},
        "draw": show(draw),
        "description": "; ".join(said),
    }


def _chart(
    figure: NumberLine, cuts: list[arithmetic.Number], order: list[int], width: int
) -> dict[str, Any]:
    """`order` has the chosen interval first and then the widest, which get their labels first."""
    x = Axis(0, 1, 10, width - 10)
    rows: list[list[tuple[float, float]]] = [[] for _ in range(ROWS + 1)]

    def claim(row: int, text: str, at: float) -> float | None:
        half = scales.span(text) * 0.54 + 3
        at = max(half - 3, min(at, width - half + 3))
        if any(at - half < right and left < at + half for left, right in rows[row]):
            return None
        rows[row].append((at - half, at + half))
        return round(at, 1)

    intervals, names = [], []
    stripe = {i: n % 2 for n, i in enumerate(sorted(order))}
    for i in order:
        left, right, text = x(cuts[i]), x(cuts[i + 1]), scales.shorten(figure.labels[i])
        middle, chosen = round((left + right) / 2, 1), i == order[0]
        if right - left < 0.5 and not chosen:
            continue
        intervals.append((left, round(max(right - left, 1), 1), stripe[i], chosen))
        for row in range(ROWS):
            # A label further out is joined to its interval by a line, which must cross no other.
            if any(a < middle < b for inner in rows[:row] for a, b in inner):
                break
            if (at := claim(row, text, middle)) is not None:
                names.append((row, at, middle, text, chosen))
                for inner in rows[:row]:
                    inner.append((middle - 1, middle + 1))
                break
    top = 8 + ROW * (1 + max((row for row, *_ in names), default=0))
    ends = [Fraction(0), Fraction(1), *(cuts[i + side] for i in order[:40] for side in (0, 1))]
    numbers = [(claim(ROWS, text := str(show(v, 3, whole=3)), x(v)), text) for v in ends]
    return {
        "width": width,
        "height": top + BAND + 54,
        "top": top,
        "length": width - 20,
        "intervals": intervals[::-1],
        "names": [(-8 - ROW * row, *rest) for row, *rest in names],
        "numbers": [(at, text) for at, text in numbers if at is not None],
        "pointer": x(figure.draw),
        "pointer_label": max(26, min(x(figure.draw), width - 26)),
    }
