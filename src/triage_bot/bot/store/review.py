"""The labels that wait for a lead, and the steps that a lead can undo. Triggers fill the queue."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlite_utils import Database

from triage_bot.bot.store.labels import Label
from triage_bot.bot.store.records import Record


class Pile(StrEnum):
    CORRECTIONS = "corrections"  # with the conflicts
    CONFIRMATIONS = "confirmations"


@dataclass(frozen=True)
class Step(Record):
    table = "review_steps"
    json_columns = ("changes",)

    id: int
    who: str
    summary: str
    changes: list[dict[str, Any]]
    """For each `label`: the columns `before` the step, and a fingerprint of the row `after` it. Never any text."""


def count(db: Database, pile: Pile) -> int:
    return db.execute("SELECT count(*) FROM review_queue WHERE pile = ?", [pile]).fetchone()[0]


def waiting(db: Database, pile: Pile, limit: int, offset: int) -> list[int]:
    """Labels, first those that the model would least have given."""
    sql = "SELECT label FROM review_queue WHERE pile = ? ORDER BY doubt DESC, label LIMIT ? OFFSET ?"
    return [row[0] for row in db.execute(sql, [pile, limit, offset])]


def label(db: Database, label_id: int) -> Label | None:
    return Label.first(db, "WHERE id = ?", label_id)


def in_dispute(db: Database, request: int | None) -> list[Label]:
    """The request's labels, waiting or approved, that contradict another."""
    return Label.select(db, "WHERE id IN (SELECT id FROM labels_in_dispute WHERE request = ?) ORDER BY id", request)


def last_step(db: Database, who: str) -> Step | None:
    return Step.first(db, "WHERE who = ? ORDER BY id DESC", who)


def take_step(db: Database, step: int) -> Step | None:
    """Remove a step, so that it is undone once."""
    found = Step.first(db, "WHERE id = ?", step)
    db.execute("DELETE FROM review_steps WHERE id = ?", [step])
    return found
