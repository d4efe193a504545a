"""Each command from start to exit, on a new site and on the large one."""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.web import servers
from benchmarks.web.harness import Row
from benchmarks.web.imports import WRITERS, simulated_cards
from benchmarks.web.worked import zipf_text

TABLE = "commands"


def started(name: str, server: servers.Server) -> Row:
    return {"table": TABLE, "command": name, "seconds": round(server.seconds_to_start, 2)}


def timed(name: str, *arguments: str | Path, **settings: str) -> Row:
    began = perf_counter()
    subprocess.run(
        [*servers.STUDYAPP, *arguments],
        env=servers.environment(settings),
        stdout=subprocess.DEVNULL,
        check=True,
    )
    return {"table": TABLE, "command": name, "seconds": round(perf_counter() - began, 2)}


def calculate() -> Row:
    return timed("calculate, an example", "calculate", "ppmi", "example=fruit")


def rows(course: str, words: int, cards: int) -> Iterator[Row]:
    with TemporaryDirectory(prefix="workings-benchmark-") as name:
        folder = Path(name)
        (text := folder / "text.txt").write_text(zipf_text(words))
        yield timed(f"calculate, {words:,} words", "calculate", "ppmi", f"text=@{text}")

        new = {"STUDYAPP_DATA_DIR": str(folder / "new")}
        for state in ("the first time", "again"):
            with servers.ours(**new) as server:
                yield started(f"serve, a new site, {state}", server)
        for size, settings in (("a new site", new), ("the large site", {})):
            yield timed(f"backup, {size}", "backup", folder / "backup", **settings)
            yield timed(f"restore, {size}", "restore", folder / "backup", **new)
        yield timed("export_grades, the large site", "export_grades", course)

        for count in (cards // 1000, cards):
            slug = f"simulated-{count}"
            (file := folder / f"{slug}.csv").write_bytes(WRITERS["csv"](simulated_cards(count)))
            yield timed(f"import_deck, {count:,} cards", "import_deck", file, **new)
            for format in ("toml", "apkg"):
                arguments = ("export_deck", slug, "--format", format, "--output", folder / format)
                yield timed(f"export_deck, {count:,} cards as {format}", *arguments, **new)
