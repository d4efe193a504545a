from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from tests.study.helpers import make_deck


def test_an_exam_date_changes_todays_queue(open_page):
    make_deck(size=60)
    page = open_page(viewport={"width": 360, "height": 640}, timezone_id="UTC")
    page.goto("/progress/")
    expect(page.get_by_role("link", name="Meet 20 new cards")).to_be_visible()
    page.get_by_label("Exam date").fill(f"{timezone.now() + timedelta(hours=44):%Y-%m-%d}")
    page.get_by_role("button", name="Plan for this date").click()
    expect(page.locator(".calendar")).to_contain_text("Exam")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_role("link", name="Meet 30 new cards").click()
    expect(page.locator(".study-head")).to_contain_text("30 new")
