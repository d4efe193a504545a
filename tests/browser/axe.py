"""Audit whatever a page is showing: axe's rules in both colour schemes, and the fit on a phone."""

from axe_playwright_python.base import AXE_SCRIPT

PHONE = {"width": 360, "height": 740}
# Of the rules that axe runs by default (WCAG A and AA, and best practice), those that read colours.
COLOUR_RULES = ["color-contrast", "link-in-text-block"]

# Playwright evaluates through the debugger, so the page keeps its Content-Security-Policy.
RUN = """async (options) => {
    const {violations} = await axe.run({...options, preload: false, resultTypes: ["violations"]});
    return violations.flatMap(rule => rule.nodes.map(
        node => `${rule.id} at ${node.target}: ${node.failureSummary.replace(/\\s+/g, " ")}`));
}"""
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


def faults(page):
    """One line for each fault of the page as it stands. Open it with `viewport=PHONE`."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    found = []
    # The dark scheme changes nothing but colours, so only their rules need a second run.
    for scheme, options in [("dark", {"runOnly": COLOUR_RULES}), ("light", {})]:
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        found += [f"{scheme}: {line}" for line in page.evaluate(RUN, options)]
    if (excess := page.evaluate(OVERFLOW)) > 0:
        found.append(f"scrolls sideways by {excess} px")
    return [f"{page.url} {line}" for line in found]
