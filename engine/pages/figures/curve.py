"""Lines through points. Each series has its own pattern of dashes."""

from itertools import pairwise
from typing import Any

from engine.pages.figures import Scene, scales
from engine.pages.figures.drawing import Point, points
from engine.pages.figures.scales import Axis, Labels, size
from engine.sheet.charts import Curve

TOP, BELOW, MOST_DOTS, STYLES = 26, 42, 16, 5


def layout(figure: Curve, scene: Scene) -> dict[str, Any]:
    lines = [
        [(size(x), size(y)) for x, y in line if scales.drawable(x, y)] for _, line in figure.series
    ]
    names = [name for name, _ in figure.series]
    said = [_says(name, line) for name, line in zip(names, lines, strict=True) if line]
    said += [scales.says(mark) for mark in figure.marks if scales.drawable(mark.x, mark.y)]
    return {
        "charts": {name: _chart(figure, lines, width) for name, width in scales.WIDTHS.items()},
        "legend": [(i % STYLES, name) for i, name in enumerate(names) if len(names) > 1],
        "description": f"{figure.axes[1]} against {figure.axes[0]}. " + "; ".join(said),
    }


def _says(name: str, line: list[Point]) -> str:
    chosen = sorted({round(i * (len(line) - 1) / 6) for i in range(7)})
    return f"{name} passes through " + ", ".join(scales.pair(*line[i]) for i in chosen)


def _chart(figure: Curve, lines: list[list[Point]], width: int) -> dict[str, Any]:
    found = [p for p in figure.marks if scales.drawable(p.x, p.y, *(p.start or ()))]
    every = [point for line in lines for point in line]
    every += [(size(x), size(y)) for p in found for x, y in ((p.x, p.y), p.start or (p.x, p.y))]
    low, high = scales.extent(y for _, y in every)
    if 0 < low < high / 3:
        low = 0
    pad, up = (high - low) / 16, 130 + width // 5
    y = Axis(low - pad * bool(low), high + pad, TOP + up, TOP)
    on_y = scales.ticks(y.low, y.high, up / 34)
    x = Axis(*scales.extent(x for x, _ in every), 14 + scales.room(on_y), width - 18)
    gap = max(44, scales.room(scales.ticks(x.low, x.high, 8)) + 16)
    whole = all(x.is_integer() for x, _ in every) and x.high - x.low >= 1
    on_x = scales.ticks(x.low, x.high, (x.end - x.start) / gap, whole=whole)

    labels = Labels((x.start + 1, TOP - 6, width, TOP + up))
    paths = [[(x(a), y(b)) for a, b in line] for line in lines]
    for path in paths if found else ():
        for start, end in pairwise(path[:: 1 + len(path) // 80] + path[-1:]):
            labels.avoid_line(start, end)
    return scales.grid(x, y, on_x, on_y) | {
        "width": width,
        "height": TOP + up + BELOW,
        "lines": [
            (i % STYLES, points(*path), path if len(path) <= MOST_DOTS else ())
            for i, path in enumerate(paths)
        ],
        "marks": scales.marks(found, x, y, labels),
    }
