"""Alerts that were raised. Those with the same `ping`, the time at which it began, share one Slack message."""

import time
from dataclasses import dataclass

from sqlite_utils import Database

from triage_bot.bot.store.records import Record


@dataclass(frozen=True)
class Alert(Record):
    table = "alerts"

    id: int
    request: int
    question: str
    reply_ts: str
    """The reply that raised it; empty if the request's own text did."""
    ping: float
    created: float


def add(db: Database, request: int, question: str, reply_ts: str, ping: float) -> None:
    Alert.insert(db, request=request, question=question, reply_ts=reply_ts, ping=ping, created=time.time())


def of_request(db: Database, request: int) -> list[Alert]:
    return Alert.select(db, "WHERE request = ? ORDER BY id", request)


def of_ping(db: Database, ping: float) -> list[Alert]:
    return Alert.select(db, "WHERE ping = ? ORDER BY id", ping)


def latest_ping(db: Database, question: str, since: float) -> float | None:
    return db.execute("SELECT max(ping) FROM alerts WHERE ping > ? AND question = ?", [since, question]).fetchone()[0]


def remove(db: Database, alert: Alert) -> None:
    db.execute("DELETE FROM alerts WHERE id = ?", [alert.id])
