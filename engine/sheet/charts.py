"""Figures with a scale, as plain data. `engine.pages.figures` draws them."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.sheet.figures import Figure, Pick, Role, Value


@dataclass(frozen=True, kw_only=True)
class Bars(Figure):
    """A bar for each label in each named series. `cut` draws a line after so many labels."""

    labels: Sequence[str]
    series: Sequence[tuple[str, Sequence[Value]]]
    marked: Sequence[int] = ()
    picks: Sequence[Pick] = ()
    cut: int | None = None
    cut_label: str = ""


@dataclass(frozen=True)
class Point:
    """A labelled dot, or with a `start` an arrow from there."""

    label: str
    x: Value
    y: Value
    role: Role = Role.PLAIN
    start: tuple[Value, Value] | None = None


@dataclass(frozen=True, kw_only=True)
class Plane(Figure):
    """Points on equal scales. `angle` marks the angle at the origin between two of them."""

    points: Sequence[Point]
    axes: tuple[str, str] = ("", "")
    angle: tuple[int, int] | None = None
    angle_label: str = ""


@dataclass(frozen=True, kw_only=True)
class NumberLine(Figure):
    """The line from 0 to 1, cut into a labelled interval [low, high) for each probability."""

    labels: Sequence[str]
    probabilities: Sequence[Value]
    draw: Value


@dataclass(frozen=True, kw_only=True)
class Curve(Figure):
    """Named lines through (x, y) points, with any single points marked on them."""

    series: Sequence[tuple[str, Sequence[tuple[Value, Value]]]]
    axes: tuple[str, str]
    marks: Sequence[Point] = ()
