"""Forgetting text after the retention period. Approved and blind rows keep their own copy."""

import time
from dataclasses import replace

from triage_bot.bot.desk import Desk
from triage_bot.bot.store import Database, labels, messages, state, sweeps

BATCH = 200
BETWEEN_BATCHES = 0.1
EVERY = 600.0


async def keep_up(desk: Desk) -> float:
    before = time.time() - desk.config.data.retention_days * 24 * 3600
    return BETWEEN_BATCHES if await desk.store.write(expire, before) else EVERY


def expire(db: Database, before: float) -> bool:
    """One batch of what was stored before a moment. False if there was nothing."""
    old = sweeps.old_messages(db, before, BATCH)
    unreviewed = sweeps.old_labels(db, before, BATCH)
    for message in old:
        messages.save(db, replace(message, text=None, author_name=None, unread=False))
        unreviewed += sweeps.expiring_labels(db, message.request) if message.request else []
    for label in {label.id for label in unreviewed}:
        labels.change(db, label, "expired", "retention", text="", reason=None, author=None, status=sweeps.EXPIRED)
    if old or unreviewed:
        state.put(db, state.UNSCRUBBED, True)
    return bool(old or unreviewed)
