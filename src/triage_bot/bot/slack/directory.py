"""Who people are and what channels are, remembered for a while. A lookup that Slack refuses gives None."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from cachetools import TTLCache

from triage_bot.bot.slack.api import Json, RefusedError, SlackApi, UnavailableError
from triage_bot.config.settings import Config

T = TypeVar("T")

REMEMBER = 300.0
RELIST = 5.0  # how soon a name that was not found is looked for again
MAX_REMEMBERED = 10_000
BROADCASTS = ("here", "channel")


@dataclass(frozen=True)
class Channel:
    id: str
    name: str
    shared: bool
    """With another organisation, or invited to be."""
    member: bool
    archived: bool

    @classmethod
    def of(cls, info: Json) -> "Channel":
        pending = info.get("is_pending_ext_shared") or info.get("pending_shared")
        shared = bool(info.get("is_ext_shared", info.get("is_shared", True)) or pending)
        return cls(info["id"], info.get("name", ""), shared, info.get("is_member", True), bool(info.get("is_archived")))


@dataclass(frozen=True)
class Person:
    name: str
    staff: bool
    """A full member of this workspace or its organisation: no guest, and no outsider."""


def is_id(reference: str, prefixes: str) -> bool:
    return bool(re.fullmatch(f"[{prefixes}][A-Z0-9_]+", reference))


class Directory:
    def __init__(self, api: SlackApi, config: Config) -> None:
        self.api, self.config = api, config
        self.renamed: dict[str, str] = {}
        """Sharing a channel can change its ID, while the config still holds the old one."""
        self._ids: dict[str, str] = {}
        self._lookups: TTLCache[str, tuple[float, asyncio.Task[Any]]] = TTLCache(MAX_REMEMBERED, REMEMBER)

    async def channel(self, channel: str, since: float = 0) -> Channel | None:
        """`since` asks for what Slack said after that moment."""

        async def fetch() -> Channel:
            return Channel.of((await self.api.call("conversations.info", channel=channel))["channel"])

        return await self._remembered(channel, fetch, since)

    async def joined(self, since: float = 0) -> list[Channel]:
        """The channels that the bot is in. Each kind is listed alone, because each needs a scope of its own."""

        async def of_kind(kind: str) -> list[Channel]:
            async def fetch() -> list[Channel]:
                listed = await self.api.pages("users.conversations", "channels", types=kind, exclude_archived=True)
                return [Channel.of(info) for info in listed]

            return await self._remembered(kind, fetch, since) or []

        channels = await of_kind("public_channel") + await of_kind("private_channel")
        self._ids |= {channel.name: channel.id for channel in channels}
        return list({channel.id: channel for channel in channels}.values())  # the two lists may overlap

    def known_id(self, reference: str) -> str | None:
        """The ID of a channel that the config names, without asking Slack."""
        channel = reference if is_id(reference, "CG") else self._ids.get(reference.removeprefix("#").lower())
        return self.renamed.get(channel or "", channel)

    async def channel_id(self, reference: str) -> str | None:
        if not self.known_id(reference):
            await self.joined(since=time.time() - RELIST)
        return self.known_id(reference)

    def is_among(self, channel: str, name: str, references: list[str]) -> bool:
        return any(self.known_id(each) == channel or each.removeprefix("#").lower() == name for each in references)

    def watches(self, channel: str, name: str) -> bool:
        """A channel whose name cannot be had is watched if it might be one of those that the config names."""
        slack = self.config.slack
        if slack.watch is None:
            return not self.is_among(channel, name, self.config.destinations)
        return self.is_among(channel, name, slack.watch) or not (name or all(map(self.known_id, slack.watch)))

    async def person(self, user: str) -> Person | None:
        async def fetch() -> Person:
            info = (await self.api.call("users.info", user=user))["user"]
            profile = info.get("profile", {})
            name = profile.get("display_name") or info.get("real_name") or profile.get("real_name") or info.get("name")
            homes = {info.get("team_id"), info.get("enterprise_user", {}).get("enterprise_id")} - {None}
            ours = bool(homes & {self.api.me.get("team_id"), self.api.me.get("enterprise_id")})
            limited = any(info.get(flag) for flag in ("is_restricted", "is_ultra_restricted", "is_stranger"))
            return Person(name or user, ours and not limited)

        return await self._remembered(user, fetch)

    async def name(self, user: str) -> str:
        """A name to show, where a mention would ping."""
        if is_id(user, "UW"):
            with suppress(UnavailableError):
                if person := await self.person(user):
                    return person.name
        return user

    async def group_id(self, reference: str) -> str | None:
        if is_id(reference, "S"):
            return reference
        groups = await self._remembered("groups", lambda: self.api.call("usergroups.list")) or {}
        handles = {group["handle"]: group["id"] for group in groups.get("usergroups", [])}
        return handles.get(reference.removeprefix("@"))

    async def mention(self, reference: str) -> str | None:
        """The markup that pings a user, a user group, @here or @channel."""
        if reference.removeprefix("@") in BROADCASTS:
            return f"<!{reference.removeprefix('@')}>"
        if is_id(reference, "UW"):
            return f"<@{reference}>"
        group = await self.group_id(reference)
        return f"<!subteam^{group}>" if group else None

    async def is_lead(self, user: str) -> bool:
        if user in self.config.slack.leads:
            return True
        groups = [await self.group_id(each) for each in self.config.slack.leads if not is_id(each, "UW")]
        return any([user in await self._members(group) for group in groups if group])

    async def _members(self, group: str) -> list[str]:
        found = await self._remembered(group, lambda: self.api.call("usergroups.users.list", usergroup=group))
        return found["users"] if found else []

    async def _remembered(self, key: str, fetch: Callable[[], Awaitable[T]], since: float = 0) -> T | None:
        """Callers that come together share one call. A refusal is remembered only briefly, and no answer not at all."""

        async def attempt() -> T | UnavailableError | None:
            try:
                return await fetch()
            except RefusedError:
                return None
            except UnavailableError as error:
                return error

        now = time.time()
        began, lookup = self._lookups.get(key, (0, None))
        if lookup and lookup.done():
            if lookup.cancelled() or lookup.exception() or isinstance(lookup.result(), UnavailableError):
                lookup = None
            elif lookup.result() is None:
                since = max(since, now - RELIST)
        if not lookup or began <= since:
            lookup = asyncio.create_task(attempt())
            self._lookups[key] = now, lookup
        found = await asyncio.shield(lookup)
        if isinstance(found, UnavailableError):
            raise found
        return found
