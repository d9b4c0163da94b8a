"""One row for each Slack message that should exist. A row holds no text: it is rendered when it is sent."""

import time
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Any

from sqlite_utils import Database

from triage_bot.bot.store import state
from triage_bot.bot.store.records import Record
from triage_bot.bot.store.requests import OPEN

FEED = "feed"
TEAM = "team:"
NOTICE = "notice"


class Priority(IntEnum):
    PING = 0
    URGENT = 1
    NORMAL = 2
    QUIET = 3


class Presence(StrEnum):
    ABSENT = "absent"
    POSTING = "posting"  # a post was attempted, and may or may not have landed
    POSTED = "posted"


@dataclass(frozen=True)
class Item(Record):
    table = "outbox"
    json_columns = ("data",)

    id: int
    key: str
    kind: str
    """Names its renderer."""
    request: int | None
    data: dict[str, Any]
    """What the renderer needs besides the request. Never a customer's text."""
    place: str
    """`FEED`, `TEAM` and a team, or a channel ID. The first two follow the config if it changes."""
    thread_ts: str | None
    priority: int
    revision: int
    sent: int
    changed: float
    state: str
    channel: str | None
    ts: str | None
    digest: str | None
    attempted: float | None
    failures: int
    not_before: float


@dataclass(frozen=True)
class Lane:
    """Lanes run side by side, so a rate limit on one channel's posts holds up nothing else."""

    place: str
    state: str


def want(
    db: Database,
    key: str,
    kind: str,
    *,
    request: int | None = None,
    data: dict[str, Any] | None = None,
    place: str = FEED,
    thread_ts: str | None = None,
    priority: Priority = Priority.NORMAL,
) -> None:
    """Have a message posted or, if its key is known, brought up to date."""
    again = """ON CONFLICT (key) DO UPDATE SET
        revision = revision + 1, changed = excluded.changed, priority = excluded.priority, data = excluded.data"""
    where = {"place": place, "thread_ts": thread_ts, "priority": priority}
    Item.insert(db, again, key=key, kind=kind, request=request, data=data or {}, changed=time.time(), **where)


def notify(db: Database, key: str, text: str) -> None:
    """One line of the bot's own mrkdwn in the feed, once for each key."""
    if not get(db, f"{NOTICE}:{key}"):
        want(db, f"{NOTICE}:{key}", NOTICE, data={"text": text}, priority=Priority.URGENT)


def get(db: Database, key: str) -> Item | None:
    return Item.first(db, "WHERE key = ?", key)


def touch(db: Database, request: int) -> None:
    """Have every message about a request rendered again."""
    db.execute("UPDATE outbox SET revision = revision + 1, changed = ? WHERE request = ?", [time.time(), request])


def doubt(db: Database, request: int) -> None:
    """Forget what a request's messages show, so that the next update is sent even if it changes nothing."""
    db.execute("UPDATE outbox SET digest = NULL WHERE request = ?", [request])


def touch_channel(db: Database, channel: str) -> None:
    sql = """UPDATE outbox SET revision = revision + 1, changed = ?
        WHERE channel = ? AND (revision = sent OR state = 'posting')"""
    db.execute(sql, [time.time(), channel])


def _due(db: Database) -> str:
    """While the bot is paused, nothing new is posted but its own notices."""
    held = f" AND (state != 'absent' OR kind = '{NOTICE}')" if state.get(db, state.PAUSED) else ""
    return f"INDEXED BY outbox_due WHERE revision > sent AND not_before <= ?{held}"


def busy_lanes(db: Database) -> list[Lane]:
    return [Lane(*row) for row in db.execute(f"SELECT DISTINCT place, state FROM outbox {_due(db)}", [time.time()])]


def next_in(db: Database, lane: Lane) -> Item | None:
    clause = f"{_due(db)} AND place = ? AND state = ? ORDER BY priority, id"
    return Item.first(db, clause, time.time(), lane.place, lane.state)


def begin_post(db: Database, item: Item, channel: str, settles_at: float) -> None:
    Item.update(db, item.id, state=Presence.POSTING, channel=channel, attempted=time.time(), not_before=settles_at)


def mark_posted(db: Database, item: Item, ts: str, digest: str | None) -> None:
    """Without a digest, what the message shows is unknown, so it stays due."""
    sent = item.revision if digest else item.sent
    Item.update(db, item.id, state=Presence.POSTED, ts=ts, digest=digest, sent=sent, failures=0, not_before=0)


def mark_absent(db: Database, item: Item, *, settled: bool) -> None:
    sent = item.revision if settled else item.sent
    Item.update(db, item.id, state=Presence.ABSENT, channel=None, ts=None, digest=None, sent=sent, not_before=0)


def mark_evicted(db: Database, item: Item) -> None:
    """It was taken out of a channel that became shared. Only open requests are worth posting again."""
    still_open = db.execute("SELECT 1 FROM requests WHERE id = ? AND state IN (?, ?)", [item.request, *OPEN]).fetchone()
    mark_absent(db, item, settled=not still_open)


def move_to_feed(db: Database, item: Item) -> None:
    mark_absent(db, item, settled=False)
    Item.update(db, item.id, place=FEED, thread_ts=None)


def postpone(db: Database, item: Item, seconds: float) -> None:
    sql = "UPDATE outbox SET failures = failures + 1, not_before = max(not_before, ?) WHERE id = ?"
    db.execute(sql, [time.time() + seconds, item.id])


def backlog(db: Database) -> int:
    return db.execute("SELECT count(*) FROM outbox WHERE revision > sent").fetchone()[0]
