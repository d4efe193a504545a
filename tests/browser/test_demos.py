import pytest
from playwright.sync_api import expect

from flashcards.decks.deck_file import parse_deck, shipped_files
from flashcards.decks.merge import apply_merge, plan_merge
from tests.browser.test_study import press
from tests.browser.test_worked import result


@pytest.fixture(autouse=True)
def _shipped(transactional_db):
    for path in shipped_files():
        apply_merge(plan_merge(parse_deck(path.read_text("utf-8"))))


def test_a_student_studies_by_keyboard_then_changes_a_demos_text(page):
    page.goto("/study/?deck=week-2")
    demo = page.locator(".card-demo")
    expect(demo).to_have_count(0)
    press(page, "Space", "The kept vectors")
    press(page, "4", "where does a word’s meaning come from")
    expect(demo).to_have_count(0)
    press(page, "Space", "never meet")
    expect(result(demo, "cosine_before")).to_have_text("0.8660")

    demo.get_by_role("link", name="Change the numbers").press("Enter")
    text = page.get_by_label("Text", exact=True)
    expect(text).to_be_visible()
    expect(result(page, "cosine_before")).to_have_text("0.8660")
    text.fill(text.input_value() + "\ngreen tea")
    expect(result(page, "cosine_before")).to_have_text("0.7071")


@pytest.mark.parametrize("card", ["w2-07", "w2-39", "l1-30"])
def test_wide_tables_networks_and_sums_stay_within_a_phones_screen(open_page, card):
    page = open_page(viewport={"width": 360, "height": 740})
    page.goto(f"/cards/{card}/")
    expect(page.locator(".card-demo .working").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
