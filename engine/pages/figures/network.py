"""Boxes of numbers on a grid, joined by arrows."""

import math
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from engine.pages.figures import Scene
from engine.pages.figures.drawing import CHARACTER, Point, arrowhead, points
from engine.sheet.figures import Edge, Network, Node
from engine.sheet.numbers import show

LINE, PADDING, MARGIN, LOOP = 17, 9, 6, 46
MOST_LINES = 10


@dataclass(frozen=True)
class Placed:
    centre: Point
    width: float
    height: float

    def rim(self, towards: Point, gap: float) -> Point:
        """Where the line from the centre leaves the box."""
        dx, dy = towards[0] - self.centre[0], towards[1] - self.centre[1]
        reach = max(abs(dx) / (self.width / 2 + gap), abs(dy) / (self.height / 2 + gap))
        return self.centre[0] + dx / reach, self.centre[1] + dy / reach


def _lines(node: Node) -> list[tuple[str, str, bool]]:
    """Each line's label, number and whether it is marked. A long vector keeps its marked lines."""
    lines = [
        (node.labels[i][:16] if node.labels else "", str(show(value, places=3)), i in node.marked)
        for i, value in enumerate(node.values)
    ]
    if len(lines) <= MOST_LINES:
        return lines
    return [
        *(line for i, line in enumerate(lines) if i < MOST_LINES - 2 or line[2]),
        ("", "⋮", False),
    ]


def layout(figure: Network, scene: Scene) -> dict[str, Any]:
    lines = {node.key: _lines(node) for node in figure.nodes}
    sizes, widths, heights = (
        {},
        [0.0] * (1 + max(n.column for n in figure.nodes)),
        [0.0] * (1 + max(n.row for n in figure.nodes)),
    )
    for node in figure.nodes:
        longest = max(
            [len(node.title) + 1, *(len(a) + len(b) + bool(a) for a, b, _ in lines[node.key])]
        )
        sizes[node.key] = (
            longest * CHARACTER + 2 * PADDING,
            LINE * (1 + len(lines[node.key])) + PADDING * 1.5,
        )
        widths[node.column] = max(widths[node.column], sizes[node.key][0])
        heights[node.row] = max(heights[node.row], sizes[node.key][1])

    row_of = {node.key: node.row for node in figure.nodes}
    level = [edge for edge in figure.edges if row_of[edge.start] == row_of[edge.end]]
    across = max([42, *(len(edge.label) * CHARACTER + 20 for edge in level)])
    top = MARGIN + LOOP * any(edge.start == edge.end for edge in figure.edges)
    lefts = list(accumulate((width + across for width in widths), initial=MARGIN))
    tops = list(accumulate((height + 38 for height in heights), initial=top))
    placed = {
        n.key: Placed(
            (lefts[n.column] + widths[n.column] / 2, tops[n.row] + heights[n.row] / 2),
            *sizes[n.key],
        )
        for n in figure.nodes
    }
    pairs = {(edge.start, edge.end) for edge in figure.edges}
    return {
        "width": math.ceil(lefts[-1] - across + MARGIN),
        "height": math.ceil(tops[-1] - 38 + MARGIN),
        "nodes": [_node(node, placed[node.key], lines[node.key]) for node in figure.nodes],
        "edges": [
            _edge(edge, placed[edge.start], placed[edge.end], (edge.end, edge.start) in pairs)
            for edge in figure.edges
        ],
        "description": "; ".join(
            f"{node.title}: {', '.join(f'{a} {b}'.strip() for a, b, _ in lines[node.key])}".rstrip(
                ": "
            )
            for node in figure.nodes
        ),
    }


def _node(node: Node, box: Placed, lines: list[tuple[str, str, bool]]) -> dict[str, Any]:
    x, y = round(box.centre[0] - box.width / 2), round(box.centre[1] - box.height / 2)
    return {
        "node": node,
        "x": x,
        "y": y,
        "width": round(box.width),
        "height": round(box.height),
        "middle": round(box.centre[0]),
        "left": x + PADDING,
        "right": round(x + box.width - PADDING),
        "baseline": y + LINE + 2,
        "lines": [(y + LINE * (i + 2) + 2, *line) for i, line in enumerate(lines)],
    }


def _edge(edge: Edge, start: Placed, end: Placed, two_way: bool) -> dict[str, Any]:
    if edge.start == edge.end:
        x, y = start.centre[0], start.centre[1] - start.height / 2
        curve = ((x + 14, y), (x + 40, y - 38), (x - 40, y - 38), (x - 14, y - 1))
        path, head, label = (
            f"M{points(curve[0])} C{points(*curve[1:])}",
            arrowhead(*curve[2:]),
            (x, y - 35),
        )
        return {
            "edge": edge,
            "path": path,
            "head": head,
            "x": round(label[0]),
            "y": round(label[1]),
        }
    a, b = start.rim(end.centre, 0), end.rim(start.centre, 2)
    span = math.dist(a, b)
    normal = ((b[1] - a[1]) / span, (a[0] - b[0]) / span)
    if two_way:
        a, b = ((x + 7 * normal[0], y + 7 * normal[1]) for x, y in (a, b))
    elif normal[1] > 0 or normal[0] < -0.9:  # a lone label goes above its arrow, or to the right
        normal = (-normal[0], -normal[1])
    # Off the middle, where a diagonal arrow would cross it.
    along = 0.5 if two_way or normal[0] else 0.25
    away = len(edge.label) * CHARACTER / 2 + 8
    return {
        "edge": edge,
        "path": f"M{points(a, b)}",
        "head": arrowhead(a, b),
        "x": round(a[0] + (b[0] - a[0]) * along + away * normal[0]),
        "y": round((a[1] + b[1]) / 2 + 11 * normal[1] + 4),
    }
