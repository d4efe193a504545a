from tests.browser.axe import PHONE, faults


def test_the_audit_reports_a_missing_label_a_faint_colour_and_a_wide_page(open_page):
    page = open_page(viewport=PHONE)
    page.goto("/accounts/sign-in/")
    page.evaluate("""() => {
        document.querySelector("main").append(document.createElement("input"));
        Object.assign(document.querySelector("h1").style, {color: "#222", width: "500px"});
    }""")
    report = "\n".join(faults(page))
    assert "light: label at" in report
    assert "dark: color-contrast at h1" in report
    assert "scrolls sideways" in report
