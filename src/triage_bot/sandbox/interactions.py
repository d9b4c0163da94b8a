"""What people do to the bot (clicks, modals, commands, shortcuts, Home), and what its answers then do."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from triage_bot.sandbox.blocks import checked_view
from triage_bot.sandbox.delivery import Receipt
from triage_bot.sandbox.people import People, message_of
from triage_bot.sandbox.surfaces import by_label, check_filled, choices_of, state_of
from triage_bot.sandbox.timeline import checked_content
from triage_bot.sandbox.wire import APP_ID, BOT_ID, TEAM_DOMAIN, TEAM_ID, Json, SlackError, new_id, only, without
from triage_bot.sandbox.workspace import Call, Channel, User

RESPONSE_URL_USES = 5
RESPONSE_URL_SECONDS = 30 * 60
MODAL_STACK = 3


@dataclass
class Ticket:
    """What a trigger ID or a response URL was issued for."""

    user_id: str
    channel: Channel | None = None
    source: Json | None = None
    uses: int = 0
    issued: float = field(default_factory=time.monotonic)

    @property
    def age(self) -> float:
        return time.monotonic() - self.issued


class Interactions(People):
    def __init__(self) -> None:
        super().__init__()
        self._tickets: dict[str, Ticket] = {}

    async def click(self, user: str, surface: Json, label: str) -> Receipt:
        """Press a button or pick a menu option: the first with this label."""
        block, element, option = by_label(choices_of(surface), label)
        return await self.operate(user, surface, block, element, option, {})

    async def operate(
        self, user: str, surface: Json, block: Json, element: Json, option: Json | None, values: Json
    ) -> Receipt:
        person = self.user(user)
        action = {"block_id": block["block_id"], "action_ts": self.next_ts()}
        action |= only(element, "type", "action_id", "text", "value", "style")
        state = state_of(surface, values)
        if option:
            picked = {"selected_option": option}
            action |= picked
            state["values"].get(block["block_id"], {}).get(element["action_id"], {}).update(picked)
        payload = self._interaction("block_actions", person) | {"actions": [action]}
        if surface["type"] != "message":
            payload |= {"container": {"type": "view", "view_id": surface["id"]}, "view": {**surface, "state": state}}
            return await self.delivery.send(payload)
        ephemeral = surface.get("is_ephemeral", False)
        container = {"type": "message", "message_ts": surface["ts"], "channel_id": surface["channel"]}
        payload |= self._about(person, surface, replaceable=True)
        payload |= {"container": {**container, "is_ephemeral": ephemeral}, "state": state}
        return await self.delivery.send(without(payload, "message") if ephemeral else payload, surface)

    async def submit(self, user: str, values: Json | None = None) -> Receipt:
        """Submit the open modal. `values` maps an input's label to text, an option's label or None."""
        person, view = self.user(user), self._open_modal(user)
        state = state_of(view, values or {})
        check_filled(view, state)
        payload = self._interaction("view_submission", person) | {"view": {**view, "state": state}, "response_urls": []}
        receipt = await self.delivery.send(payload)
        if receipt.acked:
            self._obey(receipt.body, lambda: self._after_submission(person.id, view, receipt.body))
        return receipt

    async def close_modal(self, user: str) -> None:
        self._open_modal(user)
        self.modal_stacks[self.user(user).id].pop()

    async def command(self, user: str, line: str, channel: str = "#triage") -> Receipt:
        """Run a whole line, such as "/triage help". An answer in the acknowledgement becomes an ephemeral."""
        person, found = self.user(user), self.channel(channel)
        command, _, text = line.partition(" ")
        payload = {"command": command, "text": text, "api_app_id": APP_ID, "is_enterprise_install": "false"}
        payload |= {"team_id": TEAM_ID, "team_domain": TEAM_DOMAIN, "user_id": person.id, "user_name": person.handle}
        payload |= {"channel_id": found.id, "channel_name": found.name, "trigger_id": self._issue(Ticket(person.id))}
        ticket = Ticket(person.id, found)
        receipt = await self.delivery.send(payload | {"response_url": self._response_url(ticket)})
        if receipt.acked and any(receipt.body.values()):
            self._obey(receipt.body, lambda: self._answer(ticket, receipt.body))
        return receipt

    async def shortcut(self, user: str, target: Json | Receipt, callback_id: str = "triage_message") -> Receipt:
        person, message = self.user(user), message_of(target)
        payload = self._interaction("message_action", person) | self._about(person, message, replaceable=False)
        payload |= {"callback_id": callback_id, "message_ts": message["ts"], "action_ts": self.next_ts()}
        return await self.delivery.send(payload, message)

    async def open_home(self, user: str) -> Receipt:
        user_id = self.user(user).id
        event = {"type": "app_home_opened", "user": user_id, "channel": f"D{user_id[1:]}", "tab": "home"}
        return await self.delivery.send(self.envelope(event))

    def redeem_trigger(self, trigger_id: str) -> str:
        """The ID of the user whose trigger this is."""
        ticket = self._tickets.get(trigger_id)
        if not ticket:
            raise SlackError("invalid_trigger_id")
        if ticket.uses:
            raise SlackError("exchanged_trigger_id")
        if ticket.age > self.trigger_lifetime:
            raise SlackError("expired_trigger_id")
        ticket.uses += 1
        return ticket.user_id

    def respond(self, ticket_id: str, body: Json) -> Json:
        """Act on a post to a response URL."""
        ticket = self._tickets.get(ticket_id)
        if not ticket or ticket.age > RESPONSE_URL_SECONDS:
            raise SlackError("expired_url")
        if ticket.uses >= RESPONSE_URL_USES:
            raise SlackError("used_url")
        ticket.uses += 1
        self._answer(ticket, body)
        return {}

    def push_modal(self, user_id: str, view: Json) -> Json:
        if len(self.modal_stacks[user_id]) >= MODAL_STACK:
            raise SlackError("push_limit_reached")
        self.modal_stacks[user_id].append(shown := show_view({}, checked_view(view, "modal")))
        return shown

    def _answer(self, ticket: Ticket, body: Json) -> None:
        """After a click, an answer replaces the message unless it says `replace_original: false`."""
        source, channel = ticket.source, ticket.channel
        if not channel:
            raise SlackError("expired_url")
        if not source or not body.get("replace_original", True):
            if body.get("response_type") == "in_channel":
                self.post_as_bot(channel, checked_content(body))
            else:
                self.whisper(ticket.user_id, channel, checked_content(body))
            return
        ephemerals = self.ephemerals_by_user[ticket.user_id]
        original = {**channel.messages, **{each["ts"]: each for each in ephemerals}}.get(source["ts"])
        if not original:
            raise SlackError("message_not_found")
        if original in ephemerals:
            original.update({"blocks": [], **checked_content(body)})
        else:
            self.update_as_bot(original, without(checked_content(body), "thread_ts"))

    def _after_submission(self, user_id: str, view: Json, ack: Json) -> None:
        stack = self.modal_stacks[user_id]
        match ack.get("response_action"):
            case "update":
                show_view(view, checked_view(ack.get("view"), "modal"))
            case None if view in stack:
                stack.remove(view)

    def _obey(self, ack: Json, effect: Callable[[], None]) -> None:
        """Slack cannot answer an acknowledgement, so one that it refuses shows only in `calls`, as method "ack"."""
        try:
            effect()
        except SlackError as error:
            self.calls.append(Call("ack", ack, error.body))

    def _open_modal(self, user: str) -> Json:
        if view := self.modal(user):
            return view
        raise LookupError(f"{user} has no modal open.")

    def _issue(self, ticket: Ticket) -> str:
        self._tickets[ticket_id := new_id("ticket")] = ticket
        return ticket_id

    def _response_url(self, ticket: Ticket) -> str:
        return f"{self.url}/response/{self._issue(ticket)}"

    def _interaction(self, kind: str, person: User) -> Json:
        return {
            "type": kind,
            "api_app_id": APP_ID,
            "team": {"id": TEAM_ID, "domain": TEAM_DOMAIN},
            "user": {"id": person.id, "username": person.handle, "name": person.handle, "team_id": person.team_id},
            "enterprise": None,
            "is_enterprise_install": False,
            "trigger_id": self._issue(Ticket(person.id)),
        }

    def _about(self, person: User, message: Json, *, replaceable: bool) -> Json:
        channel = self.channel(message["channel"])
        return {
            "channel": {"id": channel.id, "name": channel.name},
            "message": without(message, "channel"),
            "response_url": self._response_url(Ticket(person.id, channel, message if replaceable else None)),
        }


def show_view(shown: Json, view: Json) -> Json:
    """Fill `shown` in place with a checked view. It keeps its ID."""
    view_id = shown.get("id") or new_id("V")
    shown.clear()
    shown.update(view, id=view_id, team_id=TEAM_ID, app_id=APP_ID, bot_id=BOT_ID)
    shown["state"] = {"values": {}}
    return shown
