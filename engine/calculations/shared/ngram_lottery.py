"""An n-gram model's whole next-word distribution, exact and in the order that sampling uses."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.calculations.shared.ngram_models import History
from engine.calculations.shared.ngram_rules import Model
from engine.numerics.ngrams import NgramCounts
from engine.sheet.refusal import counted

SHOWN_WHOLE, SHOWN_FIRST = 14, 8


@dataclass(frozen=True)
class Stretch:
    """A word's part of the line, or that of a run of words too many to list."""

    label: str
    probability: Fraction
    is_word: bool = True


@dataclass(frozen=True, eq=False)
class Candidates:
    """The words that can follow each history of a model."""

    model: Model

    def likeliest(self, history: History) -> str | None:
        weights = self._weights(history)[self._alphabetical]
        best = int(weights.argmax())
        return self.model.vocabulary[self._alphabetical[best]] if weights[best] else None

    def along_the_line(self, history: History, draw: Fraction) -> list[Stretch]:
        """Every candidate, or if they are many the likeliest and the one that `draw` hits."""
        weights = self._weights(history)
        order = self._alphabetical[np.argsort(-weights[self._alphabetical], kind="stable")]
        order = order[: np.count_nonzero(weights)]
        edges = [0, *weights[order].cumsum().tolist()]
        cuts = set(range(len(edges)))
        if len(order) > SHOWN_WHOLE:
            hit = bisect_right(edges, draw * edges[-1]) - 1
            cuts = {*range(SHOWN_FIRST + 1), hit, hit + 1, len(order)}
        stretches = []
        for first, last in pairwise(sorted(cuts)):
            share, alone = Fraction(edges[last] - edges[first], edges[-1]), last == first + 1
            word = self.model.vocabulary[order[first]]
            label = word if alone else f"({counted(last - first, 'other')})"
            stretches.append(Stretch(label, share, alone))
        return stretches

    @cached_property
    def _alphabetical(self) -> NDArray[np.intp]:
        words = self.model.vocabulary
        return np.array(sorted(range(len(words)), key=words.__getitem__), dtype=np.intp)

    def _weights(self, history: History) -> NDArray[Any]:
        """The probabilities over a common denominator, so that ties and edges are exact."""
        model, source, k = self.model, self.model.source, self.model.inputs.add_k
        shares = [
            (weight / below, end)
            for weight, end in model.mixture(history)
            if weight and (below := source.history_count(end) + k * model.size)
        ]
        common = math.lcm(*(share.denominator for share, _ in shares)) * k.denominator
        fits = isinstance(source, NgramCounts) and common < 2**61
        weights = np.zeros(len(model.vocabulary), dtype=np.int64 if fits else object)
        for share, end in shares:
            if isinstance(source, NgramCounts):
                ids, counts = source.successors(end)
                weights[ids] += counts.astype(weights.dtype) * int(share * common)
            else:
                weights += [source.count(end, word) * share * common for word in model.vocabulary]
            weights += int(k * share * common)
        return weights
