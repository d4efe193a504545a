from playwright.sync_api import expect

from studyapp.accounts import first_instructor


def fill_in_new_account(page, username):
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password", exact=True).fill("seven owls")
    page.get_by_label("Password again").fill("seven owls")
    page.keyboard.press("Enter")


def test_a_visitor_signs_up_and_out_and_in_and_comes_back_to_their_page(page):
    menu = page.get_by_role("navigation", name="Account")
    page.goto("/decks/")
    menu.get_by_role("link", name="Sign up").click()
    fill_in_new_account(page, "Learner")
    page.wait_for_url("/decks/")
    menu.get_by_role("button", name="Sign out").click()
    menu.get_by_role("link", name="Sign in").click()
    page.get_by_label("Username").fill("LEARNER")
    page.get_by_label("Password").fill("seven owls")
    page.keyboard.press("Enter")
    expect(menu).to_contain_text("learner")


def test_the_first_instructor_lands_in_an_admin_with_the_sites_colours(open_page):
    page = open_page(color_scheme="dark")
    page.goto(first_instructor.link())
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    fill_in_new_account(page, "teacher")
    page.get_by_role("link", name="Accounts", exact=True).click()
    page.locator("#result_list").get_by_role("link", name="teacher").click()
    expect(page.get_by_label("Username")).to_have_value("teacher")
    expect(page.locator("body")).to_have_css("background-color", paper)
