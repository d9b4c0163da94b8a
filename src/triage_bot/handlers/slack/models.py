"""Train, Activate and Roll back, in App Home."""

import re
from functools import partial

from slack_bolt.async_app import AsyncAck, AsyncApp

from triage_bot.bot.blocks.ids import Models
from triage_bot.bot.desk import Desk
from triage_bot.bot.review import leading
from triage_bot.bot.slack.api import Json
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
            await leading.switch_model(desk, action["value"], back=action["action_id"] == Models.ROLL_BACK)
    except TriageError as error:
        await tell(desk, body, str(error))
    await home.publish(desk, user)
