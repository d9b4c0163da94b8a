"""Blind checks: the requests drawn for a lead to label, and how the model did on each blind row. Neither holds text."""

import time
from collections.abc import Mapping

from sqlite_utils import Database

from triage_bot.bot.store.labels import Label
from triage_bot.bot.store.requests import Problem

_READABLE = f"""coalesce(problem, '') NOT IN ('{Problem.NO_WORDS}', '{Problem.TOO_LONG}')
    AND EXISTS (SELECT 1 FROM messages WHERE messages.request = requests.id AND text != '')"""


def draw(db: Database, start: float, end: float, size: int) -> None:
    """A uniform sample of the requests made in a span, queued in random order."""
    sql = f"""INSERT OR IGNORE INTO blind_draws (request, day)
        SELECT id, ?1 FROM requests WHERE created >= ?1 AND created < ?2 AND {_READABLE} ORDER BY random() LIMIT ?3"""
    db.execute(sql, [start, end, size])


def still_arriving(db: Database, before: float) -> bool:
    """Whether messages from before a moment are yet to be filed, other than those that keep failing."""
    sql = "SELECT 1 FROM inbox WHERE NOT attempts AND CAST(ts AS REAL) BETWEEN 1 AND ?"
    return bool(db.execute(sql, [before]).fetchone())


def expire(db: Database, before: float) -> None:
    db.execute("DELETE FROM blind_draws WHERE day < ?", [before])


def waiting(db: Database) -> list[int]:
    """Requests, in drawn order."""
    sql = f"""SELECT request FROM blind_draws CROSS JOIN requests ON requests.id = request
        WHERE {_READABLE} ORDER BY blind_draws.id"""
    return [row[0] for row in db.execute(sql)]


def remove(db: Database, request: int) -> None:
    db.execute("DELETE FROM blind_draws WHERE request = ?", [request])


def rows_after(db: Database, label: int, limit: int) -> list[Label]:
    return Label.select(
        db, "INDEXED BY labels_blind WHERE status = 'blind' AND id > ? ORDER BY id LIMIT ?", label, limit
    )


def newest_rows(db: Database, limit: int) -> list[Label]:
    return Label.select(db, "INDEXED BY labels_blind WHERE status = 'blind' ORDER BY id DESC LIMIT ?", limit)


def add_scores(db: Database, guesses: Mapping[str, str], given: Mapping[str, str]) -> None:
    for question, guess in guesses.items():
        db.execute("INSERT INTO blind_scores VALUES (?, ?, ?)", [question, time.time(), guess == given[question]])


def tally(db: Database, question: str, start: float, end: float) -> tuple[int, int]:
    """How many of the model's best guesses were right, and of how many."""
    sql = "SELECT coalesce(sum(correct), 0), count(*) FROM blind_scores WHERE question = ? AND at >= ? AND at < ?"
    return db.execute(sql, [question, start, end]).fetchone()
