"""Training on what leads approved."""

from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock, Timeout

from triage_bot.bot.data.home import has_database
from triage_bot.bot.store import Database, approvals, open_database, transaction
from triage_bot.classifier.learning import candidate
from triage_bot.classifier.learning.registry import ModelInfo, text_key
from triage_bot.classifier.rows import Row
from triage_bot.config.errors import TriageError
from triage_bot.config.settings import Config


def train(config: Config, home: Path, given: Sequence[Row], full: bool) -> ModelInfo:
    """`given` rows count as approved, and are not stored."""
    if not given and not has_database(home):
        raise TriageError(
            f"There is nothing to learn from in {home}. Set TRIAGE_BOT_HOME to the folder that the bot uses, "
            "or give labelled rows with --file."
        )
    with open_database(home) as db:
        try:
            lock = FileLock(home / "train.lock").acquire(timeout=0)
        except Timeout:
            raise TriageError(f"A model is already being trained in {home}. Wait for it to finish.") from None
        with lock:
            with transaction(db, "DEFERRED"):
                rows, newest = rows_to_learn(db, given), approvals.newest(db)
            info = candidate.train(config, home, rows, full)
            with transaction(db):
                approvals.mark_learned(db, info.version, newest)
    return info


def rows_to_learn(db: Database, given: Sequence[Row]) -> list[Row]:
    """A blind check measures the model, so neither its request nor its text may teach it."""
    blind = set(map(text_key, approvals.blind_texts(db)))
    return [row for row in (*approvals.rows(db), *given) if text_key(row.text) not in blind]
