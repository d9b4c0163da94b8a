"""Every message seen in a watched channel. Only those on a card, and replies not yet read, have text."""

import time
from dataclasses import asdict, dataclass, field
from enum import StrEnum

from sqlite_utils import Database

from triage_bot.bot.store.records import Record


class Kind(StrEnum):
    PERSON = "person"
    FORWARD = "forward"
    EMAIL = "email"
    INTEGRATION = "integration"
    STAFF = "staff"
    IGNORED = "ignored"
    DELETED = "deleted"  # a tombstone, so that a late delivery cannot bring the message back


@dataclass(frozen=True)
class Message(Record):
    table = "messages"

    channel: str
    ts: str
    kind: str
    thread_ts: str | None = None
    """Set for replies only."""
    author: str | None = None
    """A user ID, an e-mail address or a bot ID."""
    author_name: str | None = None
    version: float = 0
    """When it was last edited, by Slack's clock."""
    received: float = field(default_factory=time.time)
    request: int | None = None
    unread: bool = False
    """A reply that has yet to be read for alerts."""
    text: str | None = None


def as_ts(seconds: float) -> str:
    return f"{seconds:017.6f}"


def get(db: Database, channel: str, ts: str) -> Message | None:
    return Message.first(db, "WHERE channel = ? AND ts = ?", channel, ts)


def save(db: Database, message: Message) -> None:
    columns = asdict(message)
    assignments = ", ".join(f"{name} = excluded.{name}" for name in columns)
    Message.insert(db, f"ON CONFLICT DO UPDATE SET {assignments}", **columns)


def of_request(db: Database, request: int) -> list[Message]:
    return Message.select(db, "WHERE request = ? ORDER BY ts", request)


def between(db: Database, channel: str, oldest: float, latest: float) -> list[Message]:
    return Message.select(db, "WHERE channel = ? AND ts BETWEEN ? AND ?", channel, as_ts(oldest), as_ts(latest))


def first_messages_by(db: Database, channel: str, author: str | None, oldest: float, latest: float) -> list[Message]:
    """An author's messages that began a card, newest first."""
    clause = """WHERE channel = ?1 AND +author = ?2 AND ts IN (
        SELECT thread_ts FROM requests WHERE channel = ?1 AND thread_ts BETWEEN ?3 AND ?4) ORDER BY ts DESC"""
    return Message.select(db, clause, channel, author, as_ts(oldest), as_ts(latest))


def staff_replies(db: Database, channel: str, thread_ts: str) -> list[Message]:
    clause = "INDEXED BY messages_thread WHERE channel = ? AND thread_ts = ? AND kind = ? ORDER BY ts"
    return Message.select(db, clause, channel, thread_ts, Kind.STAFF)


def unread(db: Database, limit: int) -> list[tuple[str, str]]:
    return db.execute("SELECT channel, ts FROM messages WHERE unread ORDER BY received LIMIT ?", [limit]).fetchall()


def rename_channel(db: Database, old: str, new: str) -> None:
    for table in ("inbox", "messages", "requests", "outbox"):
        db.execute(f"UPDATE OR IGNORE {table} SET channel = ? WHERE channel = ?", [new, old])
