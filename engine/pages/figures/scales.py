"""Axes with round ticks, and labels that keep out of each other's way."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any
from unicodedata import east_asian_width

from engine.pages.figures.drawing import Point, arrowhead, points
from engine.sheet import charts
from engine.sheet.arithmetic import number, to_decimal
from engine.sheet.figures import Role, Value
from engine.sheet.numbers import show

# A chart is drawn for a page and for a phone, since scaled-down type could not be read.
WIDTHS = {"wide": 640, "narrow": 326}
LETTER, LINE, LONGEST, HUGE = 7.0, 14, 30, 1e300
Box = tuple[float, float, float, float]


def size(value: Value) -> float:
    """A value as a float that can be subtracted from another; one that is not finite is NaN."""
    if not isinstance(value, float):
        value = float(to_decimal(number(value)))
    return max(-HUGE, min(value, HUGE)) if math.isfinite(value) else math.nan


def drawable(*values: Value) -> bool:
    return not any(math.isnan(size(value)) for value in values)


def span(text: str) -> float:
    """A label's width, erring on the side of a wide face."""
    return sum(_width(character) for character in text)


def _width(character: str) -> float:
    if character in "mwMW%" or east_asian_width(character) in "WF":
        return 12.5
    return 4.6 if character in "fijlrt .,'" else 9 if character.isupper() else 7.9


def shorten(label: str) -> str:
    return label if len(label) <= LONGEST else label[: LONGEST - 1] + "…"


def extent(values: Iterable[float]) -> tuple[float, float]:
    """The least and the greatest, moved apart if they are as good as equal."""
    found = list(values) or [0.0]
    low, high = min(found), max(found)
    if high - low > max(abs(high) * 1e-9, 1 / HUGE):
        return low, high
    pad = abs(high) / 2 if abs(high) > 1 / HUGE else 1
    return low - pad, high + pad


def ticks(low: float, high: float, most: float, *, whole: bool = False) -> list[tuple[float, str]]:
    """Up to about `most` multiples of 1, 2 or 5 times a power of ten, with their labels."""
    rough = max((high - low) / max(most, 2), whole)
    power = Fraction(10) ** math.floor(math.log10(rough))
    step = next(m * power for m in (1, 2, 5, 10, 20) if m * power >= rough)
    multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [(float(i * step), str(show(i * step, whole=12))) for i in multiples]


def room(marks: Sequence[tuple[float, str]]) -> float:
    return LETTER * max((len(label) for _, label in marks), default=1)


@dataclass(frozen=True)
class Axis:
    """Takes the values from `low` to `high` to the pixels from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: Value) -> float:
        share = (size(value) - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)


@dataclass
class Labels:
    """Gives each label the nearest free place inside `bounds`."""

    bounds: Box
    type_size: float = 1
    taken: list[Box] = field(default_factory=list)

    def avoid(self, x: float, y: float, radius: float = 4) -> None:
        self.taken.append((x - radius, y - radius, x + radius, y + radius))

    def avoid_line(self, start: Point, end: Point) -> None:
        parts = math.ceil(math.dist(start, end) / 12) or 1
        for i in range(parts + 1):
            x, y = (a + (b - a) * i / parts for a, b in zip(start, end, strict=True))
            self.avoid(x, y, 1.5)

    def place(
        self, text: str, at: Point, heading: float = 0, bold: bool = False
    ) -> dict[str, Any] | None:
        """A far label has a line back to its point. Where there is no room, there is no label."""
        text = shorten(text)
        across, down = (
            span(text) * self.type_size * (0.57 if bold else 0.5) + 2,
            LINE * self.type_size / 2,
        )
        left, top, right, bottom = self.bounds
        near = [b for b in self.taken if b[1] < at[1] + 130 and b[3] > at[1] - 130]
        for reach, dx, dy in _around(heading) if text else ():
            edge = (at[0] + reach * dx, at[1] + reach * dy)
            x = edge[0] + across * max(-1, min(1.6 * dx, 1))
            y = edge[1] + down * max(-1, min(1.6 * dy, 1))
            x0, y0, x1, y1 = x - across, y - down, x + across, y + down
            inside = left <= x0 and x1 <= right and top <= y0 and y1 <= bottom
            if inside and not any(x0 < c and a < x1 and y0 < d and b < y1 for a, b, c, d in near):
                self.taken.append((x0, y0, x1, y1))
                leader = points(at, edge) if reach > 12 else ""
                return {"text": text, "x": round(x), "y": round(y + 4), "leader": leader}
        return None


def _around(heading: float) -> Iterator[tuple[float, float, float]]:
    for reach in (8, 18, 30, 44, 58, 74, 92, 112):
        for turn in (
            0,
            4,
            -1,
            1,
            -3,
            3,
            -2,
            2,
            *(-0.5, 0.5, -3.5, 3.5, -1.5, 1.5, -2.5, 2.5) * (reach > 8),
        ):
            angle = heading + turn * math.pi / 4
            yield reach, math.cos(angle), math.sin(angle)


def marks(found: Sequence[charts.Point], x: Axis, y: Axis, labels: Labels) -> list[dict[str, Any]]:
    """Dots and arrows. Those with a part to play get the first choice of place for a label."""
    order = [Role.CHOSEN, Role.RELATED, Role.PLAIN, Role.FADED]
    drawn: list[dict[str, Any]] = []
    for point in sorted(found, key=lambda p: order.index(p.role)):
        at = (x(point.x), y(point.y))
        start = (x(point.start[0]), y(point.start[1])) if point.start else at
        mark: dict[str, Any] = {"point": point, "x": at[0], "y": at[1], "says": says(point)}
        if math.dist(start, at) > 3:
            labels.avoid_line(start, at)
            heading = math.atan2(at[1] - start[1], at[0] - start[0])
            mark |= {"shaft": points(start, at), "head": arrowhead(start, at, 10)}
            mark["heading"] = heading
        labels.avoid(*at)
        drawn.append(mark)
    for mark in drawn:
        point, at = mark["point"], (mark["x"], mark["y"])
        mark["label"] = labels.place(
            point.label, at, mark.get("heading", 0), point.role is Role.CHOSEN
        )
    return drawn[::-1]


def pair(x: Value, y: Value) -> str:
    return f"({show(x, 3)}, {show(y, 3)})"


def says(point: charts.Point) -> str:
    start = f"from {pair(*point.start)} to " if point.start else ""
    return f"{point.label} {start}{pair(point.x, point.y)}".strip()


def grid(x: Axis, y: Axis, across: Sequence[Any], up: Sequence[Any]) -> dict[str, Any]:
    """The context of `figures/axes.html`, from the ticks of each axis."""
    return {
        "left": x.start,
        "right": x.end,
        "bottom": y.start,
        "top": y.end,
        "middle": round((x.start + x.end) / 2),
        "across": [(x(value), label, not value) for value, label in across],
        "up": [(y(value), label, not value) for value, label in up],
    }
