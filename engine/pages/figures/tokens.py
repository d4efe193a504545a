"""Lines of words."""

from typing import Any

from engine.pages.figures import Scene, pick_value
from engine.sheet.figures import Tokens


def layout(figure: Tokens, scene: Scene) -> dict[str, Any]:
    return {
        "lines": [
            (label, [(t, pick_value(t.pick) if t.pick and scene.live else "") for t in tokens])
            for label, tokens in figure.lines
        ]
    }
