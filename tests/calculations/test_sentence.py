import math

import pytest
from nltk.lm import Laplace
from nltk.util import ngrams

from engine.numerics.ngrams import count_ngrams
from engine.numerics.smoothing import NgramModel
from engine.numerics.tokens import read_corpus
from tests.calculations.language import SAM, figure, random_text, refusal, run, values


@pytest.mark.parametrize("n", [1, 2, 3, 4])
def test_perplexity_agrees_with_nltk(n):
    def padded(line):
        return ["<s>"] * (n - 1) + line.split() + ["</s>"]

    text, sentence, model = random_text(n), "bee ant ant cow", Laplace(n)
    lines = [padded(line) for line in text.splitlines()]
    model.fit([ngrams(line, n) for line in lines], [word for line in lines for word in line])
    size = len(model.vocab)
    found = values("sentence", text=text, n=n, add_k=1, vocabulary_size=size, sentence=sentence)
    assert found["perplexity"] == pytest.approx(model.perplexity(ngrams(padded(sentence), n)))
    assert found["log_probability"] == pytest.approx(math.log(found["probability"]))


@pytest.mark.parametrize("k", [0, 0.5])
def test_interpolated_factors_are_those_of_the_numpy_model(k):
    words = ["ham", "i", "am", "</s>"]
    model = NgramModel(count_ngrams(read_corpus(SAM), 3), k, (0.5, 0.3, 0.2))
    expected = [
        model.next_distribution(words[:i])[model.vocabulary.index(w)] for i, w in enumerate(words)
    ]
    typed = {"n": 3, "add_k": k, "lambdas": ".5 .3 .2", "unseen": "share"}
    found = values("sentence", text=SAM, sentence="ham i am", **typed)
    assert found["factors"] == pytest.approx(expected)


@pytest.mark.parametrize("sentence", ["I am Sam", "<s> I am Sam </s>", "<s> <s> i am sam."])
def test_typed_markers_are_not_doubled(sentence):
    assert values("sentence", text=SAM, sentence=sentence)["probability"] == pytest.approx(1 / 9)


def test_without_markers_the_first_word_is_a_unigram():
    sheet = run("sentence", text=SAM, sentence="i am", markers="none")
    assert sheet.values()["factors"] == pytest.approx([3 / 14, 2 / 3])
    assert "no marker" in sheet.conventions[-1]


def test_a_zero_factor_is_named_and_makes_perplexity_infinite():
    sheet = run("sentence", text=SAM, sentence="i like ham")
    found = sheet.values()
    assert (found["probability"], found["log_probability"], found["perplexity"]) == (
        0,
        "-inf",
        "inf",
    )
    assert "P(like | i) is 0" in next(s for s in sheet.steps if s.key == "probability").why


def test_given_probabilities_override_counts_or_stand_alone():
    assert (
        values("sentence", text=SAM, given="P(am|I) = 1/4", sentence="i am")["factors"][1] == 0.25
    )
    assert values("sentence", example="given")["perplexity"] == 4


def test_a_blank_sentence_is_the_first_of_the_text_even_if_two_share_a_line():
    assert values("sentence", text="<s> a b </s> <s> b </s>")["factors"] == [0.5, 1, 1]


def test_a_factor_beyond_the_excerpt_lights_no_other_cell():
    words = [f"w{i}" for i in range(30)]
    sheet = run("sentence", text=" ".join(words), sentence=" ".join(words))
    table = figure(sheet, "counts")
    for history, step in zip(["<s>", *words], sheet.steps, strict=False):
        rows = {int(cell.split(":")[1]) for operand in step.operands for cell in operand.cells}
        assert {table.rows[r] for r in rows} == {history} & set(table.rows)


@pytest.mark.parametrize(
    ("typed", "field"),
    [
        ({"text": SAM, "sentence": "i am zebra"}, "sentence"),
        ({"text": SAM, "sentence": "i </s> am"}, "sentence"),
        ({"text": SAM, "sentence": "i " * 61}, "sentence"),
        ({"text": SAM, "sentence": "i am </s>", "markers": "start", "add_k": 1}, "markers"),
        ({"given": "a | <s> = 2", "sentence": "a"}, "given"),
        ({"given": "a | <s> = 1", "sentence": "a"}, "given"),
        ({"example": "restaurant", "given": " "}, "given"),
    ],
)
def test_bad_input_is_refused_by_field(typed, field):
    assert refusal("sentence", **typed).field == field
