"""The database and the team's models in one zip archive, and back."""

import os
import sqlite3
import tempfile
import time
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

from safetensors import SafetensorError

from triage_bot.bot.data.home import alone_in, has_database
from triage_bot.bot.store import StoreError, open_database, sweeps, transaction
from triage_bot.bot.store.connection import FILE_NAME
from triage_bot.classifier.learning.registry import SHIPPED, Registry
from triage_bot.config.errors import TriageError

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, SafetensorError, StoreError)


def backup(home: Path, target: Path) -> None:
    """One moment of the database, whatever the bot writes meanwhile. The file appears whole or not at all."""
    _refuse_to_overwrite(target)
    registry = Registry(home)
    try:
        with tempfile.TemporaryDirectory(prefix=".backup-", dir=target.parent) as folder:
            snapshot, draft = Path(folder, FILE_NAME), Path(folder, "draft")
            snapshot.touch(mode=0o600)
            with open_database(home) as db, closing(sqlite3.connect(snapshot)) as copy:
                db.conn.backup(copy)
            draft.touch(mode=0o600)
            with draft.open("wb") as file:
                with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
                    archive.write(snapshot, FILE_NAME)
                    with registry.lock():
                        for name in sorted(path.relative_to(home) for path in registry.folder.rglob("*")):
                            if not any(part.startswith(".") for part in name.parts):  # locks and drafts
                                archive.write(home / name, name)
                file.flush()
                os.fsync(file.fileno())
            _refuse_to_overwrite(target)
            draft.rename(target)
    except OSError as error:
        raise TriageError(f"Cannot write {target}: {error.strerror}. Choose another path.") from error


def restore(home: Path, source: Path, force: bool) -> None:
    with alone_in(home, f"The bot is running on {home}. Stop it, then restore."):
        if not force and _holds_data(home):
            raise TriageError(f"{home} already holds data. Add --force to replace it, or set another TRIAGE_BOT_HOME.")
        with tempfile.TemporaryDirectory(prefix=".restore-", dir=home) as folder:
            new, old = Path(folder, "new"), Path(folder, "old")
            _unpack(source, new)
            old.mkdir()
            names = [f"{FILE_NAME}-wal", f"{FILE_NAME}-shm", FILE_NAME, Registry(home).folder.name]
            moves = [(home / name, old / name) for name in names] + [(new / name, home / name) for name in names[::-1]]
            _move_all([(origin, to) for origin, to in moves if origin.exists()])


def _refuse_to_overwrite(target: Path) -> None:
    if os.path.lexists(target):
        raise TriageError(f"{target} already exists. Choose another name, or remove it first.")


def _holds_data(home: Path) -> bool:
    if any(Registry(home).folder.glob("[!.]*")):
        return True
    if not has_database(home):
        return False
    try:
        with open_database(home) as db:
            return sweeps.holds_data(db)
    except TriageError:
        return True  # damaged, but somebody's


def _unpack(source: Path, home: Path) -> None:
    """Into a home of its own, where all of it is opened as the bot would."""
    try:
        with zipfile.ZipFile(source) as archive:
            if FILE_NAME not in archive.namelist() or not archive.getinfo(FILE_NAME).file_size:
                raise ValueError("no database")
            archive.extractall(home)
        (home / FILE_NAME).chmod(0o600)
        with open_database(home) as db, transaction(db):
            if db.execute("PRAGMA integrity_check").fetchone()[0] != "ok":
                raise ValueError("a damaged database")
            # Cards posted after the backup are still in Slack, and their buttons must never mean another request.
            sweeps.skip_request_ids(db, int(time.time()))
        registry = Registry(home)
        for info in registry.models():
            registry.lessons(info)
        if registry.active() != SHIPPED:
            registry.info(registry.active())
    except _DAMAGE as error:
        raise TriageError(
            f"{source} is damaged, or was not made by `triage-bot backup`. Nothing was changed. Use another backup."
        ) from error
    except OSError as error:
        raise TriageError(f"Cannot unpack {source}: {error.strerror or error}. Nothing was changed.") from error


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """All of them or, after a failure or Ctrl-C, none."""
    done = []
    try:
        for origin, to in moves:
            origin.rename(to)
            done.append((origin, to))
    except BaseException:
        for origin, to in reversed(done):
            to.rename(origin)
        raise
