from django_tasks_db.models import DBTaskResult

from engine.corpora.synthetic import synthetic_corpora
from engine.pages.demos import Panel, work

VECTORS, LANGUAGE = "/labs/word-vectors/", "/labs/language-models/"
STORY = "\n".join(synthetic_corpora()["kingdom"].text.splitlines()[:400]) + "\nsecretive zebra" * 3


def sheet(lab, focus, **inputs):
    return work(Panel(f"lab:{lab}", inputs, focus))


def add_text(client, text=STORY, lab=VECTORS):
    """Returns the address of the lab on that text."""
    return client.post(f"{lab}texts/", {"pasted": text})["Location"]


def run_queued():
    for queued in DBTaskResult.objects.ready():
        queued.task.call(*queued.args_kwargs["args"])
        queued.delete()
