"""The approved labels, in the order of their approval, and how far each model has learned them."""

import json

from sqlite_utils import Database

from triage_bot.bot.store import state
from triage_bot.classifier.rows import Row

LEARNED = "learned:"  # followed by a model's version


def rows(db: Database) -> list[Row]:
    """Without those of a request that is also a blind check."""
    sql = """SELECT labels.id, text, labels FROM label_approvals JOIN labels ON labels.id = label
        WHERE NOT EXISTS (SELECT 1 FROM labels other WHERE other.request = labels.request AND +other.status = 'blind')
        ORDER BY label_approvals.id"""
    return [Row(str(label), text, json.loads(given)) for label, text, given in db.execute(sql)]


def blind_texts(db: Database) -> list[str]:
    return [text for (text,) in db.execute("SELECT text FROM labels WHERE status = 'blind'")]


def newest(db: Database) -> int:
    return db.execute("SELECT coalesce(max(id), 0) FROM label_approvals").fetchone()[0]


def mark_learned(db: Database, version: str, approval: int) -> None:
    state.put(db, LEARNED + version, approval)


def unlearned(db: Database, version: str) -> int:
    """How many were approved, or changed, after this model's training began."""
    learned = state.get(db, LEARNED + version, 0)
    return db.execute("SELECT count(*) FROM label_approvals WHERE id > ?", [learned]).fetchone()[0]
