"""App Home, built from sections."""

from collections.abc import Awaitable, Callable

from slack_bolt.async_app import AsyncApp

from triage_bot.bot import rendering
from triage_bot.bot.blocks import kit
from triage_bot.bot.desk import Desk
from triage_bot.bot.review import leading, review_queue
from triage_bot.bot.slack.api import Json
from triage_bot.bot.trust import showing

Section = Callable[[Desk, str], Awaitable[list[Json]]]
"""The blocks that a user sees; none if the section is not for them."""


async def _open_requests(desk: Desk, user: str) -> list[Json]:
    return await rendering.open_list(desk)


SECTIONS: list[Section] = [showing.for_leads, leading.review_section, leading.models_section, _open_requests]
"""Blind checks come first, because what follows shows the model's answers."""


def register(app: AsyncApp) -> None:
    app.event("app_home_opened")(opened)


async def opened(desk: Desk, event: Json) -> None:
    if event.get("tab") == "home":
        await desk.store.write(review_queue.rewind, event["user"])
        await publish(desk, event["user"])


async def publish(desk: Desk, user: str) -> None:
    async with desk.homes[user]:
        blocks = [block for section in SECTIONS for block in await section(desk, user)]
        await desk.api.call("views.publish", user_id=user, view=kit.home(blocks))
