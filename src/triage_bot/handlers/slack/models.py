"""Train, Activate and Roll back, in App Home."""

import asyncio
import re
from functools import partial

from slack_bolt.async_app import AsyncAck, AsyncApp

from triage_bot.bot.blocks.ids import Models
from triage_bot.bot.desk import Desk
from triage_bot.bot.slack.api import Json
from triage_bot.classifier.learning.registry import Registry
from triage_bot.config.errors import TriageError
from triage_bot.handlers.slack import home
from triage_bot.handlers.slack.access import require_lead, user_of
from triage_bot.handlers.slack.replies import tell


def register(app: AsyncApp) -> None:
    app.action(re.compile(f"^({'|'.join(Models)})$"))(click)


async def click(ack: AsyncAck, desk: Desk, body: Json, action: Json) -> None:
    await ack()
    user = user_of(body)
    try:
        await require_lead(desk, user)
        if action["action_id"] == Models.TRAIN:
            desk.trainer.start(desk.config, desk.home, partial(home.publish, desk))
        else:
            async with desk.trainer.switching:
                await asyncio.to_thread(_switch, Registry(desk.home), action["action_id"], action["value"])
    except TriageError as error:
        await tell(desk, body, str(error))
    await home.publish(desk, user)


def _switch(registry: Registry, asked: str, shown: str) -> None:
    """`shown` is the model beside the button, so that a second click does not go back twice."""
    active = registry.active()
    if asked == Models.ACTIVATE and shown != active:
        registry.use(shown)
    elif asked == Models.ROLL_BACK and shown == active:
        registry.rollback()
    else:
        raise TriageError(f"The active model has already been changed to {active}, so nothing was done.")
