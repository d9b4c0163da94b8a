"""Who wrote a message, whether it concerns the desk, and where its card may go."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass, replace
from typing import TypeVar

from triage_bot.bot import reading
from triage_bot.bot.slack.api import Json, RefusedError, UnavailableError
from triage_bot.bot.slack.directory import Directory
from triage_bot.bot.store.messages import Kind, Message

T = TypeVar("T")


@dataclass(frozen=True)
class Arrival:
    message: Message
    watched: bool
    in_thread: bool


async def says_something_new(note: Json) -> bool:
    """Slack also reports a change when a link unfurls or a reply is counted."""
    if "deleted" in note:
        return False
    return not note.get("previous") or (await _read(note["previous"])).text != (await _read(note["message"])).text


async def examine(directory: Directory, channel: str, note: Json, *, patient: bool = False) -> Arrival:
    """What Slack will not say counts in favour of a card, in the feed.

    If `patient`, a lookup that gets no answer raises, so that it can be tried again.
    """

    async def look_up(lookup: Awaitable[T]) -> T | None:
        try:
            return await lookup
        except RefusedError:
            return None
        except UnavailableError:
            if patient:
                raise
            return None

    raw, slack = note["message"], directory.config.slack
    found = await look_up(directory.channel(channel))
    name, shared = found.name if found else "", note.get("shared") or (found and found.shared)
    files = []
    for file in raw.get("files") or []:
        stub = file.get("file_access") == "check_file_info"
        info = await look_up(directory.api.call("files.info", file=file["id"])) if stub else None
        files.append(info["file"] if info else file)

    content, thread_ts = await _read(raw | {"files": files}), reading.root_of(raw)
    message = Message(channel, raw["ts"], thread_ts=thread_ts, version=note["version"], **vars(content))
    if content.kind == Kind.INTEGRATION:
        names = {raw.get("bot_id"), raw.get("app_id"), content.author_name, (raw.get("bot_profile") or {}).get("name")}
        if {str(each).casefold() for each in names if each} & {each.casefold() for each in slack.ignore}:
            message = replace(message, kind=Kind.IGNORED)
    elif content.kind != Kind.EMAIL and content.author and (person := await look_up(directory.person(content.author))):
        staff = person.staff and (shared or thread_ts)
        message = replace(message, kind=Kind.STAFF if staff else content.kind, author_name=person.name)

    in_thread = found is not None and not shared and directory.is_among(channel, name, slack.thread_cards)
    if in_thread and raw.get("user"):  # a guest follows their own thread, even one begun by an e-mail file or an app
        poster = await look_up(directory.person(raw["user"]))
        in_thread = bool(poster and poster.staff)
    return Arrival(message, directory.watches(channel, name), in_thread)


async def _read(message: Json) -> reading.Content:
    """An e-mail takes a while to parse, so that happens off the event loop."""
    return await asyncio.to_thread(reading.read, message) if message.get("files") else reading.read(message)
