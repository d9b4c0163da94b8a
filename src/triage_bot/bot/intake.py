"""From a Slack event to a stored message: committed before it is acknowledged, and sorted out afterwards."""

import logging
import re
from functools import partial
from typing import TypeGuard

from triage_bot.bot import filing, reading
from triage_bot.bot.desk import Desk
from triage_bot.bot.examining import Arrival, examine, says_something_new
from triage_bot.bot.slack.api import Json, SlackApi, UnavailableError
from triage_bot.bot.slack.directory import is_id
from triage_bot.bot.store import Database, StoreError, inbox, messages, outbox, requests, state
from triage_bot.bot.store.inbox import Delivery
from triage_bot.bot.store.messages import Kind, Message
from triage_bot.bot.workers import work_through

CHANNEL_EVENTS = ("channel_shared", "channel_unshared", "channel_id_changed")
EVENTS = ("message", *CHANNEL_EVENTS)
RENAMED = "renamed_channels"
SET_ASIDE = 600
ATTEMPTS = 4  # after these, a lookup that gets no answer no longer delays the card

_TS = re.compile(r"\d{1,12}\.\d{1,9}", re.ASCII)

log = logging.getLogger(__name__)


async def accept(desk: Desk, envelope: Json) -> None:
    """Store an event. If this raises, it must not be acknowledged."""
    event = envelope["event"]
    if event["type"] in CHANNEL_EVENTS:
        await _follow_channel(desk, event)
    elif note := _note(desk.api, event):
        desk.rush.count()
        note["shared"] = bool(envelope.get("is_ext_shared_channel"))
        await desk.store.write(enqueue, desk.directory.renamed.get(event["channel"], event["channel"]), note)
        desk.metrics.events.inc()


def enqueue(db: Database, channel: str, note: Json) -> None:
    """A note is `{"deleted": ts}`, or `{"message": ..., "version": ...}`."""
    ts = note.get("deleted") or note["message"]["ts"]
    inbox.add(db, f"{channel}:{ts}:{note.get('version', 'deleted')}", channel, ts, note)


def note_of(api: SlackApi, message: Json, version: str | None = None) -> Json | None:
    """What is worth keeping of a message, from an event or from history."""
    if not _is_ts(message.get("ts")):
        return None
    if message.get("subtype") == "tombstone":
        return {"deleted": message["ts"]}
    if api.is_mine(message) or not reading.is_written(message):
        return None
    return {"message": message, "version": _version(message, version)}


def _is_ts(value: object) -> bool:
    return isinstance(value, str) and bool(_TS.fullmatch(value))


def _is_channel(value: object) -> TypeGuard[str]:
    return isinstance(value, str) and is_id(value, "CG")


def _version(message: Json, changed: str | None = None) -> float:
    return float(next(filter(_is_ts, (changed, reading.part(message, "edited").get("ts"))), None) or message["ts"])


def _note(api: SlackApi, event: Json) -> Json | None:
    if not _is_channel(event.get("channel")) or event.get("channel_type") in ("im", "mpim", "app_home"):
        return None
    previous = reading.part(event, "previous_message")
    match event.get("subtype"):
        case "message_deleted":
            deleted = event.get("deleted_ts")
            return {"deleted": deleted} if _is_ts(deleted) and not api.is_mine(previous) else None
        case "message_changed":
            note = note_of(api, reading.part(event, "message"), event.get("event_ts") or event.get("ts"))
            return note | {"previous": previous} if note and "message" in note else note
    return note_of(api, event)


async def _follow_channel(desk: Desk, event: Json) -> None:
    old, new = event.get("old_channel_id"), event.get("new_channel_id")
    if _is_channel(old) and _is_channel(new):
        desk.directory.renamed[old] = new
        await desk.store.write(state.put, RENAMED, desk.directory.renamed)
        await desk.store.write(messages.rename_channel, old, new)
        await desk.store.write(outbox.touch_channel, new)  # sharing changes an ID, and its event may have come first
    elif _is_channel(named := event.get("channel")):
        channel = desk.directory.renamed.get(named, named)
        desk.gate.announce(channel, shared=(shared := event["type"] == "channel_shared"))
        if shared:
            await desk.store.write(outbox.touch_channel, channel)


async def run(desk: Desk) -> None:
    async def find() -> list[str]:
        await desk.rush.over()
        return await desk.store.read(inbox.busy_channels)

    await work_through(desk.store, find, partial(_step, desk))


async def _step(desk: Desk, channel: str) -> None:
    if not (delivery := await desk.store.read(inbox.next_in, channel)):
        return
    last_try = delivery.attempts >= ATTEMPTS
    try:
        arrival = None
        if await says_something_new(delivery.payload):
            arrival = await examine(desk.directory, channel, delivery.payload, patient=not last_try)
        await desk.store.write(_file, desk, delivery, arrival)
    except StoreError:
        raise
    except UnavailableError as error:
        await desk.store.write(inbox.postpone, delivery, error.retry_after or 0.25 * 2**delivery.attempts)
    except Exception:
        log.exception(
            "A message could not be read; it gets a manual card", extra={"channel": channel, "ts": delivery.ts}
        )
        await desk.store.write(inbox.postpone, delivery, SET_ASIDE)  # so that it blocks nothing, should this fail too
        unreadable = Message(channel, delivery.ts, Kind.INTEGRATION, text="")
        await desk.store.write(_file, desk, delivery, Arrival(unreadable, watched=True, in_thread=False))


def _file(db: Database, desk: Desk, delivery: Delivery, arrival: Arrival | None) -> None:
    inbox.remove(db, delivery)
    if "deleted" in delivery.payload:
        filing.delete_message(db, desk.config, delivery.channel, delivery.ts)
    elif arrival:
        known = messages.get(db, delivery.channel, delivery.ts)
        threaded = arrival.message.thread_ts and requests.in_thread(db, delivery.channel, arrival.message.thread_ts)
        if arrival.watched or (known and known.request) or threaded:  # the shortcut makes cards in any channel
            filing.file_message(db, desk.config, arrival.message, arrival.in_thread)


async def triage_by_hand(desk: Desk, channel: str, raw: Json) -> bool:
    """Give a card to a message wherever it is and whoever wrote it. False if it has one."""
    arrival = await examine(desk.directory, channel, {"message": raw, "version": _version(raw)})
    return await desk.store.write(filing.file_by_hand, desk.config, arrival.message)
