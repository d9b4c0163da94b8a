"""Every write to a channel goes through here, so that none reaches a channel with outsiders in it."""

import time
from dataclasses import dataclass

import aiohttp

from triage_bot.bot.slack.api import Json, SlackApi, UnavailableError
from triage_bot.bot.slack.directory import Channel, Directory
from triage_bot.config.errors import TriageError

FRESH = 2.0  # seconds for which one look at a channel covers a backlog; looks are rate-limited too
TRUST_EVENT = 30.0  # seconds for which `channel_shared` outweighs a lookup that may lag behind it
SHARED = "is shared with another organisation. Choose an internal channel"
INERT = {"unfurl_links": False, "unfurl_media": False, "parse": "none"}


@dataclass(frozen=True)
class Post:
    text: str
    """The notification's words. Never a customer's."""
    blocks: list[Json]


class ClosedError(TriageError):
    """The bot may not, or cannot, write in a channel. The message says why, and what to do."""

    def __init__(self, why: str, shared: bool = False) -> None:
        super().__init__(why)
        self.shared = shared


def admit(channel: Channel | None) -> None:
    if not channel:
        raise ClosedError("cannot be found or checked. Check its name, and run `/invite` for the bot there")
    if channel.shared:
        raise ClosedError(SHARED, shared=True)
    if channel.archived:
        raise ClosedError("is archived. Unarchive it, or choose another channel")
    if not channel.member:
        raise ClosedError("does not have the bot in it. Run `/invite` for the bot there")


class Gate:
    def __init__(self, api: SlackApi, directory: Directory) -> None:
        self._api, self._directory = api, directory
        self._announced: dict[str, float] = {}

    def announce(self, channel: str, *, shared: bool) -> None:
        self._announced[channel] = time.time() + TRUST_EVENT if shared else 0

    async def check(self, channel: str, since: float = 0) -> None:
        """Ask Slack afresh, and not before `since`, so that a missed event cannot cause a leak."""
        if self._announced.get(channel, 0) <= time.time():
            admit(await self._directory.channel(channel, max(since, time.time() - FRESH)))
        if self._announced.get(channel, 0) > time.time():  # the event may also have come during the lookup
            raise ClosedError(SHARED, shared=True)

    async def post(self, channel: str, post: Post, thread_ts: str | None, metadata: Json) -> Json:
        await self.check(channel)
        where = {"channel": channel, "thread_ts": thread_ts, "metadata": metadata}
        return await self._api.call("chat.postMessage", **where, **vars(post), **INERT)

    async def update(self, channel: str, ts: str, post: Post) -> None:
        await self.check(channel)
        await self._api.call("chat.update", channel=channel, ts=ts, parse="none", **vars(post))

    async def delete(self, channel: str, ts: str) -> None:
        """Taking a message away is the one write that is safe anywhere."""
        await self._api.call("chat.delete", channel=channel, ts=ts)

    async def whisper(self, channel: str, response_url: str, post: Post, *, replace: bool = False) -> None:
        """Answer a command or a click so that only that person sees it."""
        await self.check(channel)
        body = {"response_type": "ephemeral", "replace_original": replace, **vars(post), **INERT}
        try:
            async with self._api.session.post(response_url, json=body, proxy=self._api.client.proxy) as response:
                response.raise_for_status()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise UnavailableError("response_url", type(error).__name__) from None
