"""Sums over the requests made in a span. Each reads one stretch of one index, so the store's size does not matter."""

import json
import statistics
from typing import NamedTuple

from sqlite_utils import Database

from triage_bot.bot.store.requests import AUTOMATIC, State

_IN_SPAN = f"""FROM requests INDEXED BY requests_traffic
    WHERE created >= :start AND created < :end AND state != '{State.DELETED}'"""


class Volume(NamedTuple):
    requests: int
    suggested: int
    changed: int
    """Of the suggested: a person sent it to another team."""
    automatic: int
    """The bot routed it, and nobody has moved it since."""


def volume(db: Database, start: float, end: float) -> Volume:
    sql = f"""SELECT count(*), count(suggested), total(team != suggested AND routed_by != :bot),
        total(routed_by = :bot) {_IN_SPAN}"""
    return Volume(*map(int, db.execute(sql, {"start": start, "end": end, "bot": AUTOMATIC}).fetchone()))


def median_wait(db: Database, start: float, end: float) -> float | None:
    """Seconds from a message to its latest routing. They come as one row, since each row fetched waits for the GIL."""
    sql = f"SELECT json_group_array(CAST(routed_at - created AS INTEGER)) {_IN_SPAN} AND routed_at IS NOT NULL"
    waits = json.loads(db.execute(sql, {"start": start, "end": end}).fetchone()[0])
    return max(statistics.median(waits), 0) if waits else None


def top_mix_up(db: Database, start: float, end: float) -> tuple[str, str, int] | None:
    """The suggested team, the one that people chose instead, and how often."""
    sql = f"""SELECT suggested, team, count(*) {_IN_SPAN} AND team != suggested AND routed_by != :bot
        GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 1"""
    return db.execute(sql, {"start": start, "end": end, "bot": AUTOMATIC}).fetchone()


def alerted(db: Database, start: float, end: float) -> dict[str, int]:
    """By question, how many requests raised its alert."""
    sql = "SELECT question, count(DISTINCT request) FROM alerts WHERE created >= ? AND created < ? GROUP BY 1"
    return dict(db.execute(sql, [start, end]).fetchall())
