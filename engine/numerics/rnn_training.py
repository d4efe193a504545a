"""Training the RNN: back-propagation through time, with teacher forcing and Adam."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array

from engine.numerics.ngrams import Integers, Sentences
from engine.numerics.rnn import ACTIVATIONS, ActivationName, Batch, Rnn
from engine.numerics.svd import Matrix

Progress = Callable[[float, float], object]

_BETA_1, _BETA_2, _EPSILON = 0.9, 0.999, 1e-8


@dataclass(frozen=True)
class RnnSettings:
    dimension: int = 32
    hidden: int = 64
    epochs: int = 8
    batch_size: int = 32  # sentences
    rate: float = 0.02  # falls in a straight line to 0
    clip: float = 1.0  # the longest that a gradient may be
    activation: ActivationName = "tanh"
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("dimension", "hidden", "epochs", "batch_size", "rate", "clip"):
            if not 0 < getattr(self, name) < math.inf:
                raise ValueError(f"The {name.replace('_', ' ')} must be more than 0.")
        if self.activation not in ACTIVATIONS:
            raise ValueError(f"The activation is one of {', '.join(ACTIVATIONS)}.")


def untrained_rnn(vocabulary: tuple[str, ...], settings: RnnSettings) -> Rnn:
    """Small random weights, uniform in ±1/√(a row's length)."""
    rng = np.random.default_rng(settings.seed)
    size, d, h = len(vocabulary), settings.dimension, settings.hidden
    embeddings, w, u, v = (
        (rng.random(shape, dtype=np.float32) * 2 - 1) / math.sqrt(shape[1])
        for shape in ((size + 1, d), (h, d), (h, h), (size, h))
    )
    return Rnn(vocabulary, embeddings, w, u, v, settings.activation)


def lessons(sentence_count: int, settings: RnnSettings) -> list[Integers]:
    """The sentences of each update, shuffled afresh for every epoch."""
    rng = np.random.default_rng([settings.seed, 1])
    cuts = range(settings.batch_size, sentence_count, settings.batch_size)
    epochs = (np.split(rng.permutation(sentence_count), cuts) for _ in range(settings.epochs))
    return [chosen for epoch in epochs for chosen in epoch]


def train_rnn(
    sentences: Sentences, settings: RnnSettings | None = None, progress: Progress | None = None
) -> Rnn:
    """`progress(fraction done, the batch's mean loss)` follows each update; raise in it to cancel.

    >>> from engine.numerics.ngrams import mark_sentences
    >>> from engine.numerics.tokens import read_corpus
    >>> sentences = mark_sentences(read_corpus("dogs bark\\ncats purr"))
    >>> rnn = train_rnn(sentences, RnnSettings(epochs=30))
    >>> rnn.vocabulary[rnn.next_distribution(["cats"]).argmax()]
    'purr'
    """
    if not len(sentences):
        raise ValueError("There are no sentences to learn from.")
    settings = settings or RnnSettings()
    rnn = untrained_rnn(sentences.vocabulary, settings)
    moments = [(np.zeros_like(matrix), np.zeros_like(matrix)) for matrix in rnn.parameters]
    plan = lessons(len(sentences), settings)
    for done, chosen in enumerate(plan):
        with np.errstate(all="ignore"):
            loss, slopes = gradients(rnn, Batch.of(sentences, chosen))
            length = math.sqrt(sum(float(np.vdot(slope, slope)) for slope in slopes))
        if not math.isfinite(loss + length):
            raise ValueError("Training diverged. Try a lower learning rate, or tanh.")
        rate = settings.rate * (1 - done / len(plan))
        for matrix, slope, (mean, square) in zip(rnn.parameters, slopes, moments, strict=True):
            if length > settings.clip:
                slope *= settings.clip / length
            _adam(matrix, slope, mean, square, rate, done + 1)
        if progress:
            progress((done + 1) / len(plan), loss)
    return rnn


def gradients(rnn: Rnn, batch: Batch) -> tuple[float, tuple[Matrix, Matrix, Matrix, Matrix]]:
    """The mean loss −ln y[target], and its gradients for the embeddings, W, U and V."""
    tokens = len(batch.targets)
    x = rnn.embeddings.take(batch.inputs, axis=0)
    h = rnn.forward(x, batch.steps)

    # At the scores the gradient is y − one-hot. Dividing by the totals is left to the small side.
    loss, d_h, d_v = 0.0, np.empty_like(h), np.zeros_like(rnn.V)
    for rows, errors, totals, log_probabilities in rnn.softmax(h, batch.targets):
        loss -= float(log_probabilities.sum()) / tokens
        errors[np.arange(len(totals)), batch.targets[rows]] -= totals
        scale = 1 / (totals[:, None] * tokens)
        np.multiply(errors @ rnn.V, scale, out=d_h[rows])
        d_v += errors.T @ (h[rows] * scale)

    # Through time: δ = g′ ⊙ (what this step's prediction sends + Uᵀ δ of the step after).
    delta, slope = d_h, ACTIVATIONS[rnn.activation].slope(h)
    later = delta[:0]
    for first, last in reversed(batch.steps):
        current = delta[first:last]
        carried_on = current[: len(later)]
        carried_on += later.dot(rnn.U)
        current *= slope[first:last]
        later = current
    d_u = delta[len(later) :].T @ h.take(batch.previous, axis=0)  # a first step has no h before it

    one_hot = csc_array(
        (np.ones(tokens, dtype=h.dtype), batch.inputs, np.arange(tokens + 1, dtype=np.int32)),
        shape=(len(rnn.embeddings), tokens),
    )
    return loss, (np.asarray(one_hot @ (delta @ rnn.W)), delta.T @ x, d_u, d_v)


def _adam(matrix: Matrix, slope: Matrix, mean: Matrix, square: Matrix, rate: float, t: int) -> None:
    """Kingma and Ba (2015), in place: step by the mean gradient over its root mean square.

    `mean` and `square` are kept without their factors 1 − β, and `slope` is used as scratch.
    """
    mean *= _BETA_1
    mean += slope
    square *= _BETA_2
    square += np.square(slope, out=slope)
    if t % 64 == 0:  # a rare word's mean decays into subnormal numbers, which are slow
        mean[np.abs(mean) < 1e-30] = 0
    to_mean = (1 - _BETA_1) / (1 - _BETA_1**t)
    to_root = math.sqrt((1 - _BETA_2) / (1 - _BETA_2**t))
    step = np.sqrt(square, out=slope)
    step += _EPSILON / to_root
    np.divide(mean, step, out=step)
    step *= rate * to_mean / to_root
    matrix -= step
