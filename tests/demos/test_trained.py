"""The notices on trained models. Each has a margin, as processors round differently."""

from tests.demos.shipped import claim


@claim("w2-08")
def test_all_three_methods_put_pets_nearest_to_cat(demo):
    titles = [column.title for column in demo.figure("neighbours").columns]
    assert titles == ["Skip-gram", "GloVe", "fastText"]
    for nearest in demo["neighbours"]:
        assert len(nearest) == 3
        assert set(nearest) < {"dog", "kitten", "puppy", "rabbit"}


@claim("w2-17")
def test_two_senses_share_a_static_vector_but_not_a_hidden_state(demo):
    water, money = demo["static"]
    _, hidden = demo["states"]
    assert water == money
    assert hidden["1 and 2"] < 0.9


@claim("w2-18")
def test_hidden_states_are_alike_for_the_same_sense(demo):
    _, hidden = demo["states"]
    assert hidden["1 and 2"] > 0.9 > max(hidden["1 and 3"], hidden["2 and 3"])


@claim("w2-40")
def test_each_encoded_sentence_gets_its_own_translation(demo):
    written = [" ".join(words) for words in demo["contexts"]]
    assert written == ["le chat dort </s>", "une vache mange </s>"]


@claim("w2-42")
def test_the_rnn_agrees_with_the_subject_and_the_bigram_with_the_last_noun(demo):
    (bigram, plural), (same_bigram, singular) = (panel["candidates"] for panel in demo)
    assert demo[0].figure("candidates").columns[0].title == "Bigram"
    assert bigram == same_bigram
    assert bigram["is"] > 1.2 * bigram["are"]
    assert plural["are"] > 5 * plural["is"]
    assert singular["is"] > 5 * singular["are"]
