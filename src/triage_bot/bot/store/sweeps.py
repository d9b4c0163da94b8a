"""Work that crosses whole tables: finding text to export, expire or erase, and names to change."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from sqlite_utils import Database

from triage_bot.bot.store import outbox
from triage_bot.bot.store.inbox import Delivery
from triage_bot.bot.store.labels import Label
from triage_bot.bot.store.messages import Message

PAGE = 1000
EXPIRED = "expired"  # the status of a row that lost its text, and so can be neither reviewed nor learned from

_EXPIRING = "status IN ('candidate', 'rejected')"
_PERSONAL = "(text IS NOT NULL OR author_name IS NOT NULL)"

Place = tuple[str, str]
"""A message's channel and ts."""


def every_label(db: Database, status: str | None = None) -> Iterator[Label]:
    """Those that have their text, oldest first."""
    return _paged_labels(db, "text != '' AND (?1 IS NULL OR +status = ?1)", status)


def _paged_labels(db: Database, condition: str, value: str | None) -> Iterator[Label]:
    """Oldest first, a page in memory at a time. `condition` calls the value `?1`."""
    last = 0
    while page := Label.select(db, f"WHERE id > ?2 AND {condition} ORDER BY id LIMIT ?3", value, last, PAGE):
        yield from page
        last = page[-1].id


def holds_data(db: Database) -> bool:
    return any(db.execute(f"SELECT 1 FROM {table}").fetchone() for table in ("messages", "labels", "inbox"))


def skip_request_ids(db: Database, up_to: int) -> None:
    """Have new requests numbered above `up_to`."""
    db.execute(
        "INSERT INTO requests (id, channel, thread_ts, created) VALUES (?, '', '', 0) ON CONFLICT DO NOTHING", [up_to]
    )
    db.execute("DELETE FROM requests WHERE id = ? AND channel = ''", [up_to])


def old_messages(db: Database, before: float, limit: int) -> list[Message]:
    return Message.select(db, f"INDEXED BY messages_expiring WHERE {_PERSONAL} AND received < ? LIMIT ?", before, limit)


def old_labels(db: Database, before: float, limit: int) -> list[Label]:
    return Label.select(db, f"INDEXED BY labels_expiring WHERE {_EXPIRING} AND at < ? LIMIT ?", before, limit)


def expiring_labels(db: Database, request: int) -> list[Label]:
    return Label.select(db, f"INDEXED BY labels_request WHERE request = ? AND {_EXPIRING}", request)


def deliveries(db: Database) -> list[Delivery]:
    return Delivery.select(db, "")


def drop_deliveries(db: Database, channel: str, ts: str) -> None:
    db.execute("DELETE FROM inbox WHERE channel = ? AND ts = ?", [channel, ts])


def messages_by(db: Database, author: str) -> list[Message]:
    return Message.select(db, "WHERE author = ? COLLATE NOCASE", author)


def messages_holding(db: Database, words: str) -> list[Message]:
    return Message.select(
        db, "WHERE instr(lower(coalesce(text, '') || ' ' || coalesce(author_name, '')), lower(?))", words
    )


def request_shown_at(db: Database, channel: str, ts: str) -> int | None:
    """The request that one of the bot's own messages is about."""
    item = outbox.Item.first(db, "WHERE channel = ? AND ts = ?", channel, ts)
    return item.request if item else None


def answers_given(db: Database, *, usable: bool) -> Counter[tuple[str, str]]:
    """How many labels hold each question and option. `usable` leaves out the rejected and the expired."""
    clause = f"WHERE +status NOT IN ('rejected', '{EXPIRED}')" if usable else ""
    counts = Counter[tuple[str, str]]()
    for given, number in db.execute(f"SELECT labels, count(*) FROM labels {clause} GROUP BY 1"):
        counts.update(dict.fromkeys(json.loads(given).items(), number))
    return counts


def labels_naming(db: Database, name: str) -> Iterator[Label]:
    """At least those whose answers or prediction use an identifier."""
    return _paged_labels(db, "(instr(labels, ?1) OR instr(prediction, ?1))", json.dumps(name))


def predictions_naming(db: Database, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """At least the requests whose prediction uses an identifier."""
    sql = "SELECT id, prediction FROM requests WHERE id > ? AND instr(prediction, ?) ORDER BY id LIMIT ?"
    last = 0
    while page := db.execute(sql, [last, json.dumps(name), PAGE]).fetchall():
        yield from ((request, json.loads(prediction)) for request, prediction in page)
        last = page[-1][0]


def has_team(db: Database, team: str) -> bool:
    return bool(db.execute("SELECT 1 FROM requests WHERE ? IN (team, suggested)", [team]).fetchone())


def rename_team(db: Database, old: str, new: str) -> None:
    for column in ("team", "suggested"):
        db.execute(f"UPDATE requests SET {column} = ? WHERE {column} = ?", [new, old])
    db.execute("UPDATE outbox SET place = ? WHERE place = ?", [outbox.TEAM + new, outbox.TEAM + old])


def forget_undo(db: Database) -> None:
    db.execute("DELETE FROM review_steps")


def rename_question(db: Database, old: str, new: str) -> None:
    for table in ("alerts", "blind_scores"):
        db.execute(f"UPDATE OR REPLACE {table} SET question = ? WHERE question = ?", [new, old])
