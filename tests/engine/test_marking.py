from fractions import Fraction

import pytest

from engine.calculations import calculation
from engine.calculations.base import Problem
from engine.pages.exercises import Exercise
from engine.sheet.expr import Mistake, given
from engine.sheet.marking import mark
from engine.sheet.sheet import Sheet


def marked(name, inputs, **answers):
    return mark(
        calculation(name).run(inputs), {k.replace("__", "."): v for k, v in answers.items()}
    )


def verdicts(name, inputs, **answers):
    return [each.verdict for each in marked(name, inputs, **answers).values()]


FRUIT, CATS = {"example": "fruit"}, {"example": "cats"}


def test_rounded_working_is_right_even_when_it_is_not_shown():
    sheet = Sheet()
    a = sheet.step("a", "", "a", given("x", Fraction("1.32222")), "")
    b = sheet.step("b", "", "b", given("y", Fraction("2.52288")), "")
    sheet.step("c", "", "c", a * b, "")
    found = [
        mark(sheet, {"c": t})["c"].verdict for t in ("3.33", "3.34", "3.3264", "3.31", "3.3300001")
    ]
    assert found == ["correct", "correct", "correct", "wrong", "invalid"]


def test_some_steps_may_be_rounded_and_others_not():
    # log₂(0.038 / (486/11716 × 0.044)) = 4.3799; with only p_word rounded it is 4.396.
    steps = {"p_joint": "0.038", "p_word": "0.041", "p_context": "0.044"}
    for pmi in ("4.380", "4.396"):
        assert verdicts("ppmi", FRUIT, **steps, pmi=pmi)[-1] == "correct"
    assert verdicts("ppmi", FRUIT, **steps, pmi="4.450")[-1] == "wrong"


@pytest.mark.parametrize(
    ("typed", "verdict"),
    [
        ("3/7", "correct"),
        ("≈ 0.43", "correct"),
        ("42.9%", "correct"),
        ("4.286e-1", "correct"),
        ("0.4", "invalid"),
        ("", "invalid"),
        ("three", "invalid"),
        ("0.42", "wrong"),
        ("0", "wrong"),
        ("2/5", "wrong"),
    ],
)
def test_validity_value_and_precision_are_separate_questions(typed, verdict):
    assert verdicts("ngram", {"example": "pets"}, probability=typed) == [verdict]


def test_one_digit_is_enough_for_an_exact_value():
    inputs = {"example": "pets", "history": "dog", "word": "ate"}
    assert [verdicts("ngram", inputs, probability=t)[0] for t in ("0.5", "0.4")] == [
        "correct",
        "wrong",
    ]


def test_a_count_must_be_exact():
    assert verdicts("ppmi", FRUIT, total="11700") == ["wrong"]


def test_an_infinity_can_be_typed():
    assert verdicts("ppmi", FRUIT | {"word": "strawberry", "context": "data"}, pmi="−∞") == [
        "correct"
    ]


def test_a_mistake_is_found_through_unanswered_steps_and_then_carried():
    marks = marked("ppmi", FRUIT, pmi="3.035", ppmi="3.035")
    assert marks["pmi"].message == "3.035 is what ln gives; this calculation uses log₂."
    assert (marks["ppmi"].verdict, marks["ppmi"].credit) == ("carried", Fraction(1, 2))


def test_the_true_value_is_tried_before_the_learners_own():
    assert verdicts("ppmi", FRUIT, p_word="0.083", pmi="4.379") == ["wrong", "correct"]


def test_a_second_mistake_is_found_on_top_of_the_first():
    assert marked("ppmi", FRUIT, p_word="0.0830", pmi="2.342")["pmi"].ids == ["natural-log"]


def test_where_several_rules_fit_the_message_says_possibly():
    sheet = Sheet()
    wrong = {Mistake("a", "", "is one thing"): 25, Mistake("b", "", "is another"): 25}
    sheet.step("x", "", "x", 12, "", wrong=wrong)
    assert mark(sheet, {"x": "25"})["x"].message == "Possibly 25 is one thing. Or it is another."


def test_a_vector_is_marked_whole_or_by_the_element():
    marks = marked("rnn", CATS, h__1="[0.716, 0.197]", h__2="-0.380 0.664", y__1__2="0.79")
    assert [each.verdict for each in marks.values()] == ["correct", "wrong", "correct"]
    assert marks["h.2"].ids == ["no-recurrence"]
    assert verdicts("rnn", CATS, h="0.72 0.2; -0.42 0.84") == ["correct"]
    assert "needs 4 numbers" in marked("rnn", CATS, h="0.72 0.2")["h"].message


