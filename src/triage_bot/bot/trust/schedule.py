"""What falls due when a day or a week ends."""

from triage_bot.bot import catching_up
from triage_bot.bot.desk import Desk
from triage_bot.bot.store import Database, checks, state
from triage_bot.bot.trust import sampling, stats
from triage_bot.config.settings import Config

EVERY = 60.0


async def keep_up(desk: Desk) -> float:
    """The clock is the last complete reading of history, so a day spent offline is not sampled before it is fetched."""
    await desk.store.write(turn_to, desk.config, await desk.store.read(state.get, catching_up.LISTED))
    return EVERY


def turn_to(db: Database, config: Config, now: float) -> None:
    """It waits for fetched messages to be filed, so that all have the same chance of being drawn."""
    if not checks.still_arriving(db, sampling.midnight(now)):
        sampling.draw(db, config, now)
        stats.want_digest(db, now)
