"""Opening the database, and using it without ever blocking the event loop."""

import asyncio
import sqlite3
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from filelock import FileLock
from sqlite_utils import Database

from triage_bot.bot.store.schema import migrations
from triage_bot.config.errors import TriageError

P = ParamSpec("P")
T = TypeVar("T")

FILE_NAME = "triage.db"
SERVER_PATIENCE = 2.0  # seconds to wait for a lock; Slack waits three for an acknowledgement
COMMAND_PATIENCE = 30.0


class StoreError(TriageError):
    """The database is locked, full or damaged. The work was not saved and can be tried again."""


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise
    except sqlite3.DatabaseError as error:
        raise StoreError(
            f"Cannot use {FILE_NAME}: {error}. Check that the disk has room, that no other program holds the file, "
            "and that it is not damaged (if it is, restore a backup). Then try again."
        ) from error


def _connect(home: Path, patience: float) -> Database:
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = home / FILE_NAME
    if not path.exists():
        path.touch(mode=0o600)
    with _explained(), FileLock(home / "migrate.lock"):
        db = Database(sqlite3.connect(path, timeout=COMMAND_PATIENCE, check_same_thread=False), execute_plugins=False)
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON", "foreign_keys = ON"):
            db.execute(f"PRAGMA {pragma}")
        known = {migration.name for migration in migrations.pending(Database(memory=True))}
        if any(migration.name not in known for migration in migrations.applied(db)):
            db.close()
            raise TriageError(f"{path} was written by a newer triage-bot. Upgrade triage-bot, or restore a backup.")
        if migrations.pending(db):
            migrations.apply(db)
        db.execute(f"PRAGMA busy_timeout = {int(patience * 1000)}")
    return db


@contextmanager
def open_database(home: Path) -> Iterator[Database]:
    """A connection for a command, which may run beside the server."""
    with _connect(home, COMMAND_PATIENCE) as db, _explained():
        yield db


@contextmanager
def transaction(db: Database, mode: str = "IMMEDIATE") -> Iterator[None]:
    """All or nothing. Taking the write lock first means that what is read inside is still true at the commit."""
    with _explained():
        db.conn.execute(f"BEGIN {mode}")
        try:
            yield
            db.conn.commit()
        finally:
            db.conn.rollback()


def scrub(db: Database) -> bool:
    """Empty the write-ahead log, which still holds erased text. False if a reader was in the way."""
    with _explained():
        return not db.conn.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


class Store:
    """One thread writes and another reads, so a locked database stops neither the event loop nor the reads."""

    def __init__(self, home: Path) -> None:
        self._writing, self._reading = _connect(home, SERVER_PATIENCE), _connect(home, SERVER_PATIENCE)
        self._writer, self._reader = ThreadPoolExecutor(1, "store-write"), ThreadPoolExecutor(1, "store-read")
        self._queue: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._watchers: list[asyncio.Event] = []

    async def read(self, work: Callable[Concatenate[Database, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `work` on one consistent snapshot."""

        def run() -> T:
            with transaction(self._reading, "DEFERRED"):
                return work(self._reading, *args, **kwargs)

        return await asyncio.wrap_future(self._reader.submit(run))

    async def write(self, work: Callable[Concatenate[Database, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Run `work` atomically. When this returns, it is on disk."""
        done: Future[T] = Future()
        self._queue.append((lambda: work(self._writing, *args, **kwargs), done))
        self._writer.submit(self._commit_queue)
        result = await asyncio.wrap_future(done)
        for watcher in self._watchers:
            watcher.set()
        return result

    async def scrub(self) -> bool:
        return await asyncio.wrap_future(self._writer.submit(scrub, self._writing))

    def watch(self) -> asyncio.Event:
        """An event that is set after every write of this process."""
        self._watchers.append(asyncio.Event())
        return self._watchers[-1]

    async def close(self) -> None:
        for thread, db in ((self._reader, self._reading), (self._writer, self._writing)):
            await asyncio.wrap_future(thread.submit(db.close))
            thread.shutdown()

    def _commit_queue(self) -> None:
        """Writes that queued up share one commit, so a burst costs few disk flushes. Each can still fail alone."""
        queued = [self._queue.popleft() for _ in range(len(self._queue))]
        batch = [(work, done) for work, done in queued if done.set_running_or_notify_cancel()]
        if not batch:
            return
        try:
            with transaction(self._writing):
                outcomes = [self._attempt(work) for work, _ in batch]
        except Exception as error:  # noqa: BLE001 - handed to every waiting caller
            outcomes = [(None, error)] * len(batch)
        for (_, done), (result, failure) in zip(batch, outcomes, strict=True):
            if failure:
                done.set_exception(failure)
            else:
                done.set_result(result)

    def _attempt(self, work: Callable[[], Any]) -> tuple[Any, Exception | None]:
        outcome: tuple[Any, Exception | None]
        self._writing.conn.execute("SAVEPOINT work")
        try:
            with _explained():
                outcome = work(), None
        except Exception as error:
            if not self._writing.conn.in_transaction:  # a full disk undoes the whole transaction
                raise
            self._writing.conn.execute("ROLLBACK TO work")
            outcome = None, error
        self._writing.conn.execute("RELEASE work")
        return outcome
