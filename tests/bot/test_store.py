"""The database file and its transactions."""

import asyncio
import sqlite3

import pytest

from triage_bot.bot.store import Store, labels, open_database, state, transaction
from triage_bot.config.errors import TriageError


def test_only_the_owner_can_read_it(tmp_path):
    home = tmp_path / "home"
    with open_database(home) as db, transaction(db):
        state.put(db, "key", 1)
        assert {path.stat().st_mode & 0o777 for path in home.glob("triage.db*")} == {0o600}
    assert home.stat().st_mode & 0o777 == 0o700


def test_a_newer_schema_is_refused(tmp_path):
    with open_database(tmp_path) as db:
        db["_sqlite_migrations"].insert({"migration_set": "triage", "name": "from_the_future", "applied_at": "later"})
    with pytest.raises(TriageError, match="newer triage-bot"):
        Store(tmp_path)


def test_a_damaged_file_is_explained_and_left_alone(tmp_path):
    (tmp_path / "triage.db").write_text("not a database " * 100)
    with pytest.raises(TriageError, match="restore a backup"):
        Store(tmp_path)
    assert (tmp_path / "triage.db").read_text() == "not a database " * 100


async def test_one_failure_among_writes_that_share_a_commit_undoes_only_itself(tmp_path):
    def write(db, number):
        state.put(db, str(number), number)
        return 1 / (number % 10)

    store = Store(tmp_path)
    outcomes = await asyncio.gather(*(store.write(write, number) for number in range(100)), return_exceptions=True)
    stored = [await store.read(state.get, str(number)) for number in range(100)]
    await store.close()
    assert sum(isinstance(outcome, ZeroDivisionError) for outcome in outcomes) == 10
    assert stored == [number if number % 10 else None for number in range(100)]


@pytest.mark.parametrize("sql", ["DELETE FROM label_history", "UPDATE label_history SET who = 'nobody'"])
def test_the_history_of_labels_cannot_be_rewritten(tmp_path, sql):
    with open_database(tmp_path) as db:
        labels.add(db, "given", "U1", text="Hi", labels={}, who="U1", at=0, kind="correction", rubric=1)
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            db.execute(sql)
