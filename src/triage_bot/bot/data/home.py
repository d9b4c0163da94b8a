"""The folder that holds a team's data."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from triage_bot.bot.store.connection import FILE_NAME
from triage_bot.config.errors import TriageError


@contextmanager
def alone_in(home: Path, refusal: str) -> Iterator[None]:
    """Hold the lock that a running bot holds, or raise `refusal`."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        lock = FileLock(home / "serve.lock").acquire(timeout=0)
    except Timeout:
        raise TriageError(refusal) from None
    with lock:
        yield


def has_database(home: Path) -> bool:
    return (home / FILE_NAME).exists()


def require_data(home: Path) -> Path:
    """With a mistaken home, a backup, an export or an erasure would seem to work."""
    if not (has_database(home) or (home / "models").exists()):
        raise TriageError(f"There is no data in {home}. Set TRIAGE_BOT_HOME to the folder that the bot uses.")
    return home
