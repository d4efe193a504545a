"""Plain NumPy to check the learned-vector calculations against."""

import numpy as np

from engine.sheet.reading.lists import write_labelled


def slope(function, at, step=1e-6):
    """The gradient of `function`, by central differences."""
    found = np.zeros(at.shape)
    for index in np.ndindex(at.shape):
        nudge = np.zeros(at.shape)
        nudge[index] = step
        found[index] = (function(at + nudge) - function(at - nudge)) / (2 * step)
    return found


def random_window(seed):
    """Both matrices, a centre and a context that may repeat a word, and these as fields."""
    rng = np.random.default_rng(seed)
    size, dimensions = rng.integers(2, 9), rng.integers(1, 7)
    inputs, outputs = rng.normal(size=(2, size, dimensions)).round(2)
    centre, *context = rng.integers(size, size=rng.integers(2, 6)).tolist()
    words = list("abcdefgh")[:size]
    fields = {
        "input_vectors": write_labelled(words, inputs),
        "output_vectors": write_labelled(words[::-1], outputs[::-1]),
        "centre": words[centre],
        "context": " ".join(words[w] for w in context),
        "rate": "0.3",
    }
    return inputs, outputs, centre, context, fields


def figure(sheet, key):
    return next(figure for figure in sheet.figures if figure.key == key)
