"""Clicks on cards and handoffs, their forms, and the message shortcut."""

import re

from slack_bolt.async_app import AsyncAck, AsyncApp

from triage_bot.bot import cases, intake, labelling, routing
from triage_bot.bot.blocks import details, forms
from triage_bot.bot.blocks.ids import Action, Form, More, unpack
from triage_bot.bot.cases import Case
from triage_bot.bot.desk import Desk
from triage_bot.bot.slack.api import Json
from triage_bot.config.errors import TriageError
from triage_bot.config.questions import words
from triage_bot.handlers.slack import home
from triage_bot.handlers.slack.access import user_of
from triage_bot.handlers.slack.replies import answer, in_view, open_modal, say, submit, tell


def register(app: AsyncApp) -> None:
    app.action(re.compile(f"^{Action.TEAM}:"))(pick_team)
    app.action(Action.MORE)(more)
    app.action(re.compile(f"^({Action.CHANGE}|{Action.KEEP})$"))(change)
    app.action(Action.TAKE)(take)
    app.action(Action.WRONG_TEAM)(wrong_team)
    app.view(Form.LABELS)(save_labels)
    app.view(re.compile(f"^({Form.WRONG_TEAM}|{Form.ROUTE_ONLY})$"))(send_to_team)
    app.shortcut("triage_message")(triage_message)


async def pick_team(ack: AsyncAck, desk: Desk, body: Json, action: Json) -> None:
    await ack()
    request, team = _chosen(action)
    case = await desk.store.write(labelling.pick_team, desk.config, request, team, user_of(body))
    await _report(desk, body, case, won=case.request.team == team, done=f"Sent to {words(team)}.")


async def more(ack: AsyncAck, desk: Desk, body: Json, action: Json) -> None:
    await ack()
    (request, choice), user = _chosen(action), user_of(body)
    if choice == More.DISMISS:
        case = await desk.store.write(routing.dismiss, desk.config, request, user)
        await _report(desk, body, case, won=bool(case.request.dismissed_by), done="Marked as not a request.")
        return
    case = await desk.store.read(cases.require, desk.config, request)
    if choice == More.EDIT:
        view = forms.edit_labels(case, user)
    elif choice == More.ROUTE_ONLY:
        view = forms.pick_team(case, Form.ROUTE_ONLY)
    else:
        view = details.details(case, await desk.answering.thresholds(case.text, case.request.model))
    await open_modal(desk, body, view)


async def change(ack: AsyncAck, desk: Desk, action: Json) -> None:
    await ack()
    await desk.store.write(routing.reopen, desk.config, _chosen(action)[0], action["action_id"] == Action.CHANGE)


async def take(ack: AsyncAck, desk: Desk, body: Json, action: Json) -> None:
    await ack()
    (request, team), user = _chosen(action), user_of(body)
    case = await desk.store.write(routing.take, desk.config, request, user, team or None)
    if case.request.owner not in (None, user):
        raise TriageError(f"{await desk.directory.name(case.request.owner or '')} has already taken this.")
    await _report(desk, body, case, won=case.request.owner == user, done="It is yours.")


async def wrong_team(ack: AsyncAck, desk: Desk, body: Json, action: Json) -> None:
    await ack()
    case = await desk.store.read(cases.require, desk.config, _chosen(action)[0])
    await open_modal(desk, body, forms.pick_team(case, Form.WRONG_TEAM))


async def save_labels(ack: AsyncAck, desk: Desk, body: Json, view: Json) -> None:
    request, given, reason = int(view["private_metadata"]), forms.given_in(view), forms.reason_in(view)
    await submit(ack, view, desk.store.write(labelling.edit_labels, desk.config, request, given, reason, user_of(body)))


async def send_to_team(ack: AsyncAck, desk: Desk, body: Json, view: Json) -> None:
    request, team = int(view["private_metadata"]), next(iter(forms.given_in(view).values()), "")
    correcting = view["callback_id"] == Form.WRONG_TEAM

    async def send() -> None:
        how = {"teach": correcting, "overrule": correcting}
        case = await desk.store.write(labelling.pick_team, desk.config, request, team, user_of(body), **how)
        if case.request.team != team:
            raise TriageError(await _too_late(desk, case))

    await submit(ack, view, send())


async def triage_message(ack: AsyncAck, desk: Desk, body: Json) -> None:
    await ack()

    async def work() -> list[Json]:
        if desk.api.is_mine(body["message"]):
            return say("That is one of the bot's own messages. Use the shortcut on the customer's.")
        fresh = await intake.triage_by_hand(desk, body["channel"]["id"], body["message"])
        return say("Its card is on the way to the feed." if fresh else "That message already has a card.")

    await answer(desk, body, work)


def _chosen(action: Json) -> tuple[int, str]:
    return unpack(action.get("selected_option", action)["value"])


async def _report(desk: Desk, body: Json, case: Case, *, won: bool, done: str) -> None:
    """A card shows the outcome by itself. A list does not, and neither does a click that came second."""
    if in_view(body, "home"):
        await home.publish(desk, user_of(body))
    if not won:
        await tell(desk, body, await _too_late(desk, case))
    elif in_view(body, "modal") or body.get("container", {}).get("is_ephemeral"):
        await tell(desk, body, done)


async def _too_late(desk: Desk, case: Case) -> str:
    request = case.request
    name = await desk.directory.name(request.routed_by or request.dismissed_by or "Someone")
    did = f"sent this to {words(request.team)}" if request.team else "marked this as not a request"
    return f"{name} has already {did}. To move it, press Change on its card."
