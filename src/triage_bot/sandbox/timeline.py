"""How messages come, change and go, and the events that say so. People and the Web API share it."""

import time
from copy import deepcopy

from triage_bot.sandbox.blocks import checked_blocks
from triage_bot.sandbox.delivery import Receipt
from triage_bot.sandbox.wire import APP_ID, BOT_ID, BOT_USER_ID, TEAM_ID, Json, SlackError, new_id, only, without
from triage_bot.sandbox.workspace import Channel, Workspace

AS_BOT = {"user": BOT_USER_ID, "bot_id": BOT_ID, "app_id": APP_ID, "team": TEAM_ID}


class Timeline(Workspace):
    def append(self, channel: Channel, fields: Json) -> tuple[Json, Json]:
        """Store a message; return it and its event. A reply to a parent that is gone lands top-level."""
        message = {"type": "message", "ts": self.next_ts(), "channel": channel.id, **without(fields, "thread_ts")}
        channel.messages[message["ts"]] = message
        if parent := channel.messages.get(fields.get("thread_ts", "")):
            message["thread_ts"] = parent.get("thread_ts", parent["ts"])
            _count_replies(channel, message["thread_ts"])
        return message, {**_as_sent(channel, message), "event_ts": message["ts"]}

    def change(self, message: Json, fields: Json, drop: tuple[str, ...] = ()) -> Json:
        """Change a message in place, and return the event."""
        channel = self.channels[message["channel"]]
        previous = _as_sent(channel, message)
        for name in drop:
            message.pop(name, None)
        message.update(fields)
        return self._hidden("message_changed", message=_as_sent(channel, message), previous_message=previous)

    def remove(self, message: Json) -> Json:
        """Delete a message, and return the event. A root with replies leaves a tombstone."""
        channel = self.channels[message["channel"]]
        if message.get("reply_count"):
            content = without(message, "type", "ts", "channel", "thread_ts", "reply_count", "latest_reply")
            tombstone = {"subtype": "tombstone", "text": "This message was deleted.", "user": "USLACKBOT"}
            return self.change(message, {**tombstone, "hidden": True}, drop=tuple(content))
        del channel.messages[message["ts"]]
        if "thread_ts" in message:
            _count_replies(channel, message["thread_ts"])
        return self._hidden("message_deleted", deleted_ts=message["ts"], previous_message=_as_sent(channel, message))

    def post_as_bot(self, channel: Channel, content: Json) -> Json:
        message, event = self.append(channel, {"text": "", **AS_BOT, **content})
        self.echo(channel, event)
        return message

    def update_as_bot(self, message: Json, content: Json) -> None:
        """New text without blocks removes the old blocks."""
        event = self.change(message, content, drop=("blocks",) if "text" in content else ())
        self.echo(self.channels[message["channel"]], event)

    def whisper(self, user_id: str, channel: Channel, content: Json) -> Json:
        message = {"type": "message", "ts": self.next_ts(), "channel": channel.id, "is_ephemeral": True, "text": ""}
        message |= AS_BOT | content
        self.ephemerals_by_user[user_id].append(message)
        return message

    def echo(self, channel: Channel, event: Json) -> None:
        """The bot hears of its own doings, too."""
        self.delivery.in_background(self.announce(channel, event))

    async def announce(self, channel: Channel, event: Json, message: Json | None = None) -> Receipt:
        """Deliver an event of a channel, provided that the bot is in it."""
        event = {**event, "channel": channel.id}
        if event["type"] == "message":
            event["channel_type"] = "group" if channel.private else "channel"
        payload = self.envelope(event, shared=bool(channel.shared_with))
        if not channel.has_bot:
            return Receipt(payload, message or {})
        return await self.delivery.send(payload, message)

    def envelope(self, event: Json, *, shared: bool = False) -> Json:
        installation = {"enterprise_id": None, "team_id": TEAM_ID, "user_id": BOT_USER_ID, "is_bot": True}
        return {
            "type": "event_callback",
            "team_id": TEAM_ID,
            "api_app_id": APP_ID,
            "event": {"event_ts": self.next_ts(), **event},
            "event_id": new_id("Ev"),
            "event_time": int(time.time()),
            "authorizations": [{**installation, "is_enterprise_install": False}],
            "is_ext_shared_channel": shared,
        }

    def _hidden(self, subtype: str, **fields: object) -> Json:
        ts = self.next_ts()
        return {"type": "message", "subtype": subtype, "hidden": True, "ts": ts, "event_ts": ts, **fields}


def checked_content(args: Json) -> Json:
    """The parts of a message that the bot sent. Invalid metadata is dropped, not refused."""
    content = only(args, "text", "blocks", "attachments", "thread_ts")
    if "blocks" in content:
        content["blocks"] = checked_blocks(content["blocks"])
    if not any(only(content, "text", "blocks", "attachments").values()):
        raise SlackError("no_text")
    if "text" in content:
        content["text"] = str(content["text"])[:40_000]
    match args.get("metadata"):
        case {"event_type": str(event_type), "event_payload": dict()} if "." not in event_type:
            content["metadata"] = args["metadata"]
    return content


def _as_sent(channel: Channel, message: Json) -> Json:
    """A message as events carry it: in Slack Connect, files are stubs that need `files.info`."""
    sent = deepcopy(without(message, "channel"))
    if channel.shared_with and "files" in sent:
        stub = {"mode": "file_access", "file_access": "check_file_info", "created": 0, "timestamp": 0, "user": ""}
        sent["files"] = [{"id": file["id"], **stub} for file in sent["files"]]
    return sent


def _count_replies(channel: Channel, ts: str) -> None:
    root = channel.messages[ts]
    if replies := channel.thread(ts):
        root.update(thread_ts=ts, reply_count=len(replies), latest_reply=replies[-1]["ts"])
    elif root.get("subtype") == "tombstone":
        del channel.messages[ts]
    else:
        for name in ("thread_ts", "reply_count", "latest_reply"):
            del root[name]
