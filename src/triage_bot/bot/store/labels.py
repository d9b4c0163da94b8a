"""What people said about a text, and the append-only history of every change to it."""

import time
from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database

from triage_bot.bot.store.records import Record


@dataclass(frozen=True)
class Label(Record):
    table = "labels"
    json_columns = ("labels", "prediction")

    id: int
    request: int | None
    author: str | None
    """Who wrote the text."""
    labels: dict[str, str]
    """Option identifiers by question: only those that the person gave."""
    who: str
    at: float
    status: str
    """candidate, approved, rejected or blind."""
    kind: str
    """confirmation or correction."""
    model: str | None
    rubric: int
    reason: str | None
    prediction: dict[str, Any] | None
    text: str
    """As it was when the labels were given."""


def of_request(db: Database, request: int) -> list[Label]:
    """Oldest first. Blind checks measure, and never show on a card."""
    return Label.select(db, "WHERE request = ? AND +status != 'blind' ORDER BY at", request)


def add(db: Database, action: str, actor: str, /, **columns: Any) -> int:
    label = Label.insert(db, **columns)
    assert label
    _record(db, label, action, actor)
    return label


def change(db: Database, label: int, action: str, actor: str, /, **columns: Any) -> None:
    Label.update(db, label, **columns)
    _record(db, label, action, actor)


def remove(db: Database, label: int, action: str, actor: str) -> None:
    _record(db, label, action, actor)
    db.execute("DELETE FROM labels WHERE id = ?", [label])


def given_since(db: Database, request: int, since: float) -> list[Label]:
    return Label.select(db, "WHERE request = ? AND at >= ?", request, since)


def _record(db: Database, label: int, action: str, actor: str) -> None:
    """The history holds neither the text nor the reason, which may quote it, so erasing never has to rewrite it."""
    db.execute(
        """INSERT INTO label_history (label, action, who, at, labels, status)
        SELECT id, ?, ?, ?, labels, status FROM labels WHERE id = ?""",
        [action, actor, time.time(), label],
    )
