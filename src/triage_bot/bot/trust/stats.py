"""What a week came to: for `/triage stats`, the digest and the report's trends. Nothing is counted by person."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING

from triage_bot.bot.store import Database, checks, outbox, state, traffic
from triage_bot.bot.store.outbox import Priority
from triage_bot.config.settings import Config

if TYPE_CHECKING:
    from triage_bot.classifier.measuring.figures import Share

WEEK = 7 * 24 * 3600
A_MONDAY = datetime(2024, 1, 1, tzinfo=UTC).timestamp()
TREND_WEEKS = 26
DIGEST = "digest"
DIGESTED_UNTIL = "digested_until"


@dataclass(frozen=True)
class Week:
    volume: traffic.Volume
    median_wait: float | None
    mix_up: tuple[str, str, int] | None
    alerted: dict[str, int]
    blind: "dict[str, Share]"
    """By question: how often the best guess was right, sure or not."""


def week_until(db: Database, config: Config, end: float) -> Week:
    from triage_bot.classifier.measuring.figures import counted  # scipy would slow every start

    span = end - WEEK, end
    return Week(
        traffic.volume(db, *span),
        traffic.median_wait(db, *span),
        traffic.top_mix_up(db, *span),
        traffic.alerted(db, *span),
        {name: right for name in config.questions if (right := counted(*checks.tally(db, name, *span)))},
    )


def want_digest(db: Database, now: float) -> None:
    """Once for the last finished week, unless nothing came in."""
    end = _monday(now)
    if state.get(db, DIGESTED_UNTIL, 0) < end:
        state.put(db, DIGESTED_UNTIL, end)
        if traffic.volume(db, end - WEEK, end).requests:
            outbox.want(db, f"{DIGEST}:{end:.0f}", DIGEST, data={"end": end}, priority=Priority.QUIET)


def trends(db: Database, config: Config, now: float) -> dict[str, list[tuple[date, float]]]:
    """By title, each finished week that has a value. A week under way would look like a fall."""
    series = defaultdict(list)
    for ago in reversed(range(TREND_WEEKS)):
        end = _monday(now) - ago * WEEK
        for title, value in _plotted(config, week_until(db, config, end)).items():
            series[title].append((datetime.fromtimestamp(end - WEEK, UTC).date(), value))
    return dict(series)


def _plotted(config: Config, week: Week) -> dict[str, float]:
    volume, values = week.volume, dict[str, float]()
    if volume.requests:
        values["Requests"] = volume.requests
        if config.teams:
            values["Team suggested, %"] = 100 * volume.suggested / volume.requests
        values |= {rule.words: week.alerted.get(name, 0) for name, rule in config.alerts.when.items()}
    if volume.suggested:
        values["Suggestions changed, %"] = 100 * volume.changed / volume.suggested
    if week.median_wait is not None:
        values["Median minutes to route"] = week.median_wait / 60
    return values | {f"{config.title(name)}: right in blind checks, %": 100 * s.value for name, s in week.blind.items()}


def _monday(now: float) -> float:
    """When the week began, in UTC."""
    return A_MONDAY + (now - A_MONDAY) // WEEK * WEEK
