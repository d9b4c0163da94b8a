"""What Home, `/triage check`, `/triage stats` and the digest show."""

import time

from triage_bot.bot.blocks import checks as check_blocks
from triage_bot.bot.blocks import kit, weeks
from triage_bot.bot.desk import Desk
from triage_bot.bot.slack.api import Json
from triage_bot.bot.slack.gate import Post
from triage_bot.bot.store import Database, checks
from triage_bot.bot.store.outbox import Item
from triage_bot.bot.trust import automating, stats, trials
from triage_bot.config.settings import Config


async def for_leads(desk: Desk, user: str) -> list[Json]:
    if not await desk.directory.is_lead(user):
        return []
    return await desk.store.read(_checks_and_progress, desk.config, desk.answering.frozen)


async def last_seven_days(desk: Desk) -> list[Json]:
    week = await desk.store.read(stats.week_until, desk.config, time.time())
    return weeks.figures(desk.config, "The last 7 days", week)


async def digest(desk: Desk, item: Item) -> Post:
    week = await desk.store.read(stats.week_until, desk.config, item.data["end"])
    title = f"The week of {time.strftime('%d %B', time.gmtime(item.data['end'] - stats.WEEK)).lstrip('0')}"
    return Post(title, weeks.figures(desk.config, title, week))


def _checks_and_progress(db: Database, config: Config, frozen: str) -> list[Json]:
    blocks = check_blocks.invitation(config, len(checks.waiting(db)))
    if not frozen:
        return [*blocks, kit.context("Progress shows once the model has loaded.")]
    on = [team for team, trusted in automating.switches(db).items() if trusted == frozen]
    return blocks + check_blocks.progress(config, trials.load(db, frozen), on)
