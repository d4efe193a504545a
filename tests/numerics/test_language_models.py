import math

import numpy as np
import pytest
from nltk.lm import MLE, Lidstone, Vocabulary
from nltk.util import ngrams

from engine.numerics.language import LONGEST_SENTENCE, generate, perplexity, split_corpus
from engine.numerics.ngrams import count_ngrams, count_sentences, mark_sentences
from engine.numerics.smoothing import NgramModel
from engine.numerics.tokens import read_corpus
from tests.numerics.test_counts import corpus_of, random_lines

SAM = read_corpus("I am Sam\nSam I am\nI do not like green eggs and ham")


def spelt(sentences):
    parts = np.split(sentences.ids, sentences.offsets[1:-1])
    return [[sentences.vocabulary[i] for i in part] for part in parts]


def one_word_at_a_time(model, sentences):
    return [
        model.next_distribution(words[:i])[model.vocabulary.index(word)]
        for words in spelt(sentences)
        for i, word in enumerate(words)
    ]


def test_a_split_shares_out_every_sentence_once():
    lines = random_lines(0, 50)
    split = split_corpus(corpus_of(lines), held_out=0.2)
    assert (len(split.train), len(split.held_out)) == (40, 10)
    assert sorted(spelt(split.train) + spelt(split.held_out)) == sorted([*s, "</s>"] for s in lines)


def test_the_vocabulary_comes_from_the_training_sentences_alone():
    split = split_corpus(read_corpus("a a x\na a y"))
    assert len(split.vocabulary) == 4
    assert spelt(split.held_out) == [["a", "a", "<unk>", "</s>"]]
    assert split.unknown_share == 0.25


@pytest.mark.parametrize("limit", [{"vocabulary_size": 3}, {"min_count": 2}])
def test_rare_words_join_a_typed_unk(limit):
    split = split_corpus(read_corpus("b a <unk> <unk> a\n" * 2), **limit)
    assert split.vocabulary == ("</s>", "<unk>", "a")
    assert spelt(split.train) == [["<unk>", "a", "<unk>", "<unk>", "a", "</s>"]]


def test_one_long_line_is_read_as_several_sentences():
    split = split_corpus(read_corpus("a " * (2 * LONGEST_SENTENCE + 5)))
    lengths = sorted(len(words) - 1 for words in spelt(split.train) + spelt(split.held_out))
    assert lengths == [5, LONGEST_SENTENCE, LONGEST_SENTENCE]


@pytest.mark.parametrize("text", ["", "one line", "<s>\n</s>"])
def test_a_text_too_short_to_split_is_refused(text):
    with pytest.raises(ValueError, match="two lines"):
        split_corpus(read_corpus(text))


@pytest.mark.parametrize("n", [1, 2, 3, 5])
@pytest.mark.parametrize("k", [0, 0.1, 1])
def test_held_out_probabilities_equal_nltks(n, k):
    split = split_corpus(corpus_of(random_lines(n, 80)), vocabulary_size=7)

    def grams(sentences):
        return [list(ngrams(["<s>"] * (n - 1) + words, n)) for words in spelt(sentences)]

    # nltk adds its own unknown label; naming it <s> would count <s>, so <s> is read as </s>.
    vocabulary = Vocabulary([w for w in split.vocabulary if w != "</s>"], unk_label="</s>")
    theirs = Lidstone(k, n, vocabulary=vocabulary) if k else MLE(n, vocabulary=vocabulary)
    theirs.fit(grams(split.train))
    expected = [theirs.score(g[-1], g[:-1]) for line in grams(split.held_out) for g in line]
    ours = NgramModel(count_sentences(split.train, n), add_k=k)
    assert np.exp(ours.log_probabilities(split.held_out)) == pytest.approx(expected)


@pytest.mark.parametrize("k", [0, 0.5])
def test_an_interpolated_model_scores_as_it_predicts_and_sums_to_one(k):
    split = split_corpus(corpus_of(random_lines(3)), held_out=0.3)
    model = NgramModel(count_sentences(split.train, 4), k, (0.4, 0.3, 0.2, 0.1))
    scored = np.exp(model.log_probabilities(split.held_out))
    assert scored == pytest.approx(one_word_at_a_time(model, split.held_out))
    for prefix in ([], ["a"], ["never", "seen", "a"], list("gggggg")):
        assert model.next_distribution(prefix).sum() == pytest.approx(1)


def test_interpolation_weights_the_highest_order_first():
    model = NgramModel(count_ngrams(SAM, 2), lambdas=(0.7, 0.3))
    sam = model.next_distribution(["<s>", "i", "am"])[model.vocabulary.index("sam")]
    assert sam == pytest.approx(0.7 * 1 / 2 + 0.3 * 2 / 17)
    assert model.lambdas_after(["unheard"]) == (0, 1)


def test_an_unsmoothed_model_is_infinitely_perplexed_by_an_unseen_word():
    split = split_corpus(read_corpus("a x\na y"))
    assert perplexity(NgramModel(count_sentences(split.train, 2)), split.held_out) == math.inf


def test_sentences_numbered_by_another_vocabulary_are_refused():
    with pytest.raises(ValueError, match="vocabulary"):
        perplexity(NgramModel(count_ngrams(SAM, 2)), mark_sentences(read_corpus("sam i am")))


@pytest.mark.parametrize(
    "settings",
    [{"add_k": -1}, {"lambdas": (1,)}, {"lambdas": (0.5, 0.4)}, {"lambdas": (1.5, -0.5)}],
)
def test_impossible_smoothing_is_refused(settings):
    with pytest.raises(ValueError, match=r"k must|lambdas"):
        NgramModel(count_ngrams(SAM, 2), **settings)


@pytest.mark.parametrize(
    ("draw", "word"), [(0, "z"), (0.399, "z"), (0.4, "a"), (0.6, "b"), (0.8, "c"), (1 - 1e-16, "c")]
)
def test_a_draw_on_an_edge_opens_the_next_interval(draw, word):
    model = NgramModel(count_ngrams(read_corpus("c\nb\nz\na\nz"), 2))
    first, last = generate(model, [draw, 0.5, 0.5])
    assert [candidate.word for candidate in first.likeliest] == ["z", "a", "b", "c"]
    assert (first.chosen.word, last.chosen.word, last.prefix) == (word, "</s>", (word,))


def test_temperature_sharpens_and_zero_is_greedy():
    model = NgramModel(count_ngrams(SAM, 2))
    assert generate(model, [0.7], temperature=0.5)[0].chosen.probability == pytest.approx(0.8)
    assert [s.chosen.word for s in generate(model, [0.99] * 9, temperature=0)] == [
        "i",
        "am",
        "</s>",
    ]


def test_generation_after_an_unseen_history_says_why_it_cannot_go_on():
    with pytest.raises(ValueError, match="never seen"):
        generate(NgramModel(count_ngrams(SAM, 2)), [0.5], ["unheard"])
