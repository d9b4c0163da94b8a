"""The demo's page: static files, and the JSON endpoints through which a visitor plays every person."""

import html
from collections.abc import Awaitable, Callable
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from triage_bot.sandbox import samples
from triage_bot.sandbox.delivery import Receipt
from triage_bot.sandbox.interactions import Interactions
from triage_bot.sandbox.surfaces import controls_of
from triage_bot.sandbox.wire import BOT_ID, TEAM_ID, Json
from triage_bot.sandbox.workspace import Channel

STATIC = Path(__file__).parent / "static"
INBOX = "#support"
SHOWN_MESSAGES = 200


@web.middleware
async def loopback_only(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Another site could point its own name at loopback; its requests would still carry that name."""
    if request.host.split(":")[0] not in ("127.0.0.1", "localhost"):
        raise web.HTTPForbidden(text="Open the sandbox at 127.0.0.1 or localhost.")
    return await handler(request)


class Page:
    def __init__(self, slack: Interactions) -> None:
        self.slack = slack
        self.actions: dict[str, Callable[[Json], Awaitable[Receipt | None]]] = {
            "say": lambda form: self._write(slack.channel(form["channel"]), _typed(form), "customer"),
            "sample": self._sample,
            "reply": self._reply,
            "edit": self._edit,
            "delete": lambda form: slack.delete(self._surface(form)),
            "shortcut": lambda form: slack.shortcut(form["user"], self._surface(form)),
            "click": self._click,
            "submit": lambda form: slack.submit(form["user"], form["values"]),
            "close": lambda form: slack.close_modal(form["user"]),
            "command": lambda form: slack.command(form["user"], _typed(form), form["channel"]),
            "home": lambda form: slack.open_home(form["user"]),
            "misbehave": self._misbehave,
        }

    def routes(self) -> list[web.AbstractRouteDef]:
        return [web.get("/", self.index), web.static("/static", STATIC), web.post("/page/{action}", self.act)]

    async def index(self, request: web.Request) -> web.FileResponse:
        return web.FileResponse(STATIC / "index.html")

    async def act(self, request: web.Request) -> web.Response:
        """Only JSON is taken, because no other site can send it here without a preflight."""
        if request.content_type != "application/json":
            return web.json_response({"problem": "Send application/json."}, status=415)
        action = request.match_info["action"]
        try:
            form = await request.json()
            if action == "state":
                return web.json_response(self._state(form["user"]))
            receipt = await self.actions[action](form)
        except (LookupError, ValueError, TypeError, AttributeError) as error:
            return web.json_response({"problem": f"That did not work. {error}"}, status=400)
        if not receipt:
            return web.json_response({})
        problem = None if receipt.acked else "The bot did not acknowledge that. Is it running?"
        channel = receipt.message.get("channel")
        return web.json_response({"problem": problem, "errors": receipt.body.get("errors"), "channel": channel})

    def _state(self, user: str) -> Json:
        slack = self.slack
        channels = [
            {
                "id": channel.id,
                "name": channel.name,
                "shared": bool(channel.shared_with),
                "inbound": channel is slack.channel(INBOX) or bool(self._company(channel)),
                "messages": slack.messages(channel.id)[-SHOWN_MESSAGES:],
            }
            for channel in slack.channels.values()
        ]
        names = {each.id: each.name for each in slack.users.values()}
        names |= {each.id: each.name for each in slack.channels.values()}
        names |= {each.id: each.handle for each in slack.groups.values()}
        return {
            "channels": channels,
            "names": names,
            "outsiders": [each.id for each in slack.users.values() if each.team_id != TEAM_ID],
            "bot": BOT_ID,
            "samples": samples.NAMES,
            "ephemerals": slack.ephemerals(user),
            "modal": slack.modal(user),
            "home": slack.home(user),
        }

    def _company(self, channel: Channel) -> str | None:
        return channel.name.removeprefix("ext-") if channel.name.startswith("ext-") and channel.shared_with else None

    def _customer(self, channel: Channel, role: str) -> str:
        """Someone in this role at the channel's company; in the inbox, the guest."""
        if not (company := self._company(channel)):
            return "guest"
        handle = company if role == "customer" else f"{company}_{role}"
        user = self.slack.add_user(handle, f"{company.title()} {role}", team_id=str(channel.shared_with))
        channel.visitors.add(user.id)
        return user.id

    async def _write(self, channel: Channel, text: str, role: str) -> Receipt:
        """Customers are not in the inbox themselves: there, the helpdesk relays their words."""
        if self._company(channel):
            return await self.slack.say(self._customer(channel, role), channel.id, text)
        return await self.slack.integration(channel.id, text)

    async def _sample(self, form: Json) -> Receipt:
        channel = self.slack.channel(form["channel"])
        match form["name"]:
            case "E-mail":
                return await self.slack.email(INBOX, samples.EMAIL_SUBJECT, samples.EMAIL_BODY)
            case "Helpdesk post":
                ticket = {"title": samples.TICKET_TITLE, "text": samples.TICKET_TEXT, "fallback": samples.TICKET_TITLE}
                return await self.slack.integration(INBOX, attachments=[ticket])
            case "Screenshot":
                return await self.slack.screenshot(self._customer(channel, "tester"), channel.id)
        role, text = samples.CHATS[form["name"]]
        return await self._write(channel, text, role)

    async def _reply(self, form: Json) -> Receipt:
        parent = self._surface(form)
        channel, author = self.slack.channel(parent["channel"]), self.slack.users.get(parent.get("user", ""))
        if form.get("staff"):
            user = form["user"] if self.slack.user(form["user"]).is_staff else "agent_a"
        else:
            user = author.id if author and not author.is_staff else self._customer(channel, "customer")
        return await self.slack.reply(user, parent, _typed(form))

    async def _edit(self, form: Json) -> Receipt:
        return await self.slack.edit(self._surface(form), _typed(form))

    async def _click(self, form: Json) -> Receipt:
        surface = self._surface(form)
        for block, element in controls_of(surface):
            if f"{block['block_id']}/{element['action_id']}" == form["control"]:
                option = next(
                    (each for each in element.get("options", []) if each["value"] == form.get("option")), None
                )
                return await self.slack.operate(form["user"], surface, block, element, option, form.get("values", {}))
        raise LookupError("That control is gone.")

    def _surface(self, form: Json) -> Json:
        """A message or an ephemeral by its `ts`, or a view by its ID."""
        slack, user = self.slack, form["user"]
        messages = [message for channel in slack.channels.values() for message in channel.messages.values()]
        for surface in (slack.modal(user), slack.home(user), *slack.ephemerals(user), *messages):
            if surface and form["surface"] == surface.get("ts", surface.get("id")):
                return surface
        raise LookupError("That message is gone.")

    async def _misbehave(self, form: Json) -> Receipt | None:
        slack = self.slack
        match form["fault"]:
            case "rate_limit":
                slack.faults.rate_limit("chat.postMessage", 3, retry_after=2)
            case "lose_reply":
                slack.faults.lose_reply("chat.postMessage")
            case "redeliver":
                written = [each for each in slack.delivery.receipts if each.message and "event" in each.payload]
                if not written:
                    raise LookupError("Write a message first.")
                return await slack.redeliver(written[-1])
            case "drop_socket":
                if not slack.delivery.connected:
                    raise LookupError("No websocket is connected.")
                await slack.delivery.drop_socket()
            case "share":
                channel = slack.channel(form["channel"])
                return await (slack.unshare(channel.id) if channel.shared_with else slack.share(channel.id))
            case unknown:
                raise LookupError(f"There is no fault named {unknown!r}.")
        return None


def _typed(form: Json) -> str:
    """What was typed, escaped as Slack's client escapes it."""
    if not (text := form["text"].strip()):
        raise ValueError("Write something first.")
    return html.escape(text, quote=False)
