"""Blind checks and the auto-routing switches. All of it is for leads."""

import re

from slack_bolt.async_app import AsyncAck, AsyncApp

from triage_bot.bot.blocks import checks
from triage_bot.bot.blocks.ids import Trust
from triage_bot.bot.desk import Desk
from triage_bot.bot.slack.api import Json
from triage_bot.bot.trust import automating, sampling
from triage_bot.config.errors import TriageError
from triage_bot.config.questions import words
from triage_bot.handlers.slack import home
from triage_bot.handlers.slack.access import require_lead, user_of
from triage_bot.handlers.slack.replies import in_view, open_modal, refuse, tell


def register(app: AsyncApp) -> None:
    app.action(Trust.START)(start)
    app.action(Trust.CANT_TELL)(cant_tell)
    app.view(Trust.FORM)(save)
    app.action(re.compile(f"^({Trust.ON}|{Trust.OFF}):"))(switch)


async def start(ack: AsyncAck, desk: Desk, body: Json) -> None:
    await ack()
    await require_lead(desk, user_of(body))
    await open_modal(desk, body, checks.form(desk.config, await desk.store.read(sampling.next_check)))


async def cant_tell(ack: AsyncAck, desk: Desk, body: Json, action: Json) -> None:
    await ack()
    following = await _answer(desk, user_of(body), int(action["value"]), {})
    await desk.api.call("views.update", view_id=body["view"]["id"], view=following)
    await home.publish(desk, user_of(body))


async def save(ack: AsyncAck, desk: Desk, body: Json, view: Json) -> None:
    try:
        if not (given := checks.given_in(view)):
            raise TriageError("Answer at least one question, or press Can't tell any.")
        following = await _answer(desk, user_of(body), int(view["private_metadata"]), given)
    except TriageError as error:
        await refuse(ack, view, error)
        return
    await ack(response_action="update", view=following)
    await home.publish(desk, user_of(body))


async def switch(ack: AsyncAck, desk: Desk, body: Json, action: Json) -> None:
    await ack()
    user, team, on = user_of(body), action["value"], action["action_id"].startswith(Trust.ON)
    await require_lead(desk, user)
    name = await desk.directory.name(user)
    try:
        if on:
            await desk.store.write(automating.switch_on, desk.config, desk.answering.frozen, team, name)
        else:
            await desk.store.write(automating.switch_off, team, name)
    finally:
        await home.publish(desk, user)
    if not in_view(body, "home"):
        await tell(desk, body, f"Auto-routing for {words(team)} is {'on' if on else 'off'}.")


async def _answer(desk: Desk, user: str, request: int, given: dict[str, str]) -> Json:
    """Keep it, and return the next view."""
    await require_lead(desk, user)
    counted = await desk.store.write(sampling.answer, desk.config, request, given, user)
    return checks.form(desk.config, await desk.store.read(sampling.next_check), counted)
