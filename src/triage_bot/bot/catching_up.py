"""Reading history for what no event brought: at start, after a reconnection, and now and then."""

import logging
import time

from triage_bot.bot import intake
from triage_bot.bot.blocks.kit import count
from triage_bot.bot.desk import Desk
from triage_bot.bot.slack.api import Json, RefusedError, SlackApi, patiently
from triage_bot.bot.store import Database, inbox, messages, outbox, state
from triage_bot.bot.store.messages import Kind, Message, as_ts

EVERY = 300.0
OVERLAP = 300.0
LOOKBACK = 2 * 24 * 3600  # how old a message may be for its missed replies, edits and deletion to be noticed
LISTED = "channels_listed"
MISSED = "missed_messages"

log = logging.getLogger(__name__)


async def begin(desk: Desk) -> None:
    """What was said before the very first start is not the bot's to triage."""
    await desk.store.write(state.setdefault, LISTED, time.time())


async def history(api: SlackApi, channel: str, oldest: float, replies_since: float) -> list[Json]:
    """Top-level messages and recent replies, oldest first."""
    found = await api.pages("conversations.history", "messages", channel=channel, oldest=as_ts(oldest))
    for root in [each for each in found if float(each.get("latest_reply") or 0) > replies_since]:
        where = {"channel": channel, "ts": root["ts"], "oldest": as_ts(replies_since)}
        found += await api.pages("conversations.replies", "messages", **where)
    return [message for _, message in sorted({message["ts"]: message for message in found}.items())]


async def catch_up(desk: Desk) -> float:
    began = time.time()
    channels = await desk.directory.joined(since=began)
    listed = await desk.store.read(state.get, LISTED)
    for shared in (channel.id for channel in channels if channel.shared):
        await desk.store.write(outbox.touch_channel, shared)  # in case `channel_shared` was missed
    named = filter(None, map(desk.directory.known_id, desk.config.slack.watch or []))
    for channel in {*named, *(each.id for each in channels if desk.directory.watches(each.id, each.name))}:
        try:
            await _scan(desk, channel, listed, began)
        except RefusedError as error:
            log.warning("Cannot read a channel's history", extra={"channel": channel, "code": error.code})
    await desk.store.write(_finish, began)
    return EVERY


async def _scan(desk: Desk, channel: str, listed: float, began: float) -> None:
    """A channel's mark moves only with a complete scan, and never with live events, which can have gaps."""
    mark = await desk.store.read(state.get, f"scanned:{channel}", {"first": listed, "last": listed})
    since, oldest = max(mark["first"], mark["last"] - OVERLAP), mark["last"] - LOOKBACK
    found = await history(desk.api, channel, oldest, since)
    present = {message["ts"] for message in found}
    notes = [note for message in found if (note := intake.note_of(desk.api, message))]
    for known in await desk.store.read(messages.between, channel, oldest + 1, began):
        missing = known.request and not known.thread_ts and known.received < began and known.ts not in present
        if missing and await _is_gone(desk.api, known):
            notes.append({"deleted": known.ts})
    await desk.store.write(_enqueue_missed, channel, notes, mark["first"], began)


async def _is_gone(api: SlackApi, message: Message) -> bool:
    """Absence from history is not proof enough to erase a request."""
    try:
        await patiently(api.call, "chat.getPermalink", channel=message.channel, message_ts=message.ts)
    except RefusedError as error:
        return error.code == "message_not_found"
    return False


def _enqueue_missed(db: Database, channel: str, notes: list[Json], first: float, began: float) -> None:
    waiting, missed = inbox.waiting_in(db, channel), 0
    for note in notes:
        ts = note.get("deleted") or note["message"]["ts"]
        if known := messages.get(db, channel, ts):
            if known.kind != Kind.DELETED and ("deleted" in note or note["version"] > known.version):
                intake.enqueue(db, channel, note)
        elif "message" in note and first < float(ts) <= began and ts not in waiting:
            intake.enqueue(db, channel, note)
            missed += 1
    state.put(db, f"scanned:{channel}", {"first": first, "last": began})
    state.put(db, MISSED, state.get(db, MISSED, 0) + missed)


def _finish(db: Database, began: float) -> None:
    if missed := state.get(db, MISSED):
        outbox.notify(db, f"caught-up:{began}", f"Caught up on {count(missed, 'message')} missed while offline.")
    state.put(db, MISSED, 0)
    state.put(db, LISTED, began)
