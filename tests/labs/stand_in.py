"""A worker with one job, for a test to kill. A new process can import it without Django."""

import multiprocessing

from engine.pages.labs.child import train_apart
from engine.pages.labs.recipes import Recipe

ENDLESS = Recipe("rnn", {"epochs": 5000})


def work_until_killed(text, pipe):
    train_apart(text, ENDLESS, lambda *_: pipe.send(multiprocessing.active_children()[0].pid))
