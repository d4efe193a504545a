"""A small deck for tests, and ways to load it and to vary it."""

from dataclasses import replace

from flashcards.decks.deck_file import parse_deck
from flashcards.decks.merge import apply_merge, plan_merge
from flashcards.decks.records import CardRecord, DeckRecord

SOURCE = r"""
format = 1
slug = "sample"
title = "Sample deck"
description = "Written for the tests."

[[cards]]
id = "s-1"
topic = "N-grams & counts"
question = 'What is P(I|<s>) when \(i<n\)?'
answer = '''
The share of sentences that start with *I*.

It ignores </s> and <unk>.
'''
key_points = ['Count the bigram', 'Divide by the count of <s>']
watch_out = 'The history is the denominator.'
wrong = [{ text = '\(\log_2 x\)', why = 'No logarithm is taken.' }]
tags = ["exam"]

[[cards]]
id = "s-2"
topic = "Weighting"
question = 'Why is the naïve word–context count not enough?'
answer = 'Frequent words swamp the rest.'

[[cards]]
id = "s-3"
topic = "Weighting"
question = 'What does idf reward?'
answer = 'Rare words.'
"""
DECK = parse_deck(SOURCE)


def load(record, **options):
    plan = plan_merge(record, **options)
    apply_merge(plan)
    return plan


def revised(card_id, deck=DECK, **fields):
    cards = (replace(card, **fields) if card.id == card_id else card for card in deck.cards)
    return replace(deck, cards=tuple(cards))


def numbered(size, answer="Yes."):
    cards = (CardRecord(f"n-{number}", f"Number {number}?", answer) for number in range(size))
    return DeckRecord("numbered", "Numbered", cards=tuple(cards))
