import json

import pytest
from django.core.management import call_command

from flashcards.decks.models import Card, Deck
from flashcards.exchange.exporting import FORMATS, Export
from flashcards.exchange.formats import read
from tests.exchange.helpers import WEEK, load, parse, sample
from tests.site.processes import output

ROWS = "tf,count\nidf,rarity\npmi,association"


def counts(plan):
    return tuple(plan.counts().values())


@pytest.mark.parametrize("text", ["Is {} symmetric?,Yes", "{} is symmetric. {{T}}"])
def test_next_week_s_question_does_not_replace_one_with_the_same_short_answer(db, text):
    load(parse(text.format("PMI")))
    plan = load(parse(text.format("cosine")))
    assert counts(plan) == (1, 0, 0) and "none of these" in plan.warnings[0].reason


def test_a_short_answer_still_marks_a_rewording_in_a_known_file(db):
    load(parse(f"{ROWS}\nIs PMI symetric?,Yes"))
    assert counts(load(parse(f"{ROWS}\nIs PMI symmetric?,Yes"))) == (0, 1, 3)


def test_a_renamed_file_updates_its_deck_but_an_excerpt_does_not(db):
    load(parse(ROWS, "week3.csv"))
    assert counts(load(parse(f"{ROWS}\nnew,card", "week3 (1).csv"))) == (1, 0, 3)
    assert counts(load(parse("tf,count", "hard.csv"))) == (1, 0, 0)
    assert Deck.objects.count() == 2


def test_a_retitled_file_says_which_deck_it_doubles(db):
    load(parse(WEEK))
    plan = load(parse(WEEK.replace("Week 9", "Revision")))
    assert "“Week 9 - Models” already has 2" in plan.warnings[0].reason


@pytest.fixture
def shipped(db):
    call_command("load_decks", verbosity=0)
    return Deck.objects.get(slug="exam-extras")


def test_a_title_alone_does_not_select_a_shipped_deck(shipped):
    first, second = (load(parse(ROWS, "Exam extras.csv")).deck for _ in range(2))
    assert first == second != shipped


@pytest.mark.parametrize("format", ["csv", "toml"])
def test_an_imported_correction_to_a_shipped_card_outlasts_a_restart(shipped, format):
    data = FORMATS[format].write(Export(shipped, with_questions=True))
    plan = load(read(data.replace(b"Vector semantics", b"Mine", 1), f"export.{format}"))
    assert (plan.deck, counts(plan)[:2]) == (shipped, (0, 1))
    call_command("load_decks", verbosity=0)
    assert Card.objects.get(slug="ex-01").topic == "Mine"


def test_a_student_deletes_a_question_for_good_or_brings_it_back(client, student):
    deck = load(sample("nlp-questions.gift"), student).deck
    other = load(sample("nlp-questions.gift")).deck.questions.first()
    question, address = deck.questions.first(), f"/decks/{deck.slug}/questions/"
    client.force_login(student)
    for pk in (question.pk, other.pk, "x", "9" * 30):
        assert client.post(address, {"delete": pk}).status_code == 302
    load(sample("nlp-questions.gift"), student)
    assert list(type(question).objects.filter(retired=True)) == [question]
    page = client.get(deck.get_absolute_url()).text
    assert "6 quiz questions" in page and address in page
    assert "Bring it back" in client.get(address).text
    client.post(address, {"restore": question.pk})
    assert not deck.questions.filter(retired=True).exists()


def test_the_command_works_on_a_new_data_folder(tmp_path):
    (file := tmp_path / "week.txt").write_text(WEEK, encoding="utf-8")
    report = output(tmp_path / "data", "import_deck", str(file), "--json")
    assert json.loads(report)["added"] == 2
