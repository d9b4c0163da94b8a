"""App Home's sections for leads: the review, and the models."""

import asyncio
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from triage_bot.bot.blocks import kit, models
from triage_bot.bot.blocks.models import Shelf, Trained
from triage_bot.bot.blocks.review import NO_LEADS, Sheet
from triage_bot.bot.desk import Desk
from triage_bot.bot.review import review_queue
from triage_bot.bot.review.review_queue import Item
from triage_bot.bot.slack.api import Json
from triage_bot.bot.store import approvals, review
from triage_bot.bot.store.review import Pile
from triage_bot.classifier.learning.registry import SHIPPED, Registry
from triage_bot.config.errors import TriageError


async def review_section(desk: Desk, user: str) -> list[Json]:
    if not desk.config.slack.leads:
        return [kit.context(NO_LEADS)]
    if not await desk.directory.is_lead(user):
        return []
    pages = [await desk.store.read(review_queue.page, pile, user) for pile in Pile]
    sheet = await sheet_for(desk, [item for page in pages for item in page.items])
    return sheet.blocks(pages, await desk.store.read(review.last_step, user))


async def sheet_for(desk: Desk, items: Iterable[Item]) -> Sheet:
    people = list({label.who for item in items for label in item.parties})
    names = await asyncio.gather(*map(desk.directory.name, people))
    return Sheet(desk.config, dict(zip(people, names, strict=True)))


async def models_section(desk: Desk, user: str) -> list[Json]:
    if not await desk.directory.is_lead(user):
        return []
    if training := desk.trainer.running:
        desk.trainer.watchers.add(user)
    shelf = await asyncio.to_thread(_shelf, desk.home)
    unlearned = await desk.store.read(approvals.unlearned, shelf.version)
    return models.section(shelf, unlearned, training, desk.trainer.failure)


async def switch_model(desk: Desk, shown: str, *, back: bool) -> None:
    """`shown` is the model beside the button, so that a second click does not go back twice."""
    registry = Registry(desk.home)
    async with desk.trainer.switching:
        active = await asyncio.to_thread(registry.active)
        if back and shown == active:
            await asyncio.to_thread(registry.rollback)
        elif not back and shown != active:
            await asyncio.to_thread(registry.use, shown)
        else:
            raise TriageError(f"The active model has already been changed to {active}, so nothing was done.")


def _shelf(home: Path) -> Shelf:
    """The candidate is the newest model, unless it is the active one."""
    registry = Registry(home)

    def trained(version: str) -> Trained | None:
        return None if version == SHIPPED else _trained(home, version, registry.heads_path(version).stat().st_mtime)

    active, newest = registry.active(), registry.newest()
    return Shelf(trained(active), registry.previous(), None if newest == active else trained(newest))


@lru_cache(16)
def _trained(home: Path, version: str, written: float) -> Trained:
    """Remembered, because a model's file lists every row that it learned from."""
    info = Registry(home).info(version)
    return Trained(version, info.created, info.rows, info.comparison)
