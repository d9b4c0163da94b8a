"""Blind checks. Corrections are a biased sample, so leads also label a random one, in the order it was drawn."""

from dataclasses import dataclass

from triage_bot.bot import cases, labelling
from triage_bot.bot.store import Database, checks, labels, messages, state
from triage_bot.config.settings import Config

DAY = 24 * 3600
KEPT_DAYS = 7  # a longer queue would measure old traffic, and find drift late
DRAWN_UNTIL = "blind_drawn_until"


@dataclass(frozen=True)
class Check:
    """All that a lead is shown."""

    request: int
    text: str
    left: int
    """This one included."""


def midnight(now: float) -> int:
    return int(now // DAY) * DAY


def draw(db: Database, config: Config, now: float) -> None:
    """Sample each finished UTC day once."""
    today = midnight(now)
    oldest = today - KEPT_DAYS * DAY
    checks.expire(db, oldest)
    for day in range(max(oldest, state.get(db, DRAWN_UNTIL, 0)), today, DAY):
        checks.draw(db, day, day + DAY, config.labels.blind_per_day)
        state.put(db, DRAWN_UNTIL, day + DAY)


def next_check(db: Database) -> Check | None:
    if not (waiting := checks.waiting(db)):
        return None
    return Check(waiting[0], cases.text_of(messages.of_request(db, waiting[0])), len(waiting))


def answer(db: Database, config: Config, request: int, given: dict[str, str], who: str) -> bool:
    """Keep a lead's answers; none means "can't tell". False if the check has gone: the first answer counts."""
    if checks.waiting(db)[:1] != [request]:
        return False
    labelling.check(config, given)
    checks.remove(db, request)
    if given:
        columns = labelling.columns_of(cases.require(db, config, request), given) | {"status": "blind"}
        labels.add(db, "checked", who, request=request, who=who, **columns)
    return True
