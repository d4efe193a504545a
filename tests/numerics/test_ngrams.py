from collections import Counter
from itertools import product

import numpy as np
import pytest
from nltk.util import ngrams

from engine.numerics.ngrams import count_ngrams, sort_with_positions
from engine.numerics.tokens import read_corpus
from tests.numerics.test_counts import corpus_of, random_lines


@pytest.mark.parametrize("markers", ["both", "start", "none"])
@pytest.mark.parametrize("n", [1, 2, 3, 5])
def test_every_order_equals_nltks_ngrams(n, markers):
    lines = random_lines(n, words="abc")
    counts = count_ngrams(corpus_of(lines), n, markers)
    for length in range(n):
        before = ["<s>"] * length * (markers != "none")
        after = ["</s>"] * (markers == "both")
        grams = Counter(g for line in lines for g in ngrams(before + line + after, length + 1))
        totals = Counter(gram[:-1] for gram in grams.elements())
        for history in product(["<s>", "a", "b", "</s>", "new"], repeat=length):
            assert counts.history_count(history) == totals[history]
            assert counts.count(history, "a") == grams[(*history, "a")]
        assert grams == {
            (*history, word): count
            for history in counts.histories(length)
            for word, count in counts.following(history).items()
        }
        commonest = [totals[history] for history in counts.histories(length, 4)]
        assert commonest == [total for _, total in totals.most_common(4)]


@pytest.mark.parametrize("markers", ["both", "start", "none"])
@pytest.mark.parametrize(
    "text",
    [
        "<s> a b </s>\n<s> b </s>",
        "<s> <s> a b </s> </s>\n<S> b </S>",
        "<s> a b </s> <s> b </s>",
    ],
)
def test_typed_markers_are_kept_and_not_doubled(text, markers):
    counts = count_ngrams(read_corpus(text), 3, markers)
    assert counts.vocabulary == ("a", "b", "</s>")
    assert counts.following([]) == {"</s>": 2, "b": 2, "a": 1}
    assert counts.following(["<s>", "<s>"]) == {"a": 1, "b": 1}
    assert counts.history_count(["</s>"]) == counts.count([], "<s>") == 0


@pytest.mark.parametrize("text", ["", "<s> </s>"])
@pytest.mark.parametrize("markers", ["both", "none"])
def test_a_text_with_no_words_counts_nothing(text, markers):
    counts = count_ngrams(read_corpus(text), 3, markers)
    assert counts.history_count([]) == counts.count(["<s>"], "</s>") == 0
    assert counts.histories(2) == []


def test_a_history_longer_than_the_model_is_refused():
    with pytest.raises(ValueError, match="0 to 1 words"):
        count_ngrams(read_corpus("a b c"), 2).count(["a", "b"], "c")


@pytest.mark.parametrize("largest", [100, 2**62])
def test_keys_of_any_size_sort_with_their_positions(largest):
    keys = np.random.default_rng(0).integers(-5, largest, 1000)
    ordered, positions = sort_with_positions(keys)
    assert ordered.tolist() == keys[positions].tolist() == sorted(keys.tolist())