def test_zeros_carry_nothing():
    answers = {"h__1": "0 0", "scores__1": "0 0 0", "y__1": "0.333 0.333 0.333"}
    assert set(verdicts("rnn", CATS, **answers)) == {"wrong"}


def test_words_are_compared_without_case_or_quotes():
    sheet = Sheet()
    sheet.words(
        "w", "", ("<s>", "Rain"), "", wrong={Mistake("m", "", "is backwards"): ("Rain", "<s>")}
    )
    sheet.words("any", "", ("a", "b"), "", any_order=True)
    marks = mark(sheet, {"w": "['<s>', 'rain']", "any": "B, a"})
    assert {each.verdict for each in marks.values()} == {"correct"}
    assert mark(sheet, {"w": "rain <s>"})["w"].ids == ["m"]


def test_a_guessed_zero_scores_nothing_but_a_worked_one_scores_fully():
    exercise = Exercise("ppmi", Problem(FRUIT | {"context": "data"}, "", "ppmi"))
    assert exercise.final == ["pmi", "ppmi"]
    assert exercise.score(exercise.mark({"ppmi": "0"})) == 0
    assert exercise.score(exercise.mark({"pmi": "-4.88", "ppmi": "0"})) == 1


def test_rounding_that_loses_too_much_is_sent_back_for_more_digits():
    # 2/127 = 0.0157 is rounded to 0.02, so the ratio of 1.62 comes out as 2.07.
    inputs = {"table": ",a,b\nx,2,125\ny,1,102", "word": "x", "other": "y", "probe": "a"}
    found = marked("glove-ratio", inputs, ratio="2.06")["ratio"]
    assert (found.verdict, found.credit) == ("invalid", 0)
    assert "Keep more digits" in found.message
    assert verdicts("glove-ratio", inputs, ratio="2.60") == ["wrong"]


@pytest.mark.parametrize("typed", ["6/7.07", "cos = 6/√50 ≈ 0.849", "84.9 %"])
def test_an_answer_may_be_typed_as_it_stands_on_paper(typed):
    assert verdicts("cosine", {"a": "3 1 0", "b": "2 0 1"}, cosine=typed) == ["correct"]


def test_a_percentage_without_its_sign_costs_no_attempt():
    found = marked("ngram", {"example": "pets"}, probability="42.9")["probability"]
    assert (found.verdict, "%" in found.message) == ("invalid", True)


def test_a_comma_in_a_large_count_separates_thousands():
    assert verdicts("ppmi", FRUIT, total="11,716", pmi="4,379") == ["correct", "invalid"]


def test_trailing_zeros_may_be_rounding_unless_the_value_is_a_count():
    inputs = {"a": "200 216", "b": "1 1"}
    assert verdicts("cosine", inputs, dot="420", length_a="290") == ["wrong", "correct"]


def test_a_sampled_word_is_carried_from_the_learners_own_intervals():
    inputs = {"probabilities": "a 0.5\nb 0.3\nc 0.2", "draws": "0.75"}
    assert verdicts("sampling", inputs, cumulative="0.5 0.7 1", words="c") == ["wrong", "carried"]
    assert verdicts("sampling", inputs, cumulative="0 0 0", words="c") == ["wrong", "wrong"]
    assert verdicts("sampling", inputs, words="c") == ["wrong"]


def test_n_grams_and_context_words_may_come_in_any_order():
    assert verdicts("subwords", {"word": "cat", "max_n": "3"}, ngrams="at>, <ca, cat") == [
        "correct"
    ]
    inputs = {"text": "we like hot tea", "window": "1", "word": "like"}
    assert verdicts("training-pairs", inputs, context_words="hot we") == ["correct"]


def test_a_bare_one_may_be_a_rounded_answer():
    inputs = {"table": ",a,b\nx,37,11\ny,5,59", "word": "x", "context": "a"}  # the PMI is 1.04
    assert verdicts("ppmi", inputs, pmi="1", ppmi="1") == ["invalid", "invalid"]


def test_a_rule_that_changes_nothing_is_not_blamed():
    assert marked("cosine", {"a": "3 1", "b": "2 1"}, dot="0", cosine="0")["cosine"].ids == []
