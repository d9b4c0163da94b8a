"""Events that were acknowledged and are not yet processed."""

import time
from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database

from triage_bot.bot.store.records import Record


@dataclass(frozen=True)
class Delivery(Record):
    table = "inbox"
    json_columns = ("payload",)

    id: int
    key: str
    channel: str
    ts: str
    payload: dict[str, Any]
    attempts: int
    not_before: float


def add(db: Database, key: str, channel: str, ts: str, event: dict[str, Any]) -> None:
    Delivery.insert(db, "ON CONFLICT DO NOTHING", key=key, channel=channel, ts=ts, payload=event)


def busy_channels(db: Database) -> list[str]:
    return [row[0] for row in db.execute("SELECT DISTINCT channel FROM inbox WHERE not_before <= ?", [time.time()])]


def next_in(db: Database, channel: str) -> Delivery | None:
    return Delivery.first(db, "WHERE channel = ? AND not_before <= ? ORDER BY id", channel, time.time())


def waiting_in(db: Database, channel: str) -> set[str]:
    return {row[0] for row in db.execute("SELECT ts FROM inbox WHERE channel = ?", [channel])}


def postpone(db: Database, delivery: Delivery, seconds: float) -> None:
    Delivery.update(db, delivery.id, attempts=delivery.attempts + 1, not_before=time.time() + seconds)


def remove(db: Database, delivery: Delivery) -> None:
    db.execute("DELETE FROM inbox WHERE id = ?", [delivery.id])


def backlog(db: Database) -> int:
    return db.execute("SELECT count(*) FROM inbox").fetchone()[0]
