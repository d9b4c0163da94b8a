"""What a lead is shown to review."""

import math
from dataclasses import dataclass

from triage_bot.bot.store import Database, review, state
from triage_bot.bot.store.labels import Label
from triage_bot.bot.store.review import Pile
from triage_bot.classifier.files import fingerprint

PAGE_SIZES = {Pile.CORRECTIONS: 6, Pile.CONFIRMATIONS: 12}


def version_of(label: Label) -> str:
    return fingerprint(label.id, label.labels, label.status, label.at)


@dataclass(frozen=True)
class Item:
    """One label, or all those that disagree about one request."""

    parties: list[Label]

    @property
    def conflict(self) -> bool:
        return len(self.parties) > 1

    def ticket(self, label: Label | None = None) -> str:
        """What a control holds: the label that it acts on, and the state in which the lead saw the whole item."""
        return f"{(label or self.parties[0]).id}:{fingerprint([version_of(each) for each in self.parties])}"


@dataclass(frozen=True)
class Page:
    pile: Pile
    number: int
    pages: int
    total: int
    items: list[Item]


def item_of(db: Database, label: Label) -> Item:
    disputed = review.in_dispute(db, label.request)
    return Item(disputed if label in disputed else [label])


def label_of(db: Database, ticket: str) -> Label | None:
    return review.label(db, int(ticket.partition(":")[0]))


def page(db: Database, pile: Pile, who: str) -> Page:
    """The page that this lead last turned to, or the last one that is left."""
    size, total = PAGE_SIZES[pile], review.count(db, pile)
    pages = max(1, math.ceil(total / size))
    number = min(state.get(db, _place(pile, who), 1), pages)
    found = [review.label(db, label) for label in review.waiting(db, pile, size, (number - 1) * size)]
    return Page(pile, number, pages, total, [item_of(db, label) for label in found if label])


def turn(db: Database, pile: Pile, who: str, number: int) -> None:
    state.put(db, _place(pile, who), number)


def rewind(db: Database, who: str) -> None:
    """A new visit starts with the most confident mistakes."""
    for pile in Pile:
        if state.get(db, _place(pile, who), 1) > 1:
            turn(db, pile, who, 1)


def _place(pile: Pile, who: str) -> str:
    return f"review:{pile}:{who}"
