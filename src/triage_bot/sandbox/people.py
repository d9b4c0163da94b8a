"""What people and integrations write. Extra keyword arguments become fields of the message, `ts` included."""

from dataclasses import replace
from email.utils import parseaddr
from typing import Any

from triage_bot.sandbox.delivery import Receipt
from triage_bot.sandbox.timeline import Timeline
from triage_bot.sandbox.wire import Json, new_id


def message_of(target: Json | Receipt) -> Json:
    return target.message if isinstance(target, Receipt) else target


class People(Timeline):
    async def say(self, user: str, channel: str, text: str, **fields: Any) -> Receipt:
        """`text` is in Slack's wire form: `<@U1>` is a mention and `&lt;` is a bracket."""
        author = self.user(user)
        identity = {"user": author.id, "team": author.team_id, "client_msg_id": new_id("m")}
        if self.channel(channel).shared_with:
            identity |= {"user_team": author.team_id, "source_team": author.team_id}
        return await self._post(channel, {**identity, "text": text, **fields})

    async def reply(self, user: str, parent: Json | Receipt, text: str, **fields: Any) -> Receipt:
        message = message_of(parent)
        return await self.say(user, message["channel"], text, thread_ts=message["ts"], **fields)

    async def email(
        self, channel: str, subject: str, body: str, sender: str = "Initech <it@initech.example>", **fields: Any
    ) -> Receipt:
        name, address = parseaddr(sender)
        file = self.add_file(filetype="email", mode="email", mimetype="text/html", name=subject, title=subject)
        file |= {"subject": subject, "plain_text": body, "preview_plain_text": body[:500], "user": "USLACKBOT"}
        file["from"] = [{"name": name, "address": address, "original": sender}]
        message = {"subtype": "file_share", "user": "USLACKBOT", "bot_id": "B0EMAIL", "text": "", "files": [file]}
        return await self._post(channel, {**message, "upload": True, "display_as_bot": True, **fields})

    async def integration(self, channel: str, text: str = "", *, name: str = "Helpdesk", **fields: Any) -> Receipt:
        """Pass `attachments` or `blocks`. Some integrations send no subtype: pass `subtype=None`."""
        bot_id = f"B0{name.upper().replace(' ', '')}"
        identity = {"bot_id": bot_id, "username": name, "bot_profile": {"id": bot_id, "name": name}}
        return await self._post(channel, {"subtype": "bot_message", **identity, "text": text, **fields})

    async def screenshot(self, user: str, channel: str, text: str = "", **fields: Any) -> Receipt:
        name = "screenshot.png"
        file = self.add_file(name=name, title=name, filetype="png", mimetype="image/png", user=self.user(user).id)
        return await self.say(user, channel, text, subtype="file_share", files=[file], upload=False, **fields)

    async def forward(self, user: str, channel: str, original: Json | Receipt, text: str = "") -> Receipt:
        message = message_of(original)
        share = {"is_share": True, "is_msg_unfurl": True, "text": message["text"], "fallback": message["text"]}
        share |= {"ts": message["ts"], "channel_id": message["channel"], "author_id": message.get("user")}
        return await self.say(user, channel, text, attachments=[share])

    async def join(self, user: str, channel: str) -> Receipt:
        user_id = self.user(user).id
        self.channel(channel).visitors.add(user_id)
        return await self.say(user, channel, f"<@{user_id}> has joined the channel", subtype="channel_join")

    async def edit(self, target: Json | Receipt, text: str | None = None, **fields: Any) -> Receipt:
        """Without `text`, only `fields` change, as when Slack unfurls a link."""
        message = message_of(target)
        if text is not None:
            fields |= {"text": text, "edited": {"user": message.get("user"), "ts": self.next_ts()}}
        return await self.announce(self.channel(message["channel"]), self.change(message, fields), message)

    async def delete(self, target: Json | Receipt) -> Receipt:
        message = message_of(target)
        return await self.announce(self.channel(message["channel"]), self.remove(message), message)

    async def share(self, channel: str, team_id: str = "T0PARTNER") -> Receipt:
        found = self.channel(channel)
        found.shared_with = team_id
        return await self.announce(found, {"type": "channel_shared", "connected_team_id": team_id})

    async def unshare(self, channel: str) -> Receipt:
        found = self.channel(channel)
        event = {"type": "channel_unshared", "previously_connected_team_id": found.shared_with, "is_ext_shared": False}
        found.shared_with = None
        return await self.announce(found, event)

    async def deliver(self, payload: Json) -> Receipt:
        """Send any payload as it is, leaving the workspace unchanged. `envelope` wraps a bare event."""
        return await self.delivery.send(payload)

    async def redeliver(self, receipt: Receipt) -> Receipt:
        """Send an event again, as Slack does when it missed the acknowledgement."""
        again = replace(receipt, attempts=max(receipt.attempts, 1))
        await self.delivery.attempt(again)
        return again

    async def _post(self, channel: str, fields: Json) -> Receipt:
        found = self.channel(channel)
        message, event = self.append(found, {name: value for name, value in fields.items() if value is not None})
        return await self.announce(found, event, message)
