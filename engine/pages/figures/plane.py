"""Points and arrows on equal scales, so that angles and distances are true."""

import math
from typing import Any

from engine.pages.figures import Scene, scales
from engine.pages.figures.drawing import Point, points
from engine.pages.figures.scales import Axis, Labels, size
from engine.sheet import charts

TOP, BELOW, PAD, ARC = 24, 42, 30, 34
CROWD, SMALL_TYPE = 20, 0.85


def layout(figure: charts.Plane, scene: Scene) -> dict[str, Any]:
    found = [p for p in figure.points if scales.drawable(p.x, p.y, *(p.start or ()))]
    return {
        "charts": {name: _chart(figure, found, width) for name, width in scales.WIDTHS.items()},
        "description": "; ".join(filter(None, [*map(scales.says, found), figure.angle_label])),
    }


def _chart(figure: charts.Plane, found: list[charts.Point], width: int) -> dict[str, Any]:
    corners = [(size(x), size(y)) for p in found for x, y in ((p.x, p.y), p.start or (p.x, p.y))]
    xs, ys = zip(*corners, *[(0.0, 0.0)] * bool(figure.angle or len(set(corners)) < 2), strict=True)
    wide, tall = max(xs) - min(xs), max(ys) - min(ys)
    if max(wide, tall) <= max(*map(abs, xs + ys), 1 / scales.HUGE) * 1e-9:
        wide = tall = max(map(abs, xs + ys)) if max(map(abs, xs + ys)) > 1 / scales.HUGE else 2
    centre = (max(xs) + min(xs)) / 2, (max(ys) + min(ys)) / 2
    reach = max(wide, tall)
    left = min(14 + scales.room(scales.ticks(centre[1] - reach, centre[1] + reach, 20)), 110)

    # Many labels need room even where the points themselves lie along a line.
    across, most, least = width - left - 8, *((480, 360) if len(found) > CROWD else (320, 170))
    unit = max(wide / (across - 2 * PAD), tall / (most - 2 * PAD))
    up = round(max(least, tall / unit + 2 * PAD))
    x = Axis(centre[0] - unit * across / 2, centre[0] + unit * across / 2, left, left + across)
    y = Axis(centre[1] - unit * up / 2, centre[1] + unit * up / 2, TOP + up, TOP)
    gap = max(40, scales.room(scales.ticks(x.low, x.high, across / 40)) + 12)
    on_x, on_y = scales.ticks(x.low, x.high, across / gap), scales.ticks(y.low, y.high, up / gap)

    labels = Labels((left + 1, TOP, width, TOP + up), SMALL_TYPE if len(found) > CROWD else 1)
    ends = [figure.points[i] for i in figure.angle or ()]
    arc = _arc(ends, x, y, figure.angle_label, labels) if ends else None
    return scales.grid(x, y, on_x, on_y) | {
        "width": width,
        "height": TOP + up + BELOW,
        "crowded": len(found) > CROWD,
        "arc": arc,
        "marks": scales.marks(found, x, y, labels),
    }


def _arc(
    ends: list[charts.Point], x: Axis, y: Axis, label: str, labels: Labels
) -> dict[str, Any] | None:
    if not all(scales.drawable(p.x, p.y) and (p.x or p.y) for p in ends):
        return None
    origin, tips = (x(0), y(0)), [(x(p.x), y(p.y)) for p in ends]
    shorter = min(math.dist(origin, tip) for tip in tips)
    first, second = (math.atan2(-size(p.y), size(p.x)) for p in ends)
    turn = math.remainder(second - first, math.tau)

    # A narrow angle is marked further out, where its label fits between the arrows.
    arc = round(max(ARC, min(13 / max(abs(turn) / 2, 0.01), 0.85 * shorter, 3 * ARC)))

    def at(share: float, radius: float = arc) -> Point:
        angle = first + share * turn
        return origin[0] + radius * math.cos(angle), origin[1] + radius * math.sin(angle)

    for tip in tips:
        labels.avoid_line(origin, tip)
        labels.avoid(*tip)
    return {
        "path": f"M{points(origin, at(0))} A{arc},{arc} 0 0 {int(turn > 0)} {points(at(1))}Z",
        "label": labels.place(label, at(0.5), first + turn / 2),
    }
