"""Making Slack match the outbox: each due row becomes a post, an update or a deletion, exactly once."""

import logging
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from functools import partial

from triage_bot.bot.blocks.kit import escape
from triage_bot.bot.desk import Desk
from triage_bot.bot.slack.api import Json, RateLimitedError, RefusedError, UnavailableError
from triage_bot.bot.slack.gate import ClosedError, Post, admit
from triage_bot.bot.store import StoreError, messages, outbox
from triage_bot.bot.store.outbox import Item, Lane, Presence
from triage_bot.bot.workers import POLL_SECONDS, work_through
from triage_bot.classifier.files import fingerprint

Renderer = Callable[[Desk, Item], Awaitable[Post | None]]
"""What a row's message should show now; None if it should not exist."""

EVENT_TYPE = "triage_card"
SETTLE_SECONDS = 1.5  # before looking for a post whose fate is unknown
CLOCK_SKEW = 300
CLOSED_REST = 3.0  # doubles while a channel stays closed, because all channels share the limit on checks
MAX_CLOSED_REST = 30.0
MAX_BACKOFF = 60
GONE = ("message_not_found", "channel_not_found")
UNEDITABLE = ("edit_window_closed", "cant_update_message", "is_inactive")
FORBIDDEN = ("restricted_action", "cannot_reply_to_message", "app_access_restricted", "ekm_access_denied")  # prefixes
UNREADABLE = ("missing_scope", "thread_not_found", "channel_not_found")

log = logging.getLogger(__name__)


