"""Clicks on the review, wherever it is shown: App Home, or the ephemeral or modal that answers `/triage review`."""

import json
import re
from contextlib import suppress

from slack_bolt.async_app import AsyncAck, AsyncApp

from triage_bot.bot.blocks import forms, kit
from triage_bot.bot.blocks.ids import Review
from triage_bot.bot.desk import Desk
from triage_bot.bot.review import leading, review_queue, reviewing
from triage_bot.bot.slack.api import Json, SlackError
from triage_bot.bot.slack.gate import ClosedError, Post
from triage_bot.bot.store.review import Pile
from triage_bot.config.errors import TriageError
from triage_bot.handlers.slack import home
from triage_bot.handlers.slack.access import require_lead, user_of
from triage_bot.handlers.slack.replies import TITLE, in_view, open_modal, submit, tell


def register(app: AsyncApp) -> None:
    app.action(re.compile(f"^({'|'.join(Review)})(:|$)"))(click)
    app.view(Review.FORM)(save)


async def click(ack: AsyncAck, desk: Desk, body: Json, action: Json) -> None:
    await ack()
    if action["action_id"] == Review.MENU:
        asked, _, value = action["selected_option"]["value"].partition(" ")
    else:
        asked, value = action["action_id"].partition(":")[0], action["value"]
    try:
        await require_lead(desk, user_of(body))
        if asked in (Review.READ, Review.EDIT):
            await _open(desk, body, asked, value)
            return
        await _act(desk, user_of(body), asked, value)
    except TriageError as error:
        await tell(desk, body, str(error))
    await _refresh(desk, user_of(body), _origin(body))


async def save(ack: AsyncAck, desk: Desk, body: Json, view: Json) -> None:
    user, (ticket, origin) = user_of(body), json.loads(view["private_metadata"])

    async def edit() -> None:
        await require_lead(desk, user)
        await desk.store.write(reviewing.edit, desk.config, ticket, forms.given_in(view), user)

    await submit(ack, view, edit())
    await _refresh(desk, user, origin)


async def _open(desk: Desk, body: Json, asked: str, ticket: str) -> None:
    _, item = await desk.store.read(reviewing.as_seen, ticket)
    sheet = await leading.sheet_for(desk, [item])
    view = sheet.whole(item) if asked == Review.READ else sheet.form(item, json.dumps([ticket, _origin(body)]))
    await open_modal(desk, body, view)


async def _act(desk: Desk, user: str, asked: str, value: str) -> None:
    match asked:
        case Review.APPROVE:
            await desk.store.write(reviewing.approve, desk.config, value, user)
        case Review.REJECT:
            await desk.store.write(reviewing.reject, desk.config, value, user)
        case Review.APPROVE_PAGE:
            tickets = value.split()
            if skipped := await desk.store.write(reviewing.approve_page, desk.config, tickets, user):
                raise TriageError(
                    f"Approved {len(tickets) - skipped} of {len(tickets)}. "
                    "The rest had been reviewed, changed or erased since you saw this page."
                )
        case Review.UNDO:
            if left := await desk.store.write(reviewing.undo, int(value), user):
                raise TriageError(f"Undone, but for {kit.count(left, 'label')} that had been changed or erased since.")
        case Review.TURN:
            pile, number = value.split()
            await desk.store.write(review_queue.turn, Pile(pile), user, int(number))


def _origin(body: Json) -> Json:
    """How to reach the review that was clicked, unless that is Home."""
    if in_view(body, "modal"):
        return {"view_id": body["view"]["id"]}
    return {} if in_view(body, "home") else {"channel": body["channel"]["id"], "url": body["response_url"]}


async def _refresh(desk: Desk, user: str, origin: Json) -> None:
    if origin and (blocks := await leading.review_section(desk, user)):
        with suppress(ClosedError, SlackError):  # it may have been closed, or have expired
            if "view_id" in origin:
                await desk.api.call("views.update", view_id=origin["view_id"], view=kit.modal(TITLE, blocks))
            else:
                await desk.gate.whisper(origin["channel"], origin["url"], Post(TITLE, blocks), replace=True)
    await home.publish(desk, user)
