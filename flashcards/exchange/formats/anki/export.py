"""Writing an .apkg. It is of the first generation, which every version of Anki opens."""

import io
import json
import sqlite3
import time
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from itertools import count

from flashcards.exchange.found import digest

# Anki updates a note in place only while its note type stays the same.
_NOTE_TYPE = 1_726_410_531
_STYLE = """
.card { font: 18px/1.5 Georgia, serif; text-align: left; max-width: 44em; margin: 1em auto; }
h2, h3 { font-size: 1em; margin: 1.2em 0 0.3em; }
h2 { text-transform: uppercase; letter-spacing: 0.05em; font-size: 0.8em; opacity: 0.7; }
table { border-collapse: collapse; display: block; overflow-x: auto; }
th, td { border-bottom: 1px solid #8886; padding: 0.2em 0.6em; }
.align-right { text-align: right; }
mjx-container[display] { overflow: auto hidden; }
"""


@dataclass(frozen=True)
class AnkiNote:
    """`guid` is the same from one export to the next. The two sides are HTML."""

    guid: str
    topic: str
    front: str
    back: str
    tags: tuple[str, ...]


def write_package(title: str, notes: Iterable[AnkiNote], media: Mapping[str, bytes]) -> bytes:
    import genanki  # Slow to import, and seldom needed.

    template = {"name": "Card", "qfmt": "{{Front}}", "afmt": "{{FrontSide}}<hr id=answer>{{Back}}"}
    fields = [{"name": "Front"}, {"name": "Back"}]
    model = genanki.Model(_NOTE_TYPE, "Workings", fields, [template], css=_STYLE)
    decks = {"": genanki.Deck(int(digest(title), 16), title)}
    for due, note in enumerate(notes):
        if note.topic not in decks:
            name = f"{title}::{note.topic.replace(' › ', '::')}"
            decks[note.topic] = genanki.Deck(int(digest(name), 16), name)
        sides = [side.replace("\x1f", " ") for side in (note.front, note.back)]
        tags = ["_".join(tag.split()) for tag in note.tags]
        decks[note.topic].add_note(genanki.Note(model, sides, tags=tags, guid=note.guid, due=due))
    # genanki's own writer leaves a temporary file behind, and takes media only from the disk.
    with closing(sqlite3.connect(":memory:")) as database:
        now = time.time()
        ids = count(int(now * 1000))
        genanki.Package(list(decks.values())).write_to_db(database.cursor(), now, ids)
        database.commit()
        collection = database.serialize()
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("collection.anki2", collection)
        package.writestr("media", json.dumps(dict(enumerate(media))))
        for number, data in enumerate(media.values()):
            package.writestr(str(number), data, zipfile.ZIP_STORED)
    return out.getvalue()