class Sender:
    def __init__(self, desk: Desk, renderers: Mapping[str, Renderer]) -> None:
        self.desk, self.store, self.renderers = desk, desk.store, renderers
        self._troubled: dict[str, float] = {}
        self._complaints: dict[str, str] = {}
        self._under_way: set[int] = set()
        self._rests: dict[str, float] = {}

    async def run(self) -> None:
        await work_through(self.store, partial(self.store.read, outbox.busy_lanes), self._step)

    async def _step(self, lane: Lane) -> float | None:
        """Trouble with a channel rests its lane; trouble with one row puts only that row back."""
        before = set(self._under_way)
        if not (item := await self.store.read(outbox.next_in, lane)):
            return None
        if item.id in before | self._under_way:  # a slow post is not a lost one
            return POLL_SECONDS
        self._under_way.add(item.id)
        steps = {Presence.ABSENT: self._post, Presence.POSTING: self._recover, Presence.POSTED: self._edit}
        try:
            await steps[Presence(item.state)](item)
        except StoreError:
            raise
        except Exception as error:
            self.desk.metrics.send_failures.labels(getattr(error, "code", type(error).__name__)).inc()
            if isinstance(error, RateLimitedError):
                return error.retry_after
            self._troubled[item.place] = time.time()
            if isinstance(error, ClosedError) and item.state == Presence.ABSENT:
                return await self._divert(item, error)
            if not isinstance(error, UnavailableError):
                log.exception("A message could not be sent; it will be tried again", extra={"key": item.key})
            await self.store.write(outbox.postpone, item, min(0.5 * 2 ** min(item.failures, 10), MAX_BACKOFF))
            return 0.25 if isinstance(error, UnavailableError) else None
        finally:
            self._under_way.remove(item.id)
        return None

    async def _post(self, item: Item) -> None:
        post, reference = await self._render(item), self._reference(item)
        if not post or not reference:
            await self.store.write(outbox.mark_absent, item, settled=True)
            return
        if not (channel := await self.desk.directory.channel_id(reference)):
            return admit(None)
        await self._check(item, channel)
        await self.store.write(outbox.begin_post, item, channel, time.time() + SETTLE_SECONDS)
        metadata = {"event_type": EVENT_TYPE, "event_payload": {"key": item.key}}
        try:
            answer = await self.desk.gate.post(channel, post, item.thread_ts, metadata)
        except (RateLimitedError, RefusedError, ClosedError) as error:
            await self.store.write(outbox.mark_absent, item, settled=False)
            if isinstance(error, RefusedError) and error.code.startswith(FORBIDDEN):
                raise ClosedError(f"does not let the bot post ({error.code}). Change its posting permissions") from None
            raise
        except UnavailableError:
            await self.store.write(outbox.postpone, item, SETTLE_SECONDS)
            raise
        self._complaints.pop(item.place, None)
        self._rests.pop(item.place, None)
        if item.thread_ts and "message" in answer and not answer["message"].get("thread_ts"):
            await self.desk.gate.delete(channel, answer["ts"])  # its parent was just deleted, so it landed top-level
            await self.store.write(outbox.move_to_feed, item)
            return
        await self.store.write(outbox.mark_posted, item, answer["ts"], fingerprint(vars(post)))
        self.desk.metrics.posted.labels(item.kind).inc()
        log.info("Posted", extra={"key": item.key, "channel": channel})

    async def _recover(self, item: Item) -> None:
        """A post's answer was lost, or the process died. Look for the post, and repeat it only if it is not there."""
        oldest = messages.as_ts((item.attempted or 0) - CLOCK_SKEW)
        method = "conversations.replies" if item.thread_ts else "conversations.history"
        where = {"channel": item.channel, "ts": item.thread_ts, "oldest": oldest}
        try:
            recent = await self.desk.api.pages(method, "messages", include_all_metadata=True, **where)
        except RefusedError as error:
            if error.code not in UNREADABLE:
                raise
            recent = []  # a second card is better than none
        if found := next((each for each in recent if self.desk.api.is_mine(each) and _carries(each, item.key)), None):
            await self.store.write(outbox.mark_posted, item, found["ts"], None)
        else:
            await self.store.write(outbox.mark_absent, item, settled=False)

    async def _edit(self, item: Item) -> None:
        assert item.channel and item.ts
        post = await self._render(item)
        digest = fingerprint(vars(post)) if post else None
        try:
            if not post:
                await self.desk.gate.delete(item.channel, item.ts)
                await self.store.write(outbox.mark_absent, item, settled=True)
                return
            try:
                await self._check(item, item.channel)
            except ClosedError as error:
                if not error.shared:
                    raise
                await self.desk.gate.delete(item.channel, item.ts)
                await self.store.write(outbox.mark_evicted, item)
                return
            if digest != item.digest:
                await self.desk.gate.update(item.channel, item.ts, post)
        except RefusedError as error:
            if error.code in GONE:
                await self.store.write(outbox.mark_evicted, item)
            elif error.code in UNEDITABLE and post:  # asking again would only use up the rate limits
                await self.store.write(outbox.mark_posted, item, item.ts, digest)
            else:
                raise
        else:
            await self.store.write(outbox.mark_posted, item, item.ts, digest)

    async def _render(self, item: Item) -> Post | None:
        """The key also stands in the first block's ID, because Slack may drop metadata."""
        if not (post := await self.renderers[item.kind](self.desk, item)):
            return None
        return replace(post, blocks=[post.blocks[0] | {"block_id": item.key}, *post.blocks[1:]])

    async def _check(self, item: Item, channel: str) -> None:
        try:
            await self.desk.gate.check(channel, since=max(item.changed, self._troubled.get(item.place, 0)))
        except ClosedError as error:
            if error.shared:
                await self.store.write(outbox.touch_channel, channel)  # each is then found shared, and deleted
            raise

    def _reference(self, item: Item) -> str | None:
        if item.place == outbox.FEED:
            return self.desk.config.slack.feed
        if item.place.startswith(outbox.TEAM):
            route = self.desk.config.routes.get(item.place.removeprefix(outbox.TEAM))
            return route.channel if route else None
        return item.place

    async def _divert(self, item: Item, error: ClosedError) -> float | None:
        """A card for a thread goes to the feed instead. Anything else waits, and the bot says why, once."""
        if item.thread_ts:
            await self.store.write(outbox.move_to_feed, item)
            return None
        why = f"{self._reference(item)} {error}."
        if self._complaints.get(item.place) != why:
            self._complaints[item.place] = why
            log.error("Messages are waiting for a channel", extra={"why": why})
            if item.place != outbox.FEED:
                await self.store.write(outbox.notify, f"closed:{item.key}", escape(f"Handoffs are waiting: {why}"))
        rest = self._rests.get(item.place, CLOSED_REST)
        self._rests[item.place] = min(2 * rest, MAX_CLOSED_REST)
        return rest


def _carries(message: Json, key: str) -> bool:
    keys = [block.get("block_id") for block in message.get("blocks", [])]
    return key in (message.get("metadata", {}).get("event_payload", {}).get("key"), *keys)
