"""A demo's working as Markdown, for places that have none of the site's styles."""

from dataclasses import replace
from functools import lru_cache

from engine.pages import demos
from engine.pages.working import cells_of
from engine.sheet.figures import Table
from engine.sheet.refusal import Refusal
from engine.sheet.sheet import within
from engine.sheet.writing import Markdown, write
from flashcards.exchange.formats.plain import from_plain


class _CardText(Markdown):
    r"""In card text \[ opens a formula, so a bracket cannot be escaped as Markdown would."""

    def prose(self, text: str) -> str:
        return from_plain(text).replace("|", r"\|")

    def heading(self, text: str, level: int) -> str:
        return super().heading(text, 3)


@lru_cache(maxsize=256)
def working_of(panel: demos.Panel) -> str:
    """The steps that lead to the panel's focus, and the tables that they read or that it names."""
    title = panel.title or dict(demos.demo_choices()).get(panel.calculation, panel.calculation)
    style = _CardText()
    try:
        sheet = demos.work(panel)
    except Refusal as refusal:
        return style.prose(f"{title} cannot be worked: {refusal}")
    focus = panel.focus.split() or sheet.headline
    steps = sheet.leading_to(focus)
    named = {*focus, *(cell.partition(":")[0] for cell in cells_of(steps))}
    tables = [
        figure
        for figure in sheet.figures
        if isinstance(figure, Table)
        and (figure.key in named or any(within(a, b) for a in focus for b in figure.about))
    ]
    wanted = {id(part) for part in (*steps, *tables)}
    # A chart cannot be written out, so where it is all that was asked for, its numbers stand in.
    parts = [part for part in sheet.parts if id(part) in wanted] or sheet.parts
    return write(title, replace(sheet, parts=parts), style)
