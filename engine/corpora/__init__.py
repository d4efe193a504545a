"""The example corpora, as data files: one TOML file each, named by its slug."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class ExampleCorpus:
    """A text with a sentence or document per line, or a table of counts."""

    slug: str
    title: str
    credit: str
    text: str = ""
    table: str = ""


@cache
def corpora() -> Mapping[str, ExampleCorpus]:
    paths = sorted(Path(__file__).parent.glob("*.toml"))
    files = {path.stem: tomllib.loads(path.read_text("utf-8")) for path in paths}
    return {
        slug: ExampleCorpus(slug, **{key: value.strip("\n") for key, value in fields.items()})
        for slug, fields in files.items()
    }
