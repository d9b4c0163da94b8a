"""A lead's brake. While paused, messages are still stored and classified, but nothing new is posted."""

import time

from triage_bot.bot.blocks.kit import escape
from triage_bot.bot.store import Database, outbox, state


def set_paused(db: Database, paused: bool, name: str) -> bool:
    """False if it already was so."""
    if state.get(db, state.PAUSED, False) == paused:
        return False
    state.put(db, state.PAUSED, paused)
    said = "paused triage. Messages are kept, and their cards and alerts follow `/triage resume`."
    outbox.notify(db, f"pause:{time.time()}", f"{escape(name)} {said if paused else 'resumed triage.'}")
    return True
