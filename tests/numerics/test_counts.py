import random
from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from nltk.collocations import BigramCollocationFinder
from sklearn.feature_extraction.text import CountVectorizer

from engine.numerics import counts
from engine.numerics.counts import cooccurrence, term_document
from engine.numerics.tokens import Corpus, read_corpus


def random_lines(seed, lines=30, words="abcdefg"):
    rng = random.Random(seed)
    return [rng.choices(words, k=rng.randint(1, 9)) for _ in range(lines)]


def corpus_of(lines):
    return read_corpus("\n".join(" ".join(line) for line in lines))


def cells(corpus, matrix):
    stored = matrix.tocoo()
    return {
        (corpus.words[row], corpus.words[column]): value
        for row, column, value in zip(stored.row, stored.col, stored.data, strict=True)
    }


def test_term_counts_equal_scikit_learns():
    lines = random_lines(0)
    corpus = corpus_of(lines)
    theirs = CountVectorizer(analyzer=list, vocabulary=corpus.words).fit_transform(lines)
    assert np.array_equal(term_document(corpus).toarray(), theirs.toarray().T)


def test_pairs_to_the_right_equal_nltks():
    lines = random_lines(1)
    corpus = corpus_of(lines)
    theirs = sum(
        (BigramCollocationFinder.from_words(line, 4).ngram_fd for line in lines), Counter()
    )
    assert cells(corpus, cooccurrence(corpus, 3, "right")) == theirs


@pytest.mark.parametrize("side", ["both", "left", "right", "sentence"])
@pytest.mark.parametrize("weighting", ["flat", "ramp", "harmonic"])
@pytest.mark.parametrize("window", [1, 3, 50])
def test_windows_equal_counting_pair_by_pair(side, weighting, window, monkeypatch):
    monkeypatch.setattr(counts, "_PAIRS_PER_SORT", 400)
    lines, expected = random_lines(window), Counter()
    for line in lines:
        reach = len(line) - 1 if side == "sentence" else window
        for i, j in permutations(range(len(line)), 2):
            d = abs(i - j)
            if d <= reach and side != ("left" if j > i else "right"):
                weights = {"flat": 1, "ramp": reach + 1 - d, "harmonic": 1 / d}
                expected[line[i], line[j]] += weights[weighting]
    corpus = corpus_of(lines)
    found = cells(corpus, cooccurrence(corpus, window, side, weighting))
    assert found == pytest.approx(dict(expected))


@pytest.mark.parametrize("size", [65_535, 65_536, 70_000])
def test_a_large_vocabulary_does_not_overflow_the_keys(size):
    ids = np.arange(size, dtype=np.int32)
    corpus = Corpus(tuple(map(str, range(size))), ids, np.array([0, size]))
    matrix = cooccurrence(corpus, 1, "right")
    assert matrix.nnz == matrix.diagonal(1).sum() == size - 1


def test_a_long_line_is_counted_as_one_sentence():
    matrix = cooccurrence(read_corpus("a b " * 100_000), side="sentence")
    assert matrix[0, 1] == 10**10
    assert matrix[0, 0] == 10**10 - 10**5


@pytest.mark.parametrize("text", ["", "alone"])
@pytest.mark.parametrize("side", ["both", "sentence"])
@pytest.mark.parametrize("weighting", ["flat", "ramp", "harmonic"])
def test_a_text_with_no_pairs_gives_an_empty_matrix(text, side, weighting):
    assert cooccurrence(read_corpus(text), 2, side, weighting).nnz == 0
