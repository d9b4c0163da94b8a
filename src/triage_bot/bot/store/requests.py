"""One row for each card."""

import time
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlite_utils import Database

from triage_bot.bot.store.records import Record


class State(StrEnum):
    NEW = "new"  # not yet classified
    UNROUTED = "unrouted"
    UNOWNED = "unowned"
    DONE = "done"
    QUIET = "quiet"
    DISMISSED = "dismissed"
    DELETED = "deleted"


class Problem(StrEnum):
    """Why a request has no prediction."""

    OFFLINE = "offline"
    NO_WORDS = "no_words"
    TOO_LONG = "too_long"


OPEN = (State.UNROUTED, State.UNOWNED)
AUTOMATIC = "automatic"  # as `routed_by`, when no person did


@dataclass(frozen=True)
class Request(Record):
    table = "requests"
    json_columns = ("prediction",)

    id: int
    channel: str
    thread_ts: str
    """The source thread: the first message, or the root that it replies to."""
    created: float
    state: str
    in_thread: bool
    """Its card goes in the source thread."""
    revision: int
    """Counts changes of the text."""
    classified: int
    """The revision that the prediction is about."""
    model: str | None
    problem: str | None
    suggested: str | None
    team: str | None
    routed_by: str | None
    routed_at: float | None
    dismissed_by: str | None
    reopened: bool
    """Someone pressed Change, so the card shows its buttons again."""
    owner: str | None
    taken_at: float | None
    remind_at: float | None
    prediction: dict[str, Any] | None
    """The answers by question, as in the answer contract."""


def create(db: Database, channel: str, thread_ts: str, created: float, in_thread: bool = False) -> int:
    request = Request.insert(db, channel=channel, thread_ts=thread_ts, created=created, in_thread=in_thread)
    assert request
    return request


def get(db: Database, request: int) -> Request | None:
    return Request.first(db, "WHERE id = ?", request)


def in_thread(db: Database, channel: str, thread_ts: str) -> Request | None:
    """The live request that a thread belongs to, even if its root was merged into an earlier message's card."""
    clause = """WHERE +state != ?3 AND id IN (
        SELECT request FROM messages WHERE channel = ?1 AND ts = ?2
        UNION SELECT id FROM requests WHERE channel = ?1 AND thread_ts = ?2)"""
    return Request.first(db, clause, channel, thread_ts, State.DELETED)


def text_changed(db: Database, request: int) -> None:
    db.execute("UPDATE requests SET revision = revision + 1 WHERE id = ?", [request])


def retry_offline(db: Database) -> None:
    sql = "UPDATE requests SET revision = revision + 1 WHERE state IN (?, ?) AND problem = ?"
    db.execute(sql, [*OPEN, Problem.OFFLINE])


def unclassified(db: Database, limit: int) -> list[int]:
    sql = "SELECT id FROM requests WHERE revision > classified ORDER BY id LIMIT ?"
    return [row[0] for row in db.execute(sql, [limit])]


def due_reminders(db: Database) -> list[Request]:
    return Request.select(db, "WHERE remind_at <= ?", time.time())


def newest(db: Database, state: State, limit: int) -> list[Request]:
    return Request.select(db, "WHERE state = ? ORDER BY created DESC LIMIT ?", state, limit)


def count(db: Database, state: State) -> int:
    return db.execute("SELECT count(*) FROM requests WHERE state = ?", [state]).fetchone()[0]
