// Whatever is too wide for the page scrolls by itself, shows that it does, and takes the keyboard.
"use strict";
{
  const SCROLLERS = ".scroll, .tex-display, pre, .card-text table, .card-text p:has(.tex-inline)";
  const LEAST_SCALE = 0.72;
  const met = new WeakSet();

  function markEdges(scroller) {
    const { scrollLeft, scrollWidth, clientWidth, classList } = scroller;
    classList.toggle("more-left", scrollLeft > 1);
    classList.toggle("more-right", scrollWidth - clientWidth - scrollLeft > 1);
  }

  // A table moves by whole columns: half of 0.18 reads as 18.
  function revealChosen(scroller) {
    const chosen = scroller.querySelector(".chosen");
    const beyond = chosen?.getBoundingClientRect().right - scroller.getBoundingClientRect().right;
    if (!(beyond > 0)) return;
    const [label, ...cells] = [...chosen.closest("tr")?.cells ?? []].map((cell) => cell.getBoundingClientRect());
    const stops = cells.map(({ left }) => left - label.right - 2);
    scroller.scrollLeft += stops.find((stop) => stop >= beyond + 16) ?? beyond + 32;
  }

  function survey() {
    for (const drawing of document.querySelectorAll(".scroll > .drawing")) {
      drawing.style.setProperty("--least", `${LEAST_SCALE * drawing.viewBox.baseVal.width}px`);
    }
    const measured = [...document.querySelectorAll(SCROLLERS)].map((each) => [each, each.scrollWidth > each.clientWidth]);
    for (const [scroller, overflows] of measured) {
      if (!overflows) {
        scroller.removeAttribute("tabindex");
        scroller.classList.remove("more-left", "more-right");
        continue;
      }
      scroller.tabIndex = 0;
      if (!met.has(scroller)) revealChosen(scroller);
      met.add(scroller);
      markEdges(scroller);
    }
  }

  survey();
  document.fonts.addEventListener("loadingdone", survey);
  addEventListener("resize", survey);
  document.addEventListener("htmx:afterSettle", survey);
  document.addEventListener("toggle", survey, { capture: true });
  document.addEventListener("scroll", ({ target }) => {
    if (target.matches?.(SCROLLERS)) markEdges(target);
  }, { capture: true, passive: true });
}
