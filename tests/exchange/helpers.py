"""The samples here are model-written, and expected.json has Anki's own reading of them."""

import html
import io
import re
import zipfile
from pathlib import Path

from django.utils.html import strip_tags

from flashcards.decks.markup import render
from flashcards.exchange.formats import Options, read
from flashcards.exchange.importing import plan_import

SAMPLES = Path(__file__).with_name("samples")

WEEK = """Week 9 - Models

Question 1

Which token opens a sentence, <s> or </s>?

Answer 1

<s>
as in P(I|<s>) * P(am|I) * ...

Question 2

What is tf*idf

Answer 2

tf = how often a term appears

1) count
- then take the log
"""


def sample(name):
    return read((SAMPLES / name).read_bytes(), name)


def parse(text, name="cards.txt", **options):
    return read(text.encode(), name, Options(**options))


def shown(markdown):
    """The words that a reader sees."""
    return " ".join(html.unescape(strip_tags(render(markdown))).replace("\u2060", "").split())


def pairs(found):
    return [(shown(card.question), shown(card.answer)) for card in found.cards]


def load(found, owner=None, into=None, demos=()):
    plan = plan_import(found, owner, into)
    plan.apply(demos)
    return plan


def repacked(name, **members):
    """A sample package with some members replaced."""
    out = io.BytesIO()
    with zipfile.ZipFile(SAMPLES / name) as old, zipfile.ZipFile(out, "w") as new:
        for member, data in ({each: old.read(each) for each in old.namelist()} | members).items():
            new.writestr(member, data)
    return out.getvalue()


def media_address(card):
    return re.search(r"/media/[\w.]+", card.question)[0]
