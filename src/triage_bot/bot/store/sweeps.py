"""Work that crosses whole tables: finding text to export, expire or erase."""

from collections.abc import Iterator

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
    return paged_labels(db, "text != '' AND (?1 IS NULL OR +status = ?1)", status)


def paged_labels(db: Database, condition: str, value: str | None) -> Iterator[Label]:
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
