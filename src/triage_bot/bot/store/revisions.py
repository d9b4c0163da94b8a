"""A label as it stood after each change, read from its history."""

from dataclasses import dataclass

from sqlite_utils import Database

from triage_bot.bot.store.records import Record


@dataclass(frozen=True)
class Revision(Record):
    table = "label_history"
    json_columns = ("labels",)

    id: int
    label: int
    action: str
    who: str
    at: float
    labels: dict[str, str]
    status: str


def of_label(db: Database, label: int) -> list[Revision]:
    """Oldest first."""
    return Revision.select(db, "WHERE label = ? ORDER BY id", label)


def latest(db: Database) -> int:
    return db.execute("SELECT coalesce(max(id), 0) FROM label_history").fetchone()[0]


def after(db: Database, revision: int) -> list[Revision]:
    return Revision.select(db, "WHERE id > ?", revision)
