"""Where the names of questions, options and teams are stored: counting their uses, and changing them."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from sqlite_utils import Database

from triage_bot.bot.store import outbox
from triage_bot.bot.store.labels import Label
from triage_bot.bot.store.sweeps import EXPIRED, PAGE, paged_labels


def answers_given(db: Database, *, usable: bool) -> Counter[tuple[str, str]]:
    """How many labels hold each question and option. `usable` leaves out the rejected and the expired."""
    clause = f"WHERE +status NOT IN ('rejected', '{EXPIRED}')" if usable else ""
    counts = Counter[tuple[str, str]]()
    for given, number in db.execute(f"SELECT labels, count(*) FROM labels {clause} GROUP BY 1"):
        counts.update(dict.fromkeys(json.loads(given).items(), number))
    return counts


def labels_naming(db: Database, name: str) -> Iterator[Label]:
    """At least those whose answers or prediction use an identifier."""
    return paged_labels(db, "(instr(labels, ?1) OR instr(prediction, ?1))", json.dumps(name))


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
