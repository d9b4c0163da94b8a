"""Answering one person privately."""

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass

from slack_bolt.async_app import AsyncAck

from triage_bot.bot.blocks import kit
from triage_bot.bot.desk import Desk
from triage_bot.bot.slack.api import Json, SlackError
from triage_bot.bot.slack.gate import ClosedError, Post
from triage_bot.config.errors import TriageError

TITLE = "Triage"


@dataclass(frozen=True)
class Reply:
    """An ephemeral in an internal channel. Anywhere else a modal, since nothing is written in a shared channel."""

    desk: Desk
    body: Json
    view_id: str | None = None

    @classmethod
    async def begin(cls, desk: Desk, body: Json) -> "Reply":
        """Call it before any slow work: a modal can be opened for only three seconds."""
        if _channel(body) and body.get("response_url"):
            with suppress(ClosedError, SlackError):
                await desk.gate.check(_channel(body), since=time.time())
                return cls(desk, body)
        opened = await open_modal(desk, body, kit.modal(TITLE, [kit.context("One moment…")]))
        return cls(desk, body, opened["id"])

    async def send(self, blocks: list[Json]) -> None:
        if self.view_id:
            await self.desk.api.call("views.update", view_id=self.view_id, view=kit.modal(TITLE, blocks))
        else:
            await self.desk.gate.whisper(_channel(self.body), self.body["response_url"], Post(TITLE, blocks))


def say(text: str) -> list[Json]:
    return [kit.section(kit.escape(text))]


async def answer(desk: Desk, body: Json, work: Callable[[], Awaitable[list[Json]]]) -> None:
    """Show the person the blocks that `work` makes, or why it could not."""
    reply = await Reply.begin(desk, body)
    try:
        blocks = await work()
    except TriageError as error:
        blocks = say(str(error))
    await reply.send(blocks)


async def tell(desk: Desk, body: Json, text: str) -> None:
    """Say one thing, if there is any way to."""
    if body.get("trigger_id"):
        with suppress(ClosedError, SlackError):
            await (await Reply.begin(desk, body)).send(say(text))


async def open_modal(desk: Desk, body: Json, view: Json) -> Json:
    method = "views.push" if in_view(body, "modal") else "views.open"
    return (await desk.api.call(method, trigger_id=body["trigger_id"], view=view))["view"]


def in_view(body: Json, kind: str) -> bool:
    """Whether a click came from a `modal` or from `home`."""
    return body.get("type") == "block_actions" and body.get("view", {}).get("type") == kind


async def submit(ack: AsyncAck, view: Json, save: Awaitable[object]) -> None:
    """Close a form only once it is saved. Otherwise it stays open, with the reason, and nothing typed is lost."""
    try:
        await save
    except TriageError as error:
        await refuse(ack, view, error)
    else:
        await ack()


async def refuse(ack: AsyncAck, view: Json, error: TriageError) -> None:
    first = next(block["block_id"] for block in view["blocks"] if block["type"] == "input")
    await ack(response_action="errors", errors={first: str(error)})


def _channel(body: Json) -> str:
    return body.get("channel_id") or (body.get("channel") or {}).get("id", "")
