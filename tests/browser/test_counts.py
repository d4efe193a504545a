from playwright.sync_api import expect


def test_the_window_slides_by_keyboard(page, live_server):
    page.goto(f"{live_server.url}/worked/cooccurrence/")
    page.get_by_role("button", name="Next word").focus()
    for word in ("hot", "tea", "we"):
        page.keyboard.press("Enter")
        expect(page.locator("[data-part=window] .chosen")).to_have_text(word)


def test_choosing_a_singular_value_moves_the_cut_and_clears_the_variance(page, live_server):
    page.goto(f"{live_server.url}/worked/svd/?example=choose-k")
    page.get_by_role("button", name="σ₄").click()
    expect(page.locator(".bars .cut")).to_have_text("k = 4")
    expect(page.locator("[name=variance]")).to_have_value("")


def test_a_text_goes_from_counts_through_ppmi_and_svd_to_a_cosine(page, live_server):
    page.set_viewport_size({"width": 360, "height": 800})
    page.goto(f"{live_server.url}/worked/cooccurrence/")
    for offer in ("Weight by PPMI", "Shorten these vectors", "See the angle"):
        page.get_by_role("button", name=offer).click()
    expect(page.locator("[data-part=angle] .narrow")).to_be_visible()
    expect(page.locator("[data-part=angle] .wide")).to_be_hidden()
    expect(page.locator(".headline")).to_contain_text("drink")
